//! What a player knows a world by, which the window keeps up to date while it is played.

use std::sync::{Arc, Mutex, PoisonError};

use replay::Scenery;
use serde::{Deserialize, Serialize};

/// What a player knows a world by, and how it was shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// The window's title.
    pub title: String,
    /// The path of the save that it came from, or was last saved as.
    pub file: Option<String>,
    /// The path of the map.
    pub map: Option<String>,
    /// The path of the population layer.
    pub population: Option<String>,
    /// The path of the heights layer.
    pub heights: Option<String>,
    /// The encoding of the heights, if the user stated it.
    pub heights_encoding: Option<String>,
    /// What its saves say of the camera and those archives.
    pub scenery: Option<Scenery>,
    /// Whether the world holds edits that may be in no other file.
    pub is_edited: bool,
    /// Whether the window last said that all of them are saved.
    pub is_saved: bool,
    /// Whether it was started only to lie behind the start screen.
    pub is_backdrop: bool,
}

/// A label that the window changes and the game's folder reads. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct SharedLabel(Arc<Mutex<Label>>);

impl SharedLabel {
    /// Begins with this one.
    pub fn new(label: Label) -> Self {
        Self(Arc::new(Mutex::new(label)))
    }

    /// Reads or changes it.
    pub fn with<T>(&self, work: impl FnOnce(&mut Label) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn scenery(&self) -> Option<Scenery> {
        self.with(|label| label.scenery.clone())
    }
}
