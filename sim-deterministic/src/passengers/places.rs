//! The stations in key order, the walks between them, and the rules for changing. A cache.

use super::CHANGE;
use crate::design::{Design, Station, Transfer, TransferRule};
use crate::key::Key;
use crate::units::Seconds;

/// How fast people walk.
pub const WALKING_MM_A_SECOND: u32 = 1250;

/// A station's place in key order. Unlike a slot, it is the same on every peer.
pub(super) type Place = u32;

pub(super) struct Places {
    pub(super) keys: Vec<Key<Station>>,
    /// In metres, in Earth-centred space.
    points: Vec<[i32; 3]>,
    /// From each place, with the time from one platform to the other.
    pub(super) walks: Vec<Vec<(Place, Seconds)>>,
    /// How long a change of train takes at each place, where one can be made.
    pub(super) changes: Vec<Option<Seconds>>,
    /// For each place, the rules that hold for only some of its departures or arrivals.
    pub(super) rules: Vec<Vec<Transfer>>,
}

impl TransferRule {
    /// How long the change takes, if it can be made.
    pub(super) fn time(self) -> Option<Seconds> {
        match self {
            Self::Takes(time) | Self::Connection { change: time, .. } => Some(time),
            Self::StayAboard => Some(Seconds(0)),
            Self::Forbidden => None,
        }
    }
}

impl Places {
    pub(super) fn of(design: &Design) -> Self {
        let stations = design.iter::<Station>();
        let (keys, points): (Vec<_>, _) =
            stations.map(|(key, station)| (key, station.position.in_metres())).unzip();
        let mut places = Self {
            walks: vec![Vec::new(); keys.len()],
            changes: vec![Some(CHANGE); keys.len()],
            rules: vec![Vec::new(); keys.len()],
            keys,
            points,
        };
        for link in design.walk_links() {
            let time = CHANGE + Seconds(link.distance.0.unsigned_abs() / WALKING_MM_A_SECOND);
            if let [Some(one), Some(other)] = link.stations.map(|key| places.find(key)) {
                places.walks[one as usize].push((other, time));
                places.walks[other as usize].push((one, time));
            }
        }
        design.iter::<Transfer>().for_each(|(_, transfer)| _ = places.add(transfer));
        places
    }

    fn add(&mut self, transfer: &Transfer) -> Option<()> {
        let (from, to) = (self.find(transfer.from.station)?, self.find(transfer.to.station)?);
        let is_general = transfer.from.is_whole_station() && transfer.to.is_whole_station();
        let time = transfer.rule.time();
        if !is_general || transfer.rule == TransferRule::StayAboard {
            self.rules[to as usize].push(transfer.clone());
            if from != to && self.walk(from, to).is_none() {
                let metres = self.distance_squared(from, to).isqrt();
                let walk = Seconds((metres * 1000 / u64::from(WALKING_MM_A_SECOND)) as u32);
                self.walks[from as usize].extend(time.map(|_| (to, CHANGE + walk)));
            }
        } else if from == to {
            self.changes[to as usize] = time;
        } else {
            self.walks[from as usize].retain(|walk| walk.0 != to);
            self.walks[from as usize].extend(time.map(|time| (to, time)));
        }
        Some(())
    }

    pub(super) fn find(&self, station: Key<Station>) -> Option<Place> {
        self.keys.binary_search(&station).ok().map(|place| place as Place)
    }

    /// The places with rules that are a walk away from one, and then itself if it has any.
    pub(super) fn ruled_near(&self, place: Place) -> impl Iterator<Item = Place> {
        let near = self.walks[place as usize].iter().map(|walk| walk.0).chain([place]);
        near.filter(|&to| !self.rules[to as usize].is_empty())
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
