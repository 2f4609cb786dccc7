//! The order in which the strokes of a sheet lie over each other.

use super::stroke::Stroke;

pub(super) const MOST_STRIPES: usize = 4;

/// What is drawn at one depth, from the bottom up. Tracks that lie side by side share a bridge or a
/// tunnel, since every floor goes over every wall.
#[derive(Default)]
pub(super) struct Layers {
    pub(super) beds: Vec<Stroke>,
    pub(super) shadows: Vec<Stroke>,
    pub(super) piers: Vec<Stroke>,
    pub(super) walls: Vec<Stroke>,
    pub(super) floors: Vec<Stroke>,
    pub(super) kerbs: Vec<Stroke>,
    pub(super) platforms: Vec<Stroke>,
    pub(super) markings: Vec<Stroke>,
    pub(super) edgings: Vec<Stroke>,
    pub(super) casings: Vec<Stroke>,
    pub(super) bare: Vec<Stroke>,
    pub(super) dashes: Vec<Stroke>,
    /// By how many stripes they have, so that a shared track shows over its neighbour.
    pub(super) coloured: [Vec<Stroke>; MOST_STRIPES],
    pub(super) ballast: Vec<Stroke>,
    pub(super) sleepers: Vec<Stroke>,
    pub(super) rails: Vec<Stroke>,
    pub(super) roofs: Vec<Stroke>,
}

impl Layers {
    pub(super) fn in_order(mut self) -> impl Iterator<Item = Vec<Stroke>> {
        // Where two lines run together, one lies over the other all the way.
        self.coloured[0].sort_unstable_by_key(|stroke| stroke.colour.to_array());
        [self.beds, self.shadows, self.piers, self.walls, self.floors]
            .into_iter()
            .chain([self.kerbs, self.platforms, self.markings])
            .chain([self.edgings, self.casings, self.bare, self.dashes])
            .chain(self.coloured)
            .chain([self.ballast, self.sleepers, self.rails, self.roofs])
    }
}

/// A depth's place among the seven, from the lowest.
pub(super) fn storey(depth: i8) -> usize {
    (depth.clamp(-3, 3) + 3) as usize
}
