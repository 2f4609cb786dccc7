//! Planning for all who need it at one station.

use std::sync::Arc;

use super::network::Network;
use super::places::{Place, Places};
use super::planner::Answer;
use super::search::{Enquiry, Way};
use super::tally::Grievance;
use super::{CHANGE, LONGEST_JOURNEY, PATIENCE, Party, Passengers, Ride};
use crate::design::{Company, Line, Station};
use crate::key::Key;
use crate::units::Seconds;

/// A train counts as missed when it should have left this long ago.
const GRACE: Seconds = Seconds(60);
/// The most lines that ways round are looked for at one station's turn.
const LINES_AVOIDED: usize = 2;

impl Party {
    /// Whether the network has changed since they planned.
    pub(super) fn is_stale(&self, changed: Seconds) -> bool {
        self.planned < changed
    }

    /// The line whose train should have taken them by now.
    fn let_down_by(&self, now: Seconds) -> Option<Key<Line>> {
        self.rides.first().filter(|ride| ride.departure + GRACE < now).map(|ride| ride.line)
    }

    pub(super) fn wants_plan(&self, now: Seconds, changed: Seconds) -> bool {
        self.since <= now
            && (self.is_stale(changed) || self.rides.is_empty() || self.let_down_by(now).is_some())
    }

    /// Whether they would put up with these rides.
    pub(super) fn accepts(&self, rides: &[Ride], arrival: Seconds) -> bool {
        let ready = [self.since].into_iter().chain(rides.iter().map(|ride| ride.arrival));
        arrival <= self.set_out + LONGEST_JOURNEY
            && ready.zip(rides).all(|(ready, ride)| ride.departure <= ready + PATIENCE)
    }

    /// The better of the timetable's best way and one round the line that has let them down, which
    /// they expect to keep them as long again.
    fn better(&self, best: Option<Way>, round: Option<Way>, now: Seconds) -> Option<Way> {
        let Some(((rides, arrival), other)) = best.as_ref().zip(round.as_ref()) else {
            return best.or(round);
        };
        let is_same_line = rides.first().map(|ride| ride.line) == self.let_down_by(now);
        let expected = *arrival + Seconds(now.0 - self.since.0);
        if is_same_line && other.1 < expected { round } else { best }
    }
}

/// The searches for some parties at a station, and for others who are bound for `more`: the best ways
/// for all, and if they avoid trouble the ways round the lines that have let them down.
pub(super) fn enquiries(
    places: &Places,
    (origin, now): (Place, Seconds),
    (parties, more): (&[&Party], impl Iterator<Item = Place>),
    company: &Company,
) -> Vec<Enquiry> {
    let end = |party: &&Party| places.find(party.destination);
    let mut all = vec![Enquiry::new(origin, now, parties.iter().filter_map(end).chain(more))];
    let avoiding = if company.habits.avoid_trouble { parties } else { &[] };
    for line in avoiding.iter().filter_map(|party| party.let_down_by(now)) {
        if all.len() <= LINES_AVOIDED && all.iter().all(|it| it.avoided != Some(line)) {
            let ends =
                parties.iter().filter(|it| it.let_down_by(now) == Some(line)).filter_map(end);
            all.push(Enquiry { avoided: Some(line), ..Enquiry::new(origin, now, ends) });
        }
    }
    all.retain(|enquiry| !enquiry.targets.is_empty());
    all
}

impl Passengers {
    /// Plans for everyone at a station who needs it, and for those who are deciding, with one search.
    pub(super) fn plan(
        &mut self,
        (network, company): (&Arc<Network>, &Company),
        station: Key<Station>,
        now: Seconds,
    ) {
        let (places, changed) = (&*network.places, self.books.changed());
        let wants_plan =
            |party: &Party| party.destination != station && party.wants_plan(now, changed);
        self.crowd(station).queued = None;
        let Some(origin) = places.find(station) else { return };
        let mut parties = std::mem::take(&mut self.crowd(station).parties);
        let deciding = self.take_deciding(station);
        let wanting: Vec<&Party> = parties.iter().filter(|party| wants_plan(party)).collect();
        let more = deciding.iter().filter_map(|party| places.find(party.destination));
        let answers: Vec<_> = enquiries(places, (origin, now), (&wanting, more), company)
            .into_iter()
            .map(|enquiry| self.planner.answer(network, enquiry))
            .collect();
        let avoiding = |line: Option<Key<Line>>| answers.iter().find(|it| it.avoided() == line);
        let way_for = |party: &Party, answer: Option<&Arc<Answer>>| {
            let way = answer?.way_to(places.find(party.destination)?);
            way.filter(|(rides, arrival)| party.accepts(rides, *arrival)).cloned()
        };

        let (mut walkers, mut gave_up) = (Vec::new(), 0);
        parties.retain_mut(|party| {
            if !wants_plan(party) {
                return true;
            }
            let round = party.let_down_by(now).and_then(|line| avoiding(Some(line)));
            let way = party.better(way_for(party, avoiding(None)), way_for(party, round), now);
            let Some((rides, _)) = way else {
                // With nothing better to do, they wait for a train that may only be late.
                let hopes = !party.rides.is_empty() && !party.is_stale(changed);
                gave_up += if hopes { 0 } else { u64::from(party.people.0) };
                return hopes;
            };
            (party.rides, party.planned) = (rides, now);
            let stays = party.rides.first().is_some_and(|ride| ride.from == station);
            walkers.extend((!stays).then(|| party.clone()));
            stays
        });
        self.crowd(station).parties = parties;
        walkers.into_iter().for_each(|party| self.go_on(party, places, (station, None), now));
        self.books.give_up(now, Some(station), gave_up, Grievance::NoJourney);
        if !deciding.is_empty() {
            self.decide((deciding, avoiding(None).map(|it| &**it)), (places, company), origin, now);
        }
    }

    /// Takes a party from a station to the platform of its next ride, or to its destination. If
    /// that cannot be walked to, it stays where it is and needs a plan. `change` is the time that a
    /// rule gives for it.
    pub(super) fn go_on(
        &mut self,
        mut party: Party,
        places: &Places,
        (here, change): (Key<Station>, Option<Seconds>),
        now: Seconds,
    ) {
        let next = party.rides.first().map_or(party.destination, |ride| ride.from);
        let walk = || Some((next, places.walk(places.find(here)?, places.find(next)?)?));
        let (station, time) = if next == here { None } else { walk() }.unwrap_or((here, CHANGE));
        if station != next {
            party.rides.clear();
        }
        party.since = now + change.filter(|_| station == next).unwrap_or(time);
        self.crowd(station).parties.push(party);
    }
}
