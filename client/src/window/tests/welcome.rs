//! What the program opens on.

use super::*;
use crate::Past;

fn welcomed(past: Past) -> Player {
    let mut player = Player::new(alone(World::default()), Look::default());
    player.app.panels.start.open_as_welcome();
    player.app.panels.start.offer(past, true);
    player.find("alone or with friends");
    player
}

#[test]
fn a_newcomer_has_nothing_to_continue_and_is_pointed_at_the_tutorial() {
    let mut player = welcomed(Past::default());
    let tutorial = player.find("Tutorial");
    assert!(player.ring.unwrap().contains(tutorial));
    assert_eq!(player.place_of("Continue"), None);
    // A stray click does not lose it.
    [true, false].into_iter().for_each(|is_pressed| player.button(pos2(20.0, 700.0), is_pressed));
    assert!(player.app.title().starts_with("Welcome - "));
    player.press(Key::Enter);
    player.find("Lay the track");
    player.press(Key::Escape);
    player.find("New game");
}

#[test]
fn continue_new_and_join_lead_to_their_pages() {
    for (button, page) in
        [("Continue", "evening.ilk"), ("New", "Difficulty"), ("Join", "Join a game")]
    {
        let mut player = welcomed(Past { files: vec!["evening.ilk".into()], ..Past::default() });
        assert_eq!((player.ring, player.place_of(page)), (None, None));
        player.choose(button);
        player.find(page);
    }
}
