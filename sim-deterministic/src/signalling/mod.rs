//! Movement authority: the track graph, paths across it, and who holds which piece.
//! It knows nothing of timetables.
//!
//! `paths` are found over the `graph` and its `crossings`, and each train's is its `route`. The
//! `interlocking` keeps who holds what, and `grant` answers every request. Where a train has a
//! choice or the track is `two_way`, it asks `admission`, which looks for `locks` among the
//! `itinerary` of each train nearby.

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
