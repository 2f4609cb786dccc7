//! Stories told in the simulator.

mod bad_input;
mod desyncs;
mod getting_in;
mod going;
mod pace;
mod seeds;

use std::time::Duration;

use crate::simulator::{Actor, CALM, Table, Weather};
use crate::{Departure, Event};

const STORM: Weather = Weather { loss_percent: 20, duplicate_percent: 10, delay_ms: 1..15, ..CALM };

/// How many seeds to try: `INTERLOCK_SEEDS=N` tries N times as many as the default.
fn scaled(default: u64) -> u64 {
    default * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap())
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

fn names(actor: &Actor) -> Vec<&str> {
    actor.roster.members.iter().map(|member| member.name.as_str()).collect()
}

fn departures(actor: &Actor) -> Vec<(&str, Departure)> {
    let rosters = actor.heard.iter().filter_map(|event| match event {
        Event::Roster(roster) => Some(&roster.departed),
        _ => None,
    });
    rosters.flatten().map(|(name, how)| (name.as_str(), *how)).collect()
}

fn seat(table: &mut Table, actor: usize) {
    assert!(table.run_until(seconds(20.0), |table| table.actors[actor].is_seated()));
}

/// Ends the game a little later, and checks that `peers` end well and alike.
fn finish(table: &mut Table, peers: &[usize]) {
    let last = table.actors.iter().map(|actor| actor.state.frames).max().unwrap() + 60;
    table.actors.iter_mut().for_each(|actor| actor.until = last);
    table.run_until(seconds(40.0), |table| peers.iter().all(|&it| !table.actors[it].is_running()));
    for &peer in peers {
        assert_eq!(table.actors[peer].ending, Some(Ok(())), "peer {peer}");
        assert_eq!(table.actors[peer].state.frames, last, "peer {peer}");
        assert_eq!(table.actors[peer].state, table.actors[peers[0]].state, "peer {peer}");
    }
    assert_eq!(table.referee.verdict(), Ok(()));
}
