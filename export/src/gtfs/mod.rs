//! What is planned, as a GTFS feed of one week.
//!
//! `routes`, `stops`, `shapes`, `trips`, `transfers` and `agency` write a table or two each
//! into the `archive`, under `ids` that are unique. `shift` keeps places where validators allow.

mod agency;
mod archive;
mod ids;
mod routes;
mod shapes;
mod shift;
mod stops;
mod transfers;
mod trips;

use std::io::{Seek, Write};

use jiff::civil::Date;
use sim_deterministic::World;

pub use self::agency::{Agency, check_time_zone, check_url};
use self::archive::Archive;
pub use self::archive::is_exported_feed;
use self::routes::Routes;
use self::shift::Shift;
use self::stops::Stops;
use crate::ExportError;
use crate::week::Week;

/// What a feed came to hold.
pub struct FeedSummary {
    /// The rows of `trips.txt`. A trip may run on several days.
    pub trips: usize,
    /// The rows of `stops.txt`, parent stations included.
    pub stops: usize,
    /// How far it lies east of the world, which is 0 unless that is at latitude and longitude 0.
    pub degrees_east: u8,
}

/// Writes a world's week as a zip file, with its first day on `first_day`.
pub fn write_gtfs(
    world: &World,
    first_day: Date,
    agency: &Agency,
    output: impl Write + Seek,
) -> Result<FeedSummary, ExportError> {
    let dates: Vec<Date> = first_day.series(jiff::Span::new().days(1)).take(7).collect();
    let dates: [Date; 7] = dates.try_into().map_err(|_| ExportError::TooLate)?;
    let (design, week) = (world.design(), Week::of(world)?);
    let (mut archive, shift) = (Archive::new(output), Shift::of(design));
    agency.write(&mut archive, dates, design.company().attribution.as_deref())?;
    let routes = Routes::write(&mut archive, &week, design)?;
    let stops = Stops::write(&mut archive, &week, (world, shift))?;
    let shapes = shapes::write(&mut archive, &week, &stops, (world, shift))?;
    let trips = trips::write(&mut archive, &week, (&routes, &stops, &shapes), dates, design)?;
    transfers::write(&mut archive, &week, (&routes, &stops, &trips), design)?;
    archive.finish()?;
    Ok(FeedSummary { trips: trips.len(), stops: stops.rows(), degrees_east: shift.0 })
}
