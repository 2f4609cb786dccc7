//! Which stations are linked for walking.

use std::collections::BTreeMap;

use super::{Design, Station, Walk};
use crate::key::Key;
use crate::limits;
use crate::units::Millimetres;

/// Two stations that people can walk between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkLink {
    /// The stations, lower key first.
    pub stations: [Key<Station>; 2],
    /// The straight line between them.
    pub distance: Millimetres,
    /// Whether a [`Walk`] asks for it. If not, they are simply close.
    pub is_chosen: bool,
}

impl Design {
    /// Every walk, in order of keys.
    pub fn walk_links(&self) -> Vec<WalkLink> {
        let mut links = BTreeMap::new();
        let mut link = |mut stations: [Key<Station>; 2], is_chosen: bool| {
            stations.sort();
            let [from, to] = stations.map(|key| self.stations[self.slot(key)].position);
            let distance = from.distance_to(to);
            if is_chosen || distance <= limits::NEARBY {
                links.insert(stations, WalkLink { stations, distance, is_chosen });
            }
        };
        let mut cells: BTreeMap<[i32; 3], Vec<Key<Station>>> = BTreeMap::new();
        let side = limits::NEARBY.0 / 1000 + 1;
        for (key, station) in self.iter::<Station>() {
            let cell = station.position.in_metres().map(|part| part.div_euclid(side));
            for around in 0..27 {
                let near = [
                    cell[0] + around % 3 - 1,
                    cell[1] + around / 3 % 3 - 1,
                    cell[2] + around / 9 - 1,
                ];
                cells.get(&near).into_iter().flatten().for_each(|&other| link([other, key], false));
            }
            cells.entry(cell).or_default().push(key);
        }
        self.iter::<Walk>().for_each(|(_, walk)| link(walk.stations, true));
        links.into_values().collect()
    }
}
