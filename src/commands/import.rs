//! `import osm` and `import gtfs`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use authoring::earth::LatLon;
use authoring::track::{Dropped, Inference};
use basemap::{Heights, Mercator};
use clap::{Args, Subcommand, value_parser};
use gtfs_import::{Date, Railway, Signalling};
use osm_import::{Format, Ground, Map, Selection};
use serde_json::{Value, json};
use sim_deterministic::World;
use sim_deterministic::design::{Piece, System, TrackMode};

use super::worlds::write;
use crate::arguments::{Output, Passengers};
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report};
use crate::{files, time};

#[derive(Subcommand)]
pub(crate) enum Import {
    /// Run the rail routes of a GTFS feed on real track, or on a sketch
    #[command(
        after_help = "Example: interlock import gtfs feed.zip --date 2026-03-10 --on city.osm.pbf -o city.ilk"
    )]
    Gtfs(Gtfs),
    /// Lay the track of an OpenStreetMap extract, with its signals and stations
    #[command(
        after_help = "Example: interlock import osm city.osm.pbf --modes subway,tram -o city.ilk"
    )]
    Osm {
        /// An .osm.pbf or .osm file
        extract: PathBuf,
        #[command(flatten)]
        options: MapOptions,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub(crate) struct Gtfs {
    /// A zip file or a folder
    feed: PathBuf,
    /// The first day of service
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::date)]
    date: Date,
    /// How many days to import. They repeat weekly, with no service on the days left out
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=7))]
    days: u8,
    /// The track to run on: an .osm.pbf or .osm extract, or a world [default: a sketch]
    #[arg(long, value_name = "TRACK")]
    on: Option<PathBuf>,
    /// One signalling system for all: lineside, cab, moving-block, on-sight or ideal
    #[arg(long, value_name = "SYSTEM", value_parser = scenario::signalling_system)]
    signalling: Option<System>,
    #[command(flatten)]
    options: MapOptions,
    #[command(flatten)]
    passengers: Passengers,
    #[command(flatten)]
    output: Output,
}

/// What to take from an extract.
#[derive(Args, Default, PartialEq)]
pub(crate) struct MapOptions {
    /// Only these kinds of an extract's railway: rail, subway, tram, light_rail, narrow_gauge, monorail, funicular
    #[arg(long, value_name = "MODE,...", value_delimiter = ',', value_parser = mode)]
    modes: Vec<TrackMode>,
    /// Only what an extract has in this box, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = corners, allow_hyphen_values = true)]
    bbox: Option<[LatLon; 2]>,
    /// The height of the ground under an extract's track [default: sea level]
    #[arg(long, value_name = "F.pmtiles")]
    heights: Option<PathBuf>,
}

fn mode(text: &str) -> Result<TrackMode, String> {
    let word = text.trim().to_lowercase().replace('-', "_");
    let words = TrackMode::WORDS.iter();
    let found = words.clone().find(|it| it.0 == word).map(|it| it.1);
    found.ok_or_else(|| {
        format!("the modes are {}", words.map(|it| it.0).collect::<Vec<_>>().join(", "))
    })
}

pub(super) fn corners(text: &str) -> Result<[LatLon; 2], &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[west, south, east, north])
            if -90.0 <= south
                && south < north
                && north <= 90.0
                && west.abs() <= 180.0
                && east.abs() <= 180.0 =>
        {
            Ok([LatLon { lat: south, lon: west }, LatLon { lat: north, lon: east }])
        }
        _ => Err("a box is west,south,east,north in degrees, as in 9.1,45.4,9.3,45.55"),
    }
}

fn failure(path: &Path, error: impl std::fmt::Display) -> Failure {
    Failure::input(format!("cannot import {path:?}: {error}"))
}

impl MapOptions {
    fn read(&self, path: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<Map, Failure> {
        let selection = Selection { modes: self.modes.clone(), bounds: self.bbox };
        let heights =
            self.heights.as_ref().map(Heights::open).transpose().map_err(Failure::input)?;
        let mut ground =
            heights.map(|mut it| move |at: LatLon| it.at(Mercator::from_degrees(at.lat, at.lon)));
        Map::open(path, &selection, ground.as_mut().map(|it| it as Ground<'_>), progress)
            .map_err(|it| failure(path, it))
    }

    /// The track of an extract, with the signals that it lacks.
    pub(crate) fn track(
        &self,
        path: &Path,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Imported, Failure> {
        let osm_import::Import { world, inferred, dropped } =
            self.read(path, progress)?.build().map_err(|it| failure(path, it))?;
        Ok(Imported { world, inferred, dropped })
    }

    /// The railway of an extract or a world.
    pub(crate) fn railway(
        &self,
        path: &Path,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Railway, Failure> {
        if Format::of(path).is_none() {
            return Ok(Railway::of_world(files::open(path)?.design()));
        }
        let Map { track, company, dropped } = self.read(path, progress)?;
        Ok(Railway::of_map(track, company, dropped))
    }
}

/// A world and its two lists.
pub(crate) struct Imported {
    pub(crate) world: World,
    pub(crate) inferred: Vec<Inference>,
    pub(crate) dropped: Vec<Dropped>,
}

impl Imported {
    pub(crate) fn of_feed(
        feed: &Path,
        days: (Date, u8),
        track: (Signalling, Option<Railway>),
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Failure> {
        let gtfs_import::Import { world, inferred, dropped } =
            gtfs_import::import(feed, days, track, progress).map_err(|it| failure(feed, it))?;
        Ok(Self { world, inferred, dropped })
    }

    fn write(self, output: &Path, is_real: bool) -> Result<Report, Failure> {
        let mut branches = BTreeMap::new();
        for end in self.world.design().iter().flat_map(|(_, piece): (_, &Piece)| piece.ends) {
            *branches.entry(end).or_insert(0) += 1;
        }
        let mut report = write(self.world, output)?;
        if is_real {
            let added = self.inferred.iter().fold(0.0, |sum, it| sum + it.metres);
            report = report
                .with(
                    "switches",
                    branches.into_values().map(|count: usize| count - 1).sum::<usize>(),
                )
                .with("added_km", added.round() / 1000.0)
                .with("inferred", self.inferred.iter().map(|it| json!(it)).collect::<Vec<Value>>());
        }
        Ok(report.with("dropped", self.dropped.iter().map(|it| json!(it)).collect::<Vec<Value>>()))
    }
}

fn gtfs(
    Gtfs { feed, date, days, on, signalling, options, passengers, output }: &Gtfs,
) -> Result<Report, Failure> {
    if *options != MapOptions::default() && on.as_deref().and_then(Format::of).is_none() {
        return Err(Failure::input("--modes, --bbox and --heights need an extract for --on"));
    }
    let inputs: Vec<&Path> =
        [Some(feed), on.as_ref()].into_iter().flatten().map(PathBuf::as_path).collect();
    outputs::check(&[(Content::NewWorld, &output.path)], &inputs)?;
    let (mut reading, mut importing) =
        (Progress::new("reading the map"), Progress::new("importing"));
    let railway = on
        .as_ref()
        .map(|path| options.railway(path, &mut |done, all| reading.set(done, all)))
        .transpose()?;
    drop(reading);
    let track = (signalling.map_or(Signalling::ByMode, Signalling::All), railway);
    let imported =
        Imported::of_feed(feed, (*date, *days), track, &mut |done, all| importing.set(done, all))?;
    Imported { world: passengers.add_to(imported.world)?, ..imported }
        .write(&output.path, on.is_some())
}

pub(crate) fn run(import: &Import) -> Result<Report, Failure> {
    match import {
        Import::Gtfs(arguments) => gtfs(arguments),
        Import::Osm { extract, options, output } => {
            outputs::check(&[(Content::NewWorld, &output.path)], &[extract])?;
            let mut progress = Progress::new("importing");
            options
                .track(extract, &mut |done, all| progress.set(done, all))?
                .write(&output.path, true)
        }
    }
}
