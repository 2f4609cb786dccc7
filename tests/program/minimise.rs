//! `replay minimise`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LOOP: &str = include_str!("../../examples/passing-loop.toml");
const METRO: &str = include_str!("../../examples/metro.toml");

fn log(sandbox: &Sandbox, recording: &str) -> Vec<Value> {
    sandbox.ok(&format!("replay log {recording}"))["entries"].as_array().unwrap().clone()
}

/// Forty harmless renames through the morning, and these commands among them.
fn script(station: &str, commands: &[(&str, &str)]) -> String {
    let rename = |number: usize| {
        let (hour, minute) = (6 + number / 10, number % 10 * 6);
        let verb = format!("rename = {{ station = {station:?}, to = \"Name {number}\" }}");
        format!("[[command]]\nat = \"Mon {hour:02}:{minute:02}\"\n{verb}\n")
    };
    let others = commands.iter().map(|(at, verb)| format!("[[command]]\nat = {at:?}\n{verb}\n"));
    (0..40).map(rename).chain(others).collect()
}

#[test]
fn only_the_two_closures_that_cut_the_line_together_are_left() {
    let sandbox = Sandbox::new();
    // One train, which may take either track of the loop.
    let world = LOOP[..LOOP.find("[trains.Bracken]").unwrap()].replace(r#", kind = "one-way""#, "");
    sandbox.write("world.toml", world.replace("Moor/1", "Moor").replace("Moor/2", "Moor"));
    let closures = [
        ("Mon 06:30", r#"close = ["main_west", "main_east"]"#),
        ("Mon 08:06", r#"close = ["loop_west", "loop_east"]"#),
    ];
    sandbox.write("script.toml", script("Ash", &closures));
    sandbox.ok("run world.toml --for 12h --script script.toml --record game.ilr");
    let result = sandbox.ok("replay minimise game.ilr --until stuck -o cause.ilr");
    assert_eq!((&result["commands_before"], &result["commands_after"]), (&json!(42), &json!(2)));
    let ticks: Vec<_> = log(&sandbox, "cause.ilr").iter().map(|it| it["tick"].clone()).collect();
    assert_eq!(ticks, [2_340_000, 2_916_000]);
    assert_eq!(sandbox.ok("replay verify cause.ilr")["tick"], result["tick"]);
    assert_ne!(sandbox.ok("inspect cause.ilr")["stuck"], json!([]));
}

#[test]
fn what_a_bot_breaks_comes_down_to_a_few_commands_and_stays_at_that() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", LOOP);
    sandbox.ok("run world.toml --for 7h --save morning.ilk");
    sandbox.ok("run morning.ilk --for 3h --bot 30 --record game.ilr");
    for (until, key) in [("stuck", "stuck"), ("deadlock", "deadlocks")] {
        let result = sandbox.ok(&format!("replay minimise game.ilr --until {until} -o cause.ilr"));
        let [before, after] =
            ["before", "after"].map(|it| result[format!("commands_{it}")].as_u64().unwrap());
        assert!(before > 500 && (1..before / 10).contains(&after), "{result}");
        assert_ne!(sandbox.ok("inspect cause.ilr")[key], json!([]));
        let again = sandbox.ok(&format!("replay minimise cause.ilr --until {until} -o again.ilr"));
        assert_eq!((&again["commands_after"], &again["tick"]), (&json!(after), &result["tick"]));
    }
}

#[test]
fn a_recording_without_the_fault_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", METRO);
    sandbox.write("script.toml", script("Park", &[("Mon 08:00", r#"close = ["n3", "n4"]"#)]));
    sandbox.ok("run world.toml --for 10h --script script.toml --record game.ilr");
    for (until, words) in [("deadlock", "never a deadlock"), ("failure", "never fails")] {
        sandbox.fails(&format!("replay minimise game.ilr --until {until} -o cause.ilr"), 2, words);
    }
    assert!(!sandbox.path("cause.ilr").exists());
    sandbox.fails("replay minimise game.ilr --until stuck -o game.ilr", 2, "also uses it");
    assert_eq!(
        sandbox.ok("replay minimise game.ilr --until stuck -o cause.ilr")["commands_after"],
        1
    );
}
