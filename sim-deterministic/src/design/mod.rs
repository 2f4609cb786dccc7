//! The design: what was built and planned, as plain records that name each other by key.
//!
//! These records are what files store and hashes cover, so their fields and order are part of
//! the format. What the simulation derives from them lives in the layers that use it.

mod stock;
mod tables;
mod timetable;
mod track;

pub use stock::{Resistance, Stock};
pub use tables::{Design, Kind, Object, ObjectId, Record};
pub use timetable::{Call, Delivery, Line, Run, ScheduleSlot, Train, Work};
pub use track::{Depot, Joint, Node, Piece, Platform, Side, Signal, Station, Way};

impl Object {
    /// The objects that this one cannot exist without, once for each mention.
    pub(crate) fn references(&self) -> Vec<ObjectId> {
        match self {
            Self::Node(..) | Self::Station(..) | Self::Stock(..) | Self::Line(..) => Vec::new(),
            Self::Piece(_, piece) => piece.ends.iter().map(|end| end.node.into()).collect(),
            Self::Signal(_, signal) => vec![signal.guards.node.into()],
            Self::Platform(_, platform) => vec![platform.station.into(), platform.piece.into()],
            Self::Depot(_, depot) => depot.doors.iter().map(|&door| door.into()).collect(),
            Self::Run(_, run) => {
                let mut references = vec![run.line.into()];
                for call in &run.calls {
                    references.push(call.platform.into());
                    references.extend(call.via.iter().map(|way| ObjectId::from(way.piece)));
                }
                references
            }
            Self::Train(_, train) => {
                let delivery = match train.delivery {
                    Delivery::Depot(depot) => depot.into(),
                    Delivery::Track { way, .. } => way.piece.into(),
                };
                let work = train.schedule.iter().map(|slot| match slot.work {
                    Work::Run(run) | Work::Repeat(run, _) => run.into(),
                    Work::Depot(depot) => depot.into(),
                });
                [train.stock.into(), delivery].into_iter().chain(work).collect()
            }
        }
    }

    /// Its name, for the kinds that have one.
    pub(crate) fn name_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Node(..) | Self::Piece(..) | Self::Signal(..) => None,
            Self::Station(_, Station { name })
            | Self::Platform(_, Platform { name, .. })
            | Self::Depot(_, Depot { name, .. })
            | Self::Stock(_, Stock { name, .. })
            | Self::Line(_, Line { name, .. })
            | Self::Run(_, Run { name, .. })
            | Self::Train(_, Train { name, .. }) => Some(name),
        }
    }
}
