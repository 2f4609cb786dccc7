//! `--script`, alone and in a game.

use sim_deterministic::Key;
use sim_deterministic::design::{
    Design, Node, Piece, Platform, Signal, SignalKind, Station, Train,
};
use sim_deterministic::units::{KmPerHour, Permille, Tick};

use crate::sandbox::{Ended, Sandbox};

const EVERY_VERB: &str = r#"
[[command]]
at = "10s"
[command.build]
nodes = { far_west = "3 km", far_east = "3.06 km" }
track = [{ nodes = ["market_east", "far_west", "far_east"], limit = "60 km/h" }]
signals.Slow = { at = "market_east", towards = "far_west", kind = "speed", limit = "30 km/h", range = "1 km" }
stations.Far.platforms.1 = ["far_west", "far_east"]
stations.Market.platforms.2 = ["market_east", "far_west"]
lines.Long.stops = ["Harbour", "Far"]
fleets.Spare = { stock = "tram", count = 2, headway = "30m", schedule = [{ at = "Sun 12:00", depot = "Shed" }] }
lines.Long.stock = "tram"

[[command]]
at = "20.37s"
rename = { station = "Far", to = "Lighthouse" }

[[command]]
at = "30s"
rename = { station = "Lighthouse", to = "Point" }

[[command]]
at = "30s"
move = { node = "far_east", x = "3.1 km" }

[[command]]
at = "40s"
speed_limit = { piece = ["far_west", "market_east"], limit = "50 km/h" }

[[command]]
at = "40s"
signal_speed = { signal = "Slow", limit = "45 km/h" }

[[command]]
at = "50s"
set_schedule = { train = "Tram", schedule = [{ at = "daily 06:00", line = "Long", every = "20m" }] }

[[command]]
at = "50s"
spread = { trains = ["Spare 1", "Spare 2"], headway = "1h", schedule = [{ at = "Sat 12:00", depot = "Shed" }] }

[[command]]
at = "1m"
hold = { train = "Spare 1", until = "Tue 00:00" }

[[command]]
at = "1m"
release = "Spare 2"

[[command]]
at = "1m"
close = "shed..harbour_west"

[[command]]
at = "70s"
open = ["shed", "harbour_west"]

[[command]]
at = "80s"
brake_factor = 0.8

[[command]]
at = "80s"
delays = { chance = "10%", longest = "30s", seed = 3 }

[[command]]
at = "90s"
remove.platforms = ["Market/2"]
"#;

fn shuttle_with(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", include_str!("../../examples/shuttle.toml"));
    sandbox.write("script.toml", script);
    sandbox
}

fn assert_every_verb_took_effect(sandbox: &Sandbox) {
    let world = replay::open(&sandbox.path("end.ilk"), &mut |_, _| {}).unwrap().world;
    let design: &Design = world.design();
    assert!(design.iter::<Station>().any(|(_, station)| station.name == "Point"));
    assert_eq!((design.iter::<Node>().count(), design.iter::<Platform>().count()), (7, 3));
    assert!(design.iter::<Piece>().any(|(_, piece)| piece.limit == KmPerHour(50)));
    assert!(design.iter::<Piece>().all(|(_, piece)| !piece.is_closed));
    let (_, signal) = design.nth::<Signal>(0).unwrap();
    assert!(matches!(signal.kind, SignalKind::Speed { limit: KmPerHour(45), .. }));
    assert_eq!(design.get::<Train>(Key::derived("Tram")).unwrap().schedule.len(), 7);
    assert!(design.iter::<Train>().any(|(_, train)| train.held_until == Tick(8_640_000)));
    assert_eq!(design.company().brake_factor, Permille(800));
    assert_eq!(design.company().delays.unwrap().seed, 3);
}

#[test]
fn every_verb_falls_on_its_tick_whatever_the_frame_length() {
    let sandbox = shuttle_with(EVERY_VERB);
    let [short, long] = [700, 100_000].map(|ticks| {
        sandbox.ok(&format!(
            "run world.toml --for 8h --script script.toml --frame-ticks {ticks} --save end.ilk"
        ))
    });
    assert_eq!((&short["commands"], &short["rejected"]), (&15.into(), &0.into()));
    assert_eq!(short["hash"], long["hash"]);
    assert_every_verb_took_effect(&sandbox);
}

#[test]
fn a_saved_world_takes_up_its_script_where_it_left_off() {
    let sandbox = shuttle_with(EVERY_VERB);
    let straight = sandbox.ok("run world.toml --for 7h --script script.toml");
    sandbox.ok("run world.toml --for 40s --script script.toml --save half.ilk");
    let Ended { json, said, .. } =
        sandbox.start("run half.ilk --for 6h59m20s --script script.toml").end();
    assert!(said.contains("skipping 4 of the script's commands"), "{said}");
    assert_eq!(json["hash"], straight["hash"]);
}

#[test]
fn a_joiner_issues_its_script_in_a_game() {
    let sandbox = shuttle_with(EVERY_VERB);
    let mut host = sandbox.start(
        "host world.toml --listen 127.0.0.1:0 --wait-for 2 --speed max --for 20m --headless --save end.ilk",
    );
    let address = host.hear("listening on ");
    let joined = sandbox.ok(&format!("join {address} --headless --script script.toml"));
    assert_eq!((&joined["commands"], &joined["hash"]), (&15.into(), &host.ok()["hash"]));
    assert_every_verb_took_effect(&sandbox);
}

#[test]
fn a_script_and_a_bot_never_take_the_same_key() {
    let sandbox = shuttle_with("[[command]]\nat = \"1h\"\nbuild.nodes.late = \"9 km\"");
    let said = sandbox.start("run world.toml --for 61m --script script.toml --bot 1").end().said;
    assert_eq!(said, "");
}

#[test]
fn a_command_that_the_world_refuses_is_reported_with_its_reason() {
    let sandbox = shuttle_with("[[command]]\nat = \"07:00\"\nremove.depots = \"Shed\"");
    let Ended { code, json, said } =
        sandbox.start("run world.toml --for 8h --script script.toml").end();
    assert_eq!((code, &json["rejected"]), (0, &1.into()));
    let news = "script.toml:3: the command due at day 1 07:00:00.00 was refused: depot \"Shed\" is";
    assert!(said.contains(news), "{said}");
}

#[test]
fn mistakes_are_all_found_before_the_first_frame() {
    let sandbox =
        shuttle_with(&EVERY_VERB.replace("\"Tram\"", "\"Trum\"").replace("release", "relese"));
    let json =
        sandbox.fails("run world.toml --for 1s --script script.toml --record r.ilr", 2, "Trum");
    assert_eq!(
        json["error"],
        "script.toml:36: there is no train \"Trum\"; the nearest is \"Tram\"\n\
         script.toml:48: unknown key \"relese\"; the nearest is \"release\""
    );
    assert!(!sandbox.path("r.ilr").exists());
    sandbox.fails(
        "run world.toml --for 1s --script script.toml --save script.toml",
        2,
        "also uses it",
    );
}

#[test]
fn the_metro_recovers_from_its_bad_morning() {
    let sandbox = Sandbox::new();
    sandbox.write("metro.toml", include_str!("../../examples/metro.toml"));
    sandbox.write("script.toml", include_str!("../../examples/scripts/bad-morning.toml"));
    let json = sandbox.ok("run metro.toml --for 12h --script script.toml --calls calls.csv");
    assert_eq!((&json["commands"], &json["rejected"]), (&6.into(), &0.into()));
    let late =
        |row: &csv::StringRecord| row[8].parse::<f64>().unwrap() - row[7].parse::<f64>().unwrap();
    let lateness: Vec<f64> = sandbox.rows("calls.csv").iter().map(late).collect();
    assert!(lateness.iter().any(|&late| late > 600.0));
    assert!(lateness.iter().rev().take(50).all(|&late| late <= 2.0));
}
