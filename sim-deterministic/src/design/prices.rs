//! What things cost to build and to run, and what has been spent on them.
//!
//! A world keeps the prices that it was made with. So what it sells goes for what was paid, and a
//! later Interlock with other prices leaves its money alone.

use serde::{Deserialize, Serialize};

use super::{Object, Piece, Stock};
use crate::limits;
use crate::units::{Millimetres, Money};

/// A world's price list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prices {
    /// A metre of track on the ground, and what each level up and each level down adds to that.
    pub(crate) track: Money,
    pub(crate) track_raised: Money,
    pub(crate) track_sunk: Money,
    pub(crate) signal: Money,
    pub(crate) station: Money,
    pub(crate) walk: Money,
    pub(crate) platform: Money,
    pub(crate) depot: Money,
    /// A metre of train, and what each km/h of its top speed adds to that.
    pub(crate) train: Money,
    pub(crate) train_speed: Money,
    /// A train's hour of work on a line, and what each whole metre of its length adds to that.
    pub(crate) running: Money,
    pub(crate) running_length: Money,
    /// The hours in which upkeep comes to all that was spent.
    pub(crate) upkeep_hours: u32,
}

/// The prices, and what has been spent at them on all that stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Capital {
    pub(crate) prices: Prices,
    pub(crate) spent: Money,
}

impl Default for Prices {
    /// Those of a new world.
    fn default() -> Self {
        Self {
            track: Money::whole(50),
            track_raised: Money::whole(150),
            track_sunk: Money::whole(250),
            signal: Money::whole(2000),
            station: Money::whole(100_000),
            walk: Money::whole(20_000),
            platform: Money::whole(50_000),
            depot: Money::whole(250_000),
            train: Money::whole(3000),
            train_speed: Money::whole(15),
            running: Money::whole(40),
            running_length: Money::whole(1),
            upkeep_hours: 24_000,
        }
    }
}

fn for_length(metre: Money, length: Millimetres) -> Money {
    Money(metre.0.saturating_mul(length.0.into()) / 1000)
}

impl Prices {
    pub(crate) fn is_valid(&self) -> bool {
        let Self {
            track,
            track_raised,
            track_sunk,
            signal,
            station,
            walk,
            platform,
            depot,
            train,
            train_speed,
            running,
            running_length,
            upkeep_hours,
        } = *self;
        let prices = [
            track,
            track_raised,
            track_sunk,
            signal,
            station,
            walk,
            platform,
            depot,
            train,
            train_speed,
            running,
            running_length,
        ];
        upkeep_hours > 0 && prices.iter().all(|price| (Money(0)..=limits::PRICE).contains(price))
    }

    pub(crate) fn of_piece(&self, piece: &Piece, length: Millimetres) -> Money {
        let level = if piece.depth < 0 { self.track_sunk } else { self.track_raised };
        for_length(self.track + Money(level.0 * i64::from(piece.depth).abs()), length)
    }

    /// The price of one train.
    pub fn of_train(&self, stock: &Stock) -> Money {
        for_length(
            self.train + Money(self.train_speed.0 * i64::from(stock.top_speed.0)),
            stock.length,
        )
    }

    /// What one train costs for an hour of work on a line.
    pub fn of_an_hour(&self, stock: &Stock) -> Money {
        self.running + Money(self.running_length.0 * (i64::from(stock.length.0) / 1000))
    }

    /// The price of an object of a kind whose price rests on nothing else.
    pub(crate) fn flat(&self, object: &Object) -> Money {
        match object {
            Object::Signal(..) => self.signal,
            Object::Station(..) => self.station,
            Object::Walk(..) => self.walk,
            Object::Platform(..) => self.platform,
            Object::Depot(..) => self.depot,
            Object::Piece(..) | Object::Train(..) => Money(0),
            Object::Company(..)
            | Object::Node(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => Money(0),
        }
    }

    /// An hour's upkeep of things that cost this much.
    pub(crate) fn upkeep(&self, spent: Money) -> Money {
        Money(spent.0 / i64::from(self.upkeep_hours))
    }
}
