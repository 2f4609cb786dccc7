//! What is in a written tile, and geometry that owes nothing to the generator's.

use basemap::{Archive, Obstacle, Style, TileId};

pub(crate) type Point = [f64; 2];

/// A line or polygon, in Mercator units.
pub(crate) fn shapes(map: &Archive, tile: TileId, style: &Style) -> Vec<Obstacle> {
    Obstacle::in_tile(map, style, tile).unwrap()
}

pub(crate) fn finest_tiles(map: &Archive) -> Vec<TileId> {
    let mut tiles = map.tiles(100_000).unwrap();
    tiles.retain(|tile| tile.z == map.zooms().1);
    tiles
}

/// A style that picks out lines, with a half-width in metres.
pub(crate) fn lines(kind: &str, layer: &str, condition: &str, half_width: f64) -> String {
    format!(
        "[StyleLine]\nsource_layer = {layer}\nand $type = line\n{condition}\npass1_color = red\n\
         pass1_half_stroke_phys_mm = {}\ngameplay_collider = {kind}\n",
        half_width * 1000.0
    )
}

/// A style that picks out polygons.
pub(crate) fn areas(kind: &str, layer: &str, condition: &str) -> String {
    format!(
        "[StyleMesh]\nsource_layer = {layer}\n{condition}\ncolor = red\ngameplay_collider = {kind}\n"
    )
}

pub(crate) fn edges(shape: &Obstacle) -> impl Iterator<Item = [Point; 2]> {
    shape.lines.iter().flat_map(|line| line.array_windows().copied())
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

pub(crate) fn between(a: Point, b: Point, part: f64) -> Point {
    [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * part)
}

pub(crate) fn distance_to_edge([a, b]: [Point; 2], at: Point) -> f64 {
    let along = (at[0] - a[0]) * (b[0] - a[0]) + (at[1] - a[1]) * (b[1] - a[1]);
    let part = if a == b { 0.0 } else { along / distance(a, b).powi(2) };
    distance(between(a, b, part.clamp(0.0, 1.0)), at)
}

pub(crate) fn gap(one: [Point; 2], other: [Point; 2]) -> f64 {
    let side = |[a, b]: [Point; 2], at: Point| {
        (b[0] - a[0]) * (at[1] - a[1]) > (b[1] - a[1]) * (at[0] - a[0])
    };
    let straddles = |edge, [a, b]: [Point; 2]| side(edge, a) != side(edge, b);
    if straddles(one, other) && straddles(other, one) {
        return 0.0;
    }
    let ends = [(one, other[0]), (one, other[1]), (other, one[0]), (other, one[1])];
    ends.into_iter().map(|(edge, at)| distance_to_edge(edge, at)).fold(f64::MAX, f64::min)
}

pub(crate) fn encloses(shape: &Obstacle, [x, y]: Point) -> bool {
    let passes = |[a, b]: &[Point; 2]| {
        (a[1] > y) != (b[1] > y) && x < between(*a, *b, (y - a[1]) / (b[1] - a[1]))[0]
    };
    shape.filled && edges(shape).filter(passes).count() % 2 == 1
}

/// The least and greatest corner of some points, moved outwards by a margin.
pub(crate) fn bounds(points: &[Point], margin: f64) -> [Point; 2] {
    let least =
        [0, 1].map(|axis| points.iter().map(|at| at[axis]).fold(f64::MAX, f64::min) - margin);
    let most =
        [0, 1].map(|axis| points.iter().map(|at| at[axis]).fold(f64::MIN, f64::max) + margin);
    [least, most]
}
