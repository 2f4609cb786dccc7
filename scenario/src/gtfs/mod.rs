//! GTFS import.

pub mod feed;
