//! `run`, in every way that must give one result.

use crate::sandbox::{Sandbox, given};

#[test]
fn frame_length_kernel_threads_and_a_reload_do_not_show() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate demo -o coast.ilk");
    let run = |flags: &str| {
        let result = sandbox.ok(&format!("run coast.ilk --for 50m --bot 8 {flags}"));
        ["tick", "hash", "outcome_hash", "calls", "commands", "rejected"]
            .map(|key| result[key].clone())
    };
    let expected = run("");
    assert!(
        expected[3].as_u64() > Some(100)
            && expected[4].as_u64() > Some(50)
            && expected[5].as_u64() > Some(10)
    );
    for flags in [
        "--frame-ticks 1",
        "--frame-ticks 7",
        "--frame-ticks 10000",
        "--kernel reference",
        "--threads 2",
        "--paranoid",
    ] {
        assert_eq!(run(flags), expected, "{flags}");
    }
    sandbox.ok("run coast.ilk --for 20m0.37s --bot 8 --save half.ilk --record half.ilr");
    for half in ["half.ilk", "half.ilr"] {
        assert_eq!(sandbox.ok(&format!("run {half} --for 29m59.63s --bot 8"))["hash"], expected[1]);
    }
}

#[test]
fn passengers_are_off_unless_asked_for_and_the_way_of_running_does_not_show_in_them() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    assert!(sandbox.ok("run rings.ilk --for 1h")["passengers"].is_null());
    sandbox.fails(
        "generate rings --trains 20 --passengers 2000000000 -o rings.ilk",
        2,
        "1000000000",
    );

    sandbox.ok("generate rings --trains 20 --passengers 3000000 -o rings.ilk");
    let whole = sandbox.ok("run rings.ilk --for 1h --bot 8 --record whole.ilr");
    let [spawned, delivered, gave_up, travelling] =
        ["spawned", "delivered", "gave_up", "travelling"]
            .map(|key| whole["passengers"][key].as_u64().unwrap());
    assert!(delivered > 500 && spawned == delivered + gave_up + travelling, "{whole}");
    assert!(whole["money"]["fares"].as_f64() > Some(1000.0));
    assert_eq!(sandbox.ok("replay verify whole.ilr")["hash"], whole["hash"]);
    sandbox.ok("replay seek whole.ilr --at 20m0.37s -o half.ilk");
    for run in [
        "half.ilk --for 39m59.63s --frame-ticks 7",
        "rings.ilk --for 1h --kernel reference",
        "rings.ilk --for 1h --paranoid --frame-ticks 1000",
    ] {
        assert_eq!(sandbox.ok(&format!("run {run} --bot 8"))["hash"], whole["hash"], "{run}");
    }
}

#[test]
#[ignore = "needs INTERLOCK_RELEASE_BUILD"]
fn debug_and_release_builds_write_the_same_files() {
    let program = given("INTERLOCK_RELEASE_BUILD");
    let (debug, mut release) = (Sandbox::new(), Sandbox::new());
    release.program = program;
    for generate in ["demo", "rings --trains 200 --passengers 500000"] {
        let [debug, release] = [&debug, &release].map(|sandbox| {
            sandbox.ok(&format!("generate {generate} -o start.ilk"));
            let result = sandbox.ok("run start.ilk --for 2h --bot 1 --frame-ticks 1000 --save end.ilk --calls calls.csv");
            (result, ["start.ilk", "end.ilk", "calls.csv"].map(|name| sandbox.read(name)))
        });
        assert!(debug == release, "{generate}");
    }
}

#[test]
fn a_recording_verifies_converts_and_shows_a_drill() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    let ran = sandbox.ok("run rings.ilk --for 10m --bot 2 --record good.ilr");
    let verified = sandbox.ok("replay verify good.ilr");
    assert!(
        ["tick", "frames", "hash"].iter().all(|&key| ran[key] == verified[key])
            && verified["truncated"] == false
    );
    assert_eq!(sandbox.ok("convert good.ilr -o end.ilk")["hash"], ran["hash"]);
    assert_eq!(
        sandbox.ok("convert end.ilk -o again.ilr")["hash"],
        sandbox.ok("replay verify again.ilr")["hash"]
    );

    let bytes = sandbox.read("good.ilr");
    sandbox.write("cut.ilr", &bytes[..bytes.len() - 1]);
    let cut = sandbox.ok("replay verify cut.ilr");
    assert_eq!((&cut["truncated"], &cut["hash"]), (&true.into(), &ran["hash"]));

    sandbox.ok("run rings.ilk --for 10m --record drilled.ilr --drill-desync 200.5s");
    assert_eq!(
        sandbox.fails("replay verify drilled.ilr", 1, "tick 20100")["first_bad_tick"],
        20_100
    );
}

#[test]
fn ring_trains_stop_for_30_s_every_126_s_at_scattered_phases() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("generate rings --trains 200 -o rings.ilk")["trains"], 200);
    let calls = sandbox.ok("run rings.ilk --for 126m --calls calls.csv")["calls"].as_u64().unwrap();
    assert!((200 * 59..=200 * 60).contains(&calls), "{calls}");
    let mut phases = std::collections::BTreeSet::new();
    for row in sandbox.rows("calls.csv") {
        let [planned, arrival, _, departure] =
            [5, 6, 7, 8].map(|column| row[column].parse::<f64>().unwrap());
        assert!((30.0..33.0).contains(&(departure - arrival)), "{row:?}");
        assert!(planned < 3000.0 || (arrival - planned).abs() < 3.0, "{row:?}");
        phases.insert(planned as u32 % 126);
    }
    assert_eq!(phases.len(), 20);
}
