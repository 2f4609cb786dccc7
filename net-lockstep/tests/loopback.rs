//! Real peers, each on its own thread, over loopback UDP.

use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use net_lockstep::{
    ErrorKind, Event, Fault, Frame, HostOptions, JoinOptions, NetError, Peer, Versions,
};

const VERSIONS: Versions = Versions { format: 1, rules: 1 };
const WAIT: Duration = Duration::from_millis(20);
const GIVE_UP: Duration = Duration::from_secs(60);

fn snapshot() -> Vec<u8> {
    (0..200_000_u32).flat_map(u32::to_le_bytes).collect()
}

fn host(listen: &str, players: u8) -> Result<Peer, NetError> {
    let listen = listen.parse().unwrap();
    Peer::host(HostOptions {
        listen,
        name: "ada".into(),
        players,
        versions: VERSIONS,
        snapshot: snapshot(),
    })
}

fn join(host: SocketAddr, name: &str) -> Result<Peer, NetError> {
    Peer::join(JoinOptions { host, listen: None, name: name.into(), versions: VERSIONS })
}

/// Takes frames until `commands` commands have run, one of them this peer's.
fn play(peer: &mut Peer, commands: usize) -> Result<Vec<Frame>, NetError> {
    let began = Instant::now();
    let mut frames: Vec<Frame> = Vec::new();
    let mut seen = 0;
    while seen < commands {
        assert!(began.elapsed() < GIVE_UP);
        match peer.next_event() {
            Some(Event::Snapshot(bytes)) => assert!(bytes == snapshot()),
            Some(Event::Started { you, .. }) => peer.submit(vec![you.0; 50_000])?,
            _ => {}
        }
        if let Some(frame) = peer.next_frame()? {
            peer.confirm(frame.number.to_le_bytes());
            seen += frame.commands.len();
            frames.push(frame);
        } else {
            peer.poll(WAIT)?;
        }
    }
    Ok(frames)
}

/// Plays a game with one joiner for each of `routes`, the addresses at which they seek the host.
fn check_game(host: Peer, routes: &[&str]) {
    let port = host.local_addr().port();
    let joiners =
        routes.iter().map(|ip| join(format!("{ip}:{port}").parse().unwrap(), "bo").unwrap());
    let players = routes.len() + 1;
    let run = move |mut peer: Peer| {
        let frames = play(&mut peer, players).unwrap();
        peer.finish().unwrap();
        assert_eq!((peer.frames_compared(), peer.desync()), (frames.len() as u64, None));
        assert!(peer.bytes_sent() > 50_000);
        frames
    };
    let threads: Vec<_> =
        joiners.chain([host]).map(|peer| thread::spawn(move || run(peer))).collect();
    let games: Vec<Vec<Frame>> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    assert!(games.iter().all(|frames| *frames == games[0]));
}

/// Only Linux answers on all of 127/8. It replies to the second joiner from the first's address.
#[cfg(target_os = "linux")]
#[test]
fn joiners_reach_a_wildcard_host_by_different_addresses() {
    check_game(host("0.0.0.0:0", 3).unwrap(), &["127.0.0.1", "127.0.0.2"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_ipv4_and_an_ipv6_joiner_play_together() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6 loopback");
    }
    check_game(host("[::]:0", 3).unwrap(), &["127.0.0.1", "[::1]"]);
}

#[test]
fn garbage_of_every_laminar_kind_and_size_is_ignored() {
    let mut host = host("127.0.0.1:0", 2).unwrap();
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    // A real greeting gives the header that laminar accepts.
    join(stranger.local_addr().unwrap(), "eve").unwrap().poll(Duration::ZERO).unwrap();
    let mut garbage = [0; 2000];
    stranger.set_read_timeout(Some(GIVE_UP)).unwrap();
    stranger.recv(&mut garbage).unwrap();
    garbage[5..].fill(0xff);
    for kind in 0..64 {
        garbage[2..5].copy_from_slice(&[kind & 3, kind >> 2 & 3, kind >> 4]);
        for length in [0, 3, 5, 9, 1200, 2000] {
            stranger.send_to(&garbage[..length], host.local_addr()).unwrap();
        }
        host.poll(Duration::ZERO).unwrap();
    }
    assert_eq!((host.next_event(), host.bytes_sent()), (None, 0));
    check_game(host, &["127.0.0.1"]);
}

#[test]
fn dropping_a_peer_tells_the_others() {
    let mut host = host("127.0.0.1:0", 2).unwrap();
    let mut joiner = join(host.local_addr(), "bo").unwrap();
    let quitter = thread::spawn(move || play(&mut joiner, 1).unwrap());
    assert_eq!(
        play(&mut host, usize::MAX),
        Err(NetError::Lost { player: "bo".into(), fault: Fault::Left })
    );
    quitter.join().unwrap();
}

#[test]
fn a_host_that_never_answers_is_named() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let error = join(address, "bo").unwrap().poll(GIVE_UP).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Lost);
    assert_eq!(error.to_string(), format!("no host answered at {address} within 10 s"));
}

#[test]
fn a_port_in_use_is_named() {
    let first = host("127.0.0.1:0", 2).unwrap();
    let address = first.local_addr().to_string();
    let error = host(&address, 2).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Usage);
    assert_eq!(
        error.to_string(),
        format!("cannot listen on {address}: the port is already in use")
    );
}

#[test]
fn bad_options_are_refused() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    let other_family = JoinOptions {
        host: address,
        listen: "[::1]:0".parse().ok(),
        name: "bo".into(),
        versions: VERSIONS,
    };
    let attempts = [
        host("127.0.0.1:0", 0),
        host("127.0.0.1:0", 9),
        join(address, " "),
        join(address, "two\nlines"),
        join(address, &"x".repeat(49)),
        join("127.0.0.1:0".parse().unwrap(), "bo"),
        Peer::join(other_family),
    ];
    for attempt in attempts {
        assert!(matches!(attempt, Err(NetError::BadOption(_))));
    }
}
