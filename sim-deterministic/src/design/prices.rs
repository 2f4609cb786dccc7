//! What things cost to build and to run.

use super::{Object, Piece, Stock};
use crate::units::{Millimetres, Money};

impl Piece {
    /// What it costs at a length. Each level down costs more than each level up.
    pub(crate) fn price(&self, length: Millimetres) -> Money {
        let levels = i64::from(self.depth);
        let metre = Money::whole(50 + if levels < 0 { -250 * levels } else { 150 * levels });
        Money(metre.0 * i64::from(length.0) / 1000)
    }
}

impl Stock {
    /// The price of one train: 3,000 a metre, and 15 more for each km/h of its top speed.
    pub fn price(&self) -> Money {
        let metre = Money::whole(3000 + 15 * i64::from(self.top_speed.0));
        Money(metre.0 * i64::from(self.length.0) / 1000)
    }

    /// What one train costs for an hour of work on a line: 40, and 1 for each metre.
    pub fn hourly_cost(&self) -> Money {
        Money::whole(40 + i64::from(self.length.0) / 1000)
    }
}

impl Object {
    /// Its price, for the kinds whose price rests on nothing else.
    pub(crate) fn flat_price(&self) -> Money {
        Money::whole(match self {
            Self::Signal(..) => 2000,
            Self::Station(..) => 100_000,
            Self::Walk(..) => 20_000,
            Self::Platform(..) => 50_000,
            Self::Depot(..) => 250_000,
            _ => 0,
        })
    }
}

/// An hour's upkeep of things that cost this much, which comes to a thousandth of it in a day.
pub(crate) fn upkeep(worth: Money) -> Money {
    Money(worth.0 / 24_000)
}
