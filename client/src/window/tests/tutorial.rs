//! The tutorial, for a player who undoes, strays or leaves.

use super::*;

fn pupil(settings: SettingsFile) -> Player {
    let mut player = Player::with_settings(alone(World::default()), Look::default(), settings);
    player.press(Key::Escape);
    player.choose("Tutorial");
    player.find("Lay the track");
    player
}

impl Player {
    fn tap(&mut self, pos: Pos2) {
        [true, false].into_iter().for_each(|is_pressed| self.button(pos, is_pressed));
    }

    /// Clicks in the ring until these words are shown.
    fn follow_to(&mut self, words: &str) {
        for _ in 0..30 {
            self.until(words, |it| it.place_of(words).or(it.ring.map(|it| it.center())));
            if self.place_of(words).is_some() {
                return;
            }
            self.tap(self.ring.unwrap().center());
        }
        panic!("no {words:?} in {:#?}", self.texts);
    }
}

#[test]
fn it_steps_back_at_an_undo_and_on_again_at_a_redo_and_can_be_left() {
    let mut player = pupil(SettingsFile::open(None));
    player.follow_to("Add a depot");
    for words in ["Add a station", "Build its two ends"] {
        player.press_with(Modifiers::COMMAND, Key::Z);
        player.find(words);
    }
    player.press_with(Modifiers::COMMAND, Key::Y);
    player.find("Add a station");
    player.click("Leave the tutorial");
    player.until("the card to go", |it| it.place_of("Add a station").is_none().then_some(()));
    assert_eq!(player.ring, None);
    assert_eq!(player.app.session.snapshot.as_ref().unwrap().railway.stations.len(), 2);
}

#[test]
fn it_names_the_players_own_keys() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    std::fs::write(&path, "[keys]\ntrack_tool = 'N'\n").unwrap();
    let mut player = pupil(SettingsFile::open(Some(path)));
    player.find("Click the Track tool, or press N.");
    player.press(Key::N);
    player.find("click Double, or press B.");
}

#[test]
fn a_player_who_strays_at_every_stage_is_led_to_a_working_line_and_then_to_the_first_goal() {
    let mut player = pupil(SettingsFile::open(None));
    player.follow_to("where the track starts");
    [pos2(300.0, 300.0), pos2(400.0, 300.0)].into_iter().for_each(|pos| player.tap(pos));
    player.find("The line needs at least 1.2 km");
    player.follow_to("Click where it ends");
    player.tap(pos2(1000.0, 520.0));

    player.follow_to("Click this end");
    player.tap(pos2(900.0, 250.0));
    player.find("That missed the track");
    player.follow_to("Click the middle");
    player.app.camera.jump((basemap::Mercator::from_degrees(48.0, 2.0), 9.0));
    player.find("Show me where");
    player.follow_to("the next stop");
    player.press(Key::E);
    player.find("Click the Look tool");
    player.follow_to("This timetable will do");
    player.press(Key::Escape);
    player.find("The line has no trains yet");

    player.follow_to("start the clock");
    [Key::Num5, Key::Space].into_iter().for_each(|key| player.press(key));
    player.find("Your line works");
    player.press(Key::Space);
    player.click("Play the first goal");
    player.choose("Don't save");
    let title = player.until("a goal", |it| {
        Some(it.app.session.snapshot.as_ref()?.railway.design().company().goal.clone()?.title)
    });
    assert_eq!((title.as_str(), player.place_of("Your line works")), ("A first tram", None));
}
