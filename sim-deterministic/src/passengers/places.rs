//! The stations in key order, and the walks between them. A cache.

use super::CHANGE;
use crate::design::{Design, Station};
use crate::key::Key;
use crate::units::Seconds;

const WALKING_MM_A_SECOND: u32 = 1250;

/// A station's place in key order. Unlike a slot, it is the same on every peer.
pub(super) type Place = u32;

pub(super) struct Places {
    pub(super) keys: Vec<Key<Station>>,
    /// In metres, in Earth-centred space.
    points: Vec<[i32; 3]>,
    /// From each place, with the time from one platform to the other.
    pub(super) walks: Vec<Vec<(Place, Seconds)>>,
}

impl Places {
    pub(super) fn of(design: &Design) -> Self {
        let stations = design.iter::<Station>();
        let (keys, points): (Vec<_>, _) =
            stations.map(|(key, station)| (key, station.position.in_metres())).unzip();
        let mut places = Self { walks: vec![Vec::new(); keys.len()], keys, points };
        for link in design.walk_links() {
            let time = CHANGE + Seconds(link.distance.0.unsigned_abs() / WALKING_MM_A_SECOND);
            if let [Some(one), Some(other)] = link.stations.map(|key| places.find(key)) {
                places.walks[one as usize].push((other, time));
                places.walks[other as usize].push((one, time));
            }
        }
        places
    }

    pub(super) fn find(&self, station: Key<Station>) -> Option<Place> {
        self.keys.binary_search(&station).ok().map(|place| place as Place)
    }

    pub(super) fn walk(&self, from: Place, to: Place) -> Option<Seconds> {
        self.walks[from as usize].iter().find(|walk| walk.0 == to).map(|walk| walk.1)
    }

    /// The square of the straight line between two places, in metres.
    pub(super) fn distance_squared(&self, from: Place, to: Place) -> u64 {
        let [from, to] = [from, to].map(|place| self.points[place as usize]);
        (0..3).map(|axis| u64::from(from[axis].abs_diff(to[axis])).pow(2)).sum()
    }
}
