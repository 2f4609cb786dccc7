//! Matching whole trips to the track: the cheapest chain of berths and legs, by Viterbi's method.
//!
//! Trips with the same stops and shape are matched once. The busiest go first, and each then avoids
//! running against the others, which settles the direction of each track in a few rounds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use authoring::earth::LatLon;
use authoring::quoting::quoted;
use authoring::stock::Class;
use authoring::track::{Span, Way};
use sim_deterministic::Key;
use sim_deterministic::design::{Platform, Usage};

use super::{Berths, Beyond, Leg, Limits, Router, Vehicle};
use crate::feed::{Stop, Timetable};
use crate::hops::{self, Hop};

const ROUNDS: usize = 3;
/// A leg may be this many times as long as its hop and this many metres more, or what can be run in
/// its time at this many metres a second.
const DETOUR: (f64, f64, f64) = (2.0, 1000.0, 20.0);
/// An end of the track is an edge of the map for a trip if going by it is no more of a detour than this.
const BY_THE_EDGE: (f64, f64) = (1.25, 1000.0);
/// What a metre beyond the map costs, and what it costs to start or end at a platform instead, which
/// is only for a trip that has no edge.
const OFF_MAP: f64 = 1.8;
const NO_EDGE: f64 = 1e7;
/// A berth this many metres from the edge is at it, so its trains can have any platform there.
const AT_THE_EDGE: f64 = 600.0;

/// The track that a trip had, and keeps to if it can.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Guide {
    /// For each call.
    pub(crate) platforms: Vec<Option<Key<Platform>>>,
    /// The link that it took at each set of points.
    pub(crate) links: BTreeSet<usize>,
}

/// The stop that a trip has no way to, and why.
type Unmatched = (usize, String);

/// Trips that are alike but for their times.
pub(super) struct Pattern {
    pub(super) trips: Vec<usize>,
    pub(super) vehicle: Vehicle,
    hops: Vec<Hop>,
    beyond: [Option<Beyond>; 2],
    guide: Option<Guide>,
}

/// A stand, and the leg to it.
type Link = (Span, Option<Rc<Leg>>);

pub(super) struct Matched {
    pub(super) entry: Option<Span>,
    pub(super) calls: Vec<Link>,
    pub(super) exit: Option<(Span, Rc<Leg>)>,
}

/// One way of having got to a stand.
struct State {
    link: Link,
    cost: f64,
    /// Its place in the layer before, if it comes from that.
    before: Option<usize>,
}

fn costs(layer: &[State]) -> Vec<(Span, f64)> {
    layer.iter().map(|state| (state.link.0, state.cost)).collect()
}

fn named(stop: &Stop) -> String {
    format!("stop {} ({})", quoted(&stop.id), quoted(&stop.name))
}

/// The dead ends of running lines, each as the track that leads to it and its place.
fn dead_ends(router: &Router<'_>) -> Vec<(Span, LatLon)> {
    let ways = router
        .links
        .numbers()
        .filter(|&link| router.usage(link) == Usage::Running)
        .flat_map(Way::both);
    let end = |way: Way| router.links.whole(way);
    let ends = ways.filter(|&way| router.links.after(way).is_empty()).map(end);
    ends.map(|it| (it, router.links.point(router.track, it.way.link, it.end()))).collect()
}

impl Pattern {
    pub(super) fn all(
        timetable: &Timetable,
        (beyond, guides): (&[[Option<Beyond>; 2]], &[Option<Guide>]),
        classes: &[Class],
    ) -> Vec<Self> {
        let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, trip) in timetable.trips.iter().enumerate() {
            let vehicle =
                Vehicle { mode: timetable.routes[trip.route].mode, class: classes[trip.route] };
            let stops: Vec<_> =
                (0..trip.calls.len()).map(|it| (trip.calls[it].stop, trip.passes(it))).collect();
            let ends = beyond[index].map(|end| end.map(|end| end.stop));
            alike
                .entry((vehicle, stops, trip.shape, (ends, &guides[index])))
                .or_default()
                .push(index);
        }
        let shapes = hops::courses(timetable);
        let pattern = |((vehicle, _, shape, _), trips): ((_, _, Option<usize>, _), Vec<usize>)| {
            let trip = &timetable.trips[trips[0]];
            let hops = hops::of(timetable, trip, 0..trip.calls.len(), shape.map(|it| &shapes[it]));
            Self { vehicle, hops, beyond: beyond[trips[0]], guide: guides[trips[0]].clone(), trips }
        };
        let mut patterns: Vec<Self> = alike.into_iter().map(pattern).collect();
        patterns.sort_by_key(|pattern| Reverse(pattern.trips.len()));
        patterns
    }

    /// The stands from which it could leave the map between a stop and the next, each with its cost.
    fn edges(
        &self,
        (inside, beyond): (LatLon, Beyond),
        ends: &[(Span, LatLon)],
    ) -> Vec<(Span, f64)> {
        let longest = BY_THE_EDGE.0 * inside.metres_to(beyond.at) + BY_THE_EDGE.1;
        let leads_there = |it: &&(Span, LatLon)| {
            let outside = it.1.metres_to(beyond.at);
            inside.metres_to(it.1) + outside <= longest && outside < inside.metres_to(beyond.at)
        };
        let edge = |&(whole, at): &(Span, LatLon)| {
            let room = (self.vehicle.metres() + 10.0).min(whole.metres());
            let stand =
                Span::between(whole.way, whole.end() - whole.way.sign() * room, whole.end());
            (
                if beyond.is_before { stand.reversed() } else { stand },
                OFF_MAP * at.metres_to(beyond.at),
            )
        };
        ends.iter().filter(leads_there).map(edge).collect()
    }

    fn find(
        &self,
        timetable: &Timetable,
        (router, berths): (&Router<'_>, &Berths),
        (ends, guide): (&[(Span, LatLon)], Option<&Guide>),
    ) -> Result<Matched, Unmatched> {
        let (trip, vehicle) = (&timetable.trips[self.trips[0]], self.vehicle);
        let stop = |call: usize| &timetable.stops[trip.calls[call].stop];
        let open = |call: usize| {
            let kept = guide.and_then(|it| it.platforms[call]);
            let stands = berths.of_call(trip, call, vehicle.mode).iter().copied();
            let is_kept = |it: &(Span, f64)| kept.is_some() && router.platform_at(it.0) == kept;
            let own: Vec<(Span, f64)> = stands.clone().filter(is_kept).collect();
            if own.is_empty() { stands.collect() } else { own }
        };
        let open: Vec<Vec<(Span, f64)>> = (0..trip.calls.len()).map(open).collect();
        let stands = |call: usize| &open[call][..];
        if let Some(call) = open.iter().position(Vec::is_empty).filter(|_| berths.are_fixed()) {
            return Err((
                trip.calls[call].stop,
                format!("no platform is at {}", named(stop(call))),
            ));
        }
        let fresh = |more: f64| {
            move |&(stand, cost): &(Span, f64)| State {
                link: (stand, None),
                cost: cost + more,
                before: None,
            }
        };
        let limits = |metres: f64, may_reverse: bool| Limits {
            vehicle,
            metres,
            wrong_way: f64::INFINITY,
            reversal: may_reverse.then(|| vehicle.reversal_cost()),
            shunts: false,
            shape: None,
            keeps_to: guide.map(|it| &it.links),
        };
        // The states at some stands, and where the search came nearest to a point if it reached none.
        let step = |layer: &[State], to: &[(Span, f64)], limits: Limits<'_>, near: LatLon| {
            let targets: Vec<Span> = to.iter().map(|it| it.0).collect();
            let search = router.search(&costs(layer), &targets, limits);
            let state = |(index, &(stand, own)): (usize, &(Span, f64))| {
                let (before, leg) = search.leg(index)?;
                let (cost, leg) = (
                    leg.cost + own,
                    Leg::new(leg.spans, leg.metres, leg.cost - layer[before].cost),
                );
                Some(State { link: (stand, Some(Rc::new(leg))), cost, before: Some(before) })
            };
            let states: Vec<State> = to.iter().enumerate().filter_map(state).collect();
            let nearest = states.is_empty().then(|| search.nearest(near)).flatten();
            (states, nearest)
        };
        let apart = |call: usize, beyond: Beyond| stop(call).at.metres_to(beyond.at);

        let mut layers: Vec<Vec<State>> = vec![Vec::new(), Vec::new()];
        if let Some(from) = self.beyond[0] {
            layers[0] = self.edges((stop(0).at, from), ends).iter().map(fresh(0.0)).collect();
            layers[1] = step(
                &layers[0],
                stands(0),
                limits(DETOUR.0 * apart(0, from) + DETOUR.1, false),
                from.at,
            )
            .0;
        }
        let more = self.beyond[0].map_or(0.0, |from| OFF_MAP * apart(0, from) + NO_EDGE);
        layers[1].extend(stands(0).iter().map(fresh(more)));
        for (call, hop) in self.hops.iter().enumerate() {
            let seconds = f64::from(trip.calls[call + 1].arrival - trip.calls[call].departure);
            let longest = (DETOUR.0 * hop.course.metres() + DETOUR.1).max(DETOUR.2 * seconds);
            let shape = hop.is_shaped.then_some(&hop.course);
            let limits = Limits { shape, ..limits(longest, !trip.passes(call)) };
            let (states, nearest) =
                step(&layers[call + 1], stands(call + 1), limits, stop(call + 1).at);
            if states.is_empty() {
                let place = match nearest {
                    Some((at, true)) => format!("the track ends at {at}"),
                    Some((at, false)) => format!("it gets no nearer than {at}"),
                    None => format!("there is no room for a train at {}", stop(call).at),
                };
                let (from, to) = (named(stop(call)), named(stop(call + 1)));
                let why = format!(
                    "no track of up to {:.1} km leads from {from} to {to}: {place}",
                    longest / 1000.0
                );
                return Err((trip.calls[call + 1].stop, why));
            }
            layers.push(states);
        }
        let cheapest = |layer: &[State]| {
            (0..layer.len()).min_by(|&a, &b| layer[a].cost.total_cmp(&layer[b].cost))
        };
        let (last, layer) = (trip.calls.len() - 1, &layers[layers.len() - 1]);
        let no_room = || {
            (
                trip.calls[last].stop,
                format!("there is no room for a train at {}", named(stop(last))),
            )
        };
        let (mut place, mut exit) = (cheapest(layer).ok_or_else(no_room)?, None);
        if let Some(to) = self.beyond[1] {
            let edges = self.edges((stop(last).at, to), ends);
            let (edges, _) =
                step(layer, &edges, limits(DETOUR.0 * apart(last, to) + DETOUR.1, true), to.at);
            let without = layer[place].cost + OFF_MAP * apart(last, to) + NO_EDGE;
            if let Some(State { link: (stand, Some(leg)), before: Some(before), .. }) =
                cheapest(&edges).map(|it| &edges[it]).filter(|it| it.cost < without)
            {
                (place, exit) =
                    (*before, Some((*stand, leg.clone())).filter(|_| leg.metres > AT_THE_EDGE));
            }
        }
        let (mut calls, mut place) = (Vec::new(), Some(place));
        for layer in layers[1..].iter().rev() {
            let state = &layer[place.expect("only a first call has no stand before it")];
            calls.push(state.link.clone());
            place = state.before;
        }
        calls.reverse();
        calls[0].1.take_if(|leg| leg.metres <= AT_THE_EDGE);
        let place = place.filter(|_| calls[0].1.is_some());
        Ok(Matched { entry: place.map(|place| layers[0][place].link.0), calls, exit })
    }
}

impl Matched {
    fn note(&self, router: &mut Router<'_>, count: i32) {
        let legs = self
            .calls
            .iter()
            .filter_map(|call| call.1.as_ref())
            .chain(self.exit.as_ref().map(|it| &it.1));
        legs.for_each(|leg| router.note(&leg.spans, count));
    }
}

/// The track of each pattern, or why it has none. The router is left knowing them all.
pub(super) fn match_all(
    patterns: &[Pattern],
    timetable: &Timetable,
    router: &mut Router<'_>,
    berths: &Berths,
) -> Vec<Result<Matched, Unmatched>> {
    let ends = dead_ends(router);
    let mut matches: Vec<Result<Matched, Unmatched>> =
        patterns.iter().map(|_| Err(Unmatched::default())).collect();
    for round in 0..ROUNDS {
        for (pattern, matched) in patterns
            .iter()
            .zip(&mut matches)
            .filter(|it| round == 0 || it.1.is_ok() && it.0.guide.is_none())
        {
            matched.iter().for_each(|old| old.note(router, -1));
            let find = |guide| pattern.find(timetable, (router, berths), (&ends, guide));
            let guided = pattern.guide.as_ref().and_then(|guide| find(Some(guide)).ok());
            let found = guided.map_or_else(|| find(None), Ok);
            if found.is_ok() || round == 0 {
                *matched = found;
            }
            matched.iter().for_each(|new| new.note(router, 1));
        }
    }
    matches
}
