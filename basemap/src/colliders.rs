//! What on the map stands in the way of track.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::decode::Shape;
use crate::geometry::{
    Bounds, Point, between, cross, distance, distance_to_segment, encloses, minus, nearest_fraction,
};
use crate::style::{Paint, Rule};
use crate::{Archive, ArchiveError, Mercator, Style, TileId};

/// Answers come from the map as it is drawn at this zoom, whatever a window shows.
const GAMEPLAY_ZOOM: u8 = 14;
/// The length of a path in tiles: 2,500 km at the equator.
const MAX_PATH_TILES: f64 = 1024.0;
const CACHE_BYTES: usize = 64 << 20;

/// Where a path first meets a feature that the style marks with `gameplay_collider`.
#[derive(Clone, Debug, PartialEq)]
pub struct Crossing {
    /// The value of `gameplay_collider`, such as `road`.
    pub kind: Arc<str>,
    /// The segment that meets it, counted from 0.
    pub segment: usize,
    /// The place on the path.
    pub at: Mercator,
}

/// A path was too long to check.
#[derive(Debug, thiserror::Error)]
#[error("the path is longer than {MAX_PATH_TILES} map tiles, which is too long to check at once")]
pub struct PathTooLong;

/// Answers what a path crosses. It reads tiles as it needs them, so a query may wait for the disk.
pub struct Colliders {
    archive: Archive,
    style: Style,
    /// `None` for a tile that is missing or damaged.
    tiles: HashMap<TileId, Option<Arc<[Obstacle]>>>,
    bytes: usize,
}

/// One line or polygon that a style marks with `gameplay_collider`, in Mercator units.
pub struct Obstacle {
    /// The value of `gameplay_collider`.
    pub kind: Arc<str>,
    /// A line, or a polygon's outer ring and then its holes. A ring ends on its first point.
    pub lines: Vec<Vec<[f64; 2]>>,
    /// Whether its inside counts.
    pub filled: bool,
    /// How far it reaches to each side of its lines.
    pub half_width: f64,
    depth: i8,
    bounds: Bounds,
}

impl Colliders {
    /// Reads nothing yet. Damaged tiles show in [`Archive::take_warnings`].
    pub fn new(archive: Archive, style: Style) -> Self {
        Self { archive, style, tiles: HashMap::new(), bytes: 0 }
    }

    /// What a polyline meets at a depth from -3 to 3, in order along it. A line counts with its
    /// width on the ground, and a polygon with its inside. A feature is listed once for each tile
    /// in which it is met.
    pub fn crossings(
        &mut self,
        path: &[Mercator],
        depth: i8,
    ) -> Result<Vec<Crossing>, PathTooLong> {
        let path: Vec<_> = path.iter().map(|point| [point.x, point.y]).collect();
        let length: f64 = path.array_windows().map(|&[a, b]| distance(a, b)).sum();
        if length.is_nan() || length * tiles_across() > MAX_PATH_TILES {
            return Err(PathTooLong);
        }
        let (mut crossings, mut met) = (Vec::new(), HashSet::new());
        for (segment, &[start, end]) in path.array_windows().enumerate() {
            for &[enter, leave] in tile_edges(start, end).array_windows() {
                let [x, y] = between(start, end, (enter + leave) / 2.0);
                let tile = TileId::at(Mercator { x, y }, GAMEPLAY_ZOOM);
                let Some((source, obstacles)) = self.nearest(tile) else { continue };
                let repeat = [x.floor(), 0.0];
                let [a, b] = [enter, leave].map(|t| minus(between(start, end, t), repeat));
                let reach = Bounds::around(&[a, b]);
                let mut hits: Vec<_> = (obstacles.iter().enumerate())
                    .filter(|(_, obstacle)| obstacle.depth == depth && obstacle.bounds.meets(reach))
                    .filter_map(|(index, obstacle)| Some((obstacle.met_by(a, b)?, index)))
                    .filter(|(_, index)| met.insert((source, *index)))
                    .collect();
                hits.sort_by(|a, b| a.0.total_cmp(&b.0));
                crossings.extend(hits.into_iter().map(|(t, index)| {
                    let [x, y] = between(start, end, enter + (leave - enter) * t);
                    Crossing { kind: obstacles[index].kind.clone(), segment, at: Mercator { x, y } }
                }));
            }
        }
        Ok(crossings)
    }

    /// The obstacles of a tile, or of the nearest ancestor that the archive has.
    fn nearest(&mut self, tile: TileId) -> Option<(TileId, Arc<[Obstacle]>)> {
        let (coarsest, finest) = self.archive.zooms();
        if self.bytes > CACHE_BYTES {
            (self.tiles, self.bytes) = Default::default();
        }
        (coarsest..=finest.min(tile.z)).rev().map(|z| tile.ancestor(z)).find_map(|source| {
            let obstacles = self.tiles.entry(source).or_insert_with(|| {
                let obstacles = read(&self.archive, &self.style, source)
                    .inspect_err(|cause| self.archive.report_damage(source, cause))
                    .unwrap_or_default();
                self.bytes += 64 + obstacles.iter().flatten().map(Obstacle::bytes).sum::<usize>();
                obstacles.map(Arc::from)
            });
            Some((source, obstacles.clone()?))
        })
    }
}

fn tiles_across() -> f64 {
    f64::from(GAMEPLAY_ZOOM).exp2()
}

/// The fractions of a segment at which it starts, passes from tile to tile, and ends.
fn tile_edges(start: Point, end: Point) -> Vec<f64> {
    let mut fractions = vec![0.0, 1.0];
    for axis in 0..2 {
        let [from, to] = [start, end].map(|point| point[axis] * tiles_across());
        let edges = (from.min(to).floor() as i64).saturating_add(1)..from.max(to).ceil() as i64;
        fractions.extend(edges.map(|edge| (edge as f64 - from) / (to - from)));
    }
    fractions.sort_by(f64::total_cmp);
    fractions
}

fn read(archive: &Archive, style: &Style, tile: TileId) -> Result<Option<Vec<Obstacle>>, String> {
    let metres_per_unit = tile.point([0.5; 2]).metres_per_unit();
    let placed = |line: &Vec<Point>| -> Vec<Point> {
        line.iter().map(|at| tile.exact_point(*at)).map(|at| [at.x, at.y]).collect()
    };
    let mut obstacles = Vec::new();
    let wanted = |rule: &Rule| rule.collider.is_some() && rule.zooms.contains(GAMEPLAY_ZOOM.into());
    let mut add = |rule: &Rule, lines: &[Vec<Point>], half_metres: f32| {
        let Some(collider) = &rule.collider else { return };
        let lines: Vec<_> = lines.iter().map(placed).collect();
        let half_width = f64::from(half_metres) / metres_per_unit;
        obstacles.push(Obstacle {
            kind: collider.kind.clone(),
            depth: collider.depth,
            bounds: Bounds::around(&lines.concat()).grown(half_width),
            lines,
            filled: matches!(rule.paint, Paint::Fill { .. }),
            half_width,
        });
    };
    let Some(bytes) = archive.tile(tile)? else { return Ok(None) };
    style.apply(archive.format(), &bytes, wanted, |rule, _, shape| {
        let widest = match &rule.paint {
            Paint::Strokes(all) => all.iter().map(|one| one.half_metres).reduce(f32::max),
            _ => None,
        };
        match (shape, widest) {
            (Shape::Polygons(polygons), _) => {
                polygons.iter().for_each(|rings| add(rule, rings, widest.unwrap_or(0.0)));
            }
            (Shape::Lines(lines), Some(widest)) => {
                lines.chunks(1).for_each(|line| add(rule, line, widest));
            }
            _ => {}
        }
    })?;
    Ok(Some(obstacles))
}

impl Obstacle {
    /// Those of one tile and its buffer, at every depth. A missing tile has none.
    pub fn in_tile(
        archive: &Archive,
        style: &Style,
        tile: TileId,
    ) -> Result<Vec<Self>, ArchiveError> {
        Ok(read(archive, style, tile)
            .map_err(|cause| archive.damage(tile, &cause))?
            .unwrap_or_default())
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.lines.iter().map(|l| size_of_val(l.as_slice())).sum::<usize>()
    }

    /// How far from `a` to `b` that segment first crosses this, or else comes within its width.
    fn met_by(&self, a: Point, b: Point) -> Option<f64> {
        if self.filled && encloses(&self.lines, a) {
            return Some(0.0);
        }
        let edges = || self.lines.iter().flat_map(|line| line.array_windows());
        let crossings = edges().filter_map(|&[c, d]| {
            let (path, edge, apart) = (minus(b, a), minus(d, c), minus(c, a));
            let [t, u] = [edge, path].map(|other| cross(apart, other) / cross(path, edge));
            ((0.0..=1.0).contains(&t) && (0.0..=1.0).contains(&u)).then_some(t)
        });
        // Segments that do not cross come nearest at an end of one of them.
        let grazes = edges().flat_map(|&[c, d]| {
            let ends = [0.0, 1.0, nearest_fraction(a, b, c), nearest_fraction(a, b, d)].into_iter();
            ends.filter(move |t| distance_to_segment(c, d, between(a, b, *t)) < self.half_width)
        });
        crossings.reduce(f64::min).or_else(|| grazes.reduce(f64::min))
    }
}
