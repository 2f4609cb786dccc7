//! The terms that a company does business on.

use serde::{Deserialize, Serialize};

use super::{Choice, Company, Demand, Habits};
use crate::units::{Money, Permille};

/// The terms of borrowing, of wear and of growth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Economy {
    /// The most that can be borrowed.
    pub loan_limit: Money,
    /// A year's interest on the loan.
    pub interest: Permille,
    /// The share of its worth that the railway loses in a year.
    pub depreciation: Permille,
    /// The share of its worth that something is sold for.
    pub resale: Permille,
    /// How much a place grows in 30 days if all who want to travel from it take the train.
    pub growth: Permille,
    /// Whether accounts by month, loads by section and people's reasons are kept.
    pub keeps_books: bool,
}

impl Economy {
    /// Nothing is lent, wears out or grows.
    pub const STILL: Self = Self {
        loan_limit: Money(0),
        interest: Permille(0),
        depreciation: Permille(0),
        resale: Permille(1000),
        growth: Permille(0),
        keeps_books: false,
    };

    /// That of a new railway.
    pub const USUAL: Self = Self {
        loan_limit: Money::whole(4_000_000),
        interest: Permille(120),
        depreciation: Permille(100),
        resale: Permille(700),
        growth: Permille(100),
        keeps_books: true,
    };
}

/// How hard a new game is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Difficulty {
    /// Money has no limit.
    Sandbox,
    /// There is money for a few lines, and roads are slow.
    Easy,
    /// There is money for one line, and a loan for another.
    #[default]
    Normal,
    /// Even the first line needs a loan, and roads are fast.
    Hard,
}

impl Difficulty {
    /// All of them, from the easiest.
    pub const ALL: [Self; 4] = [Self::Sandbox, Self::Easy, Self::Normal, Self::Hard];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["sandbox", "easy", "normal", "hard"][self as usize]
    }

    /// The money in hand at the start.
    pub fn cash(self) -> Option<Money> {
        [None, Some(12_000_000), Some(4_000_000), Some(2_000_000)][self as usize].map(Money::whole)
    }

    /// A company that starts a game, with a railway that has already cost `asset_value`.
    pub fn company(self, company: Company, asset_value: Money) -> Company {
        let (limit, interest, road) = match self {
            Self::Easy => (12_000_000, 60, 60),
            Self::Sandbox | Self::Normal => (4_000_000, 120, 75),
            Self::Hard => (2_000_000, 240, 90),
        };
        let (loan_limit, interest) = (Money::whole(limit), Permille(interest));
        let choice = Some(Choice { road_speed: crate::units::KmPerHour(road), ..Choice::USUAL });
        Company {
            passengers: company.passengers.or(Some(Demand::Population)),
            capital: self.cash().map(|cash| cash + asset_value),
            loan: Money(0),
            habits: Habits { choice, ..Habits::USUAL },
            economy: Economy { loan_limit, interest, ..Economy::USUAL },
            ..company
        }
    }
}
