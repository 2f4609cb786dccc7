//! Settings for the whole railway.

use serde::{Deserialize, Serialize};

use super::{Design, Economy, Goal, Habits, Signalling, Stock, System};
use crate::key::Key;
use crate::units::{Money, Permille, Seconds};

/// Settings for the whole railway. A world that has not set them has [`Company::IDEAL`].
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
    /// The signalling of all track that has none of its own.
    pub signalling: Signalling,
    /// How trains that are late are dealt with.
    pub dispatching: Dispatching,
    /// The credit for the map that its track came from, which pictures and exports show.
    pub attribution: Option<String>,
    /// The week of the calendar that tick 0 is in, counted from that of 5 January 1970.
    pub first_week: u16,
    /// How people behave.
    pub habits: Habits,
    /// The terms that it does business on.
    pub economy: Economy,
    /// What it has borrowed.
    pub loan: Money,
    /// What its players are to achieve.
    pub goal: Option<Box<Goal>>,
}

/// How trains that are late are dealt with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispatching {
    /// How long a train waits at a junction or a meet for one that is to go first. With zero, the
    /// first to ask is served.
    pub order_wait: Seconds,
    /// A train on a line drops a cycle when it is later than this, which counts as no less than half
    /// its interval and no more than three quarters.
    pub drop_cycle_after: Option<Seconds>,
    /// Whether a random delay belongs to the run, and not to the train that works it.
    pub delays_by_run: bool,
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

impl Default for Company {
    /// What a new railway starts with.
    fn default() -> Self {
        Self::with(System::Lineside)
    }
}

impl Company {
    /// Whether it is counted why people decline or give up.
    pub fn keeps_tally(&self) -> bool {
        self.economy.keeps_books || self.habits.choice.is_some()
    }

    /// Ideal signalling, no dispatching, and people and money at their simplest.
    pub const IDEAL: Self = Self {
        brake_factor: Permille(1000),
        first_weekday: 0,
        delays: None,
        passengers: None,
        fares: Fares { boarding: Money(150), per_km: Money(12) },
        capital: None,
        signalling: System::Ideal.usual(),
        dispatching: Dispatching {
            order_wait: Seconds(0),
            drop_cycle_after: None,
            delays_by_run: false,
        },
        attribution: None,
        // That of 1 January 2029, which is a Monday.
        first_week: 3078,
        habits: Habits::CAPTIVE,
        economy: Economy::STILL,
        loan: Money(0),
        goal: None,
    };

    /// The usual settings of a railway with a signalling system.
    pub fn with(system: System) -> Self {
        if system == System::Ideal {
            return Self::IDEAL;
        }
        let dispatching = Dispatching {
            order_wait: Seconds(120),
            drop_cycle_after: Some(Seconds(600)),
            delays_by_run: true,
        };
        let (habits, economy) = (Habits::USUAL, Economy::USUAL);
        Self { signalling: system.usual(), dispatching, habits, economy, ..Self::IDEAL }
    }

    /// A type of train as the railway takes it when it is told no more. An ideal one idealises it.
    pub fn fit(&self, stock: Stock) -> Stock {
        if self.signalling.system == System::Ideal { stock.idealised() } else { stock }
    }

    /// The key of the one company there can be.
    pub(crate) fn key() -> Key<Self> {
        Key::from_raw(0)
    }
}

impl Design {
    /// The settings in force.
    #[inline]
    pub fn company(&self) -> &Company {
        &self.company
    }
}
