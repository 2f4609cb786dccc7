//! The buildings of one tile of a real map.

use basemap::{Archive, ArchiveError, Format, Obstacle, Style, TileId};

use crate::buildings::{self, Building, Character};
use crate::chance::Seed;
use crate::output::{corner, features, metres_per_unit, side, vector};
use crate::plane::{Bounds, Grid, Index, Point, Ring, lines, point, shapes};

/// Streets within this many metres of a place say how built up it is.
const NEIGHBOURHOOD: f64 = 300.0;
const CELL_METRES: f64 = 50.0;
/// Kilometres of street to the square kilometre: along a lone country road, and in a city centre.
const STREET_DENSITIES: [f64; 2] = [5.0, 24.0];

/// A tile and the edges of its neighbours, in metres from a little beyond its corner.
struct Survey {
    bounds: Bounds,
    streets: Vec<(Vec<Point>, f64)>,
    /// Where nothing may stand.
    taken: Vec<Ring>,
    works: Vec<Ring>,
}

impl Survey {
    fn add(&mut self, obstacle: &Obstacle, place: impl Fn(&[f64; 2]) -> Point, half_width: f64) {
        let near = self.bounds.grown(50.0);
        let mut lines: Vec<Vec<_>> =
            obstacle.lines.iter().map(|line| line.iter().map(&place).collect()).collect();
        if obstacle.filled {
            // Outer rings and holes must run their own ways round, whatever the file did.
            for (nth, ring) in lines.iter_mut().enumerate() {
                if (shapes::ring_area(ring) > 0.0) != (nth == 0) {
                    ring.reverse();
                }
            }
            let rings = shapes::union(&shapes::within(&lines, near));
            match &*obstacle.kind {
                "works" => self.works.extend(rings.concat()),
                _ => self
                    .taken
                    .extend(rings.iter().flat_map(|shape| shapes::inset(shape, -1.5).concat())),
            }
            return;
        }
        for line in &lines {
            for stretch in lines::within(line, near) {
                self.taken.extend(buildings::verge(&stretch, half_width));
            }
            if &*obstacle.kind == "street" {
                let stretches = lines::within(line, self.bounds.grown(NEIGHBOURHOOD));
                self.streets.extend(stretches.into_iter().map(|stretch| (stretch, half_width)));
            }
        }
    }

    /// From 0 in the country to 1 in a city centre.
    fn density(&self) -> Grid<f64> {
        let side = self.bounds.max.x + NEIGHBOURHOOD;
        let mut metres = Grid::new((side / CELL_METRES) as usize, side, |_| 0.0);
        for &[a, b] in self.streets.iter().flat_map(|street| street.0.array_windows()) {
            let steps = (a.distance(b) / 20.0).ceil();
            for step in 0..steps as u32 {
                let cell = metres.cell_at(a.towards(b, (f64::from(step) + 0.5) / steps));
                metres[cell] += a.distance(b) / steps;
            }
        }
        let reach = (NEIGHBOURHOOD / CELL_METRES / 2.0) as usize;
        let (metres, [least, most]) = (metres.blurred(reach).blurred(reach), STREET_DENSITIES);
        metres.like(|cell| {
            (1000.0 * metres[cell] / (metres.cell * metres.cell) - least) / (most - least)
        })
    }

    fn buildings(&self, seed: Seed) -> Vec<Building> {
        let mut streets = Index::new(self.bounds);
        self.streets.iter().for_each(|(line, half_width)| streets.add_line(line, *half_width));
        let density = self.density();
        let character = |at: Point| match shapes::encloses(&self.works, at) {
            true => Character::Works,
            false => Character::Homes(density.at(at)),
        };
        let blocks = shapes::difference(&[self.bounds.ring()], &self.taken);
        let furnish = |(nth, block)| buildings::furnish(block, &streets, character, seed.nth(nth));
        blocks.iter().enumerate().flat_map(furnish).collect()
    }
}

/// `None` if the tile has buildings already, or no streets.
fn survey(archive: &Archive, style: &Style, tile: TileId) -> Result<Option<Survey>, ArchiveError> {
    let own = Obstacle::in_tile(archive, style, tile)?;
    let has = |kind: &str| own.iter().any(|obstacle| &*obstacle.kind == kind);
    if has("building") || !has("street") {
        return Ok(None);
    }
    let corner = corner(tile);
    let scale = metres_per_unit(corner.y + side(tile) / 2.0);
    let bounds = Bounds::square(point(NEIGHBOURHOOD, NEIGHBOURHOOD), side(tile) * scale);
    let mut survey = Survey { bounds, streets: Vec::new(), taken: Vec::new(), works: Vec::new() };
    for (east, south) in (0..9).map(|nth| (nth % 3 - 1, nth / 3 - 1)) {
        let (x, y) = (tile.x.wrapping_add_signed(east), tile.y.wrapping_add_signed(south));
        for obstacle in Obstacle::in_tile(archive, style, TileId { x, y, ..tile })? {
            let place = |&[x, y]: &[f64; 2]| (point(x, y) - corner) * scale + bounds.min;
            // The last digits differ from tile to tile, and from one platform to another.
            survey.add(&obstacle, place, (obstacle.half_width * scale * 4.0).round() / 4.0);
        }
    }
    Ok(Some(survey))
}

/// The encoded layer, and the number of buildings in it.
pub(super) fn building_layer(
    archive: &Archive,
    style: &Style,
    tile: TileId,
) -> Result<(Vec<u8>, u64), ArchiveError> {
    let Some(survey) = survey(archive, style, tile)? else { return Ok((Vec::new(), 0)) };
    let buildings = survey.buildings(Seed(u64::from(tile.x) << 32 | u64::from(tile.y)));
    let features: Vec<_> = buildings.iter().map(features::building).collect();
    let parts: Vec<_> = features.iter().map(|feature| feature.whole()).collect();
    let bytes = vector::layers(parts.iter(), survey.bounds, 0.0).and_then(|layers| {
        match archive.format() {
            Format::Mlt => vector::mlt(layers),
            _ => mlt_core::mvt::tile_layers_to_mvt(layers),
        }
    });
    Ok((bytes.expect("buildings have one attribute, of one type"), buildings.len() as u64))
}
