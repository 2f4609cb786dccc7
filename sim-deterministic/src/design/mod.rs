//! The design: what was built and planned, as plain records that name each other by key.
//!
//! `tables` has the one list of their kinds. Files hold them as the types of `crate::stored`, and
//! what the simulation derives from them lives in the layers that use it.

mod associations;
mod calendar;
mod company;
mod economy;
mod goal;
mod habits;
mod mentions;
mod prices;
mod service_plan;
mod signalling;
mod stock;
mod survey;
mod tables;
mod timetable;
mod track;
mod walks;

pub(crate) use associations::StationCall;
pub use associations::{CallsAt, Coupling, Transfer, TransferRule};
pub use calendar::{Date, Month};
pub use company::{Company, Delays, Demand, Dispatching, Fares};
pub use economy::{Difficulty, Economy};
pub use goal::{Bound, Goal, Target};
pub use habits::{Choice, Habits};
pub(crate) use prices::Capital;
pub use prices::Prices;
pub use service_plan::{ServicePeriod, ServicePlan};
pub use signalling::{Signalling, System};
pub use stock::{Resistance, Stock};
pub use survey::{DepotKind, Survey, TrackMode, Usage, UsualDirection};
pub use tables::{Design, Kind, Object, ObjectId, Record};
pub(crate) use tables::{FrozenDesign, ObjectRef};
pub use timetable::{
    Call, Delivery, Line, PassingTime, Run, ScheduleSlot, Service, Stop, StopAt, Train, Work,
};
pub use track::{
    Depot, DirectedTrack, Joint, Neighbourhood, Node, Piece, Platform, Side, Signal, SignalKind,
    Station, StoppingMark, Walk,
};
pub use walks::WalkLink;

fn ids<T: Record>(keys: &[crate::key::Key<T>]) -> impl Iterator<Item = ObjectId> {
    keys.iter().map(|&key| key.into())
}

fn passed(times: &[PassingTime]) -> impl Iterator<Item = ObjectId> {
    times.iter().map(|passing| passing.piece.into())
}

impl Object {
    /// The objects that this one cannot exist without, once for each mention.
    pub fn references(&self) -> Vec<ObjectId> {
        match self {
            Self::Company(..) | Self::Node(..) | Self::Station(..) | Self::Stock(..) => Vec::new(),
            Self::Piece(_, piece) => piece.ends.iter().map(|end| end.node.into()).collect(),
            Self::Signal(_, signal) => vec![signal.guards.node.into()],
            Self::Walk(_, walk) => ids(&walk.stations).collect(),
            Self::Platform(_, platform) => {
                platform.pieces().map(ObjectId::from).chain([platform.station.into()]).collect()
            }
            Self::Depot(_, depot) => ids(&depot.doors).collect(),
            Self::Line(_, line) => {
                let mut references = Vec::new();
                for stop in &line.stops {
                    references.extend(ids(&stop.via).chain(passed(&stop.passing)));
                    match &stop.at {
                        StopAt::Platforms(platforms) => references.extend(ids(platforms)),
                        StopAt::Waypoint(piece) => references.push((*piece).into()),
                    }
                }
                references
            }
            Self::Run(_, run) => {
                let track = run.calls.iter().flat_map(|call| {
                    ids(&call.via).chain(passed(&call.passing)).chain(ids(call.platform.as_slice()))
                });
                track.chain([run.line.into()]).collect()
            }
            Self::Train(_, train) => {
                let delivery = match train.delivery {
                    Delivery::Depot(depot) => depot.into(),
                    Delivery::Track { way, .. } => way.piece.into(),
                };
                let work = train.schedule.iter().map(|slot| match slot.work {
                    Work::Line(line, _) => line.into(),
                    Work::Run(run) => run.into(),
                    Work::Depot(depot) => depot.into(),
                });
                [train.stock.into(), delivery].into_iter().chain(work).collect()
            }
            Self::Transfer(_, it) => it.from.references().chain(it.to.references()).collect(),
            Self::Coupling(_, it) => {
                let [one, other] = it.services.map(Service::id);
                vec![one, other, it.joins.into(), it.splits.into()]
            }
        }
    }

    /// Its name, for the kinds that have one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Company(..) | Self::Walk(..) | Self::Transfer(..) | Self::Coupling(..) => None,
            Self::Node(_, Node { name, .. })
            | Self::Piece(_, Piece { name, .. })
            | Self::Signal(_, Signal { name, .. })
            | Self::Station(_, Station { name, .. })
            | Self::Platform(_, Platform { name, .. })
            | Self::Depot(_, Depot { name, .. })
            | Self::Stock(_, Stock { name, .. })
            | Self::Line(_, Line { name, .. })
            | Self::Run(_, Run { name, .. })
            | Self::Train(_, Train { name, .. }) => Some(name),
        }
    }

    pub(crate) fn name_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Company(..) | Self::Walk(..) | Self::Transfer(..) | Self::Coupling(..) => None,
            Self::Node(_, Node { name, .. })
            | Self::Piece(_, Piece { name, .. })
            | Self::Signal(_, Signal { name, .. })
            | Self::Station(_, Station { name, .. })
            | Self::Platform(_, Platform { name, .. })
            | Self::Depot(_, Depot { name, .. })
            | Self::Stock(_, Stock { name, .. })
            | Self::Line(_, Line { name, .. })
            | Self::Run(_, Run { name, .. })
            | Self::Train(_, Train { name, .. }) => Some(name),
        }
    }
}
