//! The archives that together describe a place.

use std::path::PathBuf;

use crate::grid::Content;
use crate::{Archive, ArchiveError, HeightEncoding, Heights};

/// The files of a map and of its layers, any of which may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layers {
    /// For an [`Archive`] to draw.
    pub map: Option<PathBuf>,
    /// For a [`Population`](crate::Population).
    pub population: Option<PathBuf>,
    /// For [`Heights`].
    pub heights: Option<PathBuf>,
    /// The encoding of those heights, if the user has stated it.
    pub heights_encoding: Option<HeightEncoding>,
}

impl Layers {
    /// One archive, as whichever layer it holds.
    pub fn of_file(path: PathBuf) -> Result<Self, ArchiveError> {
        let mut layers = Self::default();
        let layer = match Content::of(&Archive::open(&path)?) {
            Content::Vectors | Content::Pictures => &mut layers.map,
            Content::Population => &mut layers.population,
            Content::Heights(_) => &mut layers.heights,
        };
        *layer = Some(path);
        Ok(layers)
    }

    /// Opens the heights, if there are any.
    pub fn open_heights(&self) -> Result<Option<Heights>, ArchiveError> {
        self.heights.as_ref().map(|path| Heights::open_as(path, self.heights_encoding)).transpose()
    }

    /// These, and of the others those that these lack.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        let with_heights = if self.heights.is_some() { &self } else { &others };
        Self {
            heights_encoding: with_heights.heights_encoding,
            map: self.map.or(others.map),
            population: self.population.or(others.population),
            heights: self.heights.or(others.heights),
        }
    }
}
