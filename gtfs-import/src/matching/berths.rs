//! Where a train could stand for each stop: at a platform, or on track that could have one.
//!
//! No two berths overlap, so stops that are close share one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use authoring::track::{Place, Span, Way, name};
use sim_deterministic::Key;
use sim_deterministic::design::Platform;

use super::{Router, Working};
use crate::feed::{Mode, Stop, Timetable, Trip};

/// How far from its stop a berth may be, in metres. A main-line station is wide.
const REACH: f64 = 150.0;
const MAIN_LINE_REACH: f64 = 250.0;
/// A berth is this much longer than its trains, and keeps this far from the ends of its link.
const OVERRUN: f64 = 10.0;
const MARGIN: f64 = 5.0;
const SHORTEST: f64 = 10.0;
/// What a berth costs, in metres of track: for each metre from its stop, for each that it is too short,
/// and for being another station's. A platform saves some, and more if it has the stop's id.
const DISTANCE: f64 = 2.0;
const SHORTFALL: f64 = 8.0;
const BORROWED: f64 = 200.0;
const MAPPED: f64 = 150.0;
const NAMED: f64 = 1000.0;

/// A stop keeps the platforms that it had until it is this many metres from them.
const MOVED: f64 = 500.0;

/// By stop and mode, the stands in both directions, each with its cost.
type Stands = BTreeMap<(usize, Mode), Vec<(Span, f64)>>;

pub(crate) struct Berths {
    all: Stands,
    /// Those that trains may stop at, where no platform may be added.
    platforms: Option<Stands>,
}

/// A berth on a link, and whose it is.
#[derive(Clone, Copy)]
enum Claim<'a> {
    Platform(&'a Platform),
    Stop(&'a Stop),
}

/// The best berth for a stop at one place, and its cost. A new one is added to the link's `taken`.
fn choose<'a>(
    (stop, length): (&'a Stop, f64),
    place: Place,
    taken: &mut Vec<([f64; 2], Claim<'a>)>,
    router: &Router<'_>,
) -> Option<([f64; 2], f64)> {
    let cost = |[from, to]: [f64; 2]| {
        // A long platform is as near as any part of it that the train would stand at.
        let along = ((from + to) / 2.0 - place.metres).abs() - (to - from - length).max(0.0) / 2.0;
        DISTANCE * libm::hypot(along.max(0.0), place.offset.metres())
            + SHORTFALL * (length - OVERRUN - (to - from)).max(0.0)
    };
    let is_near = |[from, to]: &[f64; 2]| (from - REACH..to + REACH).contains(&place.metres);
    let shared = taken.iter().filter(|it| is_near(&it.0)).map(|&(range, claim)| {
        let more = match claim {
            Claim::Platform(it) if it.stop_id.as_ref() == Some(&stop.id) => -NAMED,
            Claim::Platform(it) if it.stop_id.is_none() => -MAPPED,
            Claim::Stop(it) if it.station_name == stop.station_name => 0.0,
            Claim::Platform(_) | Claim::Stop(_) => BORROWED,
        };
        (range, cost(range) + more, None)
    });
    let starts = [0.0].into_iter().chain(taken.iter().map(|it| it.0[1]));
    let ends = taken.iter().map(|it| it.0[0]).chain([router.links[place.link].metres()]);
    let fresh = starts.zip(ends).enumerate().filter_map(|(gap, (from, to))| {
        let (from, to) = (from + MARGIN, to - MARGIN);
        let start = (place.metres - length / 2.0).min(to - length).max(from);
        let range = Some([start, to.min(start + length)])
            .filter(|it| it[1] - it[0] >= SHORTEST && is_near(it))?;
        Some((range, cost(range) + 1.0, Some(gap)))
    });
    let (range, cost, gap) = shared.chain(fresh).min_by(|a, b| a.1.total_cmp(&b.1))?;
    gap.into_iter().for_each(|gap| taken.insert(gap, (range, Claim::Stop(stop))));
    Some((range, cost))
}

impl Berths {
    /// `lengths` has the metres of each trip's train. Platforms that `stay` are kept to, and others ignored.
    pub(crate) fn find(
        timetable: &Timetable,
        lengths: &[f64],
        router: &Router<'_>,
        stays: impl Fn(&Platform) -> bool,
    ) -> Self {
        let mut longest: BTreeMap<(usize, Mode), u32> = BTreeMap::new();
        for (trip, &metres) in timetable.trips.iter().zip(lengths) {
            for call in &trip.calls {
                let entry =
                    longest.entry((call.stop, timetable.routes[trip.route].mode)).or_default();
                *entry = (metres as u32).max(*entry);
            }
        }
        let mut stops: Vec<_> = longest.into_iter().collect();
        stops.sort_by_key(|&(_, metres)| Reverse(metres));
        let platforms = |link: usize| {
            let all = router.links.platforms(router.track, link).into_iter();
            let all = all.map(|(key, range)| (range, &router.track.platforms()[&key]));
            all.filter(|it| stays(it.1)).map(|(range, it)| (range, Claim::Platform(it))).collect()
        };
        let mut taken: BTreeMap<usize, Vec<([f64; 2], Claim<'_>)>> = BTreeMap::new();
        let of_stop = |((index, mode), metres): ((usize, Mode), u32)| {
            let (stop, mut stands) = (&timetable.stops[index], Vec::new());
            for place in
                router.near(stop.at, if mode == Mode::Rail { MAIN_LINE_REACH } else { REACH }, mode)
            {
                let taken = taken.entry(place.link).or_insert_with(|| platforms(place.link));
                let chosen = choose((stop, f64::from(metres) + OVERRUN), place, taken, router);
                let both =
                    |(range, cost)| Way::both(place.link).map(|way| (Span { way, range }, cost));
                stands.extend(chosen.into_iter().flat_map(both));
            }
            ((index, mode), stands)
        };
        Self { all: stops.into_iter().map(of_stop).collect(), platforms: None }
    }

    /// Has trains stop only at platforms that exist: those that are `known` for a stop's id, and those near it
    /// that are no other stop's. A stop with none of its own may have any that are near.
    pub(crate) fn calling_only_at(
        self,
        known: &BTreeMap<&str, BTreeSet<Key<Platform>>>,
        timetable: &Timetable,
        router: &Router<'_>,
    ) -> Self {
        let of_link = |link: usize| {
            let platforms = router.links.platforms(router.track, link).into_iter();
            platforms.map(move |(key, range)| (key, Span { way: Way::both(link)[0], range }))
        };
        let spans: BTreeMap<Key<Platform>, Span> =
            router.links.numbers().flat_map(of_link).collect();
        let of_stop = |&(index, mode): &(usize, Mode)| {
            let stop = &timetable.stops[index];
            let apart = |key: &Key<Platform>| {
                let span = spans.get(key)?;
                Some((router.point(*span).metres_to(stop.at) - span.metres() / 2.0).max(0.0))
            };
            let own = known.get(&*name(&stop.id)).into_iter().flatten();
            let mut costs: BTreeMap<Key<Platform>, f64> = own
                .filter_map(|key| Some((*key, apart(key).filter(|&it| it <= MOVED)? - NAMED)))
                .collect();
            let (has_own, reach) =
                (!costs.is_empty(), if mode == Mode::Rail { MAIN_LINE_REACH } else { REACH });
            for (key, _) in
                router.near(stop.at, reach, mode).into_iter().flat_map(|it| of_link(it.link))
            {
                let is_open = !has_own || router.track.platforms()[&key].stop_id.is_none();
                costs.extend(
                    apart(&key).filter(|&it| is_open && it <= reach).map(|it| (key, DISTANCE * it)),
                );
            }
            let both = |(key, cost): (Key<Platform>, f64)| {
                [spans[&key], spans[&key].reversed()].map(|it| (it, cost))
            };
            ((index, mode), costs.into_iter().flat_map(both).collect())
        };
        Self { platforms: Some(self.all.keys().map(of_stop).collect()), ..self }
    }

    /// The stands that some workings have.
    pub(crate) fn used_by(workings: &[Working], timetable: &Timetable) -> Self {
        let mut berths: BTreeMap<_, Vec<(Span, f64)>> = BTreeMap::new();
        for working in workings {
            for (visit, call) in working.visits.iter().zip(&timetable.trips[working.trip].calls) {
                let stands = berths.entry((call.stop, working.vehicle.mode)).or_default();
                stands
                    .extend((!stands.contains(&(visit.stand, 0.0))).then_some((visit.stand, 0.0)));
            }
        }
        Self { all: berths, platforms: None }
    }

    /// Whether no platform may be added.
    pub(super) fn are_fixed(&self) -> bool {
        self.platforms.is_some()
    }

    pub(crate) fn of_call(&self, trip: &Trip, call: usize, mode: Mode) -> &[(Span, f64)] {
        let stands = self.platforms.as_ref().filter(|_| !trip.passes(call)).unwrap_or(&self.all);
        &stands[&(trip.calls[call].stop, mode)]
    }
}
