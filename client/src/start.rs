//! What the start screen asks of the program around the window.

use std::path::PathBuf;

use game_loop::Unfinished;
use game_loop::session::{HostOptions, JoinOptions, Password};
use sim_deterministic::World;

/// What the player has asked to play. Text is as it was typed, and has not been checked.
pub enum Start {
    /// The built-in region, with its railway.
    BuiltIn,
    /// The same region, with none.
    Empty,
    /// A world alone, such as a moment of a recording.
    Alone(Box<World>),
    /// Play that was cut short.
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
    /// A game of one's own, in the world of a file.
    HostFile(PathBuf, HostOptions),
    /// The same, in the world that was being shown.
    Host(Box<World>, HostOptions),
    /// Someone else's game.
    Join(JoinOptions),
}
