//! Where one line goes: its stops, and the track between them.

use std::f64::consts::TAU;

use basemap::Mercator;
use editor_predictor::IndexedWorld;
use sim_deterministic::design::{Design, Line, Piece, Platform, Run, Station, Stop, StopAt};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Key, Pathfinder};

use super::Bounds;
use super::features::{curve, length};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    pub(crate) line: Key<Line>,
    pub(crate) route: u32,
    /// For each stop, its station unless it is a waypoint, and the metres from the first.
    pub(crate) stops: Vec<(Option<Key<Station>>, f64)>,
    /// For each stop, the pieces that lead to it from the one before.
    pub(crate) legs: Vec<Vec<Key<Piece>>>,
    /// All that it uses, in key order.
    pub(super) pieces: Vec<Key<Piece>>,
    /// No change to track outside this can alter its paths.
    pub(super) reach: Bounds,
    /// The time that its longest run takes.
    pub(super) longest: Ticks,
    pub(super) has_runs: bool,
}

/// A pattern's stops without the last, if that is only the first again.
pub(crate) fn open(stops: &[(Option<Key<Station>>, f64)]) -> &[(Option<Key<Station>>, f64)] {
    match stops {
        [first, _, .., last] if first.0.is_some() && first.0 == last.0 => &stops[..stops.len() - 1],
        _ => stops,
    }
}

/// A leg's first piece, its waypoints and its last piece.
type Leg<'a> = (Key<Piece>, &'a [Key<Piece>], Key<Piece>);

/// The pieces where a stop can be made, or the one of a platform that a run chose.
fn berths(stop: &Stop, chosen: Option<Key<Platform>>, design: &Design) -> Vec<Key<Piece>> {
    let platforms = match (&chosen, &stop.at) {
        (Some(platform), _) => std::slice::from_ref(platform),
        (None, StopAt::Platforms(platforms)) => platforms,
        (None, StopAt::Waypoint(piece)) => return vec![*piece],
    };
    platforms.iter().filter_map(|&platform| Some(design.get(platform)?.piece())).collect()
}

/// Every distinct leg that a line's trains run, with the stop that it leads to.
fn legs<'a>(line: &'a Line, runs: &[&'a Run], design: &Design) -> Vec<(usize, Leg<'a>)> {
    let (stops, mut legs) = (&line.stops, Vec::new());
    for (to, stop) in stops.iter().enumerate() {
        let from = (to + stops.len() - 1) % stops.len();
        let mut ends: Vec<_> = (runs.iter().filter(|_| to > 0))
            .map(|run| (run.calls[from].platform, &run.calls[to].via, run.calls[to].platform))
            .chain(runs.is_empty().then_some((None, &stop.via, None)))
            .collect();
        ends.sort_unstable();
        ends.dedup();
        for (start, via, end) in ends {
            let via = if via.is_empty() { &stop.via } else { via };
            let (starts, ends) = (berths(&stops[from], start, design), berths(stop, end, design));
            // Each berth is reached and left once, which is far fewer paths than every pair.
            for turn in 0..starts.len().max(ends.len()) {
                legs.push((to, (starts[turn % starts.len()], &via[..], ends[turn % ends.len()])));
            }
        }
    }
    legs
}

/// Wherever track is laid, it may give a path to a leg that has none.
fn everywhere() -> Bounds {
    Bounds::at(Mercator { x: 0.5, y: 0.5 }).grown(0.5)
}

/// All that a train could get to from a box in so many metres.
fn within_reach(start: Bounds, metres: f64) -> Bounds {
    // The map takes the Earth for a sphere, and its scale changes by at most a factor of e^τ in a unit.
    let scale = 0.98 * start.min.metres_per_unit().min(start.max.metres_per_unit());
    let reach = start.grown(-(-TAU * metres / scale).ln_1p() / TAU);
    if reach.min.y > 0.0 && reach.max.y < 1.0 { reach } else { everywhere() }
}

impl Pattern {
    /// A line that is only there for empty runs has none. One with no runs is a player's, who must
    /// find it. Its route is left for the caller to number.
    pub(super) fn of(
        (key, runs): (Key<Line>, &[&Run]),
        survey: &IndexedWorld,
        pathfinder: &mut Pathfinder<'_>,
    ) -> Option<Self> {
        let design = survey.world().design();
        let (line, has_runs) = (design.get(key)?, !runs.is_empty());
        if has_runs && runs.iter().all(|run| timetabling::is_empty_move(run, design)) {
            return None;
        }
        let mut lengths: Vec<Option<f64>> = vec![None; line.stops.len()];
        let (mut ways, mut pieces) = (vec![Vec::new(); line.stops.len()], Vec::new());
        let mut reaches = Vec::new();
        for (stop, (from, via, to)) in legs(line, runs, design) {
            let Some(path) = pathfinder.leg(from, via, to) else {
                reaches.push(everywhere());
                continue;
            };
            let metres = path.iter().filter_map(|way| length(way.piece, survey)).sum();
            reaches.push(within_reach(curve(from, survey)?.bounds(), metres));
            pieces.push(from);
            ways[stop].extend(path.iter().map(|way| way.piece));
            lengths[stop] = Some(lengths[stop].map_or(metres, |least| least.min(metres)));
        }
        pieces.extend(ways.iter().flatten());
        pieces.sort_unstable();
        pieces.dedup();
        let (mut stops, mut metres) = (Vec::new(), 0.0);
        for (index, stop) in line.stops.iter().enumerate() {
            // A leg with no path still needs some room in a diagram.
            metres += if index > 0 { lengths[index].unwrap_or(1000.0) } else { 0.0 };
            stops.push((design.station_of(stop), metres));
        }
        let ends = runs.iter().filter_map(|run| Some(run.calls.last()?.departure));
        Some(Self {
            line: key,
            route: 0,
            stops,
            legs: ways,
            pieces,
            reach: reaches.into_iter().reduce(Bounds::with).unwrap_or_else(everywhere),
            longest: ends.max().unwrap_or(line.cycle()).ticks(),
            has_runs,
        })
    }

    pub(super) fn stations(&self) -> impl Iterator<Item = Key<Station>> {
        self.stops.iter().filter_map(|stop| stop.0)
    }

    pub(super) fn ends_at(&self, station: Key<Station>) -> bool {
        [self.stops.first(), self.stops.last()].iter().flatten().any(|it| it.0 == Some(station))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reach_allows_for_the_scale_of_the_map_growing_towards_the_pole() {
        let at = |latitude| Bounds::at(Mercator::from_degrees(latitude, 0.0));
        // Ten degrees are 1,116 km.
        let reach = within_reach(at(60.0), 1_116_000.0);
        assert!(reach.holds(at(70.0)) && !reach.holds(at(72.0)));
        assert_eq!(within_reach(at(80.0), 1_116_000.0), everywhere());
    }
}
