//! Views of passengers and money.

use super::Query;
use crate::design::{Line, Station, Train};
use crate::key::Key;
use crate::limits;
use crate::passengers::{Account, Attainment, DemandSurvey, Figures, Headcount, Statement, Tally};
use crate::units::{Money, Permille};

impl<'a> Query<'a> {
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

    /// What all that stands is still worth.
    pub fn book_value(self) -> Money {
        self.asset_value - self.passengers.worn()
    }

    /// What selling things that cost this much would bring in.
    pub fn proceeds(self, price: Money) -> Money {
        let economy = self.design.company().economy;
        price - self.passengers.write_off(Money(0) - price, self.asset_value, economy).unrefunded
    }

    /// The money in hand.
    pub fn balance(self) -> Money {
        self.world.funds()
    }

    /// The accounts of the company or of a line, for each recent month that had any, in order.
    pub fn statements(self, line: Option<Key<Line>>) -> &'a [Statement] {
        self.world.passengers.statements(line)
    }

    /// What has become of all who wanted to travel, since tallies were begun.
    pub fn tally(self) -> Tally {
        self.passengers.tally()
    }

    /// The same at one station, since yesterday began.
    pub fn recent_tally(self, station: Key<Station>) -> Tally {
        self.passengers.recent_tally(station)
    }

    /// How many want to travel and have not yet set out or declined to.
    pub fn at_home(self) -> u64 {
        self.passengers.at_home()
    }

    /// How much the place around a station has grown.
    pub fn growth(self, station: Key<Station>) -> Permille {
        self.passengers.growth(station)
    }

    /// How full a line's last few trains were on leaving each of its stops, if that is known.
    pub fn loads(self, line: Key<Line>) -> &'a [Permille] {
        self.world.passengers.loads(line)
    }

    /// Catchments, lines of desire and travel times.
    pub fn demand(self) -> DemandSurvey<'a> {
        self.world.passengers.survey(self.world.timetable())
    }

    /// How the goal stands, if there is one.
    pub fn attainment(self) -> Option<Attainment> {
        self.passengers.attainment(self.tick.second(), self.balance(), &self.design)
    }
}
