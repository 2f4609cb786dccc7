//! Views of passengers and money.

use super::Query;
use crate::design::{Station, Train};
use crate::key::Key;
use crate::limits;
use crate::passengers::{Account, Figures, Headcount};
use crate::units::Money;

impl Query<'_> {
    /// Everyone who has set out. This takes time in proportion to those under way.
    pub fn headcount(self) -> Headcount {
        self.passengers.headcount()
    }

    /// How many people are on a train.
    pub fn aboard(self, train: Key<Train>) -> u64 {
        self.passengers.aboard(train.raw())
    }

    /// How many people are at a station, or walking to it.
    pub fn waiting(self, station: Key<Station>) -> u64 {
        self.passengers.waiting(station.raw())
    }

    /// The figures of each of the last [`limits::HOURS_KEPT`] hours, with its number from tick 0.
    /// The last is the hour under way.
    pub fn hours(self, account: Account) -> Vec<(u32, Figures)> {
        let (kept, now) = (self.passengers.hours(account), (self.tick.0 / 360_000) as u32);
        let of = |hour: u32| {
            kept.iter().find(|it| it.0 == hour).copied().unwrap_or((hour, Figures::default()))
        };
        ((now + 1).saturating_sub(limits::HOURS_KEPT)..=now).map(of).collect()
    }

    /// The company's figures since tick 0.
    pub fn figures(self) -> Figures {
        self.passengers.ever()
    }

    /// What was paid for all that stands. A command costs what it adds to this.
    pub fn asset_value(self) -> Money {
        self.asset_value
    }

    /// The capital and the fares, less what is built and the costs of running it.
    pub fn balance(self) -> Money {
        self.world.funds()
    }
}
