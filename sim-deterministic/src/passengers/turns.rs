//! What happens at stations between trains: setting out, planning and giving up.

use smallvec::SmallVec;

use super::accounts::{Figures, HOUR};
use super::network::Network;
use super::places::{Place, Places};
use super::{CHANGE, LONGEST_JOURNEY, PATIENCE, Party, Passengers, Ride, count};
use crate::design::{Demand, Design, Station};
use crate::duty::Timetable;
use crate::key::Key;
use crate::units::{Money, Seconds, Tick};

/// A train counts as missed when it should have left this long ago.
const GRACE: Seconds = Seconds(60);

/// The stations that are planned for in one beat: this many, and one more for each so many that
/// there are. That is half as many again as their turns can ask for.
const QUOTA: usize = 4;
const STATIONS_FOR_ANOTHER: usize = 120;

impl Party {
    /// Whether the network has changed since they planned.
    pub(super) fn is_stale(&self, changed: Seconds) -> bool {
        self.planned < changed
    }

    fn wants_plan(&self, now: Seconds, changed: Seconds) -> bool {
        let has_missed = |ride: &Ride| ride.departure + GRACE < now;
        self.since <= now && (self.is_stale(changed) || self.rides.first().is_none_or(has_missed))
    }

    /// Whether they would put up with these rides.
    fn accepts(&self, rides: &[Ride], arrival: Seconds) -> bool {
        let ready = [self.since].into_iter().chain(rides.iter().map(|ride| ride.arrival));
        arrival <= self.set_out + LONGEST_JOURNEY
            && ready.zip(rides).all(|(ready, ride)| ride.departure <= ready + PATIENCE)
    }
}

impl Passengers {
    /// The part of a beat that comes before the trains'. `asset_value` is that of all that is built.
    pub(crate) fn beat(
        &mut self,
        beat: Tick,
        demand: Demand,
        asset_value: Money,
        timetable: Timetable<'_>,
    ) {
        let (now, network) = (beat.second(), self.networks.get(timetable));
        if now.0.is_multiple_of(HOUR.0) {
            self.open_hour(now, timetable.design.prices().upkeep(asset_value));
        }
        let calendar = (demand, timetable.design.company().first_weekday);
        for &place in network.catchments.turns(now) {
            self.take_turn(&network, place, now, calendar);
        }
        for _ in 0..QUOTA + network.places.keys.len() / STATIONS_FOR_ANOTHER {
            let Some((_, station)) = self.queue.pop_first() else { break };
            self.plan((&network, timetable.design), station, now);
        }
    }

    /// Pays the hour's upkeep, and lets those go whose train is stuck.
    fn open_hour(&mut self, now: Seconds, upkeep: Money) {
        let has_had_enough = |party: &Party| party.rides[0].arrival + PATIENCE < now;
        let mut figures = Figures { costs: upkeep, ..Figures::default() };
        for train in self.loads.slots().collect::<Vec<_>>() {
            if self.loads[train].parties.iter().any(has_had_enough) {
                let gone = self.loads[train].parties.extract_if(.., |party| has_had_enough(party));
                figures.gave_up += count(&gone.collect::<Vec<_>>());
            }
        }
        self.books.enter(now, None, None, figures);
    }

    fn take_turn(&mut self, network: &Network, place: Place, now: Seconds, calendar: (Demand, u8)) {
        let station = network.places.keys[place as usize];
        let new = network.catchments.setting_out(&network.places, place, now, calendar);
        if new.is_empty() && self.waiting(station.raw()) == 0 {
            return;
        }
        let (mut figures, changed) = (Figures::default(), self.books.changed());
        let parties = &mut self.crowd(station).parties;
        parties.retain(|party| {
            let counter = match party.destination == station {
                true if party.since <= now => &mut figures.delivered,
                false if party.since + PATIENCE < now => &mut figures.gave_up,
                _ => return true,
            };
            *counter += u64::from(party.people.0);
            false
        });
        for (destination, people) in new {
            figures.spawned += u64::from(people.0);
            let (destination, rides) = (network.places.keys[destination as usize], SmallVec::new());
            parties.push(Party {
                people,
                destination,
                set_out: now,
                since: now,
                planned: now,
                rides,
            });
        }
        if parties.iter().any(|party| party.wants_plan(now, changed)) {
            self.enqueue(station, now);
        }
        self.books.enter(now, None, Some(station), figures);
    }

    /// Plans for everyone at a station who needs it, with one search.
    fn plan(
        &mut self,
        world @ (network, _): (&Network, &Design),
        station: Key<Station>,
        now: Seconds,
    ) {
        let (places, changed) = (&*network.places, self.books.changed());
        let wants_plan =
            |party: &Party| party.destination != station && party.wants_plan(now, changed);
        let crowd = self.crowd(station);
        crowd.queued = None;
        let mut parties = std::mem::take(&mut crowd.parties);
        let wanting = parties.iter().filter(|party| wants_plan(party));
        let targets: Vec<_> = wanting.filter_map(|party| places.find(party.destination)).collect();
        if let Some(origin) = places.find(station).filter(|_| !targets.is_empty()) {
            self.search.run(world, origin, now, &targets);
        }
        let (mut walkers, mut gave_up) = (Vec::new(), 0);
        parties.retain_mut(|party| {
            if !wants_plan(party) {
                return true;
            }
            let way = places.find(party.destination).and_then(|to| self.search.way_to(network, to));
            let Some((rides, _)) = way.filter(|(rides, arrival)| party.accepts(rides, *arrival))
            else {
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
        self.books.give_up(now, Some(station), gave_up);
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
