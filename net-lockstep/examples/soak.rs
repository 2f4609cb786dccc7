//! One of three peers in a game with no simulation, for measuring the network layer.
//!
//! Usage: `soak host|join ADDR:PORT FRAMES FRAMES_PER_SECOND`, where a rate of 0 is flat out.

use std::env;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use net_lockstep::{Event, HostOptions, JoinOptions, Peer, Versions};

const SNAPSHOT_BYTES: usize = 3 << 20;
const WAIT: Duration = Duration::from_millis(100);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [role, address, frames, rate] = &arguments[..] else {
        return Err("usage: soak host|join ADDR:PORT FRAMES FRAMES_PER_SECOND".into());
    };
    let (address, name) = (address.parse()?, role.clone());
    let frames: u32 = frames.parse()?;
    let interval = Duration::from_secs(1).checked_div(rate.parse()?).unwrap_or_default();
    let versions = Versions { format: 0, rules: 0 };
    let mut peer = if role == "host" {
        Peer::host(HostOptions {
            listen: address,
            name,
            players: 3,
            versions,
            snapshot: vec![1; SNAPSHOT_BYTES],
        })?
    } else {
        Peer::join(JoinOptions { host: address, listen: None, name, versions })?
    };

    let launched = Instant::now();
    loop {
        match peer.next_event() {
            Some(Event::Started { .. }) => break,
            Some(_) => {}
            None => peer.poll(WAIT)?,
        }
    }

    let (started, lobby_bytes) = (Instant::now(), peer.bytes_sent());
    let mut chain = DefaultHasher::new();
    let mut latest = Duration::ZERO;
    for number in 0..frames {
        let due = started + interval * number;
        while let Some(rest) = due.checked_duration_since(Instant::now()) {
            peer.poll(rest)?;
        }
        let asked = Instant::now();
        let frame = loop {
            match peer.next_frame()? {
                Some(frame) => break frame,
                None => peer.poll(WAIT)?,
            }
        };
        latest = latest.max(asked.elapsed());
        (frame.number, frame.commands).hash(&mut chain);
        peer.confirm(chain.finish().to_le_bytes());
        if number % 10 == 0 {
            peer.submit(number.to_le_bytes().repeat(25))?;
        }
    }

    let played = started.elapsed();
    peer.finish()?;
    println!(
        "{role} hash {:016x} compared {} lobby_ms {} fps {:.1} longest_stall_ms {} finish_ms {} bytes_per_frame {}",
        chain.finish(),
        peer.frames_compared(),
        (started - launched).as_millis(),
        f64::from(frames) / played.as_secs_f64(),
        latest.as_millis(),
        (started.elapsed() - played).as_millis(),
        (peer.bytes_sent() - lobby_bytes) / u64::from(frames.max(1)),
    );
    peer.desync().map_or(Ok(()), |desync| Err(format!("{desync:?}").into()))
}
