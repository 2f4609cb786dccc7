//! Edits whose frames are slow to come.

use editor_predictor::{Event, Sketch, ToolKind};
use sim_deterministic::design::Kind;

use crate::player::{Player, counts, straight};

#[test]
fn a_drag_of_a_thousand_moves_shows_each_and_sends_one_command() {
    let (mut world, mut player) = straight(false);
    player.editor.choose(ToolKind::Move);
    player.point([2000.0, 0.0]);
    player.act(Event::Press);
    let mut last = Sketch::default();
    for step in 1..=1000 {
        player.point([2000.0, f64::from(step) * 0.3]);
        let sketch = player.editor.preview().sketch.clone();
        assert!(sketch != last && sketch.hidden.len() == 1 && player.wire.is_empty());
        last = sketch;
    }
    player.act(Event::Release);
    assert_eq!((player.wire.len(), player.editor.flying()), (1, &last));
    player.settle(&mut world);
    assert_eq!((player.editor.in_flight(), player.editor.flying()), (0, &Sketch::default()));
}

#[test]
fn escape_leaves_no_trace() {
    let (_, mut player) = straight(false);
    player.editor.choose(ToolKind::Move);
    player.point([2000.0, 0.0]);
    player.act(Event::Press);
    player.point([2000.0, 100.0]);
    [Event::Cancel, Event::Release].into_iter().for_each(|event| player.act(event));
    assert!(player.wire.is_empty());
    assert_eq!(player.editor.preview().sketch, Sketch::default());
}

#[test]
fn a_refused_edit_goes_with_its_reason_and_takes_along_only_what_was_built_on_it() {
    let (mut world, mut ada) = straight(false);
    let mut bob = Player::new(&world, 2);
    ada.click(ToolKind::Track, &[[2000.0, 0.0], [2500.0, 0.0], [3000.0, 100.0]]);
    ada.click(ToolKind::Track, &[[0.0, 500.0], [500.0, 500.0]]);
    assert_eq!(ada.editor.flying().stretches.len(), 3);

    bob.click(ToolKind::Delete, &[[1000.0, 0.0]]);
    bob.settle(&mut world);
    ada.deliver(&mut world, 1);
    assert_eq!(
        ada.editor.take_complaints(),
        ["Refused: track that it builds on is no longer there"]
    );
    assert_eq!(ada.editor.flying().stretches.len(), 1);
    ada.deliver(&mut world, 2);
    assert_eq!(counts(&world, [Kind::Piece]), [1]);
}

#[test]
fn what_is_being_dragged_can_be_deleted_by_another() {
    let (mut world, mut ada) = straight(false);
    let mut bob = Player::new(&world, 2);
    ada.editor.choose(ToolKind::Move);
    ada.point([1000.0, 0.0]);
    ada.act(Event::Press);
    ada.point([1000.0, 100.0]);
    bob.click(ToolKind::Delete, &[[1000.0, 0.0]]);
    bob.settle(&mut world);
    ada.deliver(&mut world, 0);
    assert_eq!(ada.editor.preview().sketch, Sketch::default());
    ada.act(Event::Release);
    assert!(ada.wire.is_empty());
}
