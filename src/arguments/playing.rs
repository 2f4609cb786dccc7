//! The arguments of `run`, `host` and `join`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use game_loop::GameSpeed;
use game_loop::session::AUTOSAVE_INTERVAL;
use sim_deterministic::units::Ticks;

use crate::time;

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
    /// Simulate a desync: slow one moving train at this time, on this peer alone
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    pub(crate) drill_desync: Option<Ticks>,
    /// Where a game's desync reports go [default: the game's own folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) reports: Option<PathBuf>,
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
    /// The game's password is the one line in this file
    #[arg(long, value_name = "F")]
    pub(crate) password_file: Option<PathBuf>,
    /// The name or address at which others reach this machine, for the invite
    #[arg(long, value_name = "ADDR[:PORT]")]
    pub(crate) advertise: Option<String>,
    /// Ask the router for the port even with --advertise, or for a game that lets anybody in
    #[arg(long, requires = "listen")]
    pub(crate) forward_port: bool,
    /// Do not ask the router for the port
    #[arg(long, conflicts_with = "forward_port")]
    pub(crate) no_forward_port: bool,
    /// The real seconds between autosaves
    #[arg(long, value_name = "SECONDS", default_value_t = AUTOSAVE_INTERVAL.as_secs())]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub(crate) autosave: u64,
    /// Play without a window
    #[arg(long)]
    pub(crate) headless: bool,
    /// Play as the automatic builder, with no window: join the towns of --map, one after another
    #[arg(long, conflicts_with_all = ["bot", "script"])]
    pub(crate) builder: bool,
    /// Take orders from standard input, one a line: say, who, speed, pause, kick and more
    #[arg(long, requires = "headless")]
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
    /// Let in anybody who has the address, and not only those who have the invite
    #[arg(long)]
    pub(crate) open: bool,
    /// Do not announce the game on the local network
    #[arg(long)]
    pub(crate) no_announce: bool,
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
    /// An invite, or where a member of an open game listens
    #[arg(value_name = "ADDR:PORT|INVITE")]
    pub(crate) host: String,
    /// The UDP address to use, at which others can join too [default: any free port]
    #[arg(long, value_name = "ADDR:PORT")]
    pub(crate) listen: Option<String>,
    /// Only watch. The game never waits for a spectator
    #[arg(long, conflicts_with_all = ["bot", "builder", "script"])]
    pub(crate) spectate: bool,
    #[command(flatten)]
    pub(crate) player: Player,
}
