//! Movement authority: the track graph, paths across it, and who holds which piece.
//! It knows nothing of timetables.

mod admission;
mod crossings;
mod grant;
mod graph;
mod interlocking;
mod itinerary;
mod locks;
mod paths;
mod route;
mod two_way;
mod zones;

pub(crate) use admission::{Admission, Denial};
pub(crate) use grant::{Answer, Applicant, Context, DepotQueues};
pub(crate) use graph::{Edge, Graph, Measure};
pub(crate) use interlocking::{Interlocking, Request};
pub(crate) use itinerary::{Destination, ItineraryStart};
pub(crate) use paths::{Goal, NoPath, Origin, Path, Paths};
pub(crate) use route::{Holders, Route, RouteRecord};
