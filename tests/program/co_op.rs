//! Separate processes over real UDP on loopback.

use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use sim_deterministic::Author;

use crate::sandbox::{Running, Sandbox};

/// Hosts `rings.ilk`, and returns the host with its address.
pub(crate) fn host(sandbox: &Sandbox, flags: &str) -> (Running, String) {
    sandbox.ok("generate rings --trains 50 -o rings.ilk");
    let mut host =
        sandbox.start(&format!("host rings.ilk --listen 127.0.0.1:0 --headless {flags}"));
    let address = host.hear("listening on ");
    (host, address)
}

/// Passes datagrams between one joiner and the host and loses a fifth, until `alive` is dropped.
fn lossy_link(host: &str, seed: u64, alive: &Arc<()>) -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    let (address, host, alive) =
        (socket.local_addr().unwrap(), host.parse().unwrap(), Arc::downgrade(alive));
    std::thread::spawn(move || {
        let (mut random, mut buffer, mut joiner) =
            (fastrand::Rng::with_seed(seed), [0; 2000], None);
        while alive.strong_count() > 0 {
            let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
            if from != host && *joiner.get_or_insert(from) != from {
                continue;
            }
            let to = if from == host { joiner } else { Some(host) };
            if let Some(to) = to.filter(|_| random.u8(0..5) > 0) {
                let _ = socket.send_to(&buffer[..length], to);
            }
        }
    });
    address.to_string()
}

fn last_counter(sandbox: &Sandbox, file: &str, author: u16) -> u64 {
    replay::open(&sandbox.path(file), &mut |_, _| {})
        .unwrap()
        .world
        .query()
        .last_counter(Author(author))
}

#[cfg(unix)]
fn in_folder(result: &Value, file: &str) -> String {
    format!("{}/{file}", result["folder"].as_str().unwrap())
}

#[test]
fn three_bots_under_loss_end_on_one_hash_and_each_recording_verifies() {
    let (sandbox, alive) = (Sandbox::new(), Arc::new(()));
    let (host, address) =
        host(&sandbox, "--wait-for 3 --speed 400 --for 20m --bot 0 --record 0.ilr");
    let [one, two] = [1, 2].map(|peer| {
        let link = lossy_link(&address, peer, &alive);
        sandbox.start(&format!("join {link} --headless --bot {peer} --record {peer}.ilr"))
    });
    let results = [host, one, two].map(Running::ok);
    for (peer, result) in results.iter().enumerate() {
        assert!(["hash", "commands", "rejected"].iter().all(|&key| result[key] == results[0][key]));
        assert_eq!(
            (&result["tick"], &result["frames"], &result["frames_compared"]),
            (&120_000.into(), &150.into(), &150.into())
        );
        assert_eq!(sandbox.ok(&format!("replay verify {peer}.ilr"))["hash"], result["hash"]);
    }
    assert!((1..=3).all(|it| last_counter(&sandbox, "0.ilr", it) > 0), "a peer built nothing");
}

#[test]
fn after_a_desync_everybody_has_a_report_down_to_the_field_and_ends_on_one_hash() {
    let sandbox = Sandbox::new();
    let (host, address) = host(&sandbox, "--wait-for 3 --speed max --for 1h --record host.ilr");
    let odd = "--name Odd --drill-desync 301s --reports odd --record odd.ilr";
    let odd = sandbox.start(&format!("join {address} --headless {odd}"));
    let sound = sandbox.start(&format!("join {address} --headless"));
    let results = [host, odd, sound].map(|peer| peer.fails(1, "desync at tick 30200"));
    let alone = sandbox.ok("run rings.ilk --for 1h");
    for result in &results {
        let [desync] = &result["desyncs"].as_array().unwrap()[..] else { panic!("{result}") };
        assert_eq!((&desync["tick"], &desync["peers"]), (&30_200.into(), &["Odd"].into()));
        assert_eq!(result["hash"], alone["hash"]);
        let diff =
            sandbox.start(&format!("replay diff {}", desync["report"].as_str().unwrap())).end();
        assert_eq!((diff.code, &diff.json["tick"]), (1, &30_200.into()));
        let differences = diff.json["differences"].as_array().unwrap();
        assert!(differences.iter().any(|it| it["field"].as_str().unwrap().contains("speed")));
    }
    let report = format!("odd{}desync-30200-Odd.ild", std::path::MAIN_SEPARATOR);
    assert_eq!(results[1]["desyncs"][0]["report"], report);
    assert_eq!(sandbox.ok("replay verify host.ilr")["hash"], alone["hash"]);
    assert!(sandbox.ok("replay log host.ilr").to_string().contains("Odd"));
    assert_eq!(sandbox.start("replay verify odd.ilr").end().json["first_bad_tick"], 30_200);
    assert_eq!(sandbox.ok("convert odd.ilr -o end.ilk")["hash"], alone["hash"]);
}

#[test]
fn speed_and_pause_are_shared_reach_a_late_joiner_and_do_not_show_in_the_world() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --for 30m --console");
    let mut joiner = sandbox.start(&format!("join {address} --headless --name Ada --console"));
    joiner.tell("pause");
    let paused_at = host.hear("Ada paused at ");
    assert_eq!(joiner.hear("Ada paused at "), paused_at);
    host.tell("speed max");
    assert_eq!(joiner.hear("host set the speed to max at "), paused_at);
    let mut late = sandbox.start(&format!("join {address} --headless --name Late"));
    let mut watcher = sandbox.start(&format!("join {address} --headless --spectate"));
    assert_eq!(late.hear("Late caught up at "), paused_at);
    watcher.hear("playing");
    joiner.tell("resume");
    let alone = sandbox.ok("run rings.ilk --for 30m");
    let results = [host, joiner, late, watcher].map(Running::ok);
    assert!(results.iter().all(|peer| peer["hash"] == alone["hash"]));
}

#[test]
fn the_game_outlives_its_host_who_can_come_back_as_the_same_author() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 3 --bot 1 --record cut.ilr --console");
    let mut heir = sandbox.start(&format!(
        "join {address} --headless --name Heir --listen 127.0.0.1:0 --console --record heir.ilr"
    ));
    let invite = heir.hear("invite: ");
    let other = sandbox.start(&format!("join {address} --headless --bot 2"));
    host.tell("speed 60");
    heir.hear("set the speed");
    drop(host);
    heir.hear("host went silent");
    heir.hear("Heir became owner");
    let back = sandbox.start(&format!("join {invite} --headless --name host --bot 1"));
    heir.hear("host caught up");
    // Its bot builds while these go round.
    for speed in 1..=20 {
        heir.tell(&format!("speed {speed}"));
        heir.hear("set the speed");
    }
    heir.tell("stop");
    let results = [heir, other, back].map(Running::ok);
    assert!(results.iter().all(|result| result["hash"] == results[0]["hash"]));
    assert_eq!(sandbox.ok("replay verify heir.ilr")["hash"], results[0]["hash"]);
    assert_eq!(sandbox.ok("replay verify cut.ilr")["truncated"], true);
    let counters = |author| ["cut.ilr", "heir.ilr"].map(|it| last_counter(&sandbox, it, author));
    assert!(counters(1)[1] > counters(1)[0] && counters(4) == [0, 0]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_cleanly_with_a_recording_and_rotating_autosaves_to_host_again() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --speed 20 --autosave 1 --bot 1");
    let folder = host.hear("keeping this game in ").replace('"', "");
    let mut joiner = sandbox.start(&format!("join {address} --headless --console"));
    crate::patience::until("a fifth autosave", || {
        assert!(host.is_running());
        sandbox.path(&format!("{folder}/autosave-5.ilk")).exists()
    });
    host.signal("INT");
    let left = host.ok();
    joiner.hear("host left");
    joiner.tell("leave");
    assert!(joiner.ok()["tick"].as_u64() >= left["tick"].as_u64());
    let verified = sandbox.ok(&format!("replay verify {}", in_folder(&left, "game.ilr")));
    assert_eq!((&verified["hash"], &verified["truncated"]), (&left["hash"], &false.into()));
    // Five autosaves, the recording, the manifest, the lock and the log.
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 9);
    let newest = in_folder(&left, "autosave-1.ilk");
    let again = sandbox.ok(&format!("host {newest} --listen 127.0.0.1:0 --headless --for 1s"));
    assert_eq!(again["tick"], left["tick"].as_u64().unwrap() + 100);
}

#[test]
fn the_demonstration_plays_and_verifies() {
    // With no display, it is what the program does when it is given no command.
    let mut program = Sandbox::new().start("");
    program.hear("so here is the headless demonstration");
    let result = program.ok();
    assert_eq!((&result["peers"], &result["frames_compared"]), (&3.into(), &result["frames"]));
    assert!(result["calls"].as_u64() > Some(0) && result["commands"].as_u64() > Some(0));
}
