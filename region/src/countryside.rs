//! Fields, woods, moors and beaches.

use rayon::prelude::*;

use crate::chance::Seed;
use crate::land::{BANK, Land, River};
use crate::plane::{Grid, Point, Ring, Shape, lines, point, ramp, shapes};
use crate::towns::Towns;

/// Half the width in metres of the hedge between two fields.
const HEDGE: f64 = 2.5;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cover {
    Arable,
    Meadow,
    Wood,
    Bank,
    Heath,
    Beach,
}

/// Each patch of ground with its cover, in the order of drawing.
pub(crate) fn cover(land: &Land, towns: &Towns, seed: Seed) -> Vec<(Cover, Vec<Ring>)> {
    let (heights, side) = (&land.heights, land.heights.side());
    let steepness = land.steepness.blurred(2);
    let highest = heights.values.iter().copied().fold(0.0, f64::max);
    let tree_line = (0.52 * highest).max(220.0);
    let above_trees =
        |at: Point| heights.at(at) / tree_line - 1.0 + 0.35 * seed.rough(at, 1300.0, 3);

    // Trees are left where ploughing is hard: on slopes, on poor soil and far from a village.
    let near_town =
        towns.spread.density.like(|cell| towns.spread.density[cell].min(0.1)).blurred(5);
    let soil = seed.of("soil");
    let wooded = Grid::new(heights.across, side, |at| match heights.at(at) {
        ..=0.0 => -1.0,
        height => {
            let hard = 0.8 * ramp(0.02, 0.14, steepness.at(at)) + soil.rough(at, 2600.0, 5);
            hard - 0.36 - 25.0 * near_town.at(at) - ramp(3.0, 0.0, height)
        }
    });
    let moor = Grid::new(heights.across, side, |at| match heights.at(at) {
        height if height < tree_line / 2.0 => -1.0,
        _ => above_trees(at),
    });
    let woods = wooded.like(|cell| wooded[cell].min(-moor[cell])).outlines(0.0, 15_000.0);
    let wild = wooded.like(|cell| wooded[cell].max(moor[cell])).outlines(0.0, 15_000.0);

    let mut taken = [wild, towns.ground.concat()].concat();
    for road in &towns.roads[..towns.highways] {
        let line = lines::simplified(&road.line, 1.5);
        taken.extend(shapes::stroke(&line, road.class.half_width() + 4.0));
    }
    let bank =
        |river: &River| shapes::union(&[shapes::simplified(&river.outline(0, BANK), 1.0)]).concat();
    let banks: Vec<_> = land.rivers.iter().map(bank).collect();
    taken.extend(banks.concat());
    let inland: Vec<_> = land.coast.iter().map(|ring| shapes::simplified(ring, 2.0)).collect();
    let farmland = shapes::difference(&shapes::inset(&inland, 25.0).concat(), &taken);
    let farm = |(number, shape): (usize, Shape)| {
        let mut fields = Vec::new();
        enclose(shape, seed.of("fields").nth(number), &mut |field, seed| {
            let at = shapes::centre(&field[0]);
            let damp = if land.river_near(at, 130.0) > 0.0 { 0.4 } else { 0.0 };
            let grazing = 0.2 + damp + 5.0 * steepness.at(at) + 0.5 * soil.noise(at, 4000.0);
            let copse = 0.025 + 0.3 * ramp(-0.25, 0.0, wooded.at(at));
            let cover = match seed.of("crop").fraction() {
                luck if luck < copse => Cover::Wood,
                luck if luck < copse + grazing => Cover::Meadow,
                _ => Cover::Arable,
            };
            fields.push((cover, field));
        });
        fields
    };
    let mut cover: Vec<_> = farmland.into_par_iter().enumerate().flat_map_iter(farm).collect();
    cover.extend(banks.into_iter().map(|bank| (Cover::Bank, bank)));
    cover.push((Cover::Heath, moor.outlines(0.0, 15_000.0)));
    cover.push((Cover::Wood, woods));
    cover.push((Cover::Beach, beaches(land, seed.of("beaches"))));
    cover
}

/// Sand gathers on low shores that face the open sea.
fn beaches(land: &Land, seed: Seed) -> Vec<Ring> {
    let heights = &land.heights;
    let sea = heights.like(|cell| if heights[cell] > 0.0 { 0.0 } else { 1.0 });
    let (open, near) = (sea.blurred(12), sea.blurred(2));
    let sand = heights.like(|cell| match near[cell] {
        ..0.01 | 0.99.. => 0.0,
        near => {
            let supply = ramp(-0.15, 0.15, seed.noise(heights.middle(cell), 3000.0));
            near * supply * ramp(0.25, 0.45, open[cell]) * ramp(5.0, 2.0, heights[cell])
        }
    });
    sand.outlines(0.16, 20_000.0)
}

/// Halves ground again and again, square to its edges, until each part is the size of a field.
fn enclose(shape: Shape, seed: Seed, found: &mut impl FnMut(Shape, Seed)) {
    let (area, mut dice) = (shapes::area(&shape), seed.dice());
    if area < dice.between(5e4, 22e4) {
        if area > 2500.0 {
            found(shape, seed);
        }
        return;
    }
    // Four times an edge's angle is the same for all four sides of a rectangle.
    let grain = shapes::edges(&shape[0]).fold(Point::default(), |sum, (a, b)| {
        let twice = (b - a).unit().turned((b - a).unit());
        sum + twice.turned(twice) * a.distance(b)
    });
    let axis = Point::heading(libm::atan2(grain.y, grain.x) / 4.0 + dice.between(-0.09, 0.09));
    let span = |axis: Point| {
        let along = shape[0].iter().map(|at| at.dot(axis));
        along.fold(point(f64::MAX, f64::MIN), |span, at| point(span.x.min(at), span.y.max(at)))
    };
    let length = |axis| span(axis).y - span(axis).x;
    let axis = if length(axis) > length(axis.left()) { axis } else { axis.left() };
    let middle = axis * (span(axis).x + length(axis) * dice.between(0.36, 0.64));
    for (half, inward) in [axis, -axis].into_iter().enumerate() {
        let edge = middle + inward * HEDGE;
        let is_kept = |at: Point| (at - edge).dot(inward) >= 0.0;
        let crossings =
            shapes::edges(&shape[0]).filter(|(a, b)| is_kept(*a) != is_kept(*b)).count();
        let rings: Vec<_> = shape.iter().map(|ring| shapes::cut(ring, edge, inward)).collect();
        let parts =
            if rings.len() == 1 && crossings == 2 { vec![rings] } else { shapes::union(&rings) };
        for (nth, part) in parts.into_iter().enumerate() {
            enclose(part, seed.nth(2 * nth + half), found);
        }
    }
}
