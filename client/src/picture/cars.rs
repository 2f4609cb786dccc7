//! A train close up, car by car: cabs, doors, its line's livery and the people aboard.

use std::ops::Range;

use egui::{Color32, Pos2};

use super::axes::{Axes, about, spaced};
use super::palette::{CAUTION, DANGER, OUTLINE, lit, rgb};
use super::people::{COATS, person, scatter};
use super::stroke::{Pen, Stroke};
use super::trains::Livery;
use crate::viewer::{ViewSnapshot, VisibleTrain};

/// Pixels for a metre, from which a train is drawn as cars, and from which they have their fittings.
pub(super) const LEAST_SCALE: f32 = 1.1;
const DOORS_FROM: f32 = 2.2;
const PEOPLE_FROM: f32 = 4.5;

/// In metres.
pub(super) const HALF_WIDTH: f32 = 1.5;
const CAR: f32 = 20.0;
const CAB: f32 = 3.4;
/// Half of the gap between two cars, and half the width of the saloon.
const GAP: f32 = 0.3;
const SALOON: f32 = 0.95;
/// From one passenger to the next in a full car.
const ELBOW_ROOM: f32 = 0.62;

pub(super) const WINDSCREEN: Color32 = rgb(0x16283c);
pub(super) const HEADLAMP: Color32 = rgb(0xfffbd6);
pub(super) const DOOR: Color32 = rgb(0xfdfdfd);
const FLOOR: Color32 = rgb(0xeef0f3);
const ROOF_GEAR: Color32 = rgb(0xaab2bd);
/// The floor of a train that is this full.
const CROWDED: [(f32, Color32); 2] = [(0.95, rgb(0xff9d8f)), (0.75, rgb(0xffdf8a))];
const CONTAINERS: [Color32; 5] =
    [rgb(0xb5482f), rgb(0x2f6496), rgb(0xd9dbd6), rgb(0x3f7d58), rgb(0xd89a2b)];

/// One end of a car.
#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    Gangway,
    /// With the colour of its lamps, which are out where it is coupled.
    Cab(Option<Color32>),
}

#[derive(Debug, PartialEq)]
struct Car {
    /// Metres behind the front of the train.
    behind: Range<f32>,
    /// Its front and its rear.
    ends: [End; 2],
}

/// The cars of a train of so many metres and units, from its front.
fn formation(length: f32, units: u32, is_coupled: [bool; 2]) -> impl Iterator<Item = Car> {
    let in_unit = (length / units as f32 / CAR).round().max(1.0) as u32;
    let count = in_unit * units;
    (0..count).map(move |car| {
        let end = |joint: u32, lamp, is_coupled: bool| match joint % in_unit {
            0 => End::Cab((joint.is_multiple_of(count) && !is_coupled).then_some(lamp)),
            _ => End::Gangway,
        };
        let [front, rear] = [car, car + 1].map(|joint| length * joint as f32 / count as f32);
        let ends = [end(car, HEADLAMP, is_coupled[0]), end(car + 1, DANGER, is_coupled[1])];
        Car { behind: front..rear, ends }
    })
}

/// What a car is for.
#[derive(Clone, Copy)]
enum Body {
    /// With the share of its places that are taken, unless the world has no passengers.
    Coach {
        load: Option<f32>,
        are_doors_open: bool,
    },
    Locomotive,
    Wagon,
}

/// One car being drawn, with `x` back from its front.
struct Painter<'a> {
    strokes: &'a mut Vec<Stroke>,
    axes: Axes,
    length: f32,
    colour: Color32,
    /// What tells its people or its container from those of other cars.
    seed: u64,
}

impl Painter<'_> {
    /// The axes at each end, with `x` into the car.
    fn ends(&self) -> [Axes; 2] {
        [self.axes, self.axes.moved(self.length, 0.0).reversed()]
    }

    /// The body, and so many pixels more all round. An end with a cab has a round nose.
    fn shell(&mut self, ends: [End; 2], beyond: f32, colour: Color32) {
        let (tip, more) = (GAP - beyond * self.axes.pixel(), beyond / self.axes.across.length());
        let (across, [front, rear]) =
            (about(0.0, HALF_WIDTH + more), ends.map(|it| it != End::Gangway));
        let (nose, square) = (1.25 + more, 0.3 + more);
        let radius = if front || rear { nose } else { square };
        self.strokes.push(self.axes.rounded(
            tip..self.length - tip,
            across.clone(),
            radius,
            colour,
        ));
        if front != rear {
            let axes = self.ends()[usize::from(front)];
            self.strokes.push(axes.rounded(tip..self.length / 2.0, across, square, colour));
        }
    }

    fn cab(&mut self, axes: Axes, lamps: Option<Color32>) {
        // The roof cuts the glass to a crescent.
        self.strokes.push(axes.rounded(1.0..CAB, about(0.0, 1.2), 0.9, WINDSCREEN));
        self.strokes.push(axes.rounded(2.4..CAB + 1.0, about(0.0, 1.3), 0.5, self.colour));
        let radius = (0.9 / axes.across.length()).max(0.22);
        for y in [-0.62, 0.62] {
            self.strokes.push(axes.disc(0.68, y, radius + 0.1, OUTLINE));
            self.strokes.extend(lamps.map(|colour| axes.disc(0.68, y, radius, colour)));
        }
    }

    fn doors(&mut self, saloon: &Range<f32>, are_open: bool) {
        let colour = if are_open { CAUTION } else { DOOR };
        for x in spaced(saloon.clone(), 7.5) {
            let door = |y: f32| self.axes.rect(about(x, 0.65), about(y, 0.18), colour);
            self.strokes.extend([0.18 - HALF_WIDTH, HALF_WIDTH - 0.18].map(door));
        }
    }

    /// The people in rows, as many as the share that is taken. From afar they are a bar that grows.
    fn passengers(&mut self, saloon: Range<f32>, load: f32) {
        let (axes, length) = (self.axes, saloon.end - saloon.start - 0.4);
        if axes.pixel() > PEOPLE_FROM.recip() {
            let taken = saloon.start + 0.2..saloon.start + 0.2 + length * load;
            return self
                .strokes
                .extend((load > 0.0).then(|| axes.rect(taken, about(0.0, 0.4), COATS[0])));
        }
        let rows = spaced(saloon.start + 0.2..saloon.end - 0.2, ELBOW_ROOM);
        let places = rows.flat_map(|x| [-1.0, 0.0, 1.0].map(|y| (x, 0.58 * y)));
        let mut places: Vec<_> = (self.seed << 12..).zip(places).collect();
        places.sort_by_cached_key(|&(seed, _)| scatter(seed)[0].to_bits());
        for &(seed, (x, y)) in &places[..(load * places.len() as f32).ceil() as usize] {
            person(self.strokes, axes.at(x, y), axes.pixel().recip(), seed);
        }
    }

    /// The fans and boxes on a roof.
    fn roof_gear(&mut self, roof: Range<f32>) {
        for x in spaced(roof, 8.0) {
            self.strokes.push(self.axes.rounded(about(x, 1.4), about(0.0, 0.5), 0.15, ROOF_GEAR));
            if self.axes.pixel() <= PEOPLE_FROM.recip() {
                let fan = |along| self.axes.disc(x + along, 0.0, 0.34, lit(ROOF_GEAR, -0.3));
                self.strokes.extend([-0.6, 0.6].map(fan));
            }
        }
    }

    fn wagon(&mut self) {
        self.shell([End::Gangway; 2], 0.8, OUTLINE);
        self.shell([End::Gangway; 2], 0.0, lit(self.colour, -0.5));
        let half = self.length / 2.0;
        for (place, x) in [(0, 0.9..half - 0.2), (3, half + 0.2..self.length - 0.9)] {
            let colour = CONTAINERS[((self.seed * self.seed % 11 + place) % 5) as usize];
            self.strokes.push(self.axes.rect(x, about(0.0, 1.2), colour));
        }
    }

    fn car(&mut self, ends: [End; 2], body: Body) {
        let ends = match body {
            Body::Wagon => return self.wagon(),
            Body::Locomotive => [ends[0], End::Cab(None)],
            Body::Coach { .. } => ends,
        };
        self.shell(ends, 0.8, OUTLINE);
        self.shell(ends, 0.0, self.colour);
        for (axes, end) in self.ends().into_iter().zip(ends) {
            if let End::Cab(lamps) = end {
                self.cab(axes, lamps);
            }
        }
        let [front, rear] = ends.map(|end| if end == End::Gangway { 1.0 } else { CAB + 0.3 });
        let saloon = front..self.length - rear;
        if saloon.is_empty() {
            return;
        }
        let Body::Coach { load, are_doors_open } = body else { return self.roof_gear(saloon) };
        let crowded = CROWDED.into_iter().find(|&(from, _)| load >= Some(from));
        let (floor, half) = (
            crowded.map_or(FLOOR, |it| it.1),
            if self.axes.pixel() <= PEOPLE_FROM.recip() { SALOON } else { 0.7 },
        );
        self.strokes.push(self.axes.rounded(saloon.clone(), about(0.0, half), 0.3, floor));
        let has_fittings = self.axes.pixel() <= DOORS_FROM.recip();
        if has_fittings {
            self.doors(&saloon, are_doors_open);
        }
        match load {
            Some(load) => self.passengers(saloon, load),
            None if has_fittings => self.roof_gear(saloon),
            None => {}
        }
    }
}

fn point(pen: &Pen, snapshot: &ViewSnapshot, train: &VisibleTrain, metres: f64) -> Option<Pos2> {
    let mut point = None;
    snapshot
        .along(train, metres..metres, &mut |curve| point = Some(pen.projection.point(curve.0[0])));
    point
}

/// Each car is a straight body with its ends on the track.
pub(super) fn draw(
    pen: &mut Pen,
    snapshot: &ViewSnapshot,
    train: &VisibleTrain,
    front: f64,
    Livery { thing, colour, glow, half }: Livery,
) {
    let (projection, railway, shadow) = (pen.projection, &snapshot.railway, pen.palette.shadow);
    let Some(stock) = snapshot.stock(train.train) else { return };
    let has_passengers = railway.design().company().passengers.is_some();
    let load = has_passengers.then(|| (train.aboard as f32 / stock.capacity.0 as f32).min(1.0));
    let are_doors_open = train.summary.assignment.is_some_and(|work| work.is_calling);

    let mut placed = Vec::new();
    let cars = formation(stock.length.0 as f32 / 1000.0, stock.units.into(), train.is_coupled);
    // What is still in its depot is not drawn.
    for (number, car) in
        (0..).zip(cars).take_while(|it| f64::from(it.1.behind.start + CAB) < train.length)
    {
        let [ahead, behind] = [car.behind.start, car.behind.end]
            .map(|behind| (front - f64::from(behind).min(train.length)).max(0.0));
        let [Some(from), Some(to)] = [ahead, behind].map(|at| point(pen, snapshot, train, at))
        else {
            continue;
        };
        if from != to && projection.shows(from, from.distance(to) + 4.0 * half) {
            let axes = Axes::new(from, to - from, projection.metre);
            let axes = Axes { across: axes.across.normalized() * half / HALF_WIDTH, ..axes };
            let depth = snapshot.depth_under(train, behind - 1.0..ahead + 1.0);
            placed.push((number, car.ends, axes, from.distance(to) / projection.metre, depth));
            pen.marks.push((thing, [from, to], half));
        }
    }
    for &(number, _, axes, length, depth) in &placed {
        let (strokes, whole) = (pen.at_depth(depth), [axes.origin, axes.at(length, 0.0)]);
        strokes.push(match glow {
            Some((colour, beyond)) => Stroke::new(whole, half + beyond, colour),
            None => {
                axes.shadow(1.6).rounded(GAP..length - GAP, about(0.0, HALF_WIDTH), 0.8, shadow)
            }
        });
        if number > 0 || train.is_coupled[0] {
            strokes.push(axes.rect(about(0.0, 1.0), about(0.0, 0.7), lit(OUTLINE, 0.15)));
        }
    }
    for (number, ends, axes, length, depth) in placed {
        let body = match (stock.capacity.0, ends[0]) {
            (0, End::Cab(_)) => Body::Locomotive,
            (0, End::Gangway) => Body::Wagon,
            _ => Body::Coach { load, are_doors_open },
        };
        let seed = u64::from(train.train % 1024) << 8 | number;
        Painter { strokes: pen.at_depth(depth), axes, length, colour, seed }.car(ends, body);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(length: f32, units: u32, is_coupled: [bool; 2]) -> Vec<[End; 2]> {
        formation(length, units, is_coupled).map(|car| car.ends).collect()
    }

    #[test]
    fn each_unit_has_a_cab_at_both_ends_and_only_the_outermost_are_lit() {
        let [head, tail, unlit] = [Some(HEADLAMP), Some(DANGER), None].map(End::Cab);
        let way = End::Gangway;
        assert_eq!(ends(12.0, 1, [false; 2]), [[head, tail]]);
        assert_eq!(
            ends(80.0, 2, [false; 2]),
            [[head, way], [way, unlit], [unlit, way], [way, tail]]
        );
        assert_eq!(ends(40.0, 1, [true, false]), [[unlit, way], [way, tail]]);
        assert_eq!(formation(130.0, 3, [false; 2]).last().unwrap().behind.end, 130.0);
    }
}
