//! Tests of the whole protocol in the simulator, one file a topic, and the helpers that they share.

mod admission;
mod bad_input;
mod departures;
mod desyncs;
mod healing;
mod logging;
mod pacing;
mod seeds;

use std::time::Duration;

use crate::simulator::{Conditions, IDEAL, Node, Simulation};
use crate::{Departure, Event};

const LOSSY: Conditions =
    Conditions { loss_percent: 20, duplicate_percent: 10, delay_ms: 1..15, ..IDEAL };

/// How many seeds to try: `INTERLOCK_SEEDS=N` tries N times as many as the default.
fn scaled(default: u64) -> u64 {
    default * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap())
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

fn names(node: &Node) -> Vec<&str> {
    node.roster.members.iter().map(|member| member.name.as_str()).collect()
}

fn departures(node: &Node) -> Vec<(&str, Departure)> {
    let rosters = node.events.iter().filter_map(|event| match event {
        Event::Roster(roster) => Some(&roster.departed),
        _ => None,
    });
    rosters.flatten().map(|(name, how)| (name.as_str(), *how)).collect()
}

fn seat(sim: &mut Simulation, node: usize) {
    assert!(sim.run_until(seconds(20.0), |sim| sim.nodes[node].is_seated()));
}

fn keep_building(sim: &mut Simulation, length: f64) {
    for _ in 0..(length * 20.0) as u32 {
        for node in sim.nodes.iter_mut().filter(|node| node.is_running()) {
            node.submit(30).unwrap();
        }
        sim.run(seconds(0.05));
    }
}

/// Ends the game a little later, and checks that `peers` end well and alike.
fn finish(sim: &mut Simulation, peers: &[usize]) {
    let last = sim.nodes.iter().map(|node| node.state.frames).max().unwrap() + 60;
    sim.nodes.iter_mut().for_each(|node| node.until = last);
    sim.run_until(seconds(40.0), |sim| peers.iter().all(|&it| !sim.nodes[it].is_running()));
    for &peer in peers {
        assert_eq!(sim.nodes[peer].ending, Some(Ok(())), "peer {peer}");
        assert_eq!(sim.nodes[peer].state.frames, last, "peer {peer}");
        assert_eq!(sim.nodes[peer].state, sim.nodes[peers[0]].state, "peer {peer}");
    }
    assert_eq!(sim.checker.verdict(), Ok(()));
}
