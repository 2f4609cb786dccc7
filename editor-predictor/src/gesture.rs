//! What the others are shown of a player's hand. It never reaches the world.

use basemap::Mercator;

use crate::geometry::{Curve, beside};

/// The pointer takes 16 bytes and a curve 32, and the network carries 1,000.
const MOST_CURVES: usize = 30;
/// No curve is shown further than this from the pointer, in map units: 400 km at the equator.
const FURTHEST: f32 = 0.01;

/// A player's pointer, and the track of their edit in progress.
#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    /// Where they point.
    pub at: Mercator,
    /// The track that they are shaping.
    pub curves: Vec<Curve>,
}

impl Gesture {
    /// Of a large edit, it holds pieces spread evenly through it.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = [self.at.x.rem_euclid(1.0), self.at.y].map(f64::to_le_bytes).concat();
        for curve in self.curves.iter().step_by(self.curves.len().div_ceil(MOST_CURVES).max(1)) {
            let offsets =
                curve.0.map(|point| [beside(point, self.at).x - self.at.x, point.y - self.at.y]);
            bytes.extend(offsets.as_flattened().iter().flat_map(|&it| (it as f32).to_le_bytes()));
        }
        bytes
    }

    /// Reads anybody's bytes. No bytes mean that the pointer has left the map.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (x, rest) = bytes.split_first_chunk()?;
        let (y, rest) = rest.split_first_chunk()?;
        let at = Mercator { x: f64::from_le_bytes(*x), y: f64::from_le_bytes(*y) };
        let curve = |bytes: &[u8; 32]| {
            let offset = |place: usize| f32::from_le_bytes(bytes.as_chunks().0[place]);
            let point = |point: usize| Mercator {
                x: at.x + f64::from(offset(2 * point)),
                y: at.y + f64::from(offset(2 * point + 1)),
            };
            (0..8).all(|it| offset(it).abs() <= FURTHEST).then(|| Curve(std::array::from_fn(point)))
        };
        let curves = rest.as_chunks().0.iter().take(MOST_CURVES).filter_map(curve).collect();
        [at.x, at.y].iter().all(|it| (0.0..=1.0).contains(it)).then_some(Self { at, curves })
    }
}
