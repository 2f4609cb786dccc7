//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use game_loop::GameSpeed;
use scenario::gtfs::NaiveDate;
use sim_deterministic::units::Ticks;

use crate::time;

/// A railway builder that friends play together, in lockstep.
///
/// A WORLD is a text scenario (.toml), a save (.ilk) or the end of a recording (.ilr). A TIME is
/// simulated time, such as 90s, 15m, 2h30m or 7d. With no command, Interlock runs `demo`.
#[derive(Parser)]
#[command(version, after_help = "Example: interlock demo")]
pub(crate) struct Arguments {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,
    #[command(subcommand)]
    pub(crate) verb: Option<Verb>,
}

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Play a day of the built-in world on three local peers, and verify their recordings
    Demo,
    /// Make a world from a published timetable
    #[command(subcommand)]
    Import(Import),
    /// Make a world from nothing
    #[command(subcommand)]
    Generate(Generate),
    /// Write a world as a save (.ilk), or its design as a text scenario (.toml)
    #[command(after_help = "Example: interlock convert evening.ilr -o evening.ilk")]
    Convert {
        /// The world to read
        world: PathBuf,
        #[command(flatten)]
        output: Output,
    },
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
    /// Host a game
    #[command(
        after_help = "Example: interlock host city.ilk --listen 0.0.0.0:4650 --wait-for 3 --speed 60 --for 2h --headless"
    )]
    Host(Host),
    /// Join a game
    #[command(
        after_help = "Example: interlock join 127.0.0.1:4650 --name Ada --record ada.ilr --headless"
    )]
    Join(Join),
    /// Work with recordings
    #[command(subcommand)]
    Replay(Replay),
}

#[derive(Args)]
pub(crate) struct Output {
    /// The world to write
    #[arg(id = "output", short = 'o', long = "output", value_name = "WORLD")]
    pub(crate) path: PathBuf,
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
pub(crate) enum Import {
    /// Lay track for the rail routes of a GTFS feed, and give them trains
    #[command(after_help = "Example: interlock import gtfs feed.zip --date 2026-03-10 -o city.ilk")]
    Gtfs(Gtfs),
}

#[derive(Args)]
pub(crate) struct Gtfs {
    /// A zip file or a folder
    pub(crate) feed: PathBuf,
    /// The first day of service
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::date)]
    pub(crate) date: NaiveDate,
    /// How many days to import. They repeat weekly, with no service on the days left out
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=7))]
    pub(crate) days: u8,
    #[command(flatten)]
    pub(crate) output: Output,
}

#[derive(Subcommand)]
pub(crate) enum Generate {
    /// The benchmark world: 40 km rings with ten trains on each
    #[command(after_help = "Example: interlock generate rings --trains 1000 -o rings.ilk")]
    Rings {
        /// A multiple of 10
        #[arg(long)]
        trains: u32,
        #[command(flatten)]
        output: Output,
    },
    /// The built-in world: a main line, a branch and a metro
    #[command(after_help = "Example: interlock generate demo -o coast.ilk")]
    Demo {
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Subcommand)]
pub(crate) enum Replay {
    /// Play a recording again and compare the hash of every frame
    #[command(after_help = "Example: interlock replay verify evening.ilr")]
    Verify {
        /// The recording
        recording: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum KernelName {
    /// The tuned path, with the best SIMD that this processor has
    Auto,
    /// The tuned path, without optional instructions
    Portable,
    /// The specification: every train, every tick
    Reference,
}

/// What `run`, `host` and `join` share.
#[derive(Args)]
pub(crate) struct Stepping {
    /// The most threads to use. It never changes the result
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    pub(crate) threads: NonZeroUsize,
    /// How to compute motion. It never changes the result
    #[arg(long, value_enum, default_value = "auto")]
    pub(crate) kernel: KernelName,
    /// Rehash from nothing and step a reloaded twin, comparing at every frame
    #[arg(long)]
    pub(crate) paranoid: bool,
    /// Record as it goes
    #[arg(long, value_name = "F.ilr")]
    pub(crate) record: Option<PathBuf>,
    /// Save at the end
    #[arg(long, value_name = "F.ilk")]
    pub(crate) save: Option<PathBuf>,
    /// Write a row for each call made
    #[arg(long, value_name = "F.csv")]
    pub(crate) calls: Option<PathBuf>,
    /// Issue the commands in this file, each at its time
    #[arg(long, value_name = "F.toml")]
    pub(crate) script: Option<PathBuf>,
    /// Make seeded random edits of every kind, valid and not
    #[arg(long, value_name = "SEED")]
    pub(crate) bot: Option<u64>,
    /// Rehearse a desync: slow one moving train at this time, on this peer alone
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    pub(crate) drill_desync: Option<Ticks>,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= 256);
    count.ok_or("the number of threads is from 1 to 256")
}

#[derive(Args)]
pub(crate) struct Run {
    /// The world to run
    pub(crate) world: PathBuf,
    /// How long to run it for
    #[arg(long = "for", value_name = "TIME", value_parser = time::length)]
    pub(crate) length: Ticks,
    /// Ticks of 0.01 s between hashes. It never changes the result
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = value_parser!(i64).range(1..=replay::LONGEST_FRAME.0))]
    pub(crate) frame_ticks: i64,
    #[command(flatten)]
    pub(crate) stepping: Stepping,
}

/// What `host` and `join` share.
#[derive(Args)]
pub(crate) struct Player {
    /// Your name in the game [default: host, or player]
    #[arg(long)]
    pub(crate) name: Option<String>,
    /// Play without a window, which is the only way so far
    #[arg(long)]
    pub(crate) headless: bool,
    /// Take orders from standard input, one a line: pause, resume, speed N|max, stop
    #[arg(long)]
    pub(crate) console: bool,
    #[command(flatten)]
    pub(crate) stepping: Stepping,
}

#[derive(Args)]
pub(crate) struct Host {
    /// The world to play
    pub(crate) world: PathBuf,
    /// The UDP address to listen on
    #[arg(long, value_name = "ADDR:PORT")]
    pub(crate) listen: String,
    /// Start when this many players are in, the host included
    #[arg(long, value_name = "PLAYERS", default_value_t = 1)]
    pub(crate) wait_for: u8,
    /// How many times faster than real time to start
    #[arg(long, value_name = "N|max", default_value = "1")]
    pub(crate) speed: GameSpeed,
    /// End the game for everybody after this long
    #[arg(long = "for", value_name = "TIME", value_parser = time::length)]
    pub(crate) length: Option<Ticks>,
    #[command(flatten)]
    pub(crate) player: Player,
}

#[derive(Args)]
pub(crate) struct Join {
    /// Where the host listens
    #[arg(value_name = "ADDR:PORT")]
    pub(crate) host: String,
    /// The UDP address to send from [default: any free port]
    #[arg(long, value_name = "ADDR:PORT")]
    pub(crate) listen: Option<String>,
    #[command(flatten)]
    pub(crate) player: Player,
}
