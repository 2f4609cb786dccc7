//! The ground that can be reached in each band of time, by train and then on foot.

use basemap::Mercator;

use crate::railway::{Bounds, beside, mix};

pub(crate) const BANDS: usize = 5;
const WALKING_METRES_A_SECOND: f64 = sim_deterministic::WALKING_MM_A_SECOND as f64 / 1000.0;
/// The widths that a band can have.
const MINUTES: [u32; 8] = [5, 10, 15, 20, 30, 60, 120, 300];
const CELLS_ACROSS: f64 = 280.0;

pub(crate) struct Contours {
    /// The width of each band.
    pub(crate) minutes: u32,
    /// Strips of ground, each with its band.
    pub(crate) strips: Vec<(Bounds, usize)>,
    /// The outer edges of the bands.
    pub(crate) edges: Vec<([Mercator; 2], usize)>,
}

/// The seconds to each point of a grid, row by row.
struct Field {
    corner: Mercator,
    cell: f64,
    width: usize,
    seconds: Vec<f64>,
}

impl Field {
    /// Times beyond `longest` are not worked out.
    fn of(arrivals: &[(Mercator, u32)], region: Bounds, longest: f64) -> Self {
        let (corner, cell) = (region.min, region.longest_side() / CELLS_ACROSS);
        let [width, height] = region.size().map(|side| (side / cell) as usize + 2);
        let pace = cell * region.middle().metres_per_unit() / WALKING_METRES_A_SECOND;
        let starts = arrivals.iter().map(|&(at, seconds)| {
            let at = beside(at, region.middle());
            ((at.x - corner.x) / cell, (at.y - corner.y) / cell, f64::from(seconds))
        });
        // No point is further than the far corner from any station, which spares the rest.
        let far = |at: f64, cells: usize| at.abs().max((cells as f64 - at).abs());
        let ends =
            starts.clone().map(|(x, y, time)| time + pace * far(x, width).hypot(far(y, height)));
        let limit = ends.fold(longest, f64::min) + 2.0 * pace;
        let mut seconds = vec![limit; width * height];
        for (x, y, time) in starts.filter(|start| start.2 < limit) {
            let radius = (limit - time) / pace;
            let span = |at: f64, cells: usize| {
                (at - radius) as usize..cells.min((at + radius + 1.0) as usize)
            };
            for row in span(y, height) {
                for column in span(x, width) {
                    let walk = pace * (column as f64 - x).hypot(row as f64 - y);
                    let own = &mut seconds[row * width + column];
                    *own = own.min(time + walk);
                }
            }
        }
        Self { corner, cell, width, seconds }
    }

    fn point(&self, place: usize) -> Mercator {
        let [x, y] = [place % self.width, place / self.width].map(|it| it as f64 * self.cell);
        Mercator { x: self.corner.x + x, y: self.corner.y + y }
    }

    /// Where a time crosses the sides of the square that has a point at its north-west.
    fn crossings(&self, place: usize, time: f64) -> Vec<Mercator> {
        let corners = [0, 1, self.width + 1, self.width, 0].map(|step| place + step);
        let crossing = |&[from, to]: &[usize; 2]| {
            let [start, end] = [from, to].map(|it| self.seconds[it] - time);
            ((start < 0.0) != (end < 0.0))
                .then(|| mix(self.point(from), self.point(to), start / (start - end)))
        };
        corners.array_windows().filter_map(crossing).collect()
    }
}

impl Contours {
    /// `arrivals` are the stations, each with the seconds that it takes to get there.
    pub(crate) fn of(arrivals: &[(Mercator, u32)], region: Bounds) -> Self {
        let latest = arrivals.iter().map(|it| it.1).max().unwrap_or(0);
        let is_enough = |&minutes: &u32| 60 * minutes * BANDS as u32 > latest + 300;
        let minutes = MINUTES.into_iter().find(is_enough).unwrap_or(MINUTES[MINUTES.len() - 1]);
        let step = f64::from(60 * minutes);
        let field = Field::of(arrivals, region, step * BANDS as f64);
        let bands: Vec<usize> = field.seconds.iter().map(|it| (it / step) as usize).collect();
        let (mut strips, mut edges, mut place) = (Vec::new(), Vec::new(), 0);
        for run in bands.chunks(field.width).flat_map(|row| row.chunk_by(|a, b| a == b)) {
            let (min, max) = (field.point(place), field.point(place + run.len() - 1));
            let strip = Bounds { min, max }.grown(field.cell / 2.0);
            strips.extend((run[0] < BANDS).then_some((strip, run[0])));
            place += run.len();
        }
        for place in (0..bands.len() - field.width).filter(|it| (it + 1) % field.width > 0) {
            let corners = [0, 1, field.width, field.width + 1].map(|step| bands[place + step]);
            let (least, most) =
                corners.iter().fold((BANDS, 0), |it, &b| (b.min(it.0), b.max(it.1)));
            for band in least..most.min(BANDS) {
                let crossings = field.crossings(place, step * (band + 1) as f64);
                edges.extend(crossings.as_chunks::<2>().0.iter().map(|&ends| (ends, band)));
            }
        }
        Self { minutes, strips, edges }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::railway::{around, metres};

    #[test]
    fn each_edge_is_as_far_from_a_station_as_can_be_walked_in_the_time_that_is_left() {
        let home = Mercator::from_degrees(60.0, 25.0);
        let away = Mercator { x: home.x + 6000.0 / home.metres_per_unit(), ..home };
        let contours = Contours::of(&[(home, 0), (away, 720)], around(home, 9000.0));
        assert_eq!(contours.minutes, 5);
        let mut seen = [[false; BANDS]; 2];
        for &([at, _], band) in &contours.edges {
            let times = [metres(home, at) / 1.25, 720.0 + metres(away, at) / 1.25];
            let nearer = usize::from(times[1] < times[0]);
            assert!((times[nearer] - 300.0 * (band + 1) as f64).abs() < 10.0, "{times:?}, {band}");
            seen[nearer][band] = true;
        }
        assert_eq!(seen, [[true; BANDS], [false, false, true, true, true]]);
    }
}
