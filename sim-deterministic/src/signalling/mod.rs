//! Movement authority: the track graph, paths across it, and who holds which piece.
//! It knows nothing of timetables, and is told of trains by the `traffic`.
//!
//! `paths` to `goals` are found by `search` over the `graph` and its `crossings`, with `shunts` where a
//! train must reverse on the way. Each train's path is its `route`, and `blocking` says when it asks for
//! track and gives it up. The `interlocking` keeps the `holders`, and `grant` answers every request, with
//! `following` where trains may share a zone and `approaches` to find those that could go first.
//!
//! Where a train has a choice or the track is `two_way`, `admission` decides. It holds a `rehearsal`
//! in which trains move along their `itinerary` from one of the `loops` to the next, and finds an
//! `escape` if they are locked in all the same.

mod admission;
mod approaches;
mod blocking;
mod crossings;
mod escape;
mod following;
mod goals;
mod grant;
mod graph;
mod holders;
mod interlocking;
mod itinerary;
mod loops;
mod paths;
mod rehearsal;
mod route;
mod search;
mod shunts;
mod speed_ranges;
mod traffic;
mod two_way;

pub(crate) use admission::{Admission, Denial, PATIENCE};
pub(crate) use escape::Escape;
pub(crate) use goals::{Goal, Origin, Origins};
pub(crate) use grant::{Answer, Context, DepotQueues};
pub(crate) use graph::{Edge, Graph, Measure};
pub(crate) use holders::Holders;
pub(crate) use interlocking::{Interlocking, Request};
pub(crate) use paths::{NoPath, Path, Paths};
pub(crate) use route::{Route, RouteDetail, RouteRecord};
pub(crate) use search::plain_path;
pub(crate) use shunts::Shunt;
pub(crate) use traffic::{Applicant, Destination, Goals, Traffic};
