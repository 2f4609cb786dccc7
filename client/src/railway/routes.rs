//! Which lines belong together, their colours, and the track that they use.

use std::collections::{BTreeMap, HashMap};

use egui::Color32;
use sim_deterministic::design::{Design, Line, Piece, Platform, Run, Station, Stop, StopAt, Train};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Key, World};

use super::{Bounds, Place, Track};
use crate::text::{natural_order, searchable};

/// Colours that are easy to tell apart, on light ground and on dark.
const COLOURS: [u32; 16] = [
    0xe5383b, 0x1d7fe0, 0x2bab4f, 0xf5a300, 0x9b4fd6, 0x00b3b3, 0xf0609e, 0xa0692f, 0x8fbf1f,
    0x4a4fd0, 0xff6b22, 0x0b7d66, 0xb5237c, 0x58b8f2, 0x8c8a1d, 0xb18cf0,
];

/// The lines of one name and colour, which riders know as one: an import has a line for each
/// direction and each way of stopping.
pub(crate) struct Route {
    pub(crate) name: String,
    pub(crate) searchable: String,
    pub(crate) colour: Color32,
    /// The line with the most stops comes first.
    pub(crate) lines: Vec<Key<Line>>,
    /// The trains whose schedules work it.
    pub(crate) trains: Vec<u32>,
    pub(crate) bounds: Option<Bounds>,
    /// The time that its longest run takes.
    pub(crate) longest: Ticks,
    /// Whether its trains keep times of their own, as an import's do.
    pub(crate) has_runs: bool,
}

/// Where one line goes.
pub(crate) struct Pattern {
    pub(crate) line: Key<Line>,
    pub(crate) route: u32,
    /// For each stop, its station unless it is a waypoint, and the metres from the first.
    pub(crate) stops: Vec<(Option<Key<Station>>, f64)>,
    /// For each stop, the tracks that lead to it from the one before.
    pub(crate) legs: Vec<Vec<u32>>,
}

/// A pattern's stops without the last, if that is only the first again.
pub(crate) fn open(stops: &[(Option<Key<Station>>, f64)]) -> &[(Option<Key<Station>>, f64)] {
    match stops {
        [first, _, .., last] if first.0.is_some() && first.0 == last.0 => &stops[..stops.len() - 1],
        _ => stops,
    }
}

pub(crate) fn invented_colour(number: usize) -> Color32 {
    let Some(colour) = COLOURS.get(number) else {
        // Steps of the golden ratio keep each hue far from those just before it.
        let hue = (number as f64 * 0.618_033_988_75).fract() as f32;
        return egui::ecolor::HsvaGamma { h: hue, s: 0.72, v: [0.9, 0.7][number % 2], a: 1.0 }
            .into();
    };
    let [_, red, green, blue] = colour.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

/// Feeds with no colours say white, or give every route the same one.
fn colours(given: &[Option<[u8; 3]>]) -> Vec<Color32> {
    let are_all_alike = given.len() > 3 && given.iter().all(|colour| *colour == given[0]);
    let mut invented = (0..).map(invented_colour);
    let choose = |colour: &Option<[u8; 3]>| match *colour {
        Some([r, g, b]) if !are_all_alike && r.min(g).min(b) < 0xf0 => Color32::from_rgb(r, g, b),
        _ => invented.next().expect("there is no end to them"),
    };
    given.iter().map(choose).collect()
}

/// Whether a line is only there for empty runs. One with no runs is a player's, who must find it.
fn is_for_empty_runs(runs: Option<&Vec<&Run>>, design: &Design) -> bool {
    runs.is_some_and(|runs| runs.iter().all(|run| timetabling::is_empty_move(run, design)))
}

fn gather(design: &Design, runs: &HashMap<Key<Line>, Vec<&Run>>) -> Vec<Route> {
    // Colours go out in key order, so a line that a player adds changes no other's.
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<(&Line, Vec<_>)>::new());
    for (key, line) in
        design.iter::<Line>().filter(|(key, _)| !is_for_empty_runs(runs.get(key), design))
    {
        let alone = line.name.is_empty().then_some(key);
        let place = *places.entry((&line.name, line.colour, alone)).or_insert_with(|| {
            groups.push((line, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push((std::cmp::Reverse(line.stops.len()), key));
    }
    let colours = colours(&groups.iter().map(|(line, _)| line.colour).collect::<Vec<_>>());
    let route = |((line, mut lines), colour): ((&Line, Vec<(_, Key<Line>)>), _)| {
        lines.sort();
        let name = if line.name.is_empty() { "Line".to_owned() } else { line.name.clone() };
        let lines: Vec<_> = lines.into_iter().map(|(_, key)| key).collect();
        let has_runs = lines.iter().any(|line| runs.contains_key(line));
        let (searchable, longest) = (searchable(&name), Ticks(0));
        Route {
            name,
            searchable,
            colour,
            lines,
            trains: Vec::new(),
            bounds: None,
            longest,
            has_runs,
        }
    };
    let mut routes: Vec<Route> = groups.into_iter().zip(colours).map(route).collect();
    routes.sort_by(|a, b| natural_order(&a.searchable, &b.searchable));
    routes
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

fn add_last(list: &mut Vec<u32>, item: u32) {
    if list.last() != Some(&item) {
        list.push(item);
    }
}

/// Finds the routes and each line's pattern, and marks the track and stations that they use.
pub(super) fn trace(
    world: &World,
    (tracks, places): (&mut [Track], &HashMap<Key<Piece>, u32>),
    stations: &mut [Place],
) -> (Vec<Route>, Vec<Pattern>) {
    let (design, mut pathfinder) = (world.design(), world.query().pathfinder());
    let mut runs: HashMap<Key<Line>, Vec<&Run>> = HashMap::new();
    design.iter::<Run>().for_each(|(_, run)| runs.entry(run.line).or_default().push(run));
    let (mut routes, mut patterns) = (gather(design, &runs), Vec::new());
    for (number, route) in (0..).zip(&mut routes) {
        for (key, line) in route.lines.iter().filter_map(|&key| Some((key, design.get(key)?))) {
            let runs = runs.get(&key).map_or(&[][..], Vec::as_slice);
            let ends = runs.iter().filter_map(|run| Some(run.calls.last()?.departure));
            route.longest = route.longest.max(ends.max().unwrap_or(line.cycle()).ticks());
            let mut lengths: Vec<Option<f64>> = vec![None; line.stops.len()];
            let mut ways = vec![Vec::new(); line.stops.len()];
            for (stop, (from, via, to)) in legs(line, runs, design) {
                let Some(path) = pathfinder.leg(from, via, to) else { continue };
                let mut metres = 0.0;
                for (step, piece) in
                    [from].into_iter().chain(path.iter().map(|way| way.piece)).enumerate()
                {
                    let track = &mut tracks[places[&piece] as usize];
                    add_last(&mut track.routes, number);
                    let bounds = track.curve.bounds();
                    route.bounds = Some(route.bounds.map_or(bounds, |all| all.with(bounds)));
                    metres += if step > 0 { track.metres } else { 0.0 };
                }
                ways[stop].extend(path.iter().map(|way| places[&way.piece]));
                lengths[stop] = Some(lengths[stop].map_or(metres, |least| least.min(metres)));
            }
            let (mut stops, mut metres) = (Vec::new(), 0.0);
            for (index, stop) in line.stops.iter().enumerate() {
                // A leg with no path still needs some room in a diagram.
                metres += if index > 0 { lengths[index].unwrap_or(1000.0) } else { 0.0 };
                let station = match &stop.at {
                    StopAt::Platforms(platforms) => design.get(platforms[0]).map(|it| it.station),
                    StopAt::Waypoint(_) => None,
                };
                if let Ok(place) = stations.binary_search_by_key(&station, |place| Some(place.key))
                {
                    add_last(&mut stations[place].routes, number);
                    stations[place].is_terminus |=
                        key == route.lines[0] && [0, line.stops.len() - 1].contains(&index);
                }
                stops.push((station, metres));
            }
            patterns.push(Pattern { line: key, route: number, stops, legs: ways });
        }
    }
    patterns.sort_by_key(|pattern| pattern.line);
    for (number, (_, train)) in (0..).zip(design.iter::<Train>()) {
        for slot in &train.schedule {
            let line = slot.work.line(design);
            if let Ok(place) = patterns.binary_search_by_key(&line, |pattern| Some(pattern.line)) {
                add_last(&mut routes[patterns[place].route as usize].trains, number);
            }
        }
    }
    (routes, patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distinct(given: &[Option<[u8; 3]>]) -> usize {
        colours(given)
            .iter()
            .map(Color32::to_array)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    }

    #[test]
    fn routes_with_no_colour_worth_the_name_are_told_apart() {
        for colour in [None, Some([255; 3]), Some([0; 3])] {
            assert_eq!(distinct(&[colour; 40]), 40, "{colour:?}");
        }
    }

    #[test]
    fn a_colour_that_was_chosen_is_kept_even_if_routes_share_it() {
        let red = Some([238, 53, 46]);
        assert_eq!(colours(&[red, red, red, None])[..3], [Color32::from_rgb(238, 53, 46); 3]);
    }
}
