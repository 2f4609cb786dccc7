//! Movement authority: the track graph, paths across it, and who holds which piece.
//! It knows nothing of timetables.

mod admission;
mod crossings;
mod graph;
mod interlocking;
mod itinerary;
mod locks;
mod paths;
mod two_way;
mod zones;

pub(crate) use admission::{Admission, Admitted, Denial};
pub(crate) use graph::{Edge, Graph, Measure};
pub(crate) use interlocking::{Interlocking, RouteRecord};
pub(crate) use itinerary::{Outset, Waymark};
pub(crate) use paths::{Goal, Origin, Paths};
