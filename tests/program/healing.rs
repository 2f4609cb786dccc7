//! Lost connections between real processes, made by suspending them. `scripts/healing` cuts real
//! links, in the cases that take minutes.

use std::time::Duration;

use serde_json::json;

use crate::co_op::host;
use crate::sandbox::{Running, Sandbox};

/// Runs a game on until its scripts' commands, which are due at ten minutes, have taken effect.
fn run_scripts(peer: &mut Running) {
    let mut set_speed = |speed: &str| {
        peer.tell(&format!("speed {speed}"));
        let time = peer.hear(&format!("set the speed to {speed} at "));
        time.trim_end_matches(" s").parse::<f64>().unwrap()
    };
    while set_speed("1000") < 600.0 {}
    set_speed("1");
}

fn script(commands: &[&str]) -> String {
    commands.iter().map(|it| format!("[[command]]\nat = \"Mon 00:10\"\n{it}\n")).collect()
}

#[test]
fn a_guest_who_was_suspended_knows_it_and_comes_back_into_the_game() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --console --bot 1");
    let mut guest =
        sandbox.start(&format!("join {address} --headless --name Ada --bot 2 --record ada.ilr"));
    guest.hear("playing");
    guest.signal("STOP");
    host.hear("this game goes on without Ada");
    host.tell("say back soon?");
    host.hear("<host> ");
    std::thread::sleep(Duration::from_secs(1));
    guest.signal("CONT");
    guest.hear("this program was suspended for");
    assert_eq!(guest.hear("<host> "), "back soon?");
    host.hear("Ada is back");
    host.hear("Ada caught up");
    host.tell("stop");
    let results = [host, guest].map(Running::ok);
    for result in &results {
        assert_eq!((&result["hash"], &result["lost"]), (&results[0]["hash"], &json!([])));
        assert_eq!(result["reconnections"], 1);
    }
    assert_eq!(sandbox.ok("replay verify ada.ilr")["hash"], results[0]["hash"]);
}

#[test]
fn a_guest_waits_for_a_host_who_is_suspended_and_not_for_one_who_is_killed() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2");
    let mut guest = sandbox.start(&format!("join {address} --headless --name Ada --console"));
    guest.hear("playing");
    host.signal("STOP");
    guest.hear("reconnecting to host; going on alone in");
    guest.tell("say are you there?");
    guest.hear("<Ada> ");
    host.signal("CONT");
    guest.hear("Ada reconnected");
    assert_eq!(host.hear("<Ada> "), "are you there?");
    drop(host);
    let mut lines = std::iter::repeat_with(|| guest.hear(""));
    let next = lines.find(|line| line.contains("went silent") || line.contains("reconnecting"));
    assert!(next.unwrap().contains("host went silent"));
    guest.tell("leave");
    let result = guest.ok();
    assert_eq!((&result["lost"], &result["reconnections"]), (&json!(["host"]), &json!(1)));
}

#[test]
fn two_sides_that_both_built_become_one_and_the_edit_that_no_longer_fits_is_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("junction.toml", include_str!("../../examples/junction.toml"));
    let rename = |kind, from, to| format!("rename = {{ {kind} = \"{from}\", to = \"{to}\" }}");
    let hosts = ["remove.trains = [\"Lark\"]", &rename("station", "City", "Central")];
    sandbox.write("host.toml", script(&hosts));
    let adas = [rename("train", "Lark", "Wren"), rename("station", "Coast", "Harbour")];
    sandbox.write("ada.toml", script(&[&adas[0], &adas[1]]));
    let flags = "--headless --console --script";
    let mut host = sandbox
        .start(&format!("host junction.toml --listen 127.0.0.1:0 --wait-for 2 {flags} host.toml"));
    let address = host.hear("listening on ");
    let mut ada = sandbox.start(&format!("join {address} --name Ada {flags} ada.toml"));
    host.hear("playing");
    ada.hear("playing");

    let go_on_alone = |peer: &mut Running| {
        peer.hear("reconnecting to");
        peer.tell("alone");
        peer.hear("this game goes on without");
        run_scripts(peer);
    };
    host.signal("STOP");
    go_on_alone(&mut ada);
    ada.signal("STOP");
    // Once both have been suspended, the host's side stays.
    std::thread::sleep(Duration::from_millis(3200));
    host.signal("CONT");
    go_on_alone(&mut host);
    ada.signal("CONT");

    let kept = ada.hear("your side's version is kept as ").replace('"', "");
    ada.hear("an edit no longer fits");
    ada.tell("pause");
    host.hear("Ada paused");
    host.tell("stop");
    let [host, ada] = [host, ada].map(Running::ok);
    assert_eq!((&host["hash"], &host["dropped_edits"]), (&ada["hash"], &json!([])));
    let [dropped] = &ada["dropped_edits"].as_array().unwrap()[..] else { panic!("{ada}") };
    assert_eq!(dropped["what"], "renamed train \"Lark\" to \"Wren\"");
    let names_in = |world: &str, scenario: &str| {
        sandbox.ok(&format!("convert {world} -o {scenario}"));
        let text = String::from_utf8(sandbox.read(scenario)).unwrap();
        ["Central", "Harbour", "Wren"].map(|name| text.contains(name))
    };
    let last = format!("{}/autosave-1.ilk", ada["folder"].as_str().unwrap());
    assert_eq!(names_in(&last, "last.toml"), [true, true, false]);
    assert_eq!(names_in(&kept, "kept.toml"), [false, true, true]);
}
