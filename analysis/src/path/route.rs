//! The track that a new train could take through its stops.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use sim_deterministic::design::{DirectedTrack, Piece, Platform, Station, UsualDirection};
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Key, Trace, World};

use super::PathRequest;
use crate::AnalysisError;
use crate::places::Gazetteer;

/// The most routes that are tried. Each avoids the platforms of those before it where it can.
const MOST: usize = 4;
/// Costs are in millimetres of track. This is what it costs to use a platform of an earlier route again, to
/// reverse, and to stand at a platform that is too short.
const REPEAT: i64 = 600_000;
const REVERSAL: i64 = 1_500_000;
const TOO_SHORT: i64 = 3_000_000;
/// Track that is used the other way, and not this way, counts so many times.
const AGAINST: i64 = 4;
/// Platforms are looked for until they cost this much more than the nearest.
const DEARER: i64 = 6_000_000;

/// One call of a route.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Halt {
    pub(super) platform: Key<Platform>,
    /// The platform's track, in the direction that the train comes in by.
    pub(super) track: Vec<DirectedTrack>,
    /// Waypoints that keep the train to its way there.
    pub(super) via: Vec<Key<Piece>>,
}

/// The cheapest way to a halt: its cost, and its place among the halts of the stop before.
struct Reached(Halt, i64, usize);

struct Search<'a> {
    world: &'a World,
    train: Millimetres,
    used: BTreeSet<DirectedTrack>,
    /// How often each piece has been the first of a platform in an earlier route.
    repeats: BTreeMap<Key<Piece>, i64>,
}

fn reversed(track: &[DirectedTrack]) -> Vec<DirectedTrack> {
    track.iter().rev().map(|way| way.reversed()).collect()
}

impl Search<'_> {
    fn cost(&self, way: DirectedTrack) -> i64 {
        let survey = self.world.design().get(way.piece).and_then(|it| it.survey);
        let opposite =
            if way.backward { UsualDirection::Forward } else { UsualDirection::Backward };
        let is_against = !self.used.contains(&way)
            && (self.used.contains(&way.reversed())
                || survey.is_some_and(|it| it.direction == opposite));
        let length = self.world.query().piece_length(way.piece).map_or(0, |it| i64::from(it.0));
        length * if is_against { AGAINST } else { 1 }
            + REPEAT * self.repeats.get(&way.piece).unwrap_or(&0)
    }

    fn fits(&self, platform: Key<Platform>) -> bool {
        self.world
            .design()
            .get(platform)
            .is_some_and(|it| self.world.query().platform_length(it) >= self.train)
    }

    /// Each platform of some stations in each direction that a train can run along it, with what it costs.
    fn halts(&self, stations: &BTreeSet<Key<Station>>) -> Vec<(Halt, i64)> {
        let platforms =
            self.world.design().iter::<Platform>().filter(|it| stations.contains(&it.1.station));
        let both = platforms.flat_map(|(key, it)| {
            [it.track.clone(), reversed(&it.track)].map(|track| (key, track))
        });
        let open =
            both.filter(|(_, track)| track.iter().all(|&way| self.world.query().may_run(way)));
        let halt = |(platform, track)| {
            (
                Halt { platform, track, via: Vec::new() },
                if self.fits(platform) { 0 } else { TOO_SHORT },
            )
        };
        open.map(halt).collect()
    }

    /// The cheapest way to each halt at the next stop.
    fn onward(
        &self,
        from: &[Reached],
        may_reverse: bool,
        stations: &BTreeSet<Key<Station>>,
    ) -> Vec<Reached> {
        let query = self.world.query();
        let mut targets: BTreeMap<DirectedTrack, (Halt, i64)> = self
            .halts(stations)
            .into_iter()
            .map(|it| (it.0.track[it.0.track.len() - 1], it))
            .collect();
        // Each entry has the way that it came by, unless it is the first of its leg.
        let mut open = BinaryHeap::new();
        for (source, Reached(halt, cost, _)) in from.iter().enumerate() {
            let back = reversed(&halt.track);
            let reverses =
                may_reverse && self.fits(halt.platform) && back.iter().all(|&it| query.may_run(it));
            for (track, cost) in [(&halt.track, *cost)]
                .into_iter()
                .chain(reverses.then_some((&back, cost + REVERSAL)))
            {
                let next = query.ways_after(track[track.len() - 1]).into_iter();
                open.extend(next.map(|way| Reverse((cost + self.cost(way), way, None, source))));
            }
        }
        let (mut came_by, mut reached) = (BTreeMap::new(), Vec::<Reached>::new());
        while let Some(Reverse((cost, way, before, source))) = open.pop() {
            if targets.is_empty() || reached.first().is_some_and(|it| cost > it.1 + DEARER) {
                break;
            }
            if came_by.contains_key(&way) {
                continue;
            }
            came_by.insert(way, before);
            if let Some((halt, more)) = targets.remove(&way) {
                let path = std::iter::successors(Some(way), |it| came_by[it]);
                let is_chosen = |it: &DirectedTrack| {
                    came_by[it].is_none_or(|it| query.ways_after(it).len() > 1)
                };
                let mut via: Vec<Key<Piece>> = path.filter(is_chosen).map(|it| it.piece).collect();
                via.reverse();
                reached.push(Reached(Halt { via, ..halt }, cost + more, source));
            }
            let next = query.ways_after(way).into_iter();
            open.extend(
                next.map(|next| Reverse((cost + self.cost(next), next, Some(way), source))),
            );
        }
        reached
    }

    /// The cheapest route, or else the stop that none reaches.
    fn cheapest(&self, stops: &[BTreeSet<Key<Station>>]) -> Result<Vec<Halt>, usize> {
        let first = |(halt, more): (Halt, i64)| {
            let cost = halt.track.iter().map(|&way| self.cost(way)).sum::<i64>() + more;
            Reached(halt, cost, 0)
        };
        let mut layers: Vec<Vec<Reached>> =
            vec![self.halts(&stops[0]).into_iter().map(first).collect()];
        for (stop, stations) in stops.iter().enumerate().skip(1) {
            let layer = self.onward(&layers[stop - 1], stop > 1, stations);
            layers.push(Some(layer).filter(|it| !it.is_empty()).ok_or(stop)?);
        }
        let last = &layers[stops.len() - 1];
        let mut place = (0..last.len()).min_by_key(|&it| last[it].1).unwrap_or(0);
        let back = |layer: &Vec<Reached>| {
            let Reached(halt, _, before) = &layer[place];
            place = *before;
            halt.clone()
        };
        let mut route: Vec<Halt> = layers.iter().rev().map(back).collect();
        route.reverse();
        Ok(route)
    }
}

/// A few routes, the best first. They keep to the direction in which `traffic` uses each track.
pub(super) fn all(
    world: &World,
    request: &PathRequest,
    traffic: &[Trace],
) -> Result<Vec<Vec<Halt>>, AnalysisError> {
    let used = traffic.iter().flat_map(|it| &it.blocks).map(|it| it.way).collect();
    let mut search =
        Search { world, train: request.stock.1.length, used, repeats: BTreeMap::new() };
    let mut routes = Vec::new();
    for _ in 0..MOST {
        let route = search.cheapest(&request.stops).map_err(|stop| {
            let gazetteer = Gazetteer::of(world);
            let name = |stop: usize| {
                request.stops[stop].first().map_or("", |&it| gazetteer.name(it)).to_owned()
            };
            AnalysisError::NoRoute(name(stop - 1), name(stop))
        })?;
        route.iter().for_each(|halt| *search.repeats.entry(halt.track[0].piece).or_default() += 1);
        routes.extend((!routes.contains(&route)).then_some(route));
    }
    Ok(routes)
}
