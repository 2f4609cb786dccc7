//! The rules that only a new edit must keep. The simulation is safe without them, so a stored world
//! is not held to them, and they can be tightened without locking one out.

use super::draft::Draft;
use super::verdict::{Verdict, require, within};
use crate::design::{Company, Depot, DepotKind, DirectedTrack, Line, Object, Platform, Run, Walk};
use crate::limits;
use crate::units::Millimetres;

pub(super) fn check_object(object: &Object, draft: &Draft<'_>) -> Verdict {
    let stop_id = object.record::<Platform>().and_then(|platform| platform.stop_id.as_deref());
    let stops = object.record::<Line>().into_iter().flat_map(|line| &line.stops);
    let credit = object.record::<Company>().and_then(|company| company.attribution.as_deref());
    let ids = stops.filter_map(|stop| stop.stop_id.as_deref());
    let number = object.record::<Run>().and_then(|run| run.number.as_deref());
    for name in [object.name(), stop_id, credit, number].into_iter().flatten().chain(ids) {
        within("name's length in bytes", name.len(), 0..=limits::NAME_BYTES)?;
    }
    object.record().map_or(Ok(()), |platform| check_joins(platform, draft))?;
    object.record().map_or(Ok(()), |walk| check_walk(walk, draft))?;
    object.record().map_or(Ok(()), |depot| check_reach(depot, draft))
}

fn check_walk(walk: &Walk, draft: &Draft<'_>) -> Verdict {
    let [from, to] = walk.stations.map(|station| draft.get(station).position);
    within("length", from.distance_to(to), Millimetres(0)..=limits::WALK)
}

fn check_reach(depot: &Depot, draft: &Draft<'_>) -> Verdict {
    let first = draft.get(depot.doors[0]).position;
    depot.doors.iter().filter(|_| depot.kind != DepotKind::OffMap).try_for_each(|&door| {
        let distance = first.distance_to(draft.get(door).position);
        within("reach from its first door", distance, Millimetres(0)..=limits::DEPOT_REACH)
    })
}

fn check_joins(platform: &Platform, draft: &Draft<'_>) -> Verdict {
    let start = |way: DirectedTrack| draft.get(way.piece).ends[usize::from(way.backward)];
    let is_joined = |pair: &[DirectedTrack]| {
        let (end, next) = (start(pair[0].reversed()), start(pair[1]));
        end.node == next.node && end.side != next.side
    };
    require(platform.track.windows(2).all(is_joined), "its pieces do not follow on from each other")
}
