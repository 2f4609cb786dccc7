//! Passengers: who sets out, how they plan, and their getting on and off.
//!
//! Everyone under way is in one station's crowd or one train's load, and leaves those only by
//! being counted as delivered or as having given up.
//!
//! In a station's `turns`, `demand` says who wants to travel. They make their `choice` in their
//! `homes`, by `plans` that the `planner` has `search` find over the `network` of `places`, `trips` and
//! `departures`, by the rules for `changes`. They get on and off in `exchange`. They are counted by the hour in `accounts`, by their
//! reasons in `tally`, as money in `treasury` and towards a goal in `standing`. `edits` keeps all that
//! true to the design, `records` is its state, and `survey` is for reading it.

mod accounts;
mod changes;
mod choice;
mod demand;
mod departures;
mod edits;
mod exchange;
mod homes;
mod network;
mod places;
mod planner;
mod plans;
mod records;
mod search;
mod standing;
mod survey;
mod tally;
mod treasury;
mod trips;
mod turns;

use std::collections::BTreeSet;

use hashes::Table;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::accounts::Accounts;
pub use self::accounts::{Account, Figures, Headcount};
pub(crate) use self::accounts::{Hours, Totals};
pub use self::demand::{DESTINATIONS_TRIED, HALVING_METRES, JOURNEYS_A_THOUSAND};
pub(crate) use self::homes::{Homes, Visitors};
use self::network::Networks;
pub use self::places::WALKING_MM_A_SECOND;
pub(crate) use self::planner::Planner;
pub(crate) use self::records::Records;
pub(crate) use self::standing::Standing;
pub use self::standing::{Attainment, Verdict};
pub use self::survey::{DemandSurvey, Journey};
pub(crate) use self::tally::Patronage;
pub use self::tally::{Deterrent, Grievance, Tally};
pub use self::treasury::Statement;
pub(crate) use self::treasury::{LineBook, Treasury};
use crate::design::{Line, Station};
use crate::key::Key;
use crate::units::{People, Permille, Seconds, Tick};

/// How long people will wait in one place, or sit in a train that should have arrived.
const PATIENCE: Seconds = Seconds(90 * 60);
/// The longest journey that anyone plans.
const LONGEST_JOURNEY: Seconds = Seconds(24 * 3600);
/// From getting off a train to being ready for another at the same station.
const CHANGE: Seconds = Seconds(60);
/// Each station has a turn this often, at which people set out from it and plan again.
const TURN: Seconds = Seconds(180);
/// A line whose trains have lately been as full as this leaves people behind.
const FULL: Permille = Permille(950);

/// One train that is taken on a journey. Its times are the timetable's, and count from tick 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ride {
    /// The line.
    pub line: Key<Line>,
    /// Which of its stops to get on and off at. Those past its last are in its next round.
    pub(crate) stops: [u16; 2],
    /// Where to get on.
    pub from: Key<Station>,
    /// Where to get off.
    pub to: Key<Station>,
    /// When the train leaves.
    pub departure: Seconds,
    /// When it arrives.
    pub arrival: Seconds,
}

type Rides = SmallVec<[Ride; 3]>;

/// People who set out together for one place. A full train can split them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Party {
    pub(crate) people: People,
    pub(crate) destination: Key<Station>,
    pub(crate) set_out: Seconds,
    /// When they came to the platform, which is still to come while they walk.
    pub(crate) since: Seconds,
    pub(crate) planned: Seconds,
    /// The rides that are left, the present one first. With none they need a plan, or have arrived.
    pub(crate) rides: Rides,
    /// Where they will want to come back to.
    pub(crate) home: Option<Key<Station>>,
}

impl Party {
    fn new(
        people: People,
        (destination, home): (Key<Station>, Option<Key<Station>>),
        now: Seconds,
    ) -> Self {
        let rides = SmallVec::new();
        Self { people, destination, set_out: now, since: now, planned: now, rides, home }
    }
}

/// Those at one station, or walking to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Crowd {
    /// In the order that they board.
    pub(crate) parties: Vec<Party>,
    /// When the station joined the queue for planning, if it is in it.
    pub(crate) queued: Option<Seconds>,
}

/// Those on one train.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Load {
    pub(crate) parties: Vec<Party>,
    /// Where its doors last let anyone through.
    pub(crate) station: Key<Station>,
    /// When the last of them is through.
    pub(crate) busy_until: Tick,
}

fn count(parties: &[Party]) -> u64 {
    parties.iter().map(|party| u64::from(party.people.0)).sum()
}

/// The state of every passenger, and the accounts. It is empty in a world that has had none.
#[derive(Clone, Default)]
pub(crate) struct Passengers {
    crowds: Table<Crowd>,
    loads: Table<Load>,
    homes: Table<Homes>,
    visitors: Table<Visitors>,
    books: Accounts,

    // The rest is rebuilt from the above and the design, and never changes an answer.
    /// The stations that wait to be planned for, in order.
    queue: BTreeSet<(Seconds, Key<Station>)>,
    networks: Networks,
    pub(crate) planner: Planner,
}

impl Passengers {
    fn crowd(&mut self, station: Key<Station>) -> &mut Crowd {
        self.crowds.entry(station.raw(), Crowd::default)
    }

    fn enqueue(&mut self, station: Key<Station>, now: Seconds) {
        if self.crowds.get(station.raw()).is_some_and(|crowd| crowd.queued.is_none()) {
            self.crowd(station).queued = Some(now);
            self.queue.insert((now, station));
        }
    }

    pub(crate) fn aboard(&self, train: u64) -> u64 {
        self.loads.get(train).map_or(0, |load| count(&load.parties))
    }

    pub(crate) fn waiting(&self, station: u64) -> u64 {
        self.crowds.get(station).map_or(0, |crowd| count(&crowd.parties))
    }

    /// It counts those under way one party at a time.
    fn travelling(&self) -> u64 {
        let waiting = self.crowds.iter().map(|(_, crowd)| count(&crowd.parties));
        waiting.chain(self.loads.iter().map(|(_, load)| count(&load.parties))).sum()
    }
}
