//! Randomness that is the same on every platform, and apart for each purpose.

use crate::plane::{Point, point};

fn mix(seed: u64, value: u64) -> u64 {
    let mixed = (seed ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed ^ (mixed >> 29)
}

/// The root of some chances.
#[derive(Clone, Copy)]
pub(crate) struct Seed(pub(crate) u64);

impl Seed {
    /// Chances for one purpose, so that drawing more of them reshuffles nothing else.
    pub(crate) fn of(self, purpose: &str) -> Self {
        purpose.bytes().fold(self, |seed, byte| seed.nth(byte.into()))
    }

    pub(crate) fn nth(self, index: usize) -> Self {
        Self(mix(mix(self.0, 0), index as u64))
    }

    /// A number from 0 to 1.
    pub(crate) fn fraction(self) -> f64 {
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub(crate) fn dice(self) -> Random {
        Random(fastrand::Rng::with_seed(self.0))
    }

    /// Smooth noise, mostly from -0.5 to 0.5, whose hills are about `span` apart.
    pub(crate) fn noise(self, at: Point, span: f64) -> f64 {
        // The offset makes truncation round down, which is far quicker than `floor`.
        let at = at * (1.0 / span) + point(4096.37, 4096.61);
        let (column, row) = (at.x as u64, at.y as u64);
        let (x, y) = (at.x - column as f64, at.y - row as f64);
        let corner = |right: u64, down: u64| {
            let bits = mix(self.0, (column + right) << 32 | (row + down));
            let slope = point(f64::from(bits as i16), f64::from((bits >> 32) as i16));
            slope.dot(point(x - right as f64, y - down as f64)) / 24_000.0
        };
        let (east, south) = (x * x * (3.0 - 2.0 * x), y * y * (3.0 - 2.0 * y));
        let row = |down| corner(0, down) * (1.0 - east) + corner(1, down) * east;
        row(0) * (1.0 - south) + row(1) * south
    }

    /// Noise with `octaves` of ever finer and fainter detail.
    pub(crate) fn rough(self, at: Point, span: f64, octaves: usize) -> f64 {
        let (mut sum, mut scale) = (0.0, 1.0);
        for octave in 0..octaves {
            sum += self.nth(octave).noise(at, span * scale) * scale;
            scale *= 0.48;
        }
        sum
    }

    /// A smooth displacement, mostly up to 0.5 each way.
    pub(crate) fn drift(self, at: Point, span: f64, octaves: usize) -> Point {
        point(self.nth(100).rough(at, span, octaves), self.nth(101).rough(at, span, octaves))
    }
}

/// A run of chances.
pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * Seed(self.0.u64(..)).fraction()
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.u32(..choices.len() as u32) as usize]
    }

    pub(crate) fn direction(&mut self) -> Point {
        Point::heading(self.between(0.0, std::f64::consts::TAU))
    }
}
