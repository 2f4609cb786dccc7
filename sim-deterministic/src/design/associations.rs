//! What ties one service to another: transfers between them, and running as one train.

use serde::{Deserialize, Serialize};

use super::{Design, Line, ObjectId, Platform, Service, Station};
use crate::key::Key;
use crate::units::Seconds;

/// Some of the calls at one station.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallsAt {
    /// The station.
    pub station: Key<Station>,
    /// Only those whose stop offers one of these, unless there are none.
    pub platforms: Vec<Key<Platform>>,
    /// Only those of these lines and runs, unless there are none. A line stands for its runs too.
    pub services: Vec<Service>,
}

/// One call of a service, as rules name it.
pub(crate) struct StationCall<'a> {
    pub(crate) service: Service,
    pub(crate) line: Key<Line>,
    pub(crate) station: Key<Station>,
    pub(crate) platforms: &'a [Key<Platform>],
}

impl<'a> StationCall<'a> {
    /// There is none at a waypoint.
    pub(crate) fn of(service: Service, call: usize, design: &'a Design) -> Option<Self> {
        let line = service.line_key(design)?;
        let stop = design.get(line)?.stops.get(call)?;
        Some(Self {
            service,
            line,
            station: design.station_of(stop)?,
            platforms: stop.at.platforms(),
        })
    }
}

impl CallsAt {
    /// Whether it takes in every call at its station.
    pub fn is_whole_station(&self) -> bool {
        self.platforms.is_empty() && self.services.is_empty()
    }

    /// Whether it takes in one of a service's calls.
    pub(crate) fn includes(&self, service: Service, call: usize, design: &Design) -> bool {
        StationCall::of(service, call, design).is_some_and(|call| self.takes_in(&call))
    }

    /// The same for a call that has been looked up.
    pub(crate) fn takes_in(&self, call: &StationCall<'_>) -> bool {
        let is_offered = |platform| call.platforms.contains(platform);
        let is_named = |it: &Service| [call.service, Service::Line(call.line)].contains(it);
        call.station == self.station
            && (self.platforms.is_empty() || self.platforms.iter().any(is_offered))
            && (self.services.is_empty() || self.services.iter().any(is_named))
    }

    pub(super) fn references(&self) -> impl Iterator<Item = ObjectId> {
        let services = self.services.iter().map(|service| service.id());
        super::ids(&self.platforms).chain(services).chain([self.station.into()])
    }
}

/// A rule for changing from some trains to others, in one direction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    /// The arrivals.
    pub from: CallsAt,
    /// The departures.
    pub to: CallsAt,
    /// The rule.
    pub rule: TransferRule,
}

/// What holds for a change of train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TransferRule {
    /// It takes this long.
    Takes(Seconds),
    /// It cannot be made.
    Forbidden,
    /// The departure is held for a late arrival.
    Connection {
        /// How long the change takes.
        change: Seconds,
        /// The longest that it is held past its time.
        wait: Seconds,
    },
    /// Where one train works both, people stay aboard.
    StayAboard,
}

/// Two services whose units run as one train between two stations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coupling {
    /// The services. Their workings that leave `joins` at the same time are coupled.
    pub services: [Service; 2],
    /// Where they join.
    pub joins: Key<Station>,
    /// Where they split, unless they have gone different ways or ended before.
    pub splits: Key<Station>,
    /// The longest that one waits past its time for the other.
    pub wait: Seconds,
}
