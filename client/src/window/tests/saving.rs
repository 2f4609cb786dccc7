//! Saving, and the ways in which it could lose work.

use sim_deterministic::design::Company;

use super::*;

fn edited(session: Viewer) -> Player {
    let mut player = Player::new(session, Look::default());
    let company = Company { first_weekday: 3, ..Company::default() };
    player.app.session.order(Order::Edit(Command::SetCompany(company)));
    player.until("the mark", |it| it.is_marked().then_some(()));
    player
}

fn saved(path: &Path) -> World {
    replay::open(path, &mut |_, _| {}).unwrap().world
}

impl Player {
    fn is_marked(&self) -> bool {
        self.app.title().contains("*Test")
    }

    fn save_as(&mut self, path: &Path) {
        self.app.panels.start.ask_where_to_save();
        self.find("Save the world");
        self.press_with(Modifiers::COMMAND, Key::A);
        self.write(&path.display().to_string());
        self.press(Key::Enter);
    }
}

#[test]
fn enter_replaces_no_file_and_only_the_button_does() {
    let (mut player, folder) = (edited(alone(World::default())), tempfile::tempdir().unwrap());
    let path = folder.path().join("city.ilk");
    std::fs::write(&path, "an evening's work").unwrap();
    player.save_as(&folder.path().join("city"));
    player.find("Replace that file?");
    (0..3).for_each(|_| player.press(Key::Enter));
    player.click("Keep it");
    player.find("Save the world");
    assert_eq!(std::fs::read(&path).unwrap(), b"an evening's work");

    player.press(Key::Enter);
    player.click("Replace it");
    player.find("Saved as");
    assert_eq!(saved(&path).design().company().first_weekday, 3);
}

#[test]
fn an_import_asks_before_it_replaces_a_save() {
    let (mut player, folder) =
        (Player::new(alone(World::default()), Look::default()), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("city.ilk"), "an evening's work").unwrap();
    player.press(Key::Escape);
    player.click("Import");
    let name = folder.path().join("city").display().to_string();
    for (field, text) in
        [("A .zip file", "feed.zip"), ("YYYY", "2026-03-10"), ("or leave empty", &name)]
    {
        player.click(field);
        player.write(text);
    }
    (0..2).for_each(|_| player.press(Key::Enter));
    player.find("Replace that file?");
    // The launcher refuses every import in these words.
    assert_eq!(player.place_of("not here"), None);
    player.click("Replace it");
    player.find("not here");
}

#[test]
fn a_scenario_does_not_count_as_a_save() {
    let (mut player, folder) = (edited(alone(World::default())), tempfile::tempdir().unwrap());
    player.save_as(&folder.path().join("city.toml"));
    player.find("Wrote the design");
    assert!(player.is_marked());

    player.press_with(Modifiers::COMMAND, Key::Q);
    player.find("Save your changes?");
    player.press(Key::Enter);
    player.save_as(&folder.path().join("other.toml"));
    player.find("Save your changes?");
    assert!(!player.app.should_close && folder.path().join("other.toml").exists());
}

/// A session that the player starts after the first, so that the window outlives it.
fn second(session: Viewer) -> Player {
    let mut player = Player::new(session, Look::default());
    player.app.is_first = false;
    player
}

#[test]
fn after_play_has_ended_its_last_state_is_saved() {
    let session = Viewer::alone("Test", |mut feed, orders| {
        let pace = Pace { until: Some(Tick(5000)), speed: GameSpeed::Max, ..PAUSED };
        game_loop::play_alone(&mut Stepper::new(World::default()), pace, &orders, &mut feed)
            .map_err(|it| it.to_string())
    });
    let (mut player, folder) = (second(session), tempfile::tempdir().unwrap());
    player.app.session.order(Order::Resume);
    player.find("The game has ended");
    player.save_as(&folder.path().join("last.ilk"));
    player.find("Saved as");
    assert_eq!(saved(&folder.path().join("last.ilk")).tick(), Tick(5000));
}

#[test]
fn after_a_crash_no_older_state_is_passed_off_as_the_last() {
    let session = Viewer::alone("Test", |mut feed, orders| {
        feed.stepped(&World::default(), &sim_deterministic::Events::default()).unwrap();
        orders.iter().find(Option::is_some);
        panic!("a fault in the simulation");
    });
    let (mut player, folder) = (second(session), tempfile::tempdir().unwrap());
    player.app.session.order(Order::Resume);
    player.find("the simulation crashed");
    player.save_as(&folder.path().join("last.ilk"));
    player.find("cannot save");
    assert!(!folder.path().join("last.ilk").exists());
}

#[test]
fn a_new_save_is_listed_at_once() {
    let (mut player, folder) = (edited(alone(World::default())), tempfile::tempdir().unwrap());
    player.press(Key::Escape);
    player.click("Open");
    player.click("A .ilk, .toml or .ilr file");
    player.write(&folder.path().display().to_string());
    player.find("../");
    player.save_as(&folder.path().join("fresh"));
    player.find("Saved as");
    player.press(Key::Escape);
    player.click("Open");
    player.until("the new save", |it| it.texts.iter().any(|it| it.0 == "fresh.ilk").then_some(()));
}
