//! Separate processes over real UDP on loopback.

use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use crate::sandbox::{Running, Sandbox};

/// Hosts `rings.ilk`, and returns the host with its address.
fn host(sandbox: &Sandbox, flags: &str) -> (Running, String) {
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
            let to = if from == host { joiner } else { joiner.replace(from).and(Some(host)) };
            if let Some(to) = to.filter(|_| random.u8(0..5) > 0) {
                let _ = socket.send_to(&buffer[..length], to);
            }
        }
    });
    address.to_string()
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
    let world = replay::open(&sandbox.path("0.ilr"), &mut |_, _| {}).unwrap().world;
    assert!(
        (1..=3).all(|author| world.last_counter(sim_deterministic::Author(author)) > 0),
        "a peer built nothing"
    );
}

#[test]
fn a_desync_is_reported_by_everybody_with_its_tick_and_the_odd_peer() {
    let sandbox = Sandbox::new();
    let (host, address) = host(&sandbox, "--wait-for 3 --speed max --for 1h");
    let odd = sandbox.start(&format!("join {address} --headless --name Odd --drill-desync 301s"));
    let sound = sandbox.start(&format!("join {address} --headless"));
    for peer in [host, odd, sound] {
        let desyncs = &peer.fails(1, "desync at tick 30200")["desyncs"];
        assert_eq!((&desyncs[0]["tick"], &desyncs[0]["peers"]), (&30_200.into(), &["Odd"].into()));
    }
}

#[test]
fn speed_and_pause_are_shared_and_do_not_show_in_the_world() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --for 30m --console");
    let mut joiner = sandbox.start(&format!("join {address} --headless --name Ada --console"));
    joiner.tell("pause");
    let paused_at = host.hear("Ada paused at ");
    assert_eq!(joiner.hear("Ada paused at "), paused_at);
    host.tell("speed max");
    assert_eq!(joiner.hear("host set the speed to max at "), paused_at);
    sandbox.fails(&format!("join {address} --headless"), 4, "--wait-for");
    joiner.tell("resume");
    let alone = sandbox.ok("run rings.ilk --for 30m");
    assert!([host, joiner].map(Running::ok).iter().all(|peer| peer["hash"] == alone["hash"]));
}

#[test]
fn the_host_can_end_a_game_that_has_no_end() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --console");
    let joiner = sandbox.start(&format!("join {address} --headless"));
    host.tell("stop");
    assert_eq!(host.ok()["hash"], joiner.ok()["hash"]);
}

#[test]
fn a_peer_whose_host_dies_says_so_and_keeps_what_was_played() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 2 --speed 50 --console");
    let mut joiner =
        sandbox.start(&format!("join {address} --headless --save kept.ilk --record kept.ilr"));
    host.tell("speed 60");
    joiner.hear("set the speed");
    drop(host);
    let result = joiner.fails(4, "host");
    assert_eq!(sandbox.ok("convert kept.ilk -o again.ilk")["hash"], result["hash"]);
    assert_eq!(sandbox.ok("replay verify kept.ilr")["hash"], result["hash"]);
}

#[test]
fn a_port_in_use_and_a_silent_host_harm_no_earlier_recording() {
    let (sandbox, socket) = (Sandbox::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = socket.local_addr().unwrap().to_string();
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    sandbox.write("earlier.ilr", "earlier");
    sandbox.fails(
        &format!("host rings.ilk --listen {address} --headless --record earlier.ilr"),
        2,
        "in use",
    );
    sandbox.fails(&format!("join {address} --headless --record earlier.ilr"), 4, &address);
    assert_eq!(sandbox.read("earlier.ilr"), b"earlier");
}

#[test]
fn the_demonstration_plays_and_verifies() {
    let result = Sandbox::new().ok("demo");
    assert_eq!((&result["peers"], &result["frames_compared"]), (&3.into(), &result["frames"]));
    assert!(result["calls"].as_u64() > Some(0) && result["commands"].as_u64() > Some(0));
}
