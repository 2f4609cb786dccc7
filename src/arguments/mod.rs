//! The command line.
//!
//! `playing` has the flags of the commands that run a world, and `options` turns those into a
//! session's options.

mod options;
mod playing;

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, value_parser};
use sim_deterministic::design::System;
use sim_deterministic::limits;

pub(crate) use self::playing::{Host, Join, Player, Run, Stepping};
use crate::commands::analysis::{Capacity, Compare, FindPath, Study};
use crate::commands::check::Check;
use crate::commands::cities::{City, Population};
use crate::commands::export::Export;
use crate::commands::import::Import;
use crate::commands::recordings::Replay;
use crate::commands::window::{MapArguments, Play, Render, Windowed};

/// A railway builder that friends play together, in lockstep.
///
/// A WORLD is a text scenario (.toml), a save (.ilk) or the end of a recording (.ilr). A TIME is
/// simulated time, such as 90s, 15m, 2h30m or 7d. With no command, Interlock opens its
/// window, or runs `demo` if there is no display.
#[derive(Parser)]
#[command(version, after_help = "Example: interlock demo")]
pub(crate) struct Arguments {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Log to standard error what is going on. Give it twice or three times for more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub(crate) verbose: u8,
    #[command(subcommand)]
    pub(crate) verb: Option<Verb>,
    #[command(flatten)]
    pub(crate) scenery: MapArguments,
}

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Play a day of a small railway on three local peers, and verify their recordings
    #[command(after_help = "Example: interlock demo")]
    Demo,
    /// Make a world from a published timetable, a map, or both
    #[command(
        subcommand,
        after_help = "Example: interlock import gtfs feed.zip --date 2026-03-10 -o city.ilk"
    )]
    Import(Import),
    /// Make a world, a map or a population layer
    #[command(subcommand, after_help = "Example: interlock generate region --seed 7 -o island")]
    Generate(Generate),
    /// Write a world as a save (.ilk), or its design as a text scenario (.toml)
    #[command(after_help = "Example: interlock convert evening.ilr -o evening.ilk")]
    Convert {
        /// The world to read
        world: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Write a world in another program's format
    #[command(
        subcommand,
        after_help = "Example: interlock export geojson city.ilk -o city.geojson"
    )]
    Export(Export),
    /// Say which schedules cannot be met, which trains stand and why, and where people can walk
    #[command(after_help = "Example: interlock inspect examples/shuttle.toml")]
    Inspect {
        /// The world to look at
        world: PathBuf,
    },
    /// Time each leg of a world's lines by simulating their trains
    #[command(after_help = "Example: interlock estimate city.ilk --margin 7 -o timed.ilk")]
    Estimate(Estimate),
    /// List the built-in types of train
    #[command(after_help = "Example: interlock stock --json")]
    Stock,
    /// Time the fastest run of a train along a path, from rest to rest
    #[command(after_help = "Example: interlock running-time regional path.yaml")]
    RunningTime {
        /// A railtoolkit rolling-stock file, or an id that `stock` lists
        train: PathBuf,
        /// A railtoolkit running-path file
        path: PathBuf,
    },
    /// Run a world alone, as fast as possible
    #[command(after_help = "Example: interlock run city.ilk --for 30h --calls calls.csv")]
    Run(Run),
    /// Play a world alone in the window, or play a recording back
    #[command(
        after_help = "Example: interlock play city.ilk --map city.pmtiles --at 8h --speed 10"
    )]
    Play(Play),
    /// Draw a world or a map to a PNG file, with no window
    #[command(
        after_help = "Example: interlock render city.ilk --map city.pmtiles --center 48.88,2.34 --zoom 14 --at 8h -o city.png"
    )]
    Render(Render),
    /// Host a game
    #[command(
        after_help = "Example: interlock host city.ilk --listen 0.0.0.0:4650 --wait-for 3 --speed 60 --for 2h --headless"
    )]
    Host(Windowed<Host>),
    /// Join a game
    #[command(
        after_help = "Example: interlock join 127.0.0.1:4650 --name Ada --record ada.ilr --headless"
    )]
    Join(Windowed<Join>),
    /// List the games that are announced on the local network
    #[command(after_help = "Example: interlock games")]
    Games,
    /// Work with recordings
    #[command(subcommand, after_help = "Example: interlock replay verify evening.ilr")]
    Replay(Replay),
    Check(Check),
    /// List where two trains, each as if alone, would need the same track at once
    #[command(
        after_help = "Example: interlock conflicts city.ilk --at 7h --for 3h --html conflicts.html"
    )]
    Conflicts(Study),
    /// Measure a section's least headways, its compressed occupancy and its bottleneck
    #[command(
        after_help = "Example: interlock capacity city.ilk --from Harbour --to Market --at 7h --for 1h"
    )]
    Capacity(Capacity),
    /// Find the earliest path for one more train that is in no other's way
    #[command(
        after_help = "Example: interlock find-path city.ilk --stock freight --stops Harbour,Market --after 9h --before 12h -o more.ilk"
    )]
    FindPath(FindPath),
    /// Run two timetables under the same random delays, and say which fares better
    #[command(after_help = "Example: interlock compare today.ilk proposed.ilk --seeds 50")]
    Compare(Compare),
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Example: interlock completions bash > ~/.local/share/bash-completion/completions/interlock"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Output {
    /// The world to write
    #[arg(id = "output", short = 'o', long = "output", value_name = "WORLD")]
    pub(crate) path: PathBuf,
}

#[derive(Args)]
pub(crate) struct Passengers {
    /// Have passengers make this many journeys on a weekday
    #[arg(long = "passengers", value_name = "JOURNEYS_A_DAY", value_parser = value_parser!(u32).range(1..=i64::from(limits::JOURNEYS)))]
    pub(crate) journeys: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Estimate {
    /// The world whose lines to time
    pub(crate) world: PathBuf,
    /// Only the lines of this name
    #[arg(long, value_name = "NAME")]
    pub(crate) line: Option<String>,
    /// Time to add to each leg
    #[arg(long, value_name = "PERCENT", default_value_t = 5, value_parser = value_parser!(u16).range(0..=1000))]
    pub(crate) margin: u16,
    /// Write the world with these leg times filled in
    #[arg(short, long, value_name = "WORLD")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Generate {
    /// The benchmark world: 40 km rings with ten trains on each
    #[command(after_help = "Example: interlock generate rings --trains 1000 -o rings.ilk")]
    Rings {
        /// A multiple of 10
        #[arg(long)]
        trains: u32,
        /// Add the rings to this world
        #[arg(long, value_name = "WORLD")]
        beside: Option<PathBuf>,
        /// lineside, cab, moving-block, on-sight or ideal
        #[arg(long, value_name = "SYSTEM", value_parser = scenario::signalling_system)]
        #[arg(default_value = "lineside", conflicts_with = "beside")]
        signalling: System,
        #[command(flatten)]
        passengers: Passengers,
        #[command(flatten)]
        output: Output,
    },
    /// A region of hills, rivers and towns, with its map and a railway that joins them
    #[command(after_help = "Example: interlock generate region --seed 7 -o seven")]
    Region {
        /// One seed always gives the same files. The built-in region's is 1
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
        /// A quarter of the area, with four towns
        #[arg(long)]
        small: bool,
        /// The folder for world.ilk, map.pmtiles, population.pmtiles and heights.pmtiles
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
    /// A real city to play in, with its map and its people, from an OpenStreetMap extract
    #[command(after_help = "Example: interlock generate city helsinki.osm.pbf --track -o helsinki")]
    City(City),
    /// A population layer from a GeoTIFF
    #[command(after_help = "Example: interlock generate population grid.tif -o people.pmtiles")]
    Population(Population),
    /// The world of `demo`: a main line, a branch and a metro
    #[command(after_help = "Example: interlock generate demo -o coast.ilk")]
    Demo {
        #[command(flatten)]
        output: Output,
    },
    /// Invented buildings along the streets of a map that has none
    #[command(after_help = "Example: interlock generate buildings roads.pmtiles -o built.pmtiles")]
    Buildings {
        /// A PMTiles archive in the OpenMapTiles schema
        map: PathBuf,
        /// The map to write
        #[arg(short, long, value_name = "MAP")]
        output: PathBuf,
    },
}
