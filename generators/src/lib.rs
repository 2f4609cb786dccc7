//! Worlds that are made from a seed or from nothing.
//!
//! [`rings`] is the benchmark world, [`demo`] a small railway that goes through the GTFS importer,
//! and [`settle_region`] a generated region with the railway that the automatic builder lays in it.

mod demo;
mod regional;
mod rings;

pub use demo::{DEMO_LENGTH, demo};
pub use regional::{
    RAILWAY_VERSION, RegionError, greenfield, is_peopled_from, region_layers, settle_region,
};
pub use rings::{RingsError, rings, rings_beside};
