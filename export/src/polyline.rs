//! The simulation's curves as lines through latitudes and longitudes.

use authoring::earth::LatLon;
use sim_deterministic::design::{DirectedTrack, Piece};
use sim_deterministic::{Key, Position, World};

/// A straight line may stray this many metres from the curve at the points that are tried.
const TOLERANCE: f64 = 0.25;
/// No line is longer, so it hardly matters in what projection a reader takes it as straight.
const LONGEST: f64 = 1000.0;
const METRES_IN_A_DEGREE: f64 = 111_320.0;
/// Of the WGS 84 ellipsoid.
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

pub(crate) fn degrees(position: Position) -> LatLon {
    LatLon { lat: f64::from(position.latitude) / 1e7, lon: f64::from(position.longitude) / 1e7 }
}

/// The degrees east from one longitude to another, the short way round.
pub(crate) fn eastward(from: f64, to: f64) -> f64 {
    libm::remainder(to - from, 360.0)
}

/// The metres from a point to a line that is straight in latitude and longitude.
fn stray(line: [LatLon; 2], point: LatLon) -> f64 {
    let narrowing = libm::cos(point.lat.to_radians());
    let [[x, y], [to_x, to_y]] =
        line.map(|end| [eastward(point.lon, end.lon) * narrowing, end.lat - point.lat]);
    let (east, north) = (to_x - x, to_y - y);
    let square = (east * east + north * north).max(f64::MIN_POSITIVE);
    let share = (-(x * east + y * north) / square).clamp(0.0, 1.0);
    libm::hypot(x + share * east, y + share * north) * METRES_IN_A_DEGREE
}

/// The control points of a Bézier curve, in metres in Earth-centred space.
pub(crate) struct Curve([[f64; 3]; 4]);

impl Curve {
    pub(crate) fn of(piece: Key<Piece>, world: &World) -> Self {
        let controls = world.query().piece_controls(piece).expect("the piece is the world's own");
        Self(controls.map(|point| point.map(|micrometres| micrometres as f64 / 1e6)))
    }

    /// The curve of a piece, from where a train comes onto it.
    pub(crate) fn along(way: DirectedTrack, world: &World) -> Self {
        let mut curve = Self::of(way.piece, world);
        if way.backward {
            curve.0.reverse();
        }
        curve
    }

    fn in_space(&self, done: f64) -> [f64; 3] {
        let left = 1.0 - done;
        let weights = [
            left * left * left,
            3.0 * left * left * done,
            3.0 * left * done * done,
            done * done * done,
        ];
        std::array::from_fn(|axis| (0..4).map(|point| weights[point] * self.0[point][axis]).sum())
    }

    /// The place at a parameter from 0 to 1, to the precision of a world's positions.
    pub(crate) fn at(&self, done: f64) -> LatLon {
        let [x, y, z] = self.in_space(done);
        // This is exact on the ellipsoid, and no curve is far above or below that.
        let lat = libm::atan2(z, (1.0 - ECCENTRICITY_SQUARED) * libm::hypot(x, y));
        degrees(LatLon { lat: lat.to_degrees(), lon: libm::atan2(y, x).to_degrees() }.position())
    }

    /// Adds the points from one parameter to another, leaving out the first if `line` has any.
    pub(crate) fn extend(&self, line: &mut Vec<LatLon>, [from, to]: [f64; 2]) {
        if line.is_empty() {
            line.push(self.at(from));
        }
        let (ends, step) = ([from, to].map(|done| self.at(done)), (to - from) / 4.0);
        let samples = [0.0, 1.0, 2.0, 3.0, 4.0].map(|steps| self.in_space(from + steps * step));
        let apart = |[a, b]: &[[f64; 3]; 2]| {
            libm::hypot(libm::hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2])
        };
        let metres: f64 = samples.array_windows().map(apart).sum();
        let is_near = |steps: f64| stray(ends, self.at(from + steps * step)) <= TOLERANCE;
        if metres <= TOLERANCE || (metres <= LONGEST && [1.0, 2.0, 3.0].into_iter().all(is_near)) {
            return line.push(ends[1]);
        }
        self.extend(line, [from, from.midpoint(to)]);
        self.extend(line, [from.midpoint(to), to]);
    }
}

/// The line along some pieces in a row.
pub(crate) fn along(track: &[DirectedTrack], world: &World) -> Vec<LatLon> {
    let mut line = Vec::new();
    track.iter().for_each(|&way| Curve::along(way, world).extend(&mut line, [0.0, 1.0]));
    line
}
