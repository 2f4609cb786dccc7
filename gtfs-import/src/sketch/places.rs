//! Places: the trains that pass one stop in about one direction share its tracks.

use std::collections::BTreeMap;

use super::network::Outline;
use crate::feed::{Mode, Timetable};
use crate::in_quotes;
use authoring::earth::{LatLon, Offset};

/// The cosine of the widest angle, 80 degrees, at which a train can use a place.
const ALIGNED: f64 = 0.17;
/// A place moves from its stop onto a shape by at most this share of its room.
const SNAP: f64 = 0.05;

/// One direction of one stop.
pub(super) struct Place {
    /// Unique, and made from the feed's ids so that keys survive changes elsewhere in the feed.
    pub(super) id: String,
    pub(super) stop: usize,
    pub(super) mode: Mode,
    pub(super) centre: LatLon,
    pub(super) direction: Offset,
    /// Metres to the nearest stop that a train comes from or goes to.
    pub(super) room: f64,
}

/// The direction of travel at one stop of an outline, and whether the train turns back there. If it
/// does it keeps the direction that it came in, and the link that leaves loops round.
fn direction(outline: &Outline, index: usize) -> (Offset, bool) {
    let arriving = index.checked_sub(1).map(|before| outline.hops[before].arriving());
    match (arriving, outline.hops.get(index).map(|hop| hop.leaving())) {
        (Some(arriving), Some(leaving)) if arriving.dot(leaving) > -0.9 => {
            ((arriving + leaving).unit(), false)
        }
        (arriving, leaving) => {
            (arriving.or(leaving).unwrap_or_default().unit(), arriving.and(leaving).is_some())
        }
    }
}

/// A place, and the stop from which trains that turn back there come.
type Candidate = (usize, Option<usize>);

/// The places, and for each outline the place of each of its stops.
pub(super) fn find(timetable: &Timetable, outlines: &[Outline]) -> (Vec<Place>, Vec<Vec<usize>>) {
    let mut places: Vec<Place> = Vec::new();
    let mut on_shape: BTreeMap<usize, LatLon> = BTreeMap::new();
    let mut at_stop: BTreeMap<(usize, Mode), Vec<Candidate>> = BTreeMap::new();
    let mut places_of = Vec::new();
    for outline in outlines {
        let place_of = |(index, &stop): (usize, &usize)| {
            let ((direction, turns), mode, centre) =
                (direction(outline, index), outline.mode, timetable.stops[stop].at);
            // Trains that turn back share a place only with those from the same stop. Otherwise two
            // places could each wait for the other.
            let turns_from = turns.then(|| outline.stops[index - 1]);
            let here = at_stop.entry((stop, mode)).or_default();
            let alignment = |place: usize| places[place].direction.dot(direction);
            let alike = here.iter().filter(|it| it.1 == turns_from).map(|it| it.0);
            let best = alike.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b)));
            let place = best.filter(|&place| alignment(place) >= ALIGNED).unwrap_or_else(|| {
                let id = format!(
                    "{} {} {}",
                    in_quotes(&timetable.stops[stop].id),
                    mode.in_key(),
                    here.len()
                );
                here.push((places.len(), turns_from));
                places.push(Place { id, stop, mode, centre, direction, room: f64::INFINITY });
                places.len() - 1
            });
            for neighbour in [index.wrapping_sub(1), index + 1]
                .iter()
                .filter_map(|&next| outline.stops.get(next))
            {
                places[place].room =
                    places[place].room.min(centre.metres_to(timetable.stops[*neighbour].at));
            }
            let touching = [
                (outline.hops.get(index), 0.0),
                (outline.hops.get(index.wrapping_sub(1)), f64::INFINITY),
            ];
            if let Some((Some(hop), end)) =
                touching.into_iter().find(|(hop, _)| hop.is_some_and(|hop| hop.is_shaped))
            {
                on_shape.entry(place).or_insert(hop.course.at(end));
            }
            place
        };
        places_of.push(outline.stops.iter().enumerate().map(place_of).collect());
    }
    for (index, point) in on_shape {
        let place = &mut places[index];
        if place.centre.metres_to(point) <= SNAP * place.room {
            place.centre = point;
        }
    }
    (places, places_of)
}
