//! Finding trains that wait for each other.

use std::collections::BTreeMap;

use super::{Standstill, World};
use crate::design::Train;
use crate::key::Key;
use crate::motion::Regime;
use crate::signalling::Denial;

impl World {
    /// Each ring of standing trains in which every one holds track that the one before needs,
    /// and has no other way to go. A ring starts with its lowest key.
    pub fn deadlocks(&self) -> Vec<Vec<Key<Train>>> {
        let mut waits = BTreeMap::new();
        for train in self
            .design
            .trains
            .slots()
            .filter(|&train| self.anchors[train].regime == Regime::Standing)
        {
            if let Standstill::HeldBy(holder) = self.standstill(train) {
                let other = match self.duties[train].denial {
                    Some(Denial::Held(_, other)) => other,
                    _ => None,
                };
                waits.insert(Key::<Train>::from_raw(self.anchors.key(train)), (holder, other));
            }
        }
        // Whoever waits for a train that can move may yet move too.
        loop {
            let stuck = waits.clone();
            waits.retain(|_, (holder, other)| {
                other.iter().chain([&*holder]).all(|train| stuck.contains_key(train))
            });
            if waits.len() == stuck.len() {
                break;
            }
        }
        let mut rings = Vec::new();
        while let Some(mut train) = waits.keys().next().copied() {
            let mut chain = Vec::new();
            while let Some((holder, _)) = waits.remove(&train) {
                chain.push(std::mem::replace(&mut train, holder));
            }
            if let Some(start) = chain.iter().position(|&member| member == train) {
                let mut ring = chain.split_off(start);
                let lowest = (0..ring.len()).min_by_key(|&place| ring[place]).unwrap_or(0);
                ring.rotate_left(lowest);
                rings.push(ring);
            }
        }
        rings
    }
}
