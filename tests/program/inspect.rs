//! `inspect` and `estimate`.

use crate::sandbox::Sandbox;

const SHUTTLE: &str = include_str!("../../examples/shuttle.toml");

#[test]
fn a_leg_that_is_too_short_is_named_and_the_estimator_mends_it() {
    let sandbox = Sandbox::new();
    sandbox
        .write("tight.toml", SHUTTLE.replace(r#""Market"]"#, r#"{ at = "Market", leg = "1m" }]"#));
    // The worst occasion is the second, when the tram has reversed and has 30 m more to go.
    let problem = &sandbox.ok("inspect tight.toml")["problems"][0];
    assert!(
        problem["what"]
            .as_str()
            .unwrap()
            .contains("to reach Market (stop 2 of Shuttle) by Mon 06:11:00"),
        "{problem}"
    );

    let leg = &sandbox.ok("estimate tight.toml --margin 0 -o eased.toml")["legs"][1];
    let needed = 60.0 + problem["short_by_s"].as_f64().unwrap();
    assert!(
        leg["to"] == "Market" && (leg["least_s"].as_f64().unwrap() - needed).abs() < 0.005,
        "{leg}"
    );
    assert_eq!(sandbox.ok("inspect eased.toml")["problems"], serde_json::json!([]));
    sandbox.fails("estimate tight.toml --line Other", 2, "no line called \"Other\"");
}

#[test]
fn a_deadlock_is_named_and_each_train_says_for_whom_it_waits() {
    let sandbox = Sandbox::new();
    let train = |name: &str, end: &str, line: &str| {
        format!(
            "[trains.{name}]\nstock = 'tram'\non = ['{end}_west', '{end}_east']\nschedule = [{{ at = '06:00', line = '{line}' }}]\n"
        )
    };
    // With the shed there, one train would set back into it.
    let track = &SHUTTLE.split("[trains.").next().unwrap().replace("Shed = \"shed\"", "");
    let back = "[lines.Back]\nstops = ['Market', 'Harbour']\n";
    sandbox.write(
        "two.toml",
        [track, back, &train("East", "harbour", "Shuttle"), &train("West", "market", "Back")]
            .concat(),
    );
    let ran = sandbox.ok("run two.toml --for 7h --save stuck.ilk");
    let mut cycle: Vec<_> = ran["deadlocks"][0]["cycle"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
        .collect();
    cycle.sort_unstable();
    assert_eq!(cycle, ["East", "West"]);
    let inspected = sandbox.ok("inspect stuck.ilk");
    assert_eq!(inspected["deadlocks"], ran["deadlocks"]);
    let east = inspected["standing"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["train"] == "East")
        .unwrap();
    assert!(
        east["waits_for"] == "West"
            && east["why"].as_str().unwrap().contains("the track ahead is held"),
        "{east}"
    );
}
