//! Journeys: the places that a run passes through, and when, were it alone.

use authoring::stock::Class;

use super::network::Network;
use crate::feed::Timetable;
use crate::portions::Portions;
use crate::stock::Timer;
use crate::{DWELL, Time, due};

/// A journey's passage through one place, stopping or not.
pub(super) struct Visit {
    pub(super) place: usize,
    /// The link that leads here, except at the first visit.
    pub(super) link: Option<usize>,
    /// How many calls are made here in a row: none for a train that passes.
    pub(super) calls: usize,
    /// The journey and the visit of the unit that it is coupled to here.
    pub(super) partner: Option<(usize, usize)>,
    /// Whether the leg that leads here, or through here, passes any place without stopping.
    pub(super) is_express: bool,
    pub(super) arrival: Time,
    pub(super) departure: Time,
    /// How much of a delay the train can make up on the link, and at the platform.
    pub(super) running_slack: Time,
    pub(super) standing_slack: Time,
    /// Which of the link's lanes and the place's tracks it uses, once capacity is planned.
    pub(super) lane: usize,
    pub(super) track: usize,
}

pub(super) struct Journey {
    pub(super) class: Class,
    pub(super) visits: Vec<Visit>,
    /// The visit of each of its calls.
    pub(super) visit_of: Vec<usize>,
}

/// Gives each visit of the runs that are coupled its partner. There is a journey for each trip.
pub(super) fn couple(journeys: &mut [Journey], portions: &[Portions]) {
    for &Portions { trips, joins, hops } in portions {
        let [one, other] = [0, 1].map(|it| {
            let visits = &journeys[trips[it]].visit_of;
            (visits[joins[it]]..=visits[joins[it] + hops]).map(move |visit| (trips[it], visit))
        });
        for (one, other) in one.zip(other) {
            journeys[one.0].visits[one.1].partner = Some(other);
            journeys[other.0].visits[other.1].partner = Some(one);
        }
    }
}

impl Journey {
    pub(super) fn of(trip: usize, timer: &Timer, timetable: &Timetable, network: &Network) -> Self {
        let (pattern, trip) = (network.pattern(trip), &timetable.trips[trip]);
        let first = Visit::passing(pattern.places[0], None, due(&trip.calls[0]), 0);
        let mut journey = Self { class: timer.class, visits: vec![first], visit_of: Vec::new() };
        for (index, (call, leg)) in trip.calls.iter().zip(&pattern.legs).enumerate() {
            let is_through = trip.passes(index) || index > 0 && trip.passes(index - 1);
            let due = if trip.passes(index) { call.arrival.into() } else { due(call) };
            journey.travel((leg, is_through), due, timer, network);
            let last = journey.visits.len() - 1;
            journey.visit_of.push(last);
            if !trip.passes(index) {
                let visit = &mut journey.visits[last];
                visit.calls += 1;
                visit.departure =
                    visit.departure.max(visit.arrival + DWELL).max(call.departure.into());
                visit.standing_slack = visit.departure - visit.arrival - DWELL;
            }
        }
        journey
    }

    /// Adds a visit at the end of each link, at the even pace that a train keeps. A leg `is_through` if
    /// the train does not stop at both its ends.
    fn travel(
        &mut self,
        (leg, is_through): (&[usize], bool),
        due: Time,
        timer: &Timer,
        network: &Network,
    ) {
        let (start, metres) = (self.last().departure, network.metres(leg));
        let least = if is_through { timer.at_top_speed(metres) } else { timer.seconds(metres) };
        let time = least.max(due - start);
        // Starting and stopping make the ends of a leg slower than its middle.
        let ends = (time / 6).min(15);
        let mut covered = 0.0;
        for (index, &link) in leg.iter().enumerate() {
            let share = network.metres(&[link]) / metres.max(1.0);
            covered += share;
            let passes = start + ends + ((time - 2 * ends) as f64 * covered) as Time;
            let arrival = if index + 1 == leg.len() { start + time } else { passes };
            let slack = ((time - least) as f64 * share) as Time;
            let visit = Visit::passing(network.links[link].to, Some(link), arrival, slack);
            self.visits.push(Visit { is_express: leg.len() > 1 || is_through, ..visit });
        }
    }

    pub(super) fn first(&self) -> &Visit {
        &self.visits[0]
    }

    pub(super) fn last(&self) -> &Visit {
        &self.visits[self.visits.len() - 1]
    }
}

impl Visit {
    fn passing(place: usize, link: Option<usize>, time: Time, running_slack: Time) -> Self {
        Self {
            place,
            link,
            calls: 0,
            partner: None,
            is_express: false,
            arrival: time,
            departure: time,
            running_slack,
            standing_slack: 0,
            lane: 0,
            track: 0,
        }
    }
}
