//! The archives that together describe a place.

use std::path::PathBuf;

/// The files of a map and of its layers, any of which may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layers {
    /// For an [`Archive`](crate::Archive) to draw.
    pub map: Option<PathBuf>,
    /// For a [`Population`](crate::Population).
    pub population: Option<PathBuf>,
    /// For [`Heights`](crate::Heights).
    pub heights: Option<PathBuf>,
}

impl Layers {
    /// These, and of the others those that these lack.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        Self {
            map: self.map.or(others.map),
            population: self.population.or(others.population),
            heights: self.heights.or(others.heights),
        }
    }
}
