//! What the players are to achieve together.

use serde::{Deserialize, Serialize};

use super::Company;
use crate::units::{Money, Permille, Seconds};

/// Targets that must all be met on the same days. Each day is judged at its midnight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    /// What it is called.
    pub title: String,
    /// What the players are told of it.
    pub brief: String,
    /// It is lost unless it is won by the end of this day, counted from 1.
    pub by_day: u16,
    /// How many days in a row the targets must be met.
    pub days: u16,
    /// What must hold.
    pub targets: Vec<Target>,
}

/// One measure of a day. It goes by names, so that it can be of a line that is yet to be made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// What is measured.
    pub measure: Bound,
    /// The name of the lines that count, unless all do.
    pub line: Option<String>,
    /// The name of the stations that count, unless all do.
    pub at: Option<String>,
}

/// What is measured, and its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    /// Enough arrivals are on time.
    Punctuality {
        /// How late an arrival can be and still be on time.
        within: Seconds,
        /// The least share.
        at_least: Permille,
    },
    /// No arrival is later than this.
    GreatestDelay(Seconds),
    /// At least this many calls are made.
    Calls(u32),
    /// The company has no more trains than this.
    Fleet(u32),
    /// At least this many people get where they are going, or board a line or at a station.
    Riders(u32),
    /// No more than this share of those who set out give up.
    GaveUp(Permille),
    /// Fares exceed running costs, upkeep and interest by at least this.
    Profit(Money),
    /// The balance, less the loan, is at least this.
    Balance(Money),
}

impl Bound {
    /// Its word in a scenario.
    pub fn name(self) -> &'static str {
        match self {
            Self::Punctuality { .. } => "punctuality",
            Self::GreatestDelay(_) => "greatest_delay",
            Self::Calls(_) => "calls",
            Self::Fleet(_) => "fleet",
            Self::Riders(_) => "riders",
            Self::GaveUp(_) => "gave_up",
            Self::Profit(_) => "profit",
            Self::Balance(_) => "balance",
        }
    }

    /// The bound as a count of people, calls, trains, thousandths, seconds or hundredths of money.
    pub fn figure(self) -> i64 {
        match self {
            Self::Punctuality { at_least: share, .. } | Self::GaveUp(share) => share.0.into(),
            Self::GreatestDelay(Seconds(count))
            | Self::Calls(count)
            | Self::Fleet(count)
            | Self::Riders(count) => count.into(),
            Self::Profit(sum) | Self::Balance(sum) => sum.0,
        }
    }

    /// Whether it is the most that is allowed, and not the least.
    pub fn is_ceiling(self) -> bool {
        matches!(self, Self::GreatestDelay(_) | Self::Fleet(_) | Self::GaveUp(_))
    }

    /// Whether a figure is within it. A day with nothing to measure is not.
    pub fn is_met_by(self, figure: Option<i64>) -> bool {
        figure.is_some_and(|it| {
            if self.is_ceiling() { it <= self.figure() } else { it >= self.figure() }
        })
    }
}

impl Company {
    /// Whether all that a goal is set on is the same in both.
    pub fn has_the_terms_of(&self, other: &Self) -> bool {
        let terms = |it: &Self| {
            (it.capital, it.passengers, it.habits, it.economy, it.delays, it.first_weekday)
        };
        terms(self) == terms(other) && self.goal == other.goal
    }
}
