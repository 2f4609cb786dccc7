//! What signalling is told of the trains.

use hashes::Slot;
use smallvec::SmallVec;

use super::admission::Denial;
use super::goals::Goal;
use super::graph::Edge;
use super::interlocking::Interlocking;
use super::paths::Paths;
use super::route::Route;
use crate::design::Depot;
use crate::key::Key;
use crate::motion::Progress;
use crate::units::Length;

/// A train that asks for track.
#[derive(Clone, Copy)]
pub(crate) struct Applicant {
    /// Whether its path leads to one of several platforms.
    pub(crate) has_choice: bool,
    /// The depot that it is in.
    pub(crate) depot: Option<Key<Depot>>,
    /// Why it was last denied, if that was worth keeping.
    pub(crate) denial: Option<Denial>,
    pub(crate) length: Length,
}

/// Goals in order of preference.
pub(crate) type Goals = SmallVec<[Goal; 2]>;

/// Somewhere that a train must get to: any one of `goals`.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    pub(crate) goals: Goals,
    /// Whether it stops there, and so may reverse.
    pub(crate) is_stop: bool,
}

pub(crate) trait Traffic {
    fn applicant(&self, train: Slot) -> Applicant;

    /// Where a train is going from the end of what it holds.
    fn destinations(
        &self,
        train: Slot,
        route: &Route,
    ) -> Box<dyn Iterator<Item = Destination> + '_>;

    /// Where a train is at this beat.
    fn progress(&self, train: Slot) -> Progress;

    /// Whether a train is to draw up to another and couple with it.
    fn joins(&self, train: Slot, other: Slot) -> bool;

    /// A train that is to have some of a section before the one that asks for it.
    fn goes_first(
        &self,
        request: (Slot, &[Edge]),
        interlocking: &Interlocking,
        paths: &mut Paths,
    ) -> Option<Slot>;
}
