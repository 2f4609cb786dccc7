//! Worlds that are made from a seed, from a map or from nothing.
//!
//! [`rings`] is the benchmark world, [`demo`] a small railway that goes through the GTFS importer,
//! and [`settle_region`] a generated region with the railway that the automatic builder lays in it.
//! [`found_city`] makes a real city to play in.

mod city;
mod demo;
mod regional;
mod rings;

pub use city::{City, CityError, CityPlan, FirstRailway, city_layers, found_city};
pub use demo::{DEMO_LENGTH, demo};
pub use regional::{
    RAILWAY_VERSION, RegionError, greenfield, is_peopled_from, region_layers, settle_region,
};
pub use rings::{RingsError, rings, rings_beside};

/// The name of the world in the folder of a region or a city.
pub const WORLD_FILE: &str = "world.ilk";
