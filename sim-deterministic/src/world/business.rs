//! Views of passengers and money.

use super::World;
use crate::design::{Station, Train};
use crate::duty::Timetable;
use crate::key::Key;
use crate::limits;
use crate::passengers::{Account, Figures, Headcount, Journey};
use crate::units::{Money, Seconds};

impl World {
    /// Everyone who has set out. This takes time in proportion to those under way.
    pub fn headcount(&self) -> Headcount {
        self.passengers.headcount()
    }

    /// How many people are on a train.
    pub fn aboard(&self, train: Key<Train>) -> u64 {
        self.passengers.aboard(train.raw())
    }

    /// How many people are at a station, or walking to it.
    pub fn waiting(&self, station: Key<Station>) -> u64 {
        self.passengers.waiting(station.raw())
    }

    /// The figures of each of the last [`limits::HOURS_KEPT`] hours, with its number from tick 0.
    /// The last is the hour under way.
    pub fn hours(&self, account: Account) -> Vec<(u32, Figures)> {
        let (kept, now) = (self.passengers.hours(account), (self.tick.0 / 360_000) as u32);
        let of = |hour: u32| {
            kept.iter().find(|it| it.0 == hour).copied().unwrap_or((hour, Figures::default()))
        };
        ((now + 1).saturating_sub(limits::HOURS_KEPT)..=now).map(of).collect()
    }

    /// The company's figures since tick 0.
    pub fn figures(&self) -> Figures {
        self.passengers.ever()
    }

    /// What was paid for all that stands. A command costs what it adds to this.
    pub fn worth(&self) -> Money {
        self.worth
    }

    /// The capital and the fares, less what is built and the costs of running it.
    pub fn balance(&self) -> Money {
        let Figures { fares, costs, .. } = self.figures();
        self.design.company().capital.unwrap_or_default() + fares - costs - self.worth
    }

    /// The earliest arrival by the timetable for someone on the platform at a time from tick 0,
    /// as a passenger would plan it. It changes nothing but caches.
    pub fn journey(&mut self, stations: [Key<Station>; 2], time: Seconds) -> Option<Journey> {
        let timetable = Timetable { design: &self.design, departures: &self.departures };
        self.passengers.journey(timetable, stations, time)
    }
}
