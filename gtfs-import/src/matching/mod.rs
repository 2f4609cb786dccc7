//! Finding the track that each run takes, on a railway that exists.
//!
//! `clipping` cuts the runs to the map, `berths` finds where a train could stand for each stop, and
//! `patterns` chooses among those for a whole trip at once. The `router` knows what each way costs,
//! and `search` finds the cheapest.

mod berths;
mod clipping;
mod patterns;
mod router;
mod search;

use std::rc::Rc;

use authoring::stock::Class;
use authoring::track::{Dropped, Span};
pub(crate) use berths::Berths;
pub(crate) use clipping::{Beyond, clip};
pub(crate) use patterns::Guide;
pub(crate) use router::{Router, Vehicle};
pub(crate) use search::{Leg, Limits};

use self::patterns::Pattern;
use crate::feed::{Timetable, Trip};
use crate::{FaultKind, Time, due};

/// A run at one of its calls, or at the edge of the map.
#[derive(Clone)]
pub(crate) struct Visit {
    /// Which of its trip's calls, unless it is at the edge.
    pub(crate) call: Option<usize>,
    /// The track that it stands on, facing as it came in.
    pub(crate) stand: Span,
    /// The way there from the visit before.
    pub(crate) leg: Option<Rc<Leg>>,
    /// When it is to be there, and to leave.
    pub(crate) times: [Time; 2],
}

/// A run on its track.
pub(crate) struct Working {
    pub(crate) trip: usize,
    pub(crate) vehicle: Vehicle,
    pub(crate) visits: Vec<Visit>,
    /// Whether it comes from beyond the map, and whether it goes there.
    pub(crate) is_off_map: [bool; 2],
}

impl Visit {
    pub(crate) fn at_call(trip: &Trip, call: usize, (stand, leg): (Span, Option<Rc<Leg>>)) -> Self {
        let times = match (&trip.calls[call], trip.passes(call)) {
            (planned, true) => [planned.arrival.into(); 2],
            (planned, false) => [due(planned), planned.departure.into()],
        };
        Self { call: Some(call), stand, leg, times }
    }
}

impl Working {
    pub(crate) fn legs(&self) -> impl Iterator<Item = &Rc<Leg>> {
        self.visits.iter().filter_map(|visit| visit.leg.as_ref())
    }

    /// Its first visit or its last.
    pub(crate) fn end(&self, end: usize) -> &Visit {
        &self.visits[end * (self.visits.len() - 1)]
    }

    /// When it leaves the first, and reaches the last.
    pub(crate) fn times(&self) -> [Time; 2] {
        [self.end(0).times[1], self.end(1).times[0]]
    }
}

/// The visit at the edge of the map, timed between the calls on either side of it.
fn at_edge(
    (stand, leg): (Span, &Leg),
    (beyond, inside): (Beyond, Time),
    vehicle: Vehicle,
    router: &Router<'_>,
) -> Visit {
    let outside = 1.15 * router.point(stand).metres_to(beyond.at);
    let share = leg.metres / (leg.metres + outside).max(1.0);
    let apart = beyond.time - inside;
    let least = leg.seconds(router, vehicle) * 21 / 20;
    let time = inside
        + ((apart.abs() as f64 * share) as Time).max(least) * if beyond.is_before { -1 } else { 1 };
    Visit { call: None, stand, leg: None, times: [time.max(0); 2] }
}

/// The runs that have a way over the track. The others are listed in `dropped`.
pub(crate) fn all(
    (timetable, beyond): (&Timetable, &[[Option<Beyond>; 2]]),
    guides: &[Option<Guide>],
    classes: &[Class],
    (router, berths): (&mut Router<'_>, &Berths),
    dropped: &mut Vec<Dropped>,
) -> Vec<Working> {
    let patterns = Pattern::all(timetable, (beyond, guides), classes);
    let matches = patterns::match_all(&patterns, timetable, router, berths);
    let mut workings = Vec::new();
    for (pattern, matched) in patterns.iter().zip(matches) {
        for &index in &pattern.trips {
            let (trip, vehicle) = (&timetable.trips[index], pattern.vehicle);
            let matched = match &matched {
                Ok(matched) => matched,
                Err((stop, why)) => {
                    let fault = (FaultKind::Unroutable, Some(&timetable.stops[*stop]));
                    dropped.push(trip.dropped(fault, &timetable.routes, why.clone()));
                    continue;
                }
            };
            let visit =
                |(call, link): (usize, &(Span, _))| Visit::at_call(trip, call, link.clone());
            let mut visits: Vec<Visit> = matched.calls.iter().enumerate().map(visit).collect();
            if let (Some(stand), Some(leg), Some(from)) =
                (matched.entry, &visits[0].leg, beyond[index][0])
            {
                visits
                    .insert(0, at_edge((stand, leg), (from, visits[0].times[0]), vehicle, router));
            }
            if let (Some((stand, leg)), Some(to)) = (&matched.exit, beyond[index][1]) {
                let edge = at_edge(
                    (*stand, leg),
                    (to, visits[visits.len() - 1].times[1]),
                    vehicle,
                    router,
                );
                visits.push(Visit { leg: Some(leg.clone()), ..edge });
            }
            let is_off_map = beyond[index].map(|end| end.is_some());
            workings.push(Working { trip: index, vehicle, visits, is_off_map });
        }
    }
    workings.sort_by_key(|working| working.trip);
    workings
}
