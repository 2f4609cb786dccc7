//! What the start screen asks of the program around the window.

use std::path::PathBuf;

use game_loop::Unfinished;
use game_loop::session::{HostOptions, JoinOptions, Password};
use scenario::ShippedGoal;
use sim_deterministic::World;
use sim_deterministic::design::Difficulty;

/// The seed of the region that lies behind the welcome, and that a new game offers first.
pub const BUILT_IN_SEED: u64 = 1;

/// What the player has asked to play. Text is as it was typed, and has not been checked.
pub enum Start {
    /// A new game in a generated region.
    Region {
        /// Which region.
        seed: u64,
        /// Whether it starts with the railway that was generated for it, or with none.
        has_railway: bool,
        /// The company's terms.
        difficulty: Difficulty,
    },
    /// One of the goals that come with the program, on its own terms.
    Goal(ShippedGoal),
    /// The tutorial, in this world.
    Tutorial(Box<World>),
    /// A world alone, such as a moment of a recording.
    Alone(Box<World>),
    /// The last game, or play that was cut short.
    Continue(Box<Unfinished>),
    /// The game with others that it was part of, with the password if that has one.
    Rejoin(Box<Unfinished>, Option<Password>),
    /// A world's file, or a recording to play back.
    Open(PathBuf),
    /// A published timetable, a map's track, or the one on the other.
    Import {
        /// A GTFS zip file or folder.
        feed: Option<PathBuf>,
        /// An OpenStreetMap extract, or for a feed also a world.
        track: Option<PathBuf>,
        /// The feed's day of service.
        date: String,
        /// Where to save the world as well, if anywhere.
        save: Option<PathBuf>,
    },
    /// A real city, whose map and people are made from an extract.
    City {
        /// An OpenStreetMap extract.
        extract: PathBuf,
        /// Whether it starts with the extract's track. With a timetable it always does.
        has_track: bool,
        /// A GTFS zip file or folder, and its day of service.
        timetable: Option<(PathBuf, String)>,
        /// The company's terms.
        difficulty: Difficulty,
    },
    /// A game of one's own, in the world of a file.
    HostFile(PathBuf, HostOptions),
    /// The same, in the world that was being shown.
    Host(Box<World>, HostOptions),
    /// Someone else's game.
    Join(JoinOptions),
}
