//! `generate city` and `generate population`.

use std::path::{Path, PathBuf};

use authoring::earth::LatLon;
use basemap::Mercator;
use clap::Args;
use game_loop::Watcher;
use generators::{CityPlan, FirstRailway, WORLD_FILE};
use gtfs_import::Date;
use region::PopulationGrid;

use super::{import, regions, worlds};
use crate::outputs::{self, Content};
use crate::report::{Failure, Report, say};
use crate::terminal::Terminal;
use crate::time;

#[derive(Args)]
pub(crate) struct City {
    /// An .osm.pbf or .osm file of a city, with its roads and buildings
    extract: PathBuf,
    /// Start with the extract's track and stations [default: no railway]
    #[arg(long)]
    track: bool,
    /// Start with this feed's service on that track
    #[arg(long, value_name = "FEED", requires = "date")]
    gtfs: Option<PathBuf>,
    /// The feed's day of service
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::date, requires = "gtfs")]
    date: Option<Date>,
    /// Take the people from a GeoTIFF [default: an estimate from buildings and land use]
    #[arg(long = "population", id = "grid", value_name = "GRID.tif")]
    grid: Option<PathBuf>,
    /// The grid's cells have people to the km², and not the people who live in them
    #[arg(long, requires = "grid")]
    per_km2: bool,
    /// The folder for world.ilk, map.pmtiles and population.pmtiles
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Population {
    /// A GeoTIFF of the people in each cell, such as GHS-POP or WorldPop
    grid: PathBuf,
    /// Its cells have people to the km² instead
    #[arg(long)]
    per_km2: bool,
    /// Only what it has in this box, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = import::corners, allow_hyphen_values = true)]
    bbox: Option<[LatLon; 2]>,
    /// The layer to write
    #[arg(short, long, value_name = "F.pmtiles")]
    output: PathBuf,
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
}

/// Fails if a folder has files of a city's names that are not as `generate city` left them.
fn check_folder(folder: &Path) -> Result<(), Failure> {
    let has_map = folder.join(region::MAP_FILE).exists();
    regions::check_replaced(folder, ("city", region::CITY_MAP_NAME), |_| has_map)?;
    outputs::check(&[(Content::World, &folder.join(WORLD_FILE))], &[])
}

pub(crate) fn city(
    City { extract, track, gtfs, date, grid, per_km2, output }: City,
) -> Result<Report, Failure> {
    if output.is_dir() {
        check_folder(&output)?;
    }
    let railway = match gtfs.zip(date) {
        Some((feed, date)) => FirstRailway::Service(feed, date),
        None if track => FirstRailway::Track,
        None => FirstRailway::Empty,
    };
    let population = grid.map(|path| PopulationGrid { path, is_density: per_km2 });
    let (plan, mut terminal) = (CityPlan { extract, railway, population }, Terminal::default());
    let progress = &mut |task, done, all| terminal.progress(task, done, all);
    let mut city = generators::found_city(&plan, &output, progress).map_err(Failure::input)?;
    drop(terminal);
    warn(&city.warnings);
    if !city.dropped.is_empty() {
        let count = city.dropped.len();
        say(&format!("`import` lists what could not be used for the railway, {count} in all"));
    }
    Ok(Report::default()
        .with("buildings", city.buildings)
        .with("population", city.population)
        .with("track_km", worlds::track_km(&city.world))
        .with("hash", city.world.hash().to_string()))
}

pub(crate) fn population(
    Population { grid, per_km2, bbox, output }: Population,
) -> Result<Report, Failure> {
    outputs::check(&[(Content::Map, &output)], &[&grid])?;
    if bbox.is_some_and(|[west, east]| west.lon >= east.lon) {
        return Err(Failure::input("the west of --bbox must be less than its east"));
    }
    let corners = bbox.map(|corners| corners.map(|at| Mercator::from_degrees(at.lat, at.lon)));
    let (grid, mut terminal) =
        (PopulationGrid { path: grid, is_density: per_km2 }, Terminal::default());
    let progress = &mut |task, done, all| terminal.progress(task, done, all);
    let counted =
        region::convert_population(&grid, corners, &output, progress).map_err(Failure::input)?;
    drop(terminal);
    warn(&counted.warnings);
    Ok(Report::default().with("population", counted.population))
}
