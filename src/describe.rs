//! Trains, stops and waits, in words.

use serde_json::{Value, json};
pub(crate) use sim_deterministic::Describer;
use sim_deterministic::{Stuck, World};

/// Each deadlock as the names in its ring, each of which waits for the next.
pub(crate) fn deadlocks(world: &World) -> Vec<Value> {
    let names = |ring: Vec<_>| -> Vec<String> {
        ring.into_iter().map(|train| Describer::of(world).train(train)).collect()
    };
    world.query().deadlocks().into_iter().map(|ring| json!({ "cycle": names(ring) })).collect()
}

/// Each stuck train, and why it is.
pub(crate) fn stuck(trains: &[Stuck], world: &World) -> Vec<Value> {
    let words = Describer::of(world);
    let row = |it: &Stuck| json!({ "train": words.train(it.train), "why": words.stuck(it), "since_tick": it.since.0 });
    trains.iter().map(row).collect()
}
