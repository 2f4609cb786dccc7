//! What the window needs of the program around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use basemap::Layers;
use game_loop::Unfinished;
use sim_deterministic::World;

use crate::{GameSearch, Start, Viewer, Viewpoint};

/// Starts sessions, and knows the home folder.
pub trait Launcher {
    /// Starts what the player has asked for, or says why not. It must not take long.
    fn start(&mut self, start: Start) -> Result<Launched, String>;

    /// What was played before.
    fn past(&self) -> Past {
        Past::default()
    }

    /// The folder that the player's blueprints are kept in.
    fn blueprints(&self) -> Option<std::path::PathBuf> {
        None
    }

    /// Begins a search for games on the local network, or says why not.
    fn search_for_games(&self) -> Result<GameSearch, String>;

    /// The archives that a world was built on, if that can be told from the world alone.
    fn layers_under(&self, _world: &World) -> Layers {
        Layers::default()
    }

    /// Something is wrong with the map, its style or the settings.
    fn warn(&mut self, text: &str);
}

/// What the start screen can offer to go back to.
#[derive(Default)]
pub struct Past {
    /// The play that was cut short.
    pub unfinished: Vec<Unfinished>,
    /// The last game, unless it is one of those.
    pub last_game: Option<Unfinished>,
    /// The files that were last opened or saved, latest first.
    pub files: Vec<PathBuf>,
}

/// A session that has been started.
pub struct Launched {
    /// It may have nothing to show yet.
    pub session: Viewer,
    /// Where to look.
    pub aim: Viewpoint,
    /// Whether its ground is the one that it was made for or last shown on, and so comes before a
    /// map that was chosen for another world.
    pub has_own_map: bool,
    /// What to tell the player once it is shown.
    pub notes: Vec<String>,
    /// What saves it.
    pub keeper: Arc<dyn Keeper>,
}

/// Keeps one session's world, with how it was shown.
pub trait Keeper: Send + Sync {
    /// Hears how things stand, when the world is first shown and at every change.
    fn mark(&self, bookmark: &Bookmark);

    /// Writes the world to a file, or says why not. It is called on another thread.
    fn save(&self, world: &mut World, path: &Path) -> Result<(), String>;
}

/// How a world stands in the window.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    /// What it is called.
    pub title: String,
    /// The save that Ctrl+S would write over.
    pub file: Option<PathBuf>,
    /// Whether all of its edits are in a file.
    pub is_saved: bool,
    /// The archives that are open.
    pub layers: Layers,
    /// The latitude and longitude of the window's middle.
    pub center: (f64, f64),
    /// The zoom.
    pub zoom: f64,
}
