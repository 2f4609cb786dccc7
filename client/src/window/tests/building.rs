//! The editing tools in the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sim_deterministic::design::Kind;

use super::*;

const ROUND_TRIP: Duration = Duration::from_millis(300);

/// An empty world that each edit takes a round trip to reach, and the number of edits sent.
fn far_away() -> (Player, Arc<AtomicUsize>) {
    let sent = Arc::<AtomicUsize>::default();
    let counted = Arc::clone(&sent);
    let session = Viewer::alone("Test", move |mut feed, orders| {
        let (relay, delayed) = mpsc::channel();
        std::thread::spawn(move || {
            orders.iter().try_for_each(|order| {
                if matches!(order, Some(Order::Edit(_))) {
                    counted.fetch_add(1, Ordering::SeqCst);
                    std::thread::sleep(ROUND_TRIP);
                }
                relay.send(order).ok()
            })
        });
        let mut stepper = Stepper::new(World::default());
        game_loop::play_alone(&mut stepper, PAUSED, &delayed, &mut feed)
            .map_err(|it| it.to_string())
    });
    let mut player = Player::new(session, Look::default());
    player.app.camera.jump((basemap::Mercator::from_degrees(48.0, 11.0), 15.0));
    player.find("Crossover");
    (player, sent)
}

#[test]
fn the_auto_tool_surveys_on_another_thread_and_builds_a_railway_with_one_edit() {
    let (mut player, sent) = far_away();
    player.app.camera.jump((basemap::Mercator::from_degrees(48.0, 11.0), 12.0));
    player.click("Auto");
    let click = |player: &mut Player, x: f32| {
        [true, false].into_iter().for_each(|pressed| player.button(pos2(x, 400.0), pressed));
    };
    click(&mut player, 300.0);
    click(&mut player, 900.0);
    player.find("Click anywhere to build it. Esc or a right click drops it.");
    assert_eq!(sent.load(Ordering::SeqCst), 0);
    click(&mut player, 600.0);
    player.until("a line", |player| {
        let design = player.app.session.snapshot.as_ref()?.railway.design();
        (design.count(Kind::Line) == 1 && design.count(Kind::Train) > 0).then_some(())
    });
    player.click("Undo");
    player.await_pieces(0);
    assert_eq!(sent.load(Ordering::SeqCst), 2);
}

impl Player {
    fn await_pieces(&mut self, count: usize) {
        self.until("track", |player| {
            let design = player.app.session.snapshot.as_ref()?.railway.design();
            (design.count(Kind::Piece) == count && player.app.building.editor.in_flight() == 0)
                .then_some(())
        });
    }

    /// Whether a stroke of the picture for these events ends at a pixel.
    fn draws_at(&mut self, events: Vec<Event>, pixel: Pos2) -> bool {
        self.app.listen();
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        let (context, mut draft) = (self.app.scene_builder.context.clone(), None);
        let input =
            RawInput { screen_rect, events, time: Some(self.seconds), ..RawInput::default() };
        let mut output = context.run_ui(input, |ui| draft = Some(self.app.frame(ui, 0.0)));
        let (mut picture, _) = self.app.scene_builder.finish(draft.unwrap(), &mut output);
        picture.textures.clear();
        let end = |stroke| bytemuck::cast_slice::<_, Pos2>(&bytemuck::bytes_of(stroke)[..16])[1];
        picture.moving.iter().any(|stroke| end(stroke).distance(pixel) < 0.05)
    }
}

#[test]
fn over_a_slow_link_each_move_of_a_drag_is_in_its_own_frame_and_one_command_is_sent() {
    let (mut player, sent) = far_away();
    player.press(Key::T);
    player.button(pos2(200.0, 500.0), true);
    let pixel = |step: u16| pos2(300.0 + 0.5 * f32::from(step), 400.0);
    for step in 1..=1000 {
        assert!(player.draws_at(vec![Event::PointerMoved(pixel(step))], pixel(step)), "{step}");
    }
    assert_eq!(sent.load(Ordering::SeqCst), 0);
    player.find("straight · 120 km/h");
    player.button(pixel(1000), false);
    assert_eq!(player.app.building.editor.flying().stretches.len(), 1);
    player.await_pieces(1);
    assert_eq!(sent.load(Ordering::SeqCst), 1);
}

#[test]
fn an_edit_is_undone_and_redone_from_the_toolbar_and_a_bad_one_says_why() {
    let (mut player, _) = far_away();
    player.click("Track");
    player.button(pos2(200.0, 500.0), true);
    player.button(pos2(700.0, 500.0), false);
    player.await_pieces(1);
    for (button, pieces) in [("Undo", 0), ("Redo", 1)] {
        player.click(button);
        player.await_pieces(pieces);
    }
    player.press(Key::G);
    [true, false].into_iter().for_each(|pressed| player.button(pos2(400.0, 503.0), pressed));
    player.find("a signal stands there already");
    player.press(Key::Escape);
    assert!(!player.app.building.has_tool() && player.place_of("a signal stands").is_none());
}
