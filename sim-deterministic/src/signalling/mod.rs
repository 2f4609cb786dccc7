//! Movement authority: the track graph, paths across it, and who holds which piece.
//! It knows nothing of timetables.

mod graph;
mod interlocking;
mod paths;

pub(crate) use graph::{Edge, Graph, Measure};
pub(crate) use interlocking::{Answer, Interlocking, RouteRecord};
pub(crate) use paths::{Goal, Origin, Paths};
