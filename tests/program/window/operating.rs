//! Changing a railway while it runs, and getting it out of trouble, with the pointer and keys alone.

use std::time::Duration;

use serde_json::json;
use sim_deterministic::World;
use sim_deterministic::design::{Platform, Train};

use super::desktop::{Desktop, assert_silent};
use super::new_line::{MAIN, VIEW, build, open_a_line, select};
use crate::railway::Day;
use crate::sandbox::given;

/// How far down the window the first row of the inspector's buttons has no letters.
const BUTTONS: usize = 98;
/// Two cycles of the new line when it is longest, in hours.
const TWO_CYCLES: f64 = 19.0 / 60.0;

impl Desktop {
    /// Stops the clock, and reads it in minutes.
    fn pause(&self) -> u32 {
        self.act("key space");
        self.await_title("paused at ");
        let title = self.title();
        let time = &title.split_once("paused at ").unwrap().1[4..];
        60 * time[..2].parse::<u32>().unwrap() + time[3..5].parse::<u32>().unwrap()
    }

    /// Lets at least so many minutes pass at 300×, and goes on at 10×.
    fn let_pass(&self, minutes: u32) {
        let mut now = self.pause();
        let end = now + minutes;
        while now < end {
            self.act("key 4 key space");
            self.await_title("300×");
            std::thread::sleep(Duration::from_millis(200 * u64::from(end - now)));
            now = self.pause();
        }
        self.act("key 2 key space");
        self.await_title("10×");
    }

    /// Opens an editor from the inspector, changes its draft and sends that.
    fn edit(&self, (x, title): (usize, &str), change: impl FnOnce(), selected: &str) {
        self.press(x, BUTTONS);
        self.await_title(&format!("{title} - "));
        change();
        self.act("key ctrl+Return");
        self.until("done", || self.title().starts_with(&format!("{selected} - ")));
    }

    /// Selects a train by its name, and closes the list again.
    fn find_train(&self, name: &str) {
        self.act("key F1 key slash");
        self.until("the list", || self.screen().at(5, 300) == self.screen().at(5, 5));
        self.act("key ctrl+a");
        name.split(' ').zip(["space", "Return"]).for_each(|(word, key)| {
            self.act(&format!("type {word}"));
            self.act(&format!("key {key}"));
        });
        self.await_title(&format!("{name} - "));
        self.act("key F1");
    }

    /// Whether the Problems tab has its red badge.
    fn has_a_grave_problem(&self) -> bool {
        let screen = self.screen();
        (385..405).any(|x| screen.at(x, 8) == [0xff, 0x73, 0x6b])
    }
}

fn longest_platform(world: &World) -> u32 {
    let platforms = world.design().iter::<Platform>();
    platforms.map(|it| world.query().platform_length(it.1).0 as u32 / 1000).max().unwrap()
}

fn longest_train(world: &World) -> u32 {
    let trains = world.design().iter::<Train>();
    trains.map(|it| world.design().get(it.1.stock).unwrap().length.0 as u32 / 1000).max().unwrap()
}

#[test]
fn a_running_line_is_on_time_within_two_cycles_of_each_of_four_changes_and_of_undoing_each() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    // A Saturday has no peak, however long this takes.
    sandbox.write("empty.toml", "[company]\nfirst_weekday = 'Sat'\n");
    let window = sandbox.start(&format!(
        "play empty.toml --at 6h --speed 10 {VIEW} --record game.ilr --calls calls.csv --save end.ilk"
    ));
    desktop.await_title("empty.toml - 10×");
    desktop.act("mousemove --window %1 500 500");
    open_a_line(&desktop);
    desktop.let_pass(10);

    let settle = || desktop.let_pass(33);
    build(&desktop, "s", &[540]);
    select(&desktop, 540, "Station 4");
    select(&desktop, 440, "Line 1");
    desktop.edit((735, "Edit line"), || desktop.click(540, MAIN), "Line 1");
    settle();
    build(&desktop, "s", &[540, 568]);
    settle();
    select(&desktop, 440, "Line 1");
    let headway = || {
        desktop.click(905, 187);
        desktop.act("type 5m");
    };
    desktop.edit((812, "Timetable"), headway, "Line 1");
    settle();
    desktop.edit((905, "Replace trains"), || desktop.press(745, 171), "Line 1");
    settle();
    // The new stop and its station are two edits.
    for undos in ["", "", "", " key ctrl+z"] {
        desktop.act(&format!("key ctrl+z{undos}"));
        settle();
    }
    window.signal("TERM");
    let day = Day::recorded(sandbox, window.ok());
    assert_silent(sandbox);
    assert_eq!((&day.summary["stuck"], &day.summary["deadlocks"]), (&json!([]), &json!([])));

    // Seven edits open the line. Those that had to wait for a train were refused at first.
    let log = sandbox.ok("replay log game.ilr");
    let made = log["entries"].as_array().unwrap().iter();
    let made = made.filter(|it| it["kind"] == "command" && it["refused"].is_null());
    let ticks = made.map(|it| &it["tick"]).chain([&day.summary["tick"]]).skip(7);
    let hours: Vec<f64> = ticks.map(|it| it.as_f64().unwrap() / 360_000.0).collect();
    assert_eq!(hours.len(), 11, "{log}");
    let at = |hour: f64| {
        sandbox
            .ok(&format!("replay seek game.ilr --at {}s -o then.ilk", (hour * 3600.0) as u32 - 1));
        sandbox.world("then.ilk")
    };
    // In the last 10 minutes of each state: the calls at Station 4 and at Station 3, and the
    // longest platform and train.
    let states = [1, 2, 3, 4, 5, 6, 7, 9].map(|edit| {
        // An edit can give a train a departure that was due up to two minutes before it.
        let (from, to) = (hours[edit] + TWO_CYCLES, hours[edit + 1]);
        let last = to - 2.1 / 60.0;
        let worst = day.worst_between(from, last);
        println!("after edit {edit}, at most {worst:.0} s late");
        assert!(worst < 60.0, "{worst} s late after edit {edit}");
        let calls = ["Station 4", "Station 3"].map(|it| day.calls_at(it, last - 1.0 / 6.0, last));
        (calls, longest_platform(&at(to)) > 250, longest_train(&at(to)))
    });
    let changed =
        [([2, 2], false, 60), ([2, 2], true, 60), ([4, 4], true, 60), ([4, 4], true, 120)];
    assert_eq!(states[..4], changed);
    assert_eq!(states[4..], [changed[2], changed[1], changed[0], ([0, 2], false, 60)]);
    assert_eq!(sandbox.world("end.ilk").design().hash(), at(hours[0]).design().hash());
}

#[test]
fn a_jam_is_told_of_with_the_list_closed_and_is_cleared_from_the_panels_with_every_train_kept() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write("metro.toml", include_str!("../../../examples/metro.toml"));
    let window = sandbox.start("play metro.toml --at 8h --speed 10 --calls calls.csv");
    desktop.await_title("metro.toml - 10×");
    desktop.act("mousemove --window %1 500 500");
    desktop.find_train("Red 1");
    // Hold.
    desktop.press(815, BUTTONS);
    desktop.act("key Escape");
    desktop.until("nothing selected", || desktop.title().starts_with("*metro.toml - "));
    assert!(!desktop.has_a_grave_problem());
    desktop.let_pass(20);
    desktop.until("a badge", || desktop.has_a_grave_problem());

    // Go there, and Send to depot.
    desktop.press(720, 565);
    desktop.await_title("Red 1 - ");
    desktop.press(712, 142);
    desktop.until("no badge", || !desktop.has_a_grave_problem());
    desktop.let_pass(10);
    for train in ["Red 2", "Red 3", "Red 1"] {
        desktop.find_train(train);
        // Reset lateness.
        desktop.press(975, 173);
    }
    let cleared = f64::from(desktop.pause()) / 60.0;
    desktop.act("key space");
    desktop.await_title("10×");
    desktop.let_pass(32);
    window.signal("TERM");

    let day = Day::recorded(sandbox, window.ok());
    assert_silent(sandbox);
    assert_eq!((&day.summary["trains"], &day.summary["commands"]), (&3.into(), &5.into()));
    assert!(day.worst_between(8.0, cleared) > 600.0);
    let (from, to) = (cleared + 0.3, cleared + 0.5);
    day.assert_on_time(from, to);
    // In a cycle of 12 minutes each of the three calls twice there.
    assert_eq!(day.calls_at("Park", from, to), 6);
}

/// Writes the part of the Paris feed that is line 2, which is much quicker to import than all of it.
fn write_line_2(desktop: &Desktop) {
    let feed = std::fs::File::open(given("INTERLOCK_TEST_DATA").join("gtfs/paris-metro.zip"));
    let mut feed = zip::ZipArchive::new(feed.unwrap()).unwrap();
    // Writes the rows that have one of some values in a column, and gives another column of them.
    let mut keep = |name: &str, test: Option<(usize, &[String])>, id: usize| {
        let text = std::io::read_to_string(feed.by_name(name).unwrap()).unwrap();
        let field = |row: &str, column| row.split(',').nth(column).unwrap().to_owned();
        let mut rows: Vec<_> = text.lines().collect();
        let head = rows.remove(0);
        rows.retain(|row| test.is_none_or(|(at, ids)| ids.binary_search(&field(row, at)).is_ok()));
        desktop.sandbox.write(&format!("feed/{name}"), format!("{head}\n{}", rows.join("\n")));
        let mut ids: Vec<_> = rows.iter().map(|row| field(row, id)).collect();
        ids.sort_unstable();
        ids
    };
    let routes = keep("routes.txt", Some((2, &["2".to_owned()])), 0);
    let trips = keep("trips.txt", Some((0, &routes)), 2);
    keep("stop_times.txt", Some((0, &trips)), 0);
    for name in ["agency.txt", "stops.txt", "calendar_dates.txt"] {
        keep(name, None, 0);
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn published_line_2_of_paris_is_extended_while_it_runs_and_its_trains_call_at_the_new_station() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    write_line_2(&desktop);
    sandbox.ok("import gtfs feed --date 2019-03-12 -o paris.ilk");
    let window = sandbox.start(
        "play paris.ilk --at 11h --paused --center 48.8715,2.2765 --zoom 14.5 --save longer.ilk",
    );
    desktop.await_title("paris.ilk - paused at Tue 11:00");

    // A tunnel from the platforms of Porte Dauphine, and a terminus at its end.
    desktop.act("mousemove --window %1 500 500 key b key t key Next");
    desktop.click(430, 300);
    desktop.click(130, 215);
    desktop.act("key u");
    desktop.click(130, 215);
    desktop.act("key q");
    for (x, y, name) in [(35, 188, "Station 26 - "), (640, 389, "2 - ")] {
        desktop.until(name, || {
            desktop.click(x, y);
            desktop.soon(|| desktop.title().starts_with(name))
        });
    }
    desktop.edit((735, "Edit line"), || desktop.click(35, 188), "2");
    window.signal("TERM");
    window.ok();
    assert_silent(sandbox);

    let day = Day::recorded(
        sandbox,
        sandbox.ok("run longer.ilk --for 9h --frame-ticks 6000 --calls calls.csv"),
    );
    assert_eq!((&day.summary["stuck"], &day.summary["deadlocks"]), (&json!([]), &json!([])));
    // Twenty trains an hour end there, and as many begin.
    assert_eq!(day.calls_at("Station 26", 12.0, 15.0), 3 * 40);
    // The train that was turning at the old terminus is late until the evening peak.
    let worst = day.worst_between(16.0, 19.5);
    assert!(worst < 60.0, "{worst} s late");
}
