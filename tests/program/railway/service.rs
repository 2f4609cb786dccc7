//! Timetables by line: service periods, the fleet that they take, and changes while trains run.

use super::{Day, script};
use crate::sandbox::Sandbox;

const PERIODS: &str = "periods = [
    { from = '06:00', to = '22:00', headway = '10m' },
    { days = 'Mon-Fri', from = '07:00', to = '09:00', headway = '4m' },
]";

/// Double track, with two platforms and crossovers at each end and a shed behind Quay. The line
/// passes Mill, and calls at Park.
fn railway(service: &str) -> String {
    let mut text = "[nodes]\nshed = { x = '-300 m', y = '0 m' }\n".to_owned();
    let places = [0, 160, 200, 300, 1200, 1360, 2500, 2660, 3700, 3860, 5000, 5100, 5140, 5300];
    for (side, y) in [("n", 3), ("s", -3)] {
        text.extend(
            places.map(|x| format!("{side}{x} = {{ x = '{x} m', y = '{y} m', bearing = 90 }}\n")),
        );
    }
    let track = |nodes: Vec<String>, signals: &str| {
        format!("[[track]]\nnodes = {nodes:?}\nlimit = '80 km/h'\n{signals}\n")
    };
    let along = |side: &str, places: &[i32]| {
        places.iter().map(|x| format!("{side}{x}")).collect::<Vec<_>>()
    };
    for side in ["n", "s"] {
        text += &track(along(side, &places[..4]), "");
        text += &track(along(side, &places[10..]), "");
        text += &track(vec!["shed".into(), format!("{side}0")], "");
    }
    text += &track(along("n", &places[3..11]), "signals = 'one-way'");
    text += &track(along("s", &places[3..11]).into_iter().rev().collect(), "signals = 'one-way'");
    for [from, to] in [["n200", "s300"], ["s200", "n300"], ["n5000", "s5100"], ["s5000", "n5100"]] {
        text += &track(vec![from.into(), to.into()], "");
    }
    text += "[depots]\nShed = 'shed'\n[stations]\n";
    for (name, [from, to]) in
        [("Quay", [0, 160]), ("Mill", [1200, 1360]), ("Park", [2500, 2660]), ("Hill", [5140, 5300])]
    {
        text += &format!(
            "{name}.platforms = {{ 1 = ['n{from}', 'n{to}'], 2 = ['s{from}', 's{to}'] }}\n"
        );
    }
    text + &format!(
        "[lines.Red]\nstock = 'light-rail'\nstops = ['Quay', 'Park', 'Hill', 'Park']\n[lines.Red.service]\n{service}"
    )
}

/// When trains left Quay for Park, in minutes of the day.
fn departures(day: &Day, from: f64, to: f64) -> Vec<f64> {
    let leaves = |pair: &&[super::Call; 2]| pair[0].stop == "Quay" && pair[1].stop != "Quay";
    let mut calls: Vec<_> = day.calls.iter().collect();
    calls.sort_by(|one, other| {
        one.train.cmp(&other.train).then(one.planned_departure.total_cmp(&other.planned_departure))
    });
    let calls: Vec<super::Call> = calls.into_iter().cloned().collect();
    let mut times: Vec<f64> =
        calls.array_windows().filter(leaves).map(|it| it[0].planned_departure / 60.0).collect();
    times.retain(|time| (from * 60.0..to * 60.0).contains(time));
    times.sort_by(f64::total_cmp);
    times
}

fn every(minutes: u32, from: u32, to: u32) -> Vec<f64> {
    (from..to).step_by(minutes as usize).map(f64::from).collect()
}

#[test]
fn periods_give_their_departures_on_time_with_the_least_fleet_and_every_train_comes_back() {
    let day = Day::of(&railway(PERIODS));
    let expected = [every(10, 360, 420), every(4, 420, 540), every(10, 540, 1321)].concat();
    assert_eq!(departures(&day, 0.0, 24.0), expected);
    assert_eq!(day.calls.len(), 5 * expected.len());
    day.assert_on_time(0.0, 24.0);
    // A cycle with its layover takes between three and four peak headways.
    let first: Vec<_> = day.calls.iter().filter(|it| it.train == "Red 1").collect();
    let cycle = first[4].planned_departure - first[0].planned_arrival;
    assert!((720.0..960.0).contains(&(cycle + 45.0)), "{cycle}");
    assert_eq!(day.summary["trains"], 4);
}

#[test]
fn the_first_and_last_trains_and_single_departures_are_as_given() {
    let words =
        "first = '06:15'\nlast = '21:03'\ncancelled = ['Mon 12:00']\nextra = ['daily 12:04']";
    let day = Day::of(&railway(&format!("{words}\n{PERIODS}")));
    assert_eq!(departures(&day, 0.0, 7.1), [375.0, 385.0, 395.0, 405.0, 415.0, 420.0, 424.0]);
    assert_eq!(departures(&day, 11.8, 12.3), [710.0, 724.0, 730.0]);
    assert_eq!(departures(&day, 20.7, 24.0), [1250.0, 1263.0]);
    day.assert_on_time(0.0, 24.0);
}

#[test]
fn a_line_that_never_closes_keeps_its_headway_round_the_week() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "world.toml",
        railway("last = '23:55'\nperiods = [{ from = '00:00', to = '24:00', headway = '5m' }]"),
    );
    sandbox.ok("run world.toml --for 156h --frame-ticks 100000 --save late.ilk");
    let day = Day::in_sandbox(&sandbox, "late.ilk");
    assert_eq!(departures(&day, 157.0, 179.0), every(5, 157 * 60, 179 * 60));
    day.assert_on_time(157.0, 179.0);
    assert!(day.summary["trains"].as_u64().unwrap() <= 5, "{}", day.summary);
}

#[test]
fn a_timetable_is_written_out_and_read_back_as_the_same_world() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", railway(&format!("extra = ['Sat 23:10']\n{PERIODS}")));
    sandbox.ok("convert world.toml -o again.toml");
    assert_eq!(sandbox.ok("inspect again.toml")["hash"], sandbox.ok("inspect world.toml")["hash"]);
}

#[test]
fn a_running_line_is_on_time_within_two_cycles_of_each_change() {
    // With no signal before the points of either terminus, closer trains would wait there.
    let faster =
        "service = { line = 'Red', periods = [{ from = '06:00', to = '22:00', headway = '5m' }] }";
    let slower =
        "service = { line = 'Red', periods = [{ from = '06:00', to = '22:00', headway = '12m' }] }";
    let day = Day::with_script(
        &railway(PERIODS),
        &script(&[
            ("07:31", "add_stop = { line = 'Red', station = 'Mill' }"),
            ("10:07", faster),
            ("12:01", "drop_stop = { line = 'Red', station = 'Park' }"),
            ("14:02", "retime = { line = 'Red', at = 'Mill', by = '45s' }"),
            ("16:05", slower),
        ]),
    );
    // A call counts by its departure, and the one that ends at 16:36 begins at 16:26.
    for from in [7.52, 10.12, 12.02, 14.04, 16.11] {
        day.assert_on_time(from + 0.5, from + 1.8);
    }
    assert_eq!(departures(&day, 10.5, 16.0), every(5, 630, 960));
    assert_eq!(departures(&day, 16.5, 22.0), every(12, 996, 1320));
    assert_eq!(
        [
            day.calls_at("Mill", 0.0, 7.5),
            day.calls_at("Mill", 11.0, 12.0),
            day.calls_at("Park", 12.1, 24.0)
        ],
        [0, 24, 0]
    );
}

#[test]
fn a_line_is_cut_back_and_extended_again_at_either_end() {
    for end in ["Hill", "Quay"] {
        let [cut, added] = ["drop_stop", "add_stop"]
            .map(|verb| format!("{verb} = {{ line = 'Red', station = '{end}' }}"));
        let day =
            Day::with_script(&railway(PERIODS), &script(&[("01:00", &cut), ("02:00", &added)]));
        assert_eq!(departures(&day, 10.0, 22.0), every(10, 600, 1320), "{end}");
        assert_eq!(day.calls.len(), Day::of(&railway(PERIODS)).calls.len());
        day.assert_on_time(0.0, 24.0);
    }
}

#[test]
fn trains_are_replaced_as_each_reaches_the_depot() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "world.toml",
        railway(PERIODS) + "\n[stock]\nLong = { catalogue = 'light-rail', units = 3 }",
    );
    sandbox.write(
        "script.toml",
        script(&[("08:00", "replace_stock = { line = 'Red', stock = 'Long' }")]),
    );
    let replaced = |time: &str| {
        sandbox.ok(&format!("run world.toml --for {time} --paranoid --frame-ticks 6000 --script script.toml --save now.ilk"));
        let world = sandbox.world("now.ilk");
        let trains = world.design().iter::<sim_deterministic::design::Train>();
        let lengths = trains.map(|(key, train)| {
            let own = world.design().get(train.stock).unwrap();
            assert_eq!((own.length.0, own.capacity.0, own.units), (180_000, 1350, 3));
            world.query().former_stock(key).unwrap_or(own).length.0
        });
        lengths.filter(|&length| length == 60_000).count()
    };
    assert_eq!(["8h10m", "10h", "23h"].map(replaced), [4, 2, 0]);
}

#[test]
fn a_timetable_that_cannot_be_made_says_why() {
    let sandbox = Sandbox::new();
    for (text, why) in [
        (railway(&PERIODS.replace("4m", "5s")), "its headway is 5 s"),
        (
            railway(PERIODS).replace("Shed = 'shed'", ""),
            "no track leads between the line and a depot",
        ),
        (railway(&PERIODS.replace("Mon-Fri", "weekdays")), "the days are Mon"),
    ] {
        sandbox.write("world.toml", text);
        sandbox.fails("inspect world.toml", 2, why);
    }
    sandbox.write("world.toml", railway(PERIODS));
    for (words, why) in [
        ("add_stop = { line = 'Red', station = 'Park' }", "calls at \"Park\" already"),
        ("drop_stop = { line = 'Red', station = 'Mill' }", "does not call at \"Mill\""),
        ("retime = { line = 'Red', from = 'Quay', to = 'Hill', by = '1m' }", "goes straight from"),
        ("retime = { line = 'Red', from = 'Quay', to = 'Park', by = '-1h' }", "before it had left"),
    ] {
        sandbox.write("script.toml", script(&[("08:00", words)]));
        sandbox.fails("run world.toml --for 1h --script script.toml", 2, why);
    }
}
