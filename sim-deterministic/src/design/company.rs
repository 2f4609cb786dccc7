//! Settings for the whole railway.

use serde::{Deserialize, Serialize};

use super::Design;
use crate::key::Key;
use crate::units::{Money, Permille, Seconds};

/// Settings for the whole railway. A world that has not set them has the defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Company {
    /// Scales every train's braking: 300 is sedate and 1,500 sharp. A train under way takes up a
    /// new factor when it next stands.
    pub brake_factor: Permille,
    /// The day of the week at tick 0, from Monday as 0. It only names the days of schedules.
    pub first_weekday: u8,
    /// Random delays, if there are any.
    pub delays: Option<Delays>,
    /// Who wants to travel. With none, there are no fares or running costs either.
    pub passengers: Option<Demand>,
    /// What passengers pay.
    pub fares: Fares,
    /// The money that the company started with. With none, nothing is too dear to build.
    pub capital: Option<Money>,
}

/// How many people set out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Demand {
    /// As many as the stations' catchments give.
    Population,
    /// This many on a weekday, shared among the stations as their catchments are.
    Journeys(u32),
}

/// The price of one ride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fares {
    /// For getting on.
    pub boarding: Money,
    /// For each kilometre of the straight line between its stations.
    pub per_km: Money,
}

/// Seeded random delays to departures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delays {
    /// The seed.
    pub seed: u64,
    /// The share of calls that are delayed.
    pub chance: Permille,
    /// A delay is a whole number of seconds from 1 to this, each as likely.
    pub longest: Seconds,
}

static DEFAULT: Company = Company {
    brake_factor: Permille(1000),
    first_weekday: 0,
    delays: None,
    passengers: None,
    fares: Fares { boarding: Money(150), per_km: Money(12) },
    capital: None,
};

impl Default for Company {
    fn default() -> Self {
        DEFAULT.clone()
    }
}

impl Company {
    /// The key of the one company there can be.
    pub(crate) fn key() -> Key<Self> {
        Key::from_raw(0)
    }
}

impl Design {
    /// The settings in force.
    pub fn company(&self) -> &Company {
        self.get(Company::key()).unwrap_or(&DEFAULT)
    }
}
