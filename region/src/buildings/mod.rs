//! Buildings from streets: inset a block, walk its perimeter placing footprints, and clip them.
//!
//! `lot` chooses each building's kind and size.

mod lot;

pub(crate) use self::lot::Character;
use self::lot::Lot;
use crate::chance::{Random, Seed};
use crate::plane::{Bounds, Index, Point, Ring, Segment, Shape, lines, shapes};

/// The metres between a road's edge and a block.
const PAVEMENT: f64 = 1.5;
/// The metres between a block's edge and the building line.
const INSET: f64 = 0.8;
/// A turn whose cosine is less than this is a corner.
const CORNER: f64 = 0.85;
/// A longer side is split, since its character may change.
const LONGEST_SIDE: f64 = 220.0;
/// Square metres.
const SMALLEST_BUILDING: f64 = 30.0;

pub(crate) struct Building {
    pub(crate) outline: Ring,
    pub(crate) storeys: u8,
}

/// The ground that a road takes from the blocks beside it.
pub(crate) fn verge(road: &[Point], half_width: f64) -> Vec<Ring> {
    shapes::stroke(road, half_width + PAVEMENT)
}

/// The buildings of a block, along those of its sides that face one of the `streets`.
pub(crate) fn furnish(
    block: &Shape,
    streets: &Index,
    character: impl Fn(Point) -> Character,
    seed: Seed,
) -> Vec<Building> {
    let mut edge = Index::new(Bounds::around(&block[0]));
    for (a, b) in block.iter().flat_map(|ring| shapes::edges(ring)) {
        edge.add(Segment { a, b, half_width: 0.0 });
    }
    let mut site =
        Site { block, edge, dice: seed.dice(), taken: Vec::new(), buildings: Vec::new() };
    let mut fronts = Vec::new();
    for ring in shapes::inset(block, INSET).concat() {
        let first = fronts.len();
        for line in sides(&shapes::simplified(&ring, 0.15), streets) {
            let length = lines::length(&line);
            let lot = Lot::typical(character(lines::along(&line, length / 2.0).0), &mut site.dice);
            fronts.push(Front { line, lot, from: 0.0, to: length });
        }
        for before in first..fronts.len() {
            let after = if before + 1 < fronts.len() { before + 1 } else { first };
            if let Ok([before, after]) = fronts.get_disjoint_mut([before, after]) {
                site.corner(before, after);
            }
        }
    }
    // The long sides of a block have first call on its ground.
    fronts.sort_by(|a, b| (b.to - b.from).total_cmp(&(a.to - a.from)));
    fronts.iter().for_each(|front| site.row(front));
    site.buildings
}

/// The stretches of a ring that face a street, from corner to corner.
fn sides(ring: &[Point], streets: &Index) -> Vec<Vec<Point>> {
    let count = ring.len();
    let heading = |index: usize| (ring[(index + 1) % count] - ring[index % count]).unit();
    let is_corner = |index: usize| heading(index + count - 1).dot(heading(index)) < CORNER;
    let start = (0..count).find(|index| is_corner(*index)).unwrap_or(0);
    let (mut sides, mut length) = (Vec::<Vec<Point>>::new(), f64::INFINITY);
    for index in start..start + count {
        let (a, b) = (ring[index % count], ring[(index + 1) % count]);
        if streets.within(a.towards(b, 0.5), PAVEMENT + INSET + 1.0).is_none() {
            length = f64::INFINITY;
            continue;
        }
        match sides.last_mut() {
            Some(side) if length < LONGEST_SIDE && !is_corner(index) => side.push(b),
            _ => {
                sides.push(vec![a, b]);
                length = 0.0;
            }
        }
        length += a.distance(b);
    }
    sides
}

/// One side of a block.
struct Front {
    line: Vec<Point>,
    lot: Lot,
    /// The distances along it between which it is still free.
    from: f64,
    to: f64,
}

impl Front {
    /// The ground between two distances along it and two distances back from it. Neighbours share
    /// an edge exactly, even on a bend.
    fn plot(&self, along: [f64; 2], back: [f64; 2]) -> Ring {
        let [(a, a_ahead), (b, b_ahead)] = along.map(|distance| lines::along(&self.line, distance));
        quad(a, a_ahead.left(), b, b_ahead.left(), back)
    }
}

fn quad(a: Point, a_inward: Point, b: Point, b_inward: Point, [near, far]: [f64; 2]) -> Ring {
    vec![a + a_inward * near, b + b_inward * near, b + b_inward * far, a + a_inward * far]
}

/// A block that is being built on.
struct Site<'a> {
    block: &'a Shape,
    edge: Index,
    dice: Random,
    /// Convex pieces of ground that are spoken for.
    taken: Vec<(Bounds, Ring)>,
    buildings: Vec<Building>,
}

impl Site<'_> {
    fn is_free(&self, plot: &[Point]) -> bool {
        let bounds = Bounds::around(plot);
        let convex = (0..4).all(|nth| {
            let [a, b, c] = [0, 1, 2].map(|ahead| plot[(nth + ahead) % 4]);
            (b - a).cross(c - b) > 1.0
        });
        convex
            && !self
                .taken
                .iter()
                .any(|(near, other)| near.meets(bounds) && shapes::overlap(plot, other))
    }

    fn is_inside(&self, outline: &[Point]) -> bool {
        let bounds = Bounds::around(outline);
        let mut edges = self
            .edge
            .near(bounds.min.towards(bounds.max, 0.5), bounds.min.distance(bounds.max) / 2.0);
        let meets = |edge: Segment| {
            Bounds::around(&[edge.a, edge.b]).meets(bounds)
                && (shapes::edges(outline).any(|(a, b)| edge.crossed(a, b).is_some())
                    || shapes::encloses(&[outline], edge.a))
        };
        !edges.any(meets) && shapes::encloses(self.block, outline[0])
    }

    /// Builds on the largest part of some plots that is within the block, if that is most of them.
    fn build_clipped(&mut self, plots: &[Ring], storeys: u8) -> bool {
        let outline = match plots {
            [plot] if self.is_inside(plot) => Some(plot.clone()),
            _ => (shapes::intersection(plots, self.block).into_iter())
                .filter(|part| part.len() == 1)
                .max_by(|a, b| shapes::area(a).total_cmp(&shapes::area(b)))
                .map(|part| shapes::simplified(&part[0], 0.05)),
        };
        let least = SMALLEST_BUILDING.max(0.6 * shapes::ring_area(&plots[0]));
        let Some(outline) = outline.filter(|outline| shapes::ring_area(outline) >= least) else {
            return false;
        };
        self.taken.extend(plots.iter().map(|plot| (Bounds::around(plot), plot.clone())));
        self.buildings.push(Building { outline, storeys });
        true
    }

    /// Where two terraces meet, their end houses fuse into one.
    fn corner(&mut self, before: &mut Front, after: &mut Front) {
        let (ahead, onward) =
            (lines::along(&before.line, before.to).1, lines::along(&after.line, 0.0).1);
        let (sine, cosine) = (ahead.cross(onward), ahead.dot(onward));
        let meet = before.line.last() == after.line.first();
        if !(meet && sine > 0.5 && before.lot.is_terraced() && after.lot.is_terraced()) {
            return;
        }
        // Each wing reaches to where the back walls of the two terraces meet, and a little further.
        let back = |front: &Front| front.lot.setback + front.lot.depth;
        let reach = |own: &Front, other: &Front| (back(other) - back(own) * cosine) / sine + 3.0;
        let (end, start) =
            (before.to - reach(before, after).max(4.0), reach(after, before).max(4.0));
        if end < before.from || start > after.to {
            return;
        }
        let wings = [
            before.plot([end, before.to - after.lot.setback], [before.lot.setback, back(before)]),
            after.plot([before.lot.setback, start], [after.lot.setback, back(after)]),
        ];
        if wings.iter().all(|wing| self.is_free(wing))
            && self.build_clipped(&wings, before.lot.storeys)
        {
            (before.to, after.from) = (end, start);
        }
    }

    /// Divides what is left of a side into lots.
    fn row(&mut self, front: &Front) {
        let count = ((front.to - front.from) / front.lot.frontage).round() as u32;
        let frontage = (front.to - front.from) / f64::from(count);
        let uneven = if front.lot.storeys > 3 { 0.28 } else { 0.04 };
        let mut from = front.from;
        for nth in 1..=count {
            let shift = if nth < count { self.dice.between(-uneven, uneven) } else { 0.0 };
            let to = front.from + frontage * (f64::from(nth) + shift);
            let lot = front.lot.varied(&mut self.dice);
            if self.dice.chance(lot.vacancy) {
                // It stays a yard or a way through.
            } else if lot.is_terraced() {
                let plot = |depth: f64| front.plot([from, to], [lot.setback, lot.setback + depth]);
                let plots = [1.0, 0.8, 0.6].into_iter().map(|part| plot(lot.depth * part));
                if let Some(plot) = plots.into_iter().find(|plot| self.is_free(plot)) {
                    self.build_clipped(&[plot], lot.storeys);
                }
            } else {
                self.house([from, to].map(|distance| lines::along(&front.line, distance).0), lot);
            }
            from = to;
        }
    }

    /// A building that stands alone, square to the street. It is left out rather than clipped.
    fn house(&mut self, [start, end]: [Point; 2], lot: Lot) {
        const GARDEN: f64 = 1.5;
        let (ahead, width) = ((end - start).unit(), start.distance(end) * lot.share);
        let (inward, middle) = (ahead.left(), start.towards(end, 0.5));
        let (a, b) = (middle - ahead * (width / 2.0), middle + ahead * (width / 2.0));
        let mut outline = quad(a, inward, b, inward, [lot.setback, lot.setback + lot.depth]);
        let wing =
            if self.dice.chance(0.4) { lot.depth * self.dice.between(0.3, 0.5) } else { 0.0 };
        let behind = lot.setback + lot.depth + wing + 2.0 * GARDEN;
        let garden = quad(a - ahead * GARDEN, inward, b + ahead * GARDEN, inward, [1.0, behind]);
        if width * lot.depth < SMALLEST_BUILDING || !self.is_free(&garden) {
            return;
        }
        if wing > 0.0 {
            let step = outline[2].towards(outline[3], self.dice.between(0.4, 0.6));
            let (corner, steps) = match self.dice.chance(0.5) {
                true => (2, [step + inward * wing, step]),
                false => (3, [step, step + inward * wing]),
            };
            outline[corner] = outline[corner] + inward * wing;
            outline.splice(3..3, steps);
        }
        if self.is_inside(&outline) {
            self.taken.push((Bounds::around(&garden), garden));
            self.buildings.push(Building { outline, storeys: lot.storeys });
        }
    }
}
