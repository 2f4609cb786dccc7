//! The editing tools in the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sim_deterministic::design::{Design, Kind, Piece, System};

use super::*;
use crate::building::{Blueprints, TOOLS};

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
    player.icon("Crossover");
    (player, sent)
}

#[test]
fn the_auto_tool_surveys_on_another_thread_and_builds_a_railway_with_one_edit() {
    let (mut player, sent) = far_away();
    player.app.camera.jump((basemap::Mercator::from_degrees(48.0, 11.0), 12.0));
    player.click_icon("Auto");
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
    player.click_icon("Undo");
    player.await_pieces(0);
    assert_eq!(sent.load(Ordering::SeqCst), 2);
}

impl Player {
    fn place_of_icon(&self, name: &str) -> Option<Rect> {
        let response =
            self.app.scene_builder.context.read_response(egui::Id::new(("toolbar", name)));
        response.map(|it| it.rect)
    }

    fn icon(&mut self, name: &str) -> Pos2 {
        self.until(name, |player| player.place_of_icon(name)).center()
    }

    fn click_icon(&mut self, name: &str) {
        let at = self.icon(name);
        self.click_on(at);
    }

    fn click_on(&mut self, at: Pos2) {
        [true, false].into_iter().for_each(|pressed| self.button(at, pressed));
    }

    fn await_design(&mut self, what: &str, is_so: impl Fn(&Design) -> bool) {
        self.until(what, |player| {
            is_so(player.app.session.snapshot.as_ref()?.railway.design()).then_some(())
        });
    }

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
    player.click_icon("Track");
    player.button(pos2(200.0, 500.0), true);
    player.button(pos2(700.0, 500.0), false);
    player.await_pieces(1);
    for (button, pieces) in [("Undo", 0), ("Redo", 1)] {
        player.click_icon(button);
        player.await_pieces(pieces);
    }
    player.press(Key::G);
    [true, false].into_iter().for_each(|pressed| player.button(pos2(400.0, 503.0), pressed));
    player.find("a signal stands there already");
    player.press(Key::Escape);
    assert!(!player.app.building.has_tool() && player.place_of("a signal stands").is_none());
}

#[test]
fn at_any_width_the_toolbar_is_one_row_within_the_window_and_every_tool_can_be_had() {
    let (mut player, _) = far_away();
    let track = player.icon("Track");
    player.frame(vec![Event::PointerMoved(track)]);
    player.find("Track (T)");
    for width in (120..=1280).rev().step_by(40) {
        player.size.x = width as f32;
        (0..4).for_each(|_| player.frame(Vec::new()));
        let names = TOOLS.iter().map(|it| it.1).chain(["Undo", "Redo", "More"]);
        let row: Vec<_> = names.filter_map(|name| player.place_of_icon(name)).collect();
        assert!(
            row.iter().all(|it| it.top() == row[0].top() && it.right() <= width as f32),
            "{width}: {row:?}"
        );
        assert_eq!(player.place_of_icon("More").is_none(), player.place_of_icon("Redo").is_some());
    }
    player.click_icon("More");
    player.click("Junction");
    assert_eq!(player.app.building.editor.tool(), editor_predictor::ToolKind::Junction);
}

/// About 950 m of track across the window.
fn with_track() -> Player {
    let (mut player, _) = far_away();
    player.press(Key::T);
    player.button(pos2(200.0, 500.0), true);
    player.button(pos2(800.0, 500.0), false);
    player.await_pieces(1);
    player
}

#[test]
fn a_selection_is_saved_as_a_blueprint_placed_again_and_deleted() {
    let (mut player, folder) = (with_track(), tempfile::tempdir().unwrap());
    player.app.building.blueprints = Blueprints(Some(folder.path().to_owned()));
    player.press(Key::K);
    player.click("Name for the selection");
    player.write("Up/down");
    player.press(Key::Enter);
    player.find("Select some track first");
    player.button(pos2(150.0, 450.0), true);
    player.button(pos2(850.0, 550.0), false);
    let save =
        player.until("its button", |it| it.texts.iter().rfind(|it| it.0 == "Save").map(|it| it.1));
    player.click_on(save.center());
    let file = folder.path().join("Up%2Fdown.toml");
    assert!(
        std::fs::read_to_string(&file).unwrap().starts_with("# Interlock blueprint, version 1\n")
    );

    player.click("Up/down");
    player.click_on(pos2(500.0, 650.0));
    player.await_pieces(2);
    player.press(Key::K);
    player.choose("×");
    assert!(file.exists());
    player.click("Delete for good");
    assert!(!file.exists());
}

#[test]
fn the_panel_of_track_alters_its_level_its_signalling_and_its_limit() {
    let mut player = with_track();
    player.press(Key::Q);
    // The window picks from what it has drawn.
    player.draws_at(Vec::new(), Pos2::ZERO);
    player.click_on(pos2(500.0, 500.0));
    let is_so =
        |test: fn(&Piece) -> bool| move |design: &Design| design.iter().all(|it| test(it.1));
    let lower =
        player.until("the panel", |it| it.texts.iter().rfind(|it| it.0 == "−").map(|it| it.1));
    player.click_on(lower.center());
    player.await_design("a tunnel", is_so(|it| it.depth == -1));
    player.click("The company's: ideal");
    player.click("Moving block");
    player.await_design(
        "moving block",
        is_so(|it| it.signalling == Some(System::MovingBlock.usual())),
    );
    let limit = player.find("120");
    player.button(limit, true);
    (1..=10).for_each(|step| {
        player.frame(vec![Event::PointerMoved(limit + vec2(10.0 * step as f32, 0.0))])
    });
    player.button(limit + vec2(100.0, 0.0), false);
    player.await_design("a higher limit", is_so(|it| it.limit.0 > 120));
    player.until("three edits more", |it| {
        (it.app.session.snapshot.as_ref()?.undo_steps.0 == 4).then_some(())
    });
}

#[test]
fn an_edit_under_a_train_says_that_it_waits_and_is_cancelled_or_made_once_the_train_has_gone() {
    let mut world = scenario::read_scenario("../examples/passing-loop.toml".as_ref()).unwrap();
    let under_way = |world: &World| {
        let mut views = world.design().iter().filter_map(|it| world.query().train(it.0));
        views.find_map(|it| {
            it.covers.first().filter(|_| it.standstill.is_none()).map(|it| it.way.piece)
        })
    };
    let piece = std::iter::repeat_n((), 10_000).find_map(|()| {
        world.step(&sim_deterministic::Frame {
            commands: Vec::new(),
            ticks: sim_deterministic::units::Ticks(6000),
        });
        under_way(&world)
    });
    let piece = piece.unwrap();
    let sunk = Piece { depth: -1, ..world.design().get(piece).unwrap().clone() };
    let command =
        sim_deterministic::Command::Replace(vec![sim_deterministic::design::Object::Piece(
            piece, sunk,
        )]);
    let mut player = Player::new(alone(world), Look::default());
    player.app.building.editor.send(command.clone());
    player.find("An edit is waiting: ");
    player.click("Cancel");
    assert_eq!(player.app.building.editor.in_flight(), 0);

    player.app.building.editor.send(command);
    player.find("An edit is waiting: ");
    [Key::Num4, Key::Space].into_iter().for_each(|key| player.press(key));
    player.await_design("the edit", |design| design.get(piece).unwrap().depth == -1);
}
