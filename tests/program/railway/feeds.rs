//! Small feeds, imported and run.

use serde_json::Value;

use super::Day;
use crate::sandbox::Sandbox;

/// Five stops in a row, 4.4 km apart, and daily trips. A call is `stop,arrival,departure` and then
/// any of `pickup_type,drop_off_type,shape_dist_traveled`.
fn feed(trips: &[(&str, &[&str])]) -> Sandbox {
    let sandbox = Sandbox::new();
    let table = |name: &str, text: String| sandbox.write(&format!("feed/{name}.txt"), text);
    table("agency", "agency_name,agency_timezone\nRail,Europe/Oslo\n".into());
    table("routes", "route_id,route_short_name,route_type\nR,Fjord,2\n".into());
    let days = "monday,tuesday,wednesday,thursday,friday,saturday,sunday";
    table(
        "calendar",
        format!("service_id,{days},start_date,end_date\nS,1,1,1,1,1,1,1,20270101,20271231\n"),
    );
    let stop = |(id, place): (char, u8)| {
        format!("{id},{id},{},9,{}\n", 60.0 + 0.04 * f64::from(place), place + 11)
    };
    let stops: String = ('A'..='E').zip(0..).map(stop).collect();
    table("stops", format!("stop_id,stop_name,stop_lat,stop_lon,platform_code\n{stops}"));
    let ids: String = trips.iter().map(|(id, _)| format!("R,S,{id},\n")).collect();
    table("trips", format!("route_id,service_id,trip_id,shape_id\n{ids}"));
    let mut times = "trip_id,stop_sequence,stop_id,arrival_time,departure_time,pickup_type,drop_off_type,shape_dist_traveled\n".to_owned();
    for (id, calls) in trips {
        let row = |(call, number): (&&str, u8)| {
            format!("{id},{number},{call}{}\n", ",".repeat(6 - call.split(',').count()))
        };
        times.extend(calls.iter().zip(1..).map(row));
    }
    table("stop_times", times);
    sandbox
}

fn import(sandbox: &Sandbox, options: &str) -> (Value, Day) {
    let _ = std::fs::remove_file(sandbox.path("world.ilk"));
    let imported =
        sandbox.ok(&format!("import gtfs feed --date 2027-02-09 {options} -o world.ilk"));
    (imported, Day::in_sandbox(sandbox, "world.ilk"))
}

fn delivered(sandbox: &Sandbox) -> u64 {
    import(sandbox, "--passengers 20000").1.summary["passengers"]["delivered"].as_u64().unwrap()
}

#[test]
fn a_timing_point_is_passed_and_nobody_uses_a_door_that_is_shut() {
    let sandbox =
        feed(&[("T", &["A,8:00:00,8:00:00", "B,8:03:00,8:03:00,1,1", "C,8:06:00,8:06:00"])]);
    let (_, day) = import(&sandbox, "");
    assert!(day.calls.len() == 2 && day.worst_lateness() < 1.0 && delivered(&sandbox) > 0);
    for doors in [["1,0", "0,0"], ["0,0", "0,1"]] {
        let calls =
            [format!("A,8:00:00,8:00:00,{}", doors[0]), format!("C,8:06:00,8:06:00,{}", doors[1])];
        assert_eq!(delivered(&feed(&[("T", &[&calls[0], &calls[1]])])), 0);
    }
}

#[test]
fn transfers_rule_who_can_change_and_which_train_goes_on() {
    let sandbox = feed(&[
        ("In", &["A,8:00:00,8:00:00", "B,8:05:00,8:05:00"]),
        ("On", &["B,8:10:00,8:10:00", "C,8:15:00,8:15:00"]),
    ]);
    let with = |row: &str| {
        let header =
            "from_stop_id,to_stop_id,transfer_type,min_transfer_time,from_trip_id,to_trip_id";
        sandbox.write("feed/transfers.txt", format!("{header}\n{row}\n"));
        delivered(&sandbox)
    };
    let (changing, direct) = (with("B,B,2,120,,"), with("B,B,3,,,"));
    assert!(changing > direct && with("B,B,2,600,,") == direct);
    // Those who stay aboard need no time to change, and those who must get off do.
    assert_eq!(with("B,B,2,600,,\nB,B,4,,In,On"), changing);
    assert_eq!(with("B,B,2,600,,\nB,B,5,,In,On"), direct);
    assert_eq!(import(&sandbox, "").0["trains"], 1);
    sandbox.ok("convert world.ilk -o world.toml");
    assert!(String::from_utf8(sandbox.read("world.toml")).unwrap().contains("platforms.12 ="));
}

#[test]
fn the_night_before_is_run_and_a_change_of_the_clocks_moves_the_day() {
    let sandbox = feed(&[
        ("Late", &["A,24:40:00,24:40:00", "B,24:45:00,24:45:00"]),
        ("Early", &["A,5:00:00,5:00:00", "B,5:05:00,5:05:00"]),
    ]);
    assert_eq!(import(&sandbox, "").1.call("Late", "A").planned_departure, 2400.0);
    sandbox.write(
        "feed/agency.txt",
        "Saved from a sheet\nagency_name;agency_timezone\nRail;Europe/Oslo\n",
    );
    // The clocks go forward on the second day, so 05:00 comes 23 hours after the first day's.
    sandbox.ok("import gtfs feed --date 2027-03-27 --days 2 -o spring.ilk");
    sandbox.ok("run spring.ilk --for 2d --calls calls.csv");
    let rows = sandbox.rows("calls.csv");
    let early = rows.iter().filter(|row| &row[1] == "Early" && &row[2] == "A");
    assert_eq!(early.map(|row| &row[7]).collect::<Vec<_>>(), ["18000.00", "100800.00"]);
}

#[test]
fn trips_that_run_joined_keep_their_times() {
    let shared = ["A,8:00:00,8:00:00", "B,8:04:00,8:04:00"];
    let sandbox = feed(&[
        ("Front", &[shared[0], shared[1], "C,8:08:00,8:09:00", "E,8:16:00,8:16:00"]),
        ("Back", &[shared[0], shared[1], "C,8:08:00,8:20:00", "D,8:24:00,8:24:00"]),
    ]);
    let (imported, day) = import(&sandbox, "");
    assert!(imported["couplings"] == 1 && day.calls.len() == 8 && day.worst_lateness() < 1.0);
}

#[test]
fn a_stop_that_lies_just_short_of_the_one_before_locks_nothing() {
    let sandbox = feed(&[
        (
            "Up",
            &["A,8:00:00,8:00:00", "B,8:05:00,8:05:00", "F,8:08:00,8:08:00", "C,8:14:00,8:14:00"],
        ),
        (
            "Down",
            &["C,8:00:00,8:00:00", "F,8:05:00,8:05:00", "B,8:08:00,8:08:00", "A,8:14:00,8:14:00"],
        ),
    ]);
    let stops = String::from_utf8(sandbox.read("feed/stops.txt")).unwrap();
    for latitude in ["60.03999", "60.0399", "60.0396"] {
        sandbox.write("feed/stops.txt", format!("{stops}F,F,{latitude},9,\n"));
        let (_, day) = import(&sandbox, "");
        assert!(day.calls.len() == 8 && day.worst_lateness() < 1.0, "{:#?}", day.calls);
    }
}

#[test]
fn a_shape_that_doubles_back_is_followed_by_its_distances() {
    let sandbox = feed(&[("T", &["A,8:00:00,8:00:00,,,0", "B,8:20:00,8:20:00,,,15.6"])]);
    sandbox.write("feed/trips.txt", "route_id,service_id,trip_id,shape_id\nR,S,T,U\n");
    let points = "U,60,9,1,0\nU,60,9.1,2,5.6\nU,60.04,9.1,3,10\nU,60.04,9,4,15.6\n";
    let header = "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence,shape_dist_traveled";
    sandbox.write("feed/shapes.txt", format!("{header}\n{points}"));
    import(&sandbox, "");
    // At 130 km/h, 15 km take 415 s and the straight line 122 s.
    assert!(sandbox.ok("estimate world.ilk")["legs"][0]["least_s"].as_f64() > Some(415.0));
}

#[test]
fn an_express_overtakes_on_time_under_every_system() {
    let sandbox = feed(&[
        (
            "Slow",
            &[
                "A,8:00:00,8:00:00",
                "B,8:05:00,8:06:00",
                "C,8:11:00,8:12:00",
                "D,8:17:00,8:18:00",
                "E,8:23:00,8:23:00",
            ],
        ),
        ("Fast", &["A,8:06:00,8:06:00", "E,8:16:00,8:16:00"]),
    ]);
    for system in ["lineside", "cab", "moving-block", "on-sight", "ideal"] {
        let (_, day) = import(&sandbox, &format!("--signalling {system}"));
        assert!(day.calls.len() == 7 && day.worst_lateness() < 60.0, "{system}: {:#?}", day.calls);
    }
}
