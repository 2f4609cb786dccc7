//! An imported line is altered as a whole, and its runs and trains follow.

use super::{Day, script};
use crate::sandbox::Sandbox;

const STOPS: [&str; 4] = ["Ash", "Birch", "Cedar", "Dale"];

/// A metro that runs every five minutes each way from 06:00 to 10:00.
fn imported() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("feed")).unwrap();
    let table = |name: &str, head: &str, rows: String| {
        sandbox.write(&format!("feed/{name}.txt"), format!("{head}\n{rows}"))
    };
    table("agency", "agency_name,agency_url,agency_timezone", "A,https://example.org,UTC\n".into());
    table("routes", "route_id,route_short_name,route_type", "r1,M,1\n".into());
    table("calendar_dates", "service_id,date,exception_type", "S,20260309,1\n".into());
    let stops = STOPS
        .iter()
        .zip(0..)
        .map(|(name, place)| format!("{name},{name},1,{}\n", 0.01 * f64::from(place)));
    table("stops", "stop_id,stop_name,stop_lat,stop_lon", stops.collect());
    let (mut trips, mut times) = (String::new(), String::new());
    for (way, number) in
        ["out", "back"].into_iter().flat_map(|way| (0..48).map(move |it| (way, it)))
    {
        trips += &format!("r1,S,{way}{number},{}\n", 100 + 2 * number + u32::from(way == "back"));
        for call in 0..4 {
            let (minute, stop) = (
                360 + 5 * number + 2 * call,
                STOPS[if way == "out" { call } else { 3 - call } as usize],
            );
            let time = format!("{:02}:{:02}:00", minute / 60, minute % 60);
            times += &format!("{way}{number},{time},{time},{stop},{call}\n");
        }
    }
    table("trips", "route_id,service_id,trip_id,trip_short_name", trips);
    table("stop_times", "trip_id,arrival_time,departure_time,stop_id,stop_sequence", times);
    sandbox.ok("import gtfs feed --date 2026-03-09 -o world.ilk");
    sandbox
}

fn altered(sandbox: &Sandbox, commands: &[(&str, &str)]) -> Day {
    sandbox.write("script.toml", script(commands));
    Day::in_sandbox(sandbox, "world.ilk --paranoid --script script.toml")
}

#[test]
fn a_line_is_cut_back_in_both_directions_and_its_runs_keep_their_other_times() {
    let sandbox = imported();
    let day = altered(&sandbox, &[("01:00", "drop_stop = { line = 'M', station = 'Dale' }")]);
    assert_eq!(STOPS.map(|stop| day.calls_at(stop, 0.0, 24.0)), [96, 96, 96, 0]);
    assert_eq!(day.call("back7", "Cedar").planned_departure, 60.0 * 397.0);
    day.assert_on_time(0.0, 24.0);
}

#[test]
fn a_station_that_was_left_out_is_called_at_again() {
    let sandbox = imported();
    for station in ["Birch", "Dale", "Ash"] {
        let [cut, added] = ["drop_stop", "add_stop"]
            .map(|verb| format!("{verb} = {{ line = 'M', station = '{station}' }}"));
        let day = altered(&sandbox, &[("01:00", &cut), ("02:00", &added)]);
        assert_eq!((day.calls.len(), day.calls_at("Cedar", 0.0, 24.0)), (4 * 96, 96), "{station}");
        day.assert_on_time(0.0, 24.0);
    }
}

#[test]
fn a_line_that_is_slowed_past_its_layovers_gets_new_rosters_and_the_train_that_it_lacks() {
    let sandbox = imported();
    let before = Day::in_sandbox(&sandbox, "world.ilk");
    let day = altered(
        &sandbox,
        &[("01:00", "retime = { line = 'M', from = 'Birch', to = 'Cedar', by = '4m' }")],
    );
    assert_eq!(
        day.call("out3", "Dale").planned_arrival,
        before.call("out3", "Dale").planned_arrival + 240.0
    );
    assert_eq!(day.calls.len(), before.calls.len());
    assert_eq!(day.summary["trains"], before.summary["trains"].as_u64().unwrap() + 1);
    day.assert_on_time(0.0, 24.0);
}

#[test]
fn single_runs_are_moved_cancelled_and_repeated() {
    let day = altered(
        &imported(),
        &[
            ("01:00", "move_run = { run = 'out10', by = '-2m' }"),
            ("01:00", "cancel_run = { run = 'back20' }"),
            ("01:00", "repeat_run = { run = 'out0', at = 'Mon 12:00' }"),
        ],
    );
    assert_eq!(day.call("out10", "Ash").planned_departure, 60.0 * 408.0);
    assert!(day.calls.iter().all(|call| call.trip != "back20"));
    assert_eq!((day.calls.len(), day.between(12.0, 13.0).count()), (4 * 96, 4));
    day.assert_on_time(0.0, 24.0);
}

#[test]
fn train_numbers_are_kept_through_a_scenario_and_an_export() {
    let sandbox = imported();
    sandbox.ok("convert world.ilk -o world.toml");
    sandbox.ok("export gtfs world.toml --date 2026-03-09 -o again.zip");
    sandbox.ok("import gtfs again.zip --date 2026-03-09 -o again.toml");
    let text = String::from_utf8(sandbox.read("again.toml")).unwrap();
    assert_eq!(
        (text.matches("number = ").count(), text.matches("number = \"195\"").count()),
        (96, 1)
    );
}
