//! An edit that has been worked out, and what it may buy.

use authoring::quoting::quoted;
use sim_deterministic::design::{Depot, Design, Object, ObjectId, Record, Stock, Train};
use sim_deterministic::units::{Money, Tick};
use sim_deterministic::{Command, EstimateError, Key, Refusal};

/// Where any trains that are missing come from, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Supply {
    /// Their type, which is built with them if the world has no such key.
    pub stock: (Key<Stock>, Stock),
    /// Their depot, in place of the line's own or the nearest.
    pub depot: Option<Key<Depot>>,
    /// About when the edit will be made.
    pub now: Tick,
}

impl Supply {
    pub(crate) fn time(&self) -> crate::Time {
        self.now.0 / 100
    }
}

/// Why a timetable cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The line has been deleted.
    #[error("the line does not exist")]
    Missing,
    /// No depot is joined to the line.
    #[error("no track leads between the line and a depot, which its trains need")]
    NoDepot,
    /// No track leads between two stations.
    #[error("no track leads from {} to {}", quoted(.0), quoted(.1))]
    NoTrack(String, String),
    /// A station is no stop of the line.
    #[error("the line does not call at {}", quoted(.0))]
    NoSuchStop(String),
    /// A station is a stop already.
    #[error("the line calls at {} already", quoted(.0))]
    AlreadyAStop(String),
    /// Two stations do not follow each other.
    #[error("no train of the line goes straight from {} to {}", quoted(.0), quoted(.1))]
    NoSuchLeg(String, String),
    /// Too few stops would be left.
    #[error("a line needs two stops")]
    TooShort,
    /// A time would be negative.
    #[error("a train would be due before it had left")]
    Backwards,
    /// No train works the line.
    #[error("the line has no trains")]
    NoTrains,
    /// No train works the run then.
    #[error("no train works that run")]
    NotWorked,
    /// The line has runs.
    #[error("the line's runs have times of their own, so it cannot have service periods")]
    HasRuns,
    /// The stock cannot get round.
    #[error(transparent)]
    Estimate(#[from] EstimateError),
    /// The line or the stock breaks a rule.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// One edit, but for the keys of the trains that it buys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revision {
    pub(crate) changed: Vec<Object>,
    pub(crate) removed: Vec<ObjectId>,
    /// The trains that are missing.
    pub bought: Vec<Train>,
    /// How many trains have work on the line afterwards, if its rosters were made anew.
    pub fleet: Option<usize>,
}

impl Revision {
    /// Takes in a record, in place of any that it has for that key.
    pub(crate) fn put<T: Record>(&mut self, key: Key<T>, record: T) {
        self.changed.retain(|object| object.id() != key.into());
        self.changed.push(record.keyed(key));
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty() && self.bought.is_empty()
    }

    /// A record as it will be.
    pub fn get<'a, T: Record>(&'a self, key: Key<T>, design: &'a Design) -> Option<&'a T> {
        let own = self.changed.iter().find(|object| object.id() == key.into());
        own.map_or_else(|| design.get(key), Object::record)
    }

    /// What its trains cost, less what those that they replace are sold for.
    pub fn cost(&self, design: &Design) -> Money {
        let price = |train: &Train| {
            self.get(train.stock, design).map_or(Money(0), |it| design.prices().of_train(it))
        };
        let dearer = self.changed.iter().filter_map(|object| {
            Some(price(object.record()?) - price(design.get(object.id().key()?)?))
        });
        dearer.chain(self.bought.iter().map(price)).fold(Money(0), |sum, it| sum + it)
    }

    /// The edit, with one of `keys` for each train that it buys.
    pub fn command(&self, design: &Design, keys: impl IntoIterator<Item = Key<Train>>) -> Command {
        let (replace, mut build): (Vec<_>, Vec<_>) =
            self.changed.iter().cloned().partition(|it| design.object(it.id()).is_some());
        build.extend(self.bought.iter().zip(keys).map(|(train, key)| train.clone().keyed(key)));
        Command::Edit { build, replace, remove: self.removed.clone() }
    }
}
