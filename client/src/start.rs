//! What the start screen asks of the program around the window.

use std::path::PathBuf;

use game_loop::Unfinished;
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
    /// A world's file, or a recording to play back.
    Open(PathBuf),
    /// A published timetable.
    Import {
        /// A GTFS zip file or folder.
        feed: PathBuf,
        /// Its day of service.
        date: String,
        /// Where to save the world as well, if anywhere.
        save: Option<PathBuf>,
    },
    /// A game of one's own, in the world of a file.
    HostFile(PathBuf, Hosting),
    /// The same, in the world that was being shown.
    Host(Box<World>, Hosting),
    /// Someone else's game.
    Join {
        /// An address or an invite.
        host: String,
        /// Who joins.
        seat: Seat,
        /// Whether only to watch.
        spectates: bool,
    },
}

/// How a game is to be hosted.
pub struct Hosting {
    /// The address to listen on.
    pub listen: String,
    /// The name or address for the invite, if one was given.
    pub advertise: Option<String>,
    /// Whether to let in those who have the address and no invite.
    pub is_open: bool,
    /// Who hosts.
    pub seat: Seat,
}

/// Who a player is to be in a game.
pub struct Seat {
    /// Their name, if they gave one.
    pub name: Option<String>,
    /// The game's password, if it has one.
    pub password: Option<String>,
}
