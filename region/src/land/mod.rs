//! The island before anybody came.
//!
//! `erosion` shapes it by its `drainage`. Then `rivers` are traced, and `relief` gives what the map
//! shows of its hills.

mod drainage;
mod erosion;
pub(crate) mod relief;
mod rivers;

use self::drainage::Drainage;
pub(crate) use self::rivers::{RIVER_HALF_WIDTH, River};
use crate::chance::Seed;
use crate::plane::{Bounds, Grid, Index, Point, Ring, Segment, shapes};

/// The metres of grass along each side of a river or stream.
pub(crate) const BANK: f64 = 14.0;

pub(crate) struct Land {
    /// Metres above the sea, which is at zero.
    pub(crate) heights: Grid<f64>,
    /// The rise per metre in the steepest direction.
    pub(crate) steepness: Grid<f64>,
    pub(crate) coast: Vec<Ring>,
    /// From the smallest to the largest.
    pub(crate) rivers: Vec<River>,
    /// The rivers, by their widths.
    pub(crate) waterways: Index,
    shore: Index,
    /// Positive on land, and zero along the coast before that was rounded.
    dryness: Grid<f64>,
}

impl Land {
    pub(crate) fn new(seed: Seed, across: usize, side: f64) -> Self {
        let mut dryness = erosion::eroded(seed.of("erosion"), across, side);
        let drainage = Drainage::of(&mut dryness, seed.of("drainage"));
        let rivers = rivers::trace(&dryness, &drainage, seed.of("meanders"));
        let coast = dryness.outlines(0.0, 0.0);
        let coast: Vec<_> = coast.iter().map(|ring| shapes::rounded(ring)).collect();
        let mut heights = dryness.like(|cell| dryness[cell].max(0.0));
        rivers::carve(&mut heights, &rivers);

        let bounds = Bounds::square(Point::default(), side);
        let (mut waterways, mut shore) = (Index::new(bounds), Index::new(bounds));
        for river in &rivers {
            for (&[a, b], &half_width) in river.line.array_windows().zip(&river.half_widths[1..]) {
                waterways.add(Segment { a, b, half_width });
            }
        }
        for (a, b) in coast.iter().flat_map(|ring| shapes::edges(ring)) {
            shore.add(Segment { a, b, half_width: 0.0 });
        }
        let steepness = heights.like(|cell| heights.slope(cell).length());
        Self { heights, steepness, coast, rivers, waterways, shore, dryness }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::square(Point::default(), self.heights.side())
    }

    /// Whether a place is in the sea, or within a distance of it.
    pub(crate) fn by_sea(&self, at: Point, distance: f64) -> bool {
        self.dryness.at(at) <= 0.0 || self.shore.within(at, distance).is_some()
    }

    /// The half-width of the widest river or stream within a distance, or zero.
    pub(crate) fn river_near(&self, at: Point, distance: f64) -> f64 {
        let near = self.waterways.near(at, distance);
        let near = near.filter(|near| near.nearest(at).distance(at) < distance + near.half_width);
        near.map(|near| near.half_width).fold(0.0, f64::max)
    }
}
