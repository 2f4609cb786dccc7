//! Streets, grown from the roads a block at a time until they meet one another or the country.

use super::quarters::{Quarters, Use};
use super::{Class, Road};
use crate::chance::{Random, Seed};
use crate::land::{Land, RIVER_HALF_WIDTH};
use crate::plane::{Grid, Index, Point, Segment, lines, ramp};
use crate::queue::Queue;

const STEP_METRES: f64 = 24.0;
/// No street goes where the ground is less built up than this, or steeper than that.
const LEAST_DENSITY: f64 = 0.055;
const STEEPEST: f64 = 0.13;

/// A street that may grow from a junction.
#[derive(Clone, Copy)]
struct Sprout {
    at: Point,
    heading: Point,
    /// Whether it runs along the long side of its blocks.
    lengthwise: bool,
    /// The street that it would lengthen.
    street: Option<usize>,
}

/// A stretch of street from one junction to the next.
struct Link {
    line: Vec<Point>,
    end: End,
}

#[derive(PartialEq)]
enum End {
    Open,
    Junction,
    Blocked,
}

pub(super) struct Streets<'a> {
    land: &'a Land,
    density: &'a Grid<f64>,
    quarters: &'a Quarters,
    seed: Seed,
    dice: Random,
    /// The class being grown.
    class: Class,
    roads: Vec<Road>,
    index: Index,
    /// Each is a segment of no length.
    junctions: Index,
    sprouts: Vec<Sprout>,
    waiting: Queue,
}

impl<'a> Streets<'a> {
    /// Adds through streets to the roads, and then side streets between those.
    pub(super) fn grow(
        land: &'a Land,
        density: &'a Grid<f64>,
        quarters: &'a Quarters,
        roads: Vec<Road>,
        seed: Seed,
    ) -> Vec<Road> {
        let mut index = Index::new(land.bounds());
        roads.iter().for_each(|road| index.add_line(&road.line, 0.0));
        let (junctions, dice) = (Index::new(land.bounds()), seed.dice());
        let (class, sprouts, waiting) = (Class::Tertiary, Vec::new(), Queue::default());
        let mut streets = Self {
            land,
            density,
            quarters,
            seed,
            dice,
            class,
            roads,
            index,
            junctions,
            sprouts,
            waiting,
        };
        for class in [Class::Tertiary, Class::Minor, Class::Minor] {
            if std::mem::replace(&mut streets.class, class) != class {
                streets.junctions = Index::new(land.bounds());
            }
            streets.sow();
            while let Some((time, sprout)) = streets.waiting.pop() {
                streets.extend(time, streets.sprouts[sprout]);
            }
        }
        streets.roads
    }

    /// The short and the long side of a block.
    fn block(&self, at: Point) -> (f64, f64) {
        let central = ramp(0.2, 0.85, self.density.at(at));
        match (self.class, self.quarters.at(at)) {
            (Class::Tertiary, _) => (620.0 - 200.0 * central, 680.0 - 220.0 * central),
            (_, Some(Use::Works)) => (150.0, 230.0),
            _ => (86.0 - 22.0 * central, 190.0 - 88.0 * central),
        }
    }

    /// Puts sprouts on both sides of every road. They start at scattered times, so that the early
    /// ones set the grain of a whole neighbourhood.
    fn sow(&mut self) {
        for road in 0..self.roads.len() {
            let (mut distance, length) = (30.0, lines::length(&self.roads[road].line));
            while distance < length {
                let (at, ahead) = lines::along(&self.roads[road].line, distance);
                distance += self.block(at).0 * self.dice.between(0.9, 1.2);
                for heading in [ahead.left(), -ahead.left()] {
                    if self.is_open(at) {
                        let time = self.dice.between(0.0, 1500.0);
                        self.plant(time, Sprout { at, heading, lengthwise: true, street: None });
                    }
                }
            }
        }
    }

    fn plant(&mut self, time: f64, sprout: Sprout) {
        self.waiting.push(time, self.sprouts.len());
        self.sprouts.push(sprout);
    }

    fn is_open(&self, at: Point) -> bool {
        let through = self.class == Class::Tertiary;
        self.density.at(at) > if through { 0.1 } else { LEAST_DENSITY }
            && self.land.steepness.at(at) < STEEPEST
            && self.quarters.at(at) != Some(Use::Park)
            && !self.land.by_sea(at, 30.0)
    }

    /// How far streets are turned at a place. Neighbours bend together, and most in the suburbs
    /// and the old centre.
    fn swirl(&self, at: Point) -> f64 {
        let density = self.density.at(at);
        let broad = self.seed.noise(at, 900.0) * 0.9;
        let winding = 0.2 + 1.1 * ramp(0.45, 0.2, density) + 0.7 * ramp(0.75, 0.9, density);
        let winding = if self.class == Class::Minor { winding } else { 0.15 };
        broad + winding * self.seed.nth(1).noise(at, 300.0)
    }

    /// Follows a sprout for a block, or a little further if that takes it to another street.
    fn survey(&mut self, sprout: Sprout, length: f64) -> Option<Link> {
        let steps = (length / STEP_METRES).ceil() as usize;
        let bridges = match self.class {
            Class::Minor if self.dice.chance(0.35) => RIVER_HALF_WIDTH,
            Class::Minor => 0.0,
            _ => 60.0,
        };
        let (mut line, first_swirl, mut wet) = (vec![sprout.at], self.swirl(sprout.at), 0);
        let mut at = sprout.at;
        for _ in 0..steps * 8 / 5 {
            let heading = sprout.heading.turned(Point::heading(self.swirl(at) - first_swirl));
            let next = at + heading * (length / steps as f64);
            let crossings = self.index.near(at, STEP_METRES).filter_map(|road| {
                Some((road.crossed(at + heading * 0.5, next + heading * 0.5)?, road))
            });
            if let Some((along, road)) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) {
                let met = at.towards(next, along) + heading * 0.5;

                if line.len() > 1 && at.distance(met) < 16.0 {
                    line.pop();
                }
                line.push(met);
                self.snap(&mut line, 0.2 * length.min(100.0));
                let square = road.direction().cross(heading).abs() > 0.7;
                let dry = self.land.river_near(met, 8.0) == 0.0;
                return (square && dry).then_some(Link { line, end: End::Junction });
            }
            let river = self.land.river_near(next, 16.0);
            wet += usize::from(river > 0.0);
            if !self.is_open(next) || river > bridges || wet > 3 + (river / 8.0) as usize {
                break;
            }
            line.push(next);
            at = next;
        }
        let mut end = if line.len() > steps { End::Open } else { End::Blocked };
        line.truncate(steps + 1);
        while line.pop_if(|last| self.land.river_near(*last, 16.0) > 0.0).is_some() {
            end = End::Blocked;
        }
        if line.len() > 1 && self.snap(&mut line, 0.25 * length.min(100.0)) {
            end = End::Junction;
        }
        (line.len() > 1).then_some(Link { line, end })
    }

    /// Swings a line so that it ends on a junction, if there is one within reach.
    fn snap(&self, line: &mut [Point], reach: f64) -> bool {
        let last = line.len() - 1;
        let Some(junction) = self.junctions.within(line[last], reach) else { return false };
        let shift = junction.a - line[last];
        for (nth, at) in line.iter_mut().enumerate() {
            *at = *at + shift * (nth as f64 / last as f64);
        }
        true
    }

    /// Whether another street runs alongside a line, too near to leave room for a block.
    fn is_crowded(&self, line: &[Point], room: f64) -> bool {
        line.array_windows().any(|&[a, b]| {
            let (at, heading) = (a.towards(b, 0.5), (b - a).unit());
            self.index.near(at, room).any(|other| {
                let apart = other.nearest(at) - at;
                let beside = apart.dot(heading).abs() < 0.4 * apart.length() + 1.0;
                apart.length() < room && beside && other.direction().dot(heading).abs() > 0.75
            })
        })
    }

    fn extend(&mut self, time: f64, sprout: Sprout) {
        let (short, long) = self.block(sprout.at);
        let length = if sprout.lengthwise { long } else { short } * self.dice.between(0.92, 1.12);
        let Some(Link { line, end }) = self.survey(sprout, length) else { return };
        let dangles = end == End::Blocked && self.class != Class::Minor && sprout.street.is_none();
        if dangles
            || lines::length(&line) < 0.5 * short.min(300.0)
            || self.is_crowded(&line, 0.68 * short)
        {
            return;
        }
        let [.., before, at] = line[..] else { return };
        // Junctions that nearly meet make a knot.
        let is_knot = |end: Point| {
            let mut near = self.junctions.near(end, 0.3 * short).map(|near| near.a.distance(end));
            near.any(|apart| (0.1..0.3 * short).contains(&apart))
        };
        if is_knot(sprout.at) || is_knot(at) {
            return;
        }
        self.index.add_line(&line, 0.0);
        for a in [sprout.at, at] {
            self.junctions.add(Segment { a, b: a, half_width: 0.0 });
        }
        let street = sprout.street.unwrap_or_else(|| {
            self.roads.push(Road { line: vec![sprout.at], class: self.class });
            self.roads.len() - 1
        });
        self.roads[street].line.extend(&line[1..]);

        let (heading, time) = ((at - before).unit(), time + length);
        let suburban = ramp(0.5, 0.15, self.density.at(at));
        let onward = match end {
            End::Open => 1.0 - if self.class == Class::Minor { 0.12 * suburban } else { 0.0 },
            End::Junction => 0.6 - 0.3 * suburban,
            End::Blocked => 0.0,
        };
        if self.dice.chance(onward) {
            self.plant(time, Sprout { at, heading, street: Some(street), ..sprout });
        }
        for heading in [heading.left(), -heading.left()] {
            if end != End::Junction && self.dice.chance(0.92 - 0.25 * suburban) {
                let lengthwise = !sprout.lengthwise;
                self.plant(time + short, Sprout { at, heading, lengthwise, street: None });
            }
        }
    }
}
