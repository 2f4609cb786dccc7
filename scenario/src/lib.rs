//! Making worlds: the GTFS importer and the generators.
//!
//! They build through the same commands as players. Their geometry uses only basic float
//! operations and `libm`, so one input gives one world on every platform.

mod builder;
mod demo;
mod earth;
pub mod expectation;
pub mod gtfs;
mod quoting;
pub mod railtoolkit;
mod rings;
mod settled;
mod stock;
pub mod text;

pub use demo::{DEMO_LENGTH, demo};
pub use rings::{RingsError, rings, rings_beside};
pub use settled::{
    RAILWAY_VERSION, RegionError, builders_stock, greenfield, is_peopled_from, region_layers,
    settle_region,
};
pub use stock::catalogue;
