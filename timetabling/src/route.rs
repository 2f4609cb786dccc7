//! The lines that passengers know as one, with their trains and depots.

use sim_deterministic::design::{Depot, Design, Line, Node, Platform, Run, Station, Train};
use sim_deterministic::{Key, World};

/// How many of the nearest depots are tried for a way to a platform.
const DEPOTS_TRIED: usize = 32;

/// The lines of one name and colour. An import has one for each direction and way of stopping.
pub fn patterns_of(key: Key<Line>, design: &Design) -> Vec<Key<Line>> {
    let Some(line) = design.get(key) else { return Vec::new() };
    let is_alike = |(other, it): &(Key<Line>, &Line)| {
        *other == key || !it.name.is_empty() && (&it.name, it.colour) == (&line.name, line.colour)
    };
    design.iter().filter(is_alike).map(|(key, _)| key).collect()
}

/// The trains whose schedules work any of some lines.
pub fn trains_of<'a>(
    lines: &'a [Key<Line>],
    design: &'a Design,
) -> impl Iterator<Item = (Key<Train>, &'a Train)> {
    design.iter::<Train>().filter(move |(_, train)| {
        train
            .schedule
            .iter()
            .filter_map(|slot| slot.work.line(design))
            .any(|it| lines.contains(&it))
    })
}

/// Whether a run is only there to take an empty train somewhere.
pub fn is_empty_move(run: &Run, design: &Design) -> bool {
    let stops = design.get(run.line).into_iter().flat_map(|line| &line.stops);
    stops
        .zip(&run.calls)
        .all(|(stop, call)| stop.at.platforms().is_empty() && call.platform.is_none())
}

/// The nearest depot from which track leads to one of some platforms, and back.
pub fn depot_for(platforms: &[Key<Platform>], world: &World) -> Option<Key<Depot>> {
    let (design, mut pathfinder) = (world.design(), world.query().pathfinder());
    let place = design.get(design.get(*platforms.first()?)?.station)?.position;
    let doors = design.iter::<Depot>().flat_map(|(key, depot)| {
        let away = move |&door: &Key<Node>| {
            Some((design.get(door)?.position.distance_to(place), key, door))
        };
        depot.doors.iter().filter_map(away)
    });
    let mut doors: Vec<_> = doors.collect();
    doors.sort_unstable();
    let pieces: Vec<_> = platforms.iter().filter_map(|&it| Some(design.get(it)?.piece())).collect();
    let is_joined = |&(.., door): &(_, _, _)| {
        let mut leads = |from, to| from == to || pathfinder.fault(from, &[], to).is_none();
        let mut ways = world.query().pieces_at(door).into_iter();
        ways.any(|way| pieces.iter().any(|&piece| leads(way, piece) && leads(piece, way)))
    };
    doors.into_iter().take(DEPOTS_TRIED).find(is_joined).map(|(_, depot, _)| depot)
}

pub(crate) fn station_name(station: Option<Key<Station>>, design: &Design) -> String {
    station.and_then(|it| design.get(it)).map_or("a waypoint", |it| &it.name).to_owned()
}
