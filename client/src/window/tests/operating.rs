//! The editors, the problem list and saving.

use sim_deterministic::design::{Design, Line, Platform, Station, StopAt, Train, Walk, Work};
use sim_deterministic::units::{Permille, Seconds};

use super::*;
use crate::railway::on_map;

/// Two stations on a single track, and a shed.
const TRACK: &str = r#"
[nodes]
shed = "-200 m"
a = "0 m"
b = "100 m"
c = "1.5 km"
d = "1.6 km"

[[track]]
nodes = ["shed", "a", "b", "c", "d"]
limit = "80 km/h"

[stations]
Harbour.platforms.1 = ["a", "b"]
Market.platforms.1 = ["c", "d"]

[depots]
Shed = "shed"
"#;

fn world(more: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    std::fs::write(&path, format!("{TRACK}{more}")).unwrap();
    scenario::read_scenario(&path).unwrap()
}

fn player(more: &str) -> Player {
    Player::new(alone(world(more)), Look::default())
}

impl Player {
    fn design(&self) -> &Design {
        self.app.session.snapshot.as_ref().unwrap().railway.design()
    }

    fn await_title(&mut self, words: &str) {
        self.until(words, |player| player.app.title().starts_with(words).then_some(()));
    }

    fn click_station(&mut self, name: &str) {
        self.press(Key::Home);
        (0..3).for_each(|_| self.frame(Vec::new()));
        let (_, station) = self.design().iter::<Station>().find(|it| it.1.name == name).unwrap();
        let pos = self.app.camera.view.pixel(on_map(station.position)).into();
        [true, false].into_iter().for_each(|pressed| self.button(pos, pressed));
    }

    fn command(&mut self, key: Key) {
        self.press_with(Modifiers::COMMAND, key);
    }

    fn delay_some_calls(&mut self) {
        for words in ["Trains", "Company options", "Some calls leave late", "Apply"] {
            self.choose(words);
        }
        self.await_title("*Test");
    }
}

#[test]
fn a_line_is_picked_on_the_map_and_a_fleet_is_bought_and_spread_over_it() {
    let mut player = player("");
    ["Lines", "New line"].into_iter().for_each(|words| player.choose(words));
    player.find("Click the first station");
    ["Harbour", "Market"].into_iter().for_each(|name| player.click_station(name));
    player.choose("30s");
    player.write("soon");
    player.find("At stop 2, a time has units");
    player.choose("soon");
    player.write("1 min");
    player.choose("Create");
    player.await_title("Timetable");
    player.press(Key::Escape);
    player.find("No trains: Line 1");
    player.choose("Go there");
    player.await_title("Line 1");
    let (key, line) = player.design().iter::<Line>().next().map(|it| (it.0, it.1.clone())).unwrap();
    // The first has been given the time that the train needs to reverse.
    assert_eq!([line.stops[0].dwell, line.stops[1].dwell], [Seconds(50), Seconds(60)]);
    assert!(line.stops.iter().all(|stop| (60..200).contains(&stop.leg.0)), "{line:?}");

    ["Buy trains", "+", "Buy"].into_iter().for_each(|words| player.choose(words));
    player.await_title("Weekly schedule");
    let even = (line.cycle().0 * 5 / 4).div_ceil(2).next_multiple_of(15);
    player.choose(&scenario::show_seconds(Seconds(even)));
    player.write("10s");
    player.find("it needs");
    player.choose("10s");
    player.write("5m");
    ["Su", "Apply"].into_iter().for_each(|words| player.choose(words));
    player.await_title("Train 1");
    for ((_, train), start) in player.design().iter::<Train>().zip([0, 300]) {
        let slot = train.schedule[0];
        assert_eq!((slot.start.0, slot.work), (start, Work::Line(key, Some(Seconds(600)))));
        assert_eq!(train.schedule.len(), 13);
    }
    assert_eq!(player.design().iter::<Train>().count(), 2);
}

#[test]
fn a_field_keeps_the_keys_while_a_fault_comes_and_goes() {
    let mut player = player("");
    ["Lines", "New line"].into_iter().for_each(|words| player.choose(words));
    ["Harbour", "Market"].into_iter().for_each(|name| player.click_station(name));
    player.choose("30s");
    player.write("1");
    player.find("a time has units");
    player.write("m");
    player.until("no fault", |it| it.place_of("a time has units").is_none().then_some(()));
    player.write("15s");
    player.find("1m15s");
}

#[test]
fn a_station_is_renamed_and_given_a_platform_and_a_walk_in_one_edit() {
    let mut player = player("");
    player.click_station("Harbour");
    ["Edit station", "Harbour"].into_iter().for_each(|words| player.choose(words));
    player.command(Key::A);
    player.write("Quay");
    player.press(Key::Enter);
    player.click_station("Market");
    let middle = player.app.camera.clear.center();
    [true, false].into_iter().for_each(|pressed| player.button(middle, pressed));
    assert!(!player.app.title().contains('*'));
    player.choose("Apply");
    player.await_title("Quay - *Test");
    let design = player.design();
    assert_eq!((design.iter::<Walk>().count(), design.iter::<Platform>().count()), (1, 3));
}

#[test]
fn a_refused_edit_leaves_its_editor_open() {
    let mut player =
        player("[lines.Shuttle]\nstock = \"tram\"\nstops = [\"Harbour\", \"Market\"]\n");
    player.click_station("Harbour");
    ["Edit station", "×"].into_iter().for_each(|words| player.choose(words));
    player.find("is still needed");
    player.choose("Apply");
    player.await_title("Edit station - Test");
    let (_, line) = player.design().iter::<Line>().next().unwrap();
    assert!(
        matches!(&line.stops[0].at, StopAt::Platforms(it) if player.design().get(it[0]).is_some())
    );
}

#[test]
fn problems_are_listed_and_lead_to_their_place() {
    let mut player = player(
        r#"
        [lines.Rush]
        stops = [{ at = "Harbour", leg = "10m" }, { at = "Market", leg = "20s" }]

        [trains.Tram]
        stock = "tram"
        schedule = [{ at = "Mon 06:00", line = "Rush" }, { at = "Mon 06:05", depot = "Shed" }]
        "#,
    );
    player.press(Key::F5);
    player.click("more to reach Market");
    assert_eq!(player.app.selected().as_deref(), Some("Market"));

    let cut = player
        .app
        .session
        .snapshot
        .as_ref()
        .unwrap()
        .railway
        .tracks
        .iter()
        .find(|it| it.metres > 1e3);
    let cut = sim_deterministic::Command::Remove(vec![cut.unwrap().key.into()]);
    player.app.session.order(Order::Edit(cut));
    player.find("No track leads from Harbour to Market");
}

#[test]
fn a_stuck_train_is_listed_and_its_inspector_says_why() {
    let mut world = world(
        r#"
        [lines]
        Down.stops = ["Harbour", "Market"]
        Stay.stops = [{ at = "Market", leg = "0s", dwell = "1h" }]

        [trains]
        Tram = { stock = "tram", schedule = [{ at = "Mon 06:00", line = "Down" }] }
        Cafe = { stock = "tram", on = ["c", "d"], schedule = [{ at = "Mon 00:00", line = "Stay" }] }
        "#,
    );
    step(&mut world, 7 * 360_000);
    let mut player = Player::new(alone(world), Look::default());
    player.press(Key::F5);
    player.find("held by Cafe, which is parked there for good");
    player.click("Stuck: Tram");
    player.find("Stuck since Mon 06:00:00: the track ahead is held by Cafe");
}

#[test]
fn quitting_asks_about_unsaved_work_and_goes_on_only_once_it_is_saved() {
    let (mut player, folder) = (player(""), tempfile::tempdir().unwrap());
    player.delay_some_calls();
    player.command(Key::Q);
    player.choose("Cancel");
    player.await_title("*Test");

    player.command(Key::Q);
    player.choose("Save");
    player.find("Save the world");
    player.write(&format!("{}/missing/city", folder.path().display()));
    player.press(Key::Enter);
    player.find("cannot write");
    assert!(!player.app.should_close);

    std::fs::create_dir(folder.path().join("missing")).unwrap();
    player.press(Key::Enter);
    player.until("the end", |player| player.app.should_close.then_some(()));
    let saved = replay::open(&folder.path().join("missing/city.ilk"), &mut |_, _| {}).unwrap();
    assert_eq!(saved.world.design().company().delays.unwrap().chance, Permille(100));
    player.await_title("city.ilk");
}

#[test]
fn a_new_world_is_empty_and_near_enough_to_build_in_once_the_old_is_let_go() {
    let mut player = player("");
    player.delay_some_calls();
    for words in ["Interlock", "Start empty", "Don't save"] {
        player.choose(words);
    }
    player.until("an empty world", |it| it.design().objects().is_empty().then_some(()));
    player.await_title("Test");
    assert_eq!(player.app.camera.view.zoom, 15.0);
}
