//! Track for a timetable that has no map.
//!
//! `network` finds the `places` and links that runs can share, `journey` times each run over those, and
//! `capacity` decides how many tracks and signals they need. `laying` draws that, one of its `lines` at a
//! time. The runs then get their trains as they do on real track.

mod capacity;
mod journey;
mod laying;
mod lines;
mod network;
mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use authoring::track::{Links, Span, Step, Track, Way};
use sim_deterministic::Key;
use sim_deterministic::design::{Company, Piece, System};

use self::capacity::Capacity;
use self::journey::Journey;
use self::laying::{Sketched, connection};
use self::network::Network;
use crate::feed::Timetable;
use crate::links::TripLinks;
use crate::matching::{Berths, Leg, Router, Vehicle, Visit, Working};
use crate::planning::Planner;
use crate::stock::{self, Timer};
use crate::works::{Origin, Works};
use crate::{Import, ImportError, Signalling, portions};

/// All that has been decided.
#[derive(Clone, Copy)]
struct Plans<'a> {
    timetable: &'a Timetable,
    network: &'a Network,
    journeys: &'a [Journey],
    capacity: &'a Capacity,
    signalling: Signalling,
    company: &'a Company,
}

/// Each trip on the track that was planned for it.
fn workings(plans: Plans<'_>, sketched: &Sketched, links: &Links) -> Vec<Working> {
    let of_link = |link: usize| {
        let span =
            move |it: &Step| Span { way: Way { link, backward: it.way.backward }, range: it.range };
        links[link].steps.iter().map(move |step| (step.way.piece, span(step)))
    };
    let spans: BTreeMap<Key<Piece>, Span> = links.numbers().flat_map(of_link).collect();
    let track = |visit: &journey::Visit| &sketched.tracks[visit.place][visit.track];
    let leg = |visits: &[journey::Visit]| {
        let mut pieces = track(&visits[0]).pieces.clone();
        for [from, to] in visits.array_windows() {
            let lane = &sketched.lanes[to.link.expect("only the first visit has no link")][to.lane];
            let [out, into] = [[track(from).end, lane.start], [lane.end, track(to).start]]
                .map(|it| Key::derived(&connection(it)));
            pieces.extend([&[out], &lane.pieces[..], &[into], &track(to).pieces].concat());
        }
        let spans: Vec<Span> = pieces.iter().map(|piece| spans[piece]).collect();
        let metres = spans[1..].iter().map(|span| span.metres()).sum();
        let whole =
            |row: &[Span]| Span::between(row[0].way, row[0].start(), row[row.len() - 1].end());
        let spans = spans
            .chunk_by(|one, next| one.way == next.way && one.end() == next.start())
            .map(whole)
            .collect();
        Rc::new(Leg::new(spans, metres, metres))
    };
    let mut legs: BTreeMap<Vec<[usize; 3]>, Rc<Leg>> = BTreeMap::new();
    let working = |(index, journey): (usize, &Journey)| {
        let trip = &plans.timetable.trips[index];
        let visit = |call: usize| {
            let way = |before: usize| {
                let visits = &journey.visits[journey.visit_of[before]..=journey.visit_of[call]];
                let id = visits.iter().map(|it| [it.place, it.track, it.lane]).collect();
                legs.entry(id).or_insert_with(|| leg(visits)).clone()
            };
            let stand = spans[&track(&journey.visits[journey.visit_of[call]]).pieces[0]];
            Visit::at_call(trip, call, (stand, call.checked_sub(1).map(way)))
        };
        let vehicle =
            Vehicle { mode: plans.timetable.routes[trip.route].mode, class: journey.class };
        Working {
            trip: index,
            vehicle,
            visits: (0..trip.calls.len()).map(visit).collect(),
            is_off_map: [false; 2],
        }
    };
    plans.journeys.iter().enumerate().map(working).collect()
}

/// Takes out the turn-backs that no train uses.
fn prune(track: &mut Track, unused: &BTreeSet<Key<Piece>>) {
    track.pieces.retain(|key, _| !unused.contains(key));
    let ends: BTreeSet<_> =
        track.pieces.values().flat_map(|piece| piece.ends.map(|end| end.node)).collect();
    track.nodes.retain(|key, _| ends.contains(key));
}

pub(crate) fn build(
    mut timetable: Timetable,
    trip_links: &TripLinks,
    signalling: Signalling,
) -> Result<Import, ImportError> {
    let mut network = Network::of(&timetable);
    let mut dropped =
        [std::mem::take(&mut timetable.dropped), std::mem::take(&mut network.dropped)].concat();
    let (timetable, network) = (&timetable, &network);
    let legs =
        |trip: usize| network.pattern(trip).legs.iter().map(|leg| network.metres(leg)).collect();
    let classes = stock::choose(
        timetable,
        &(0..timetable.trips.len()).map(legs).collect::<Vec<_>>(),
        &mut dropped,
    );
    let (timers, portions): (Vec<Timer>, _) =
        (classes.into_iter().map(Timer::of).collect(), portions::find(timetable));
    let journey =
        |trip: usize| Journey::of(trip, &timers[timetable.trips[trip].route], timetable, network);
    let mut journeys: Vec<Journey> = (0..timetable.trips.len()).map(journey).collect();
    journey::couple(&mut journeys, &portions);
    let capacity = Capacity::plan(network, &mut journeys, signalling);
    // The company has the system of most places, and other track its own.
    let places = |system: &System| {
        network.places.iter().filter(|it| signalling.of(it.mode) == *system).count()
    };
    let company =
        Company::with(System::ALL.into_iter().max_by_key(places).unwrap_or(System::Lineside));
    let plans = Plans {
        timetable,
        network,
        journeys: &journeys,
        capacity: &capacity,
        signalling,
        company: &company,
    };
    let sketched = laying::lay(plans);
    let links = Links::of(&sketched.track);
    let workings = workings(plans, &sketched, &links);

    let mut router = Router::new(&sketched.track, &links);
    workings.iter().for_each(|working| working.legs().for_each(|leg| router.note(&leg.spans, 1)));
    let mut planner =
        Planner::new(timetable, (router, Berths::used_by(&workings, timetable)), workings, dropped);
    planner.enter_as_planned();
    let plan = planner.finish(&portions);

    let steps =
        |span: Span| links.steps(span).iter().filter(move |step| span.overlap(step.range) > 0.0);
    let used = plan.uses().flat_map(|it| steps(it.0)).map(|step| step.way.piece);
    let unused =
        &sketched.turn_backs - &used.filter(|it| sketched.turn_backs.contains(it)).collect();
    let platform = |(place, tracks): (&places::Place, &Vec<lines::Laid>)| {
        let key = |(laid, number): (&lines::Laid, u32)| {
            (laid.pieces[0], Key::derived(&format!("{} {number}", place.id)))
        };
        tracks.iter().zip(0..).map(key).collect::<Vec<_>>()
    };
    let platforms = network.places.iter().zip(&sketched.tracks).flat_map(platform).collect();
    let mut works = Works {
        timetable,
        track: sketched.track,
        links,
        company,
        origin: Origin::Sketch(platforms),
    };
    let builder = works.services(&plan, (&portions, trip_links));
    prune(&mut works.track, &unused);
    works.finish(builder, plan.dropped)
}
