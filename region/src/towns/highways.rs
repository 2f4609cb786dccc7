//! The roads between places, by least cost over the terrain.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::{Class, Place, Rank, Road};
use crate::chance::Seed;
use crate::land::Land;
use crate::plane::{Grid, Point, lines, shapes};
use crate::queue::Queue;

/// Country roads go far out of their way to share one that is there. Avenues do not.
const COUNTRY_REUSE: f64 = 0.62;
const AVENUE_REUSE: f64 = 0.95;
/// A road up this slope costs twice as much as a level one.
const HARD_SLOPE: f64 = 0.045;

struct Network {
    heights: Grid<f64>,
    /// The cost of a level metre in each cell.
    going: Grid<f64>,
    /// The roads from each cell that has any.
    links: BTreeMap<usize, BTreeMap<usize, Class>>,
    paved: Grid<bool>,
    /// What a metre of road that is already there costs, against a new one.
    reuse: f64,
}

impl Network {
    fn new(land: &Land, seed: Seed) -> Self {
        let (across, side) = (land.heights.across / 2, land.heights.side());
        let going = Grid::new(across, side, |at| {
            let river = land.river_near(at, 70.0);
            let water = match () {
                () if land.by_sea(at, 75.0) => 30.0,
                () if river > 0.0 => 2.0 + river * 0.4,
                () => 0.0,
            };
            // Soft ground and other people's land, which the map does not show.
            let hindrance = libm::exp(1.3 * seed.rough(at, 1300.0, 3));
            0.5 + 0.8 * hindrance + 4.0 * land.steepness.at(at) + water
        });
        let heights = Grid::new(across, side, |at| land.heights.at(at));
        Self {
            paved: heights.like(|_| false),
            heights,
            going,
            links: BTreeMap::new(),
            reuse: COUNTRY_REUSE,
        }
    }

    /// Builds the cheapest road to a place, or with none to the nearest road.
    fn join(&mut self, from: Point, to: Option<Point>, class: Class) {
        let (start, goal) = (self.going.cell_at(from), to.map(|to| self.going.cell_at(to)));
        // The cost of reaching each cell, and the cell before it.
        let mut best = vec![(0.0, 0); self.going.values.len()];
        let mut done = vec![false; best.len()];
        let mut open = Queue::default();
        open.push(0.0, start);
        while let Some((_, cell)) = open.pop() {
            if goal.map_or(self.paved[cell], |goal| goal == cell) {
                return self.pave(cell, start, class, |cell| best[cell].1);
            }
            if std::mem::replace(&mut done[cell], true) || self.going.is_rim(cell) {
                continue;
            }
            for (near, run) in self.going.around(cell) {
                let climb = (self.heights[near] - self.heights[cell]) / run / HARD_SLOPE;
                let fresh = (self.going[near] + self.going[cell]) / 2.0 + climb * climb;
                let built = self.paved[cell] && self.links[&cell].contains_key(&near);
                let cost =
                    best[cell].0 + run * if built { self.reuse * fresh.min(1.5) } else { fresh };
                if !done[near] && (best[near].1 == 0 || cost < best[near].0) {
                    best[near] = (cost, cell);
                    let left = to.map_or(0.0, |to| self.going.middle(near).distance(to));
                    open.push(cost + COUNTRY_REUSE * left, near);
                }
            }
        }
    }

    /// Gives a town a road to a village in each direction that has no road yet, and a large one a
    /// ring road too.
    fn avenues(&mut self, town: &Place, villages: &[Place], land: &Land) {
        let radius = town.radius();
        let mut nearest: Vec<_> = villages.iter().map(|village| village.centre).collect();
        nearest.retain(|at| at.distance(town.centre) < 2.0 * radius + 3500.0);
        nearest.sort_by(|a, b| a.distance(town.centre).total_cmp(&b.distance(town.centre)));
        let overland = |from: Point, to: Point| {
            (0..=20)
                .filter(|nth| land.by_sea(from.towards(to, f64::from(*nth) / 20.0), 0.0))
                .count()
                < 3
        };
        for village in nearest.into_iter().filter(|village| overland(town.centre, *village)) {
            let gate = town.centre + (village - town.centre).unit() * (0.7 * radius);
            if !self.paved.near(gate, 0.3 * radius).any(|cell| self.paved[cell]) {
                self.join(village, Some(town.centre), Class::Secondary);
            }
        }
        let rings: &[f64] = match radius {
            2200.0.. => &[0.3, 0.72],
            1500.0.. => &[0.5],
            _ => &[],
        };
        for share in rings {
            let corner = |nth: u32| {
                town.centre + Point::heading(f64::from(nth) * TAU / 10.0) * (share * radius)
            };
            let is_firm = |at: &Point| self.going[self.going.cell_at(*at)] < 3.0;
            let corners: Vec<_> = (0..10).map(corner).filter(is_firm).collect();
            for (from, to) in shapes::edges(&corners) {
                if from.distance(to) < 1.3 * share * radius && overland(from, to) {
                    self.join(from, Some(to), Class::Secondary);
                }
            }
        }
    }

    fn pave(
        &mut self,
        mut cell: usize,
        start: usize,
        class: Class,
        before: impl Fn(usize) -> usize,
    ) {
        while cell != start {
            for (from, to) in [(cell, before(cell)), (before(cell), cell)] {
                self.paved[from] = true;
                let link = self.links.entry(from).or_default().entry(to).or_insert(class);
                *link = class.min(*link);
            }
            cell = before(cell);
        }
    }

    /// Eases out the grid's corners. At a junction the greater road keeps its line.
    fn eased(&self, land: &Land, seed: Seed) -> BTreeMap<usize, Point> {
        let is_wet = |at| land.by_sea(at, 25.0) || land.river_near(at, 25.0) > 0.0;
        let mut places: BTreeMap<_, _> =
            self.links.keys().map(|cell| (*cell, self.going.middle(*cell))).collect();
        for (cell, links) in self.links.iter().cycle().take(7 * self.links.len()) {
            let mut classes: Vec<_> = links.values().collect();
            classes.sort();
            let Some(through) = classes.get(1) else { continue };
            let pulls = links.iter().filter(|(_, class)| class <= through);
            let (sum, count) = pulls.fold((Point::default(), 0.0), |(sum, count), (near, _)| {
                (sum + places[near], count + 1.0)
            });
            let eased = places[cell].towards(sum * (1.0 / count), 0.5);

            if !is_wet(eased) || self.going[*cell] > 3.0 {
                places.insert(*cell, eased);
            }
        }
        // Lanes wander round obstacles that are too small for the grid.
        for (cell, at) in &mut places {
            let wandered = *at + seed.drift(*at, 420.0, 1) * 60.0;
            if self.links[cell].values().all(|class| *class >= Class::Tertiary) && !is_wet(wandered)
            {
                *at = wandered;
            }
        }
        places
    }

    /// The links, joined into the longest runs of one class.
    fn roads(mut self, land: &Land, seed: Seed) -> Vec<Road> {
        let places = self.eased(land, seed);
        let mut roads = Vec::new();
        for &start in places.keys() {
            while let Some(&class) = self.links[&start].values().next() {
                let mut cells = vec![start];
                for _ in 0..2 {
                    while let Some(next) = self.take_onward(&cells, class, &places) {
                        cells.push(next);
                    }
                    cells.reverse();
                }
                let line: Vec<_> = cells.iter().map(|cell| places[cell]).collect();
                roads.push(Road { line: lines::subdivided(&lines::subdivided(&line)), class });
            }
        }
        roads
    }

    /// Removes a link of a class that goes on from the last of some cells with no sharp turn.
    fn take_onward(
        &mut self,
        cells: &[usize],
        class: Class,
        places: &BTreeMap<usize, Point>,
    ) -> Option<usize> {
        let last = *cells.last()?;
        let heading = (places[&last] - places[&cells[cells.len().saturating_sub(2)]]).unit();
        let ahead = |next: &usize| (places[next] - places[&last]).unit().dot(heading);
        let onward = self.links[&last].iter().filter(|link| *link.1 == class).map(|link| *link.0);
        let next = onward
            .filter(|next| ahead(next) >= 0.0)
            .max_by(|a, b| ahead(a).total_cmp(&ahead(b)))?;
        self.links.get_mut(&last)?.remove(&next);
        self.links.get_mut(&next)?.remove(&last);
        Some(next)
    }
}

/// The pairs of places with no third nearly between them, from the shortest.
fn neighbours(places: &[Place], slack: f64) -> Vec<(&Place, &Place)> {
    let apart = |a: &Place, b: &Place| a.centre.distance(b.centre);
    let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (&places[a], &places[b])));
    let mut pairs: Vec<_> = pairs
        .filter(|(a, b)| {
            let nearer = |third: &Place| apart(a, third).max(apart(b, third)) * slack < apart(a, b);
            !places.iter().any(nearer)
        })
        .collect();
    pairs.sort_by(|one, other| apart(one.0, one.1).total_cmp(&apart(other.0, other.1)));
    pairs
}

/// `places` are in order of rank, and the first is the city.
pub(super) fn build(land: &Land, places: &[Place], seed: Seed) -> Vec<Road> {
    let mut network = Network::new(land, seed);
    let down_to = |rank: Rank| &places[..places.partition_point(|place| place.rank <= rank)];
    for town in down_to(Rank::Town).iter().skip(1).take(3) {
        network.join(town.centre, Some(places[0].centre), Class::Trunk);
    }
    for (a, b) in neighbours(down_to(Rank::Town), 1.15) {
        network.join(a.centre, Some(b.centre), Class::Primary);
    }
    network.reuse = AVENUE_REUSE;
    for town in down_to(Rank::Town) {
        network.avenues(town, &down_to(Rank::Village)[down_to(Rank::Town).len()..], land);
    }
    network.reuse = COUNTRY_REUSE;
    for (a, b) in neighbours(down_to(Rank::Village), 1.2) {
        let class = if b.rank <= Rank::Town { Class::Secondary } else { Class::Tertiary };
        network.join(a.centre, Some(b.centre), class);
    }
    for hamlet in &places[down_to(Rank::Village).len()..] {
        network.join(hamlet.centre, None, Class::Minor);
    }
    network.roads(land, seed.of("wandering"))
}
