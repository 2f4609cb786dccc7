//! Scenarios.

pub mod gtfs;
