//! Why people did not travel, and how places grow where they do.

use serde::{Deserialize, Serialize};

use super::Passengers;
use super::accounts::{Accounts, Figures};
use crate::design::Station;
use crate::key::Key;
use crate::units::{Permille, Seconds};

/// Growth is in this many parts of a place's first size, and stops when that has doubled.
pub(super) const DOUBLED: u32 = 1_000_000;
/// A place grows once more than one in this many who want to travel are carried.
const WELL_SERVED: u64 = 3;

/// What most put somebody off the train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deterrent {
    /// No trains lead there within a day, without a long wait at a change.
    NoService,
    /// The fare.
    Fare,
    /// The time under way.
    Slow,
    /// The wait for the first train.
    Infrequent,
    /// Changing trains.
    Changes,
    /// Crowded trains.
    Crowding,
}

/// Why somebody who had set out gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grievance {
    /// The timetable had no way on.
    NoJourney,
    /// Their train did not come.
    NoTrain,
    /// The trains were full.
    Full,
    /// The train that they were on was stuck.
    Stuck,
    /// Their station was removed, or passengers were turned off.
    Withdrawn,
}

impl Deterrent {
    /// In the order of [`Tally::declined`], each with its key in reports.
    pub const ALL: [(Self, &str); 6] = [
        (Self::NoService, "no_service"),
        (Self::Fare, "fare"),
        (Self::Slow, "slow"),
        (Self::Infrequent, "infrequent"),
        (Self::Changes, "changes"),
        (Self::Crowding, "crowding"),
    ];
}

impl Grievance {
    /// In the order of [`Tally::gave_up`], each with its key in reports.
    pub const ALL: [(Self, &str); 5] = [
        (Self::NoJourney, "no_journey"),
        (Self::NoTrain, "no_train"),
        (Self::Full, "full"),
        (Self::Stuck, "stuck"),
        (Self::Withdrawn, "withdrawn"),
    ];
}

/// What became of those who wanted to travel. Each has declined, has set out or is still at home.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// All who wanted to.
    pub wanted: u64,
    /// Those who set out for the train.
    pub set_out: u64,
    /// Those who did not, by [`Deterrent`].
    pub declined: [u64; 6],
    /// Those who set out and gave up, by [`Grievance`].
    pub gave_up: [u64; 5],
}

/// One station's tallies, and its growth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Patronage {
    pub(crate) today: Tally,
    pub(crate) yesterday: Tally,
    pub(crate) growth: u32,
}

impl Tally {
    pub(super) fn counts(&self) -> impl Iterator<Item = u64> + use<> {
        [self.wanted, self.set_out].into_iter().chain(self.declined).chain(self.gave_up)
    }
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            wanted: self.wanted.saturating_add(more.wanted),
            set_out: self.set_out.saturating_add(more.set_out),
            declined: std::array::from_fn(|it| self.declined[it].saturating_add(more.declined[it])),
            gave_up: std::array::from_fn(|it| self.gave_up[it].saturating_add(more.gave_up[it])),
        }
    }
}

impl Accounts {
    /// Changes the company's tally and a station's, if tallies have been begun.
    pub(super) fn note(&mut self, station: Option<Key<Station>>, change: impl Fn(&mut Tally)) {
        let Some(company) = self.tally.slot(0) else { return };
        change(&mut self.tally[company]);
        if let Some(station) = station {
            change(&mut self.patronage.entry(station.raw(), Patronage::default).today);
        }
    }

    pub(super) fn give_up(
        &mut self,
        now: Seconds,
        station: Option<Key<Station>>,
        people: u64,
        why: Grievance,
    ) {
        if people > 0 {
            self.enter(now, None, station, Figures { gave_up: people, ..Figures::default() });
            self.note(station, |tally| tally.gave_up[why as usize] += people);
        }
    }

    /// Closes each station's day, and grows those that were well served.
    pub(super) fn open_day(&mut self, rate: Permille) {
        for slot in self.patronage.slots().collect::<Vec<_>>() {
            let own = &mut self.patronage[slot];
            let day = std::mem::take(&mut own.today);
            let carried = day.set_out.saturating_sub(day.gave_up.iter().sum()).min(day.wanted);
            if carried * WELL_SERVED > day.wanted {
                let fullest = u128::from(rate.0) * u128::from(DOUBLED) / (1000 * 30);
                let grown = fullest * u128::from(carried) / u128::from(day.wanted);
                own.growth = (own.growth + grown as u32).min(DOUBLED);
            }
            own.yesterday = day;
        }
    }

    pub(super) fn growth(&self, station: Key<Station>) -> u32 {
        self.patronage.get(station.raw()).map_or(0, |it| it.growth)
    }
}

impl Passengers {
    pub(crate) fn tally(&self) -> Tally {
        self.books.tally.get(0).copied().unwrap_or_default()
    }

    pub(crate) fn recent_tally(&self, station: Key<Station>) -> Tally {
        self.books
            .patronage
            .get(station.raw())
            .map(|it| it.today + it.yesterday)
            .unwrap_or_default()
    }

    pub(crate) fn growth(&self, station: Key<Station>) -> Permille {
        Permille((self.books.growth(station) / (DOUBLED / 1000)) as u16)
    }
}
