//! `conflicts`, `capacity`, `find-path` and `compare`, against sums done by hand and tables of calls.

use serde_json::{Value, json};

use crate::check::{FOLLOWING, column};
use crate::railway::trunk;
use crate::sandbox::{Sandbox, given};

/// Two trains flat out over the trunk, some seconds apart. Under lineside signals they need 101.
fn following(company: &str, seconds: u32) -> Sandbox {
    let (sandbox, start) = (Sandbox::new(), format!("06:{:02}:{:02}", seconds / 60, seconds % 60));
    sandbox
        .write("world.toml", trunk(company, [("Main", "06:00", "1m"), ("Branch", &start, "1m")]));
    sandbox
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_train_that_is_30_s_too_close_is_one_conflict_and_one_that_is_not_is_none() {
    let json = following("", 71).fails("conflicts world.toml", 1, "has 1 conflict");
    let conflict = &json["conflicts"][0];
    assert_eq!(
        (&conflict["trips"], &conflict["kind"]),
        (&json!(["Main", "Branch"]), &json!("headway"))
    );
    assert!((number(&conflict["overlap_s"]) - 30.0).abs() <= 1.0, "{conflict}");
    assert!((21_700.0..21_900.0).contains(&number(&conflict["from_s"])), "{conflict}");
    following("", 71).ok("conflicts world.toml --at 7h");
    assert_eq!(following("", 102).ok("conflicts world.toml")["conflicts"], json!([]));
}

#[test]
fn the_least_headway_is_the_sum_for_each_system_however_far_apart_the_trains_are() {
    for (system, sum) in [("lineside", 101.0), ("cab", 80.0), ("ideal", 70.0)] {
        for seconds in [40, 600] {
            let sandbox = following(&format!("signalling = '{system}'"), seconds);
            let json = sandbox.ok("capacity world.toml --from West --to East --at 6h --for 1h");
            assert!((number(&json["least_headway_s"]) - sum).abs() <= 2.0, "{system}: {json}");
            assert!(
                json["trains"] == 2 && number(&json["occupancy"]) >= 2.0 * (sum - 2.0) / 3600.0,
                "{json}"
            );
        }
    }
}

#[test]
fn occupancy_is_each_trains_headway_and_the_bottleneck_is_where_trains_stand() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "world.toml",
        FOLLOWING.replace(r#"{ arrive = "3m", depart = "3m3"#, r#"{ arrive = "3m", depart = "4m3"#),
    );
    let json = sandbox.ok("capacity world.toml --from Aspen --to Cove --at 7h --for 4h");
    let each = number(&json["occupancy"]) * 4.0 * 3600.0 / 4.0;
    assert!(json["trains"] == 4 && (each - number(&json["least_headway_s"])).abs() < 4.0, "{json}");
    assert!(json["bottleneck"].as_str().unwrap().contains("Millbrook"), "{json}");
}

#[test]
fn bad_questions_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", FOLLOWING);
    sandbox.ok("run world.toml --for 9h --save later.ilk");
    let path = "find-path world.toml --after 8h --before 9h";
    for (line, words) in [
        ("conflicts later.ilk --at 8h", "already at day 1 09:00"),
        ("conflicts world.toml --for 8d", "up to 7d"),
        ("conflicts world.toml --html world.toml", "also uses it"),
        ("capacity world.toml --from Mill --to Cove", "no station \"Mill\"; is it \"Millbrook\"?"),
        ("capacity world.toml --from Cove --to Aspen", "runs from \"Cove\" to \"Aspen\""),
        (&format!("{path} --stock ship --stops Aspen,Cove"), "no stock \"ship\""),
        (&format!("{path} --stock tram --stops Aspen"), "from 2 to 200"),
        (&format!("{path} --stock tram --stops Aspen,Cove --name 305"), "called \"305\" already"),
        (&format!("{path} --stock tram --stops Aspen,Cove -o world.toml"), "written by hand"),
        ("compare world.toml world.toml --for 1h", "the first makes no call"),
    ] {
        sandbox.fails(line, 2, words);
    }
}

/// Adds a path to a world, and gives its calls. It must be in no conflict, keep its times and move no other call.
fn add_path(sandbox: &Sandbox, world: &str, request: &str) -> Vec<Value> {
    let json = sandbox.ok(&format!("find-path {world} {request} -o more.toml"));
    let [before, after] = [world, "more.toml"].map(|world| {
        sandbox.ok(&format!("run {world} --for 2d --calls calls.csv"));
        sandbox.rows("calls.csv")
    });
    let (own, others): (Vec<_>, Vec<_>) =
        after.into_iter().partition(|row| row[1] == *json["name"].as_str().unwrap());
    let calls = json["calls"].as_array().unwrap().clone();
    assert!(others == before && own.len() == calls.len());
    for (row, call) in own.iter().zip(&calls) {
        let (arrival, departure): (f64, f64) = (row[6].parse().unwrap(), row[8].parse().unwrap());
        assert!(
            (number(&call["arrival_s"]) - arrival).abs() < 1.5
                && number(&call["departure_s"]) == departure,
            "{row:?}"
        );
    }
    let conflicts = sandbox.start("conflicts more.toml").end().json["conflicts"].to_string();
    assert!(!conflicts.contains(json["name"].as_str().unwrap()), "{conflicts}");
    calls
}

#[test]
fn a_path_is_the_earliest_that_is_in_nobodys_way() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", FOLLOWING);
    let request = "--stock regional --stops Aspen,Millbrook,Cove";
    let free = add_path(&sandbox, "world.toml", &format!("{request} --after 9h --before 10h"));
    assert_eq!(
        (column(&free, "stop"), number(&free[0]["departure_s"])),
        (vec!["Aspen", "Millbrook", "Cove"], 32_400.0)
    );

    let behind = add_path(&sandbox, "world.toml", &format!("{request} --after 8h --before 9h"));
    let leaves = number(&behind[0]["departure_s"]);
    assert!((29_160.0..29_520.0).contains(&leaves), "{leaves}");
    // It is close behind the third train, which runs a little late: 8 s sooner, even their plans conflict.
    let path = sandbox.text("more.toml");
    let clock =
        |seconds: f64| format!("08:{:02}:{:02}", seconds as u32 / 60 % 60, seconds as u32 % 60);
    sandbox.write("sooner.toml", path.replace(&clock(leaves - 30.0), &clock(leaves - 38.0)));
    let conflicts = sandbox.start("conflicts sooner.toml").end().json["conflicts"].to_string();
    assert!(conflicts.contains("[\"209\",\"Path 1\"]"), "{conflicts}");
    sandbox.fails(
        &format!("find-path world.toml {request} --after 8h --before 8h5m -o none.ilk"),
        1,
        "no path",
    );
    assert!(!sandbox.path("none.ilk").exists());
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_path_that_is_added_to_the_published_caltrain_in_its_peak_moves_no_other_call() {
    let (sandbox, feed) = (Sandbox::new(), given("INTERLOCK_TEST_DATA").join("gtfs/caltrain.zip"));
    sandbox.ok(&format!("import gtfs {} --date 2017-07-18 -o world.ilk", feed.display()));
    for (stops, after) in
        [("70012,70062,70172,70262", "7h"), ("70261,70211,70141,70061,70011", "16h30m")]
    {
        add_path(
            &sandbox,
            "world.ilk",
            &format!("--stock suburban --stops {stops} --after {after} --before 23h"),
        );
    }
}

fn measure(json: &Value, name: &str) -> [f64; 5] {
    let found = json["measures"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    ["a", "b", "difference", "low", "high"].map(|key| number(&found[key]))
}

#[test]
fn runs_keep_their_delays_when_they_are_moved_or_renamed_so_only_a_real_difference_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("close.toml", FOLLOWING);
    sandbox.write("later.toml", FOLLOWING.replace("Mon 08:0", "Mon 08:2").replace("411", "999"));
    sandbox.write(
        "apart.toml",
        FOLLOWING
            .replace("Mon 08:03", "Mon 08:33")
            .replace("Mon 08:04", "Mon 08:34")
            .replace("Mon 08:06", "Mon 09:06")
            .replace("Mon 08:07", "Mon 09:07"),
    );
    let flags = "--for 11h --seeds 30 --chance 30 --longest 5m";
    let [a, b, difference, low, high] =
        measure(&sandbox.ok(&format!("compare close.toml later.toml {flags}")), "mean_delay_s");
    assert!(a > 30.0 && a == b && [difference, low, high] == [0.0; 3]);

    let json = sandbox.ok(&format!("compare close.toml apart.toml {flags}"));
    let [a, b, difference, low, high] = measure(&json, "mean_delay_s");
    assert!(
        (b - a - difference).abs() < 1e-5 && low < difference && difference < high && high < 0.0,
        "{json}"
    );
    // Alone, a call is late by what is left of the delays before it: under 0.3 × 150 s for each of two.
    assert!((15.0..45.0).contains(&b) && measure(&json, "held_per_run_s")[1] == 0.0, "{json}");
    let spreaders = json["spreaders"].as_array().unwrap();
    assert_eq!(column(spreaders, "world"), ["a", "a"]);
    assert!(column(spreaders, "trip").iter().all(|it| ["305", "207"].contains(it)));
}
