//! An in-memory network that loses, delays, reorders and duplicates datagrams.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::Range;

use crate::limits::MAX_DATAGRAM_BYTES;

const LAMINAR_HEADER_BYTES: usize = 5;

/// A linear congruential generator, so that one seed reproduces a scenario.
pub(super) struct Dice(pub(super) u64);

impl Dice {
    pub(super) fn roll(&mut self, range: Range<u64>) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        range.start + (self.0 >> 33) % (range.end - range.start)
    }

    pub(super) fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.roll(0..256) as u8).collect()
    }
}

#[derive(Clone)]
pub(super) struct Weather {
    pub(super) loss_percent: u64,
    pub(super) duplicate_percent: u64,
    pub(super) delay_ms: Range<u64>,
}

pub(super) const CALM: Weather = Weather { loss_percent: 0, duplicate_percent: 0, delay_ms: 1..2 };
pub(super) const STORM: Weather =
    Weather { loss_percent: 20, duplicate_percent: 10, delay_ms: 1..15 };

#[derive(Clone)]
pub(super) struct Datagram {
    pub(super) from: SocketAddr,
    pub(super) to: SocketAddr,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Network {
    weather: Weather,
    dice: Dice,
    /// By the millisecond of arrival.
    in_flight: BTreeMap<u64, Vec<Datagram>>,
}

impl Network {
    pub(super) fn new(seed: u64, weather: Weather) -> Self {
        Self { weather, dice: Dice(seed), in_flight: BTreeMap::new() }
    }

    pub(super) fn send(&mut self, now_ms: u64, datagram: &Datagram) {
        assert!(datagram.bytes.len() + LAMINAR_HEADER_BYTES <= MAX_DATAGRAM_BYTES);
        if self.dice.roll(0..100) < self.weather.loss_percent {
            return;
        }
        let is_doubled = self.dice.roll(0..100) < self.weather.duplicate_percent;
        for _ in 0..=u8::from(is_doubled) {
            let arrival = now_ms + self.dice.roll(self.weather.delay_ms.clone());
            self.in_flight.entry(arrival).or_default().push(datagram.clone());
        }
    }

    pub(super) fn arrivals(&mut self, now_ms: u64) -> Vec<Datagram> {
        self.in_flight.remove(&now_ms).unwrap_or_default()
    }
}
