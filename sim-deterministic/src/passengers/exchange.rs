//! Getting on and off.

use super::accounts::Figures;
use super::network::Network;
use super::places::Places;
use super::trips::Cursor;
use super::{Grievance, Load, Party, Passengers, Ride, count};
use crate::design::{Design, Fares, Line, Service, Station, StationCall, Train};
use crate::duty::PlatformStop;
use crate::key::Key;
use crate::units::{Millimetres, Money, People, Seconds, Tick, Ticks};

/// A train has doors for one person a second in each this much of its length.
const DOORWAY: Millimetres = Millimetres(5000);

pub(super) fn fare(fares: Fares, places: &Places, ride: &Ride) -> Money {
    let ends = places.find(ride.from).zip(places.find(ride.to));
    let metres = ends.map_or(0, |(from, to)| places.distance_squared(from, to).isqrt());
    fares.boarding + Money((fares.per_km.0 * metres as i64 + 500) / 1000)
}

/// How long it takes from a train at a platform to the one that a ride is planned on.
fn change_to(ride: &Ride, halt: &PlatformStop<'_>, network: &Network) -> Option<Seconds> {
    let (places, stop) = (&network.places, usize::from(ride.stops[0]));
    let (from, to) = (places.find(halt.station)?, places.find(ride.from)?);
    let calling =
        network.calling[to as usize].iter().filter(|_| !places.rules[to as usize].is_empty());
    let mut routes = calling
        .flat_map(|routes| routes.numbers())
        .map(|route| &network.routes[route as usize])
        .filter(|it| it.line == ride.line && stop < it.stops);
    let leaves = i64::from(ride.departure.0);
    let planned = routes.find_map(|route| {
        let trip = route.trips.catch(
            (route.pattern(), &mut Cursor::default()),
            stop,
            leaves..leaves + 1,
        )?;
        Some(route.call(trip, stop))
    });
    let call = |service, stop| {
        let has_rules = !places.rules[to as usize].is_empty();
        has_rules.then(|| StationCall::of(service, stop, halt.timetable.design)).flatten()
    };
    let departure = planned.unwrap_or_else(|| call(Service::Line(ride.line), stop));
    places.change([(from, call(halt.service(), halt.stop.into())), (to, departure)])
}

impl Party {
    /// Whether they would get on. Any train of their line will do that is to get there no later
    /// than their own, and once their own should have left, any that gets there at all.
    fn boards(&self, halt: &PlatformStop<'_>, now: Seconds) -> bool {
        let Some(ride) = self.rides.first() else { return false };
        (ride.line, ride.stops[0]) == (halt.line, halt.stop)
            && self.since <= now
            && halt.arrival_at(ride.stops[1]).is_some_and(|(station, arrival)| {
                station == Some(ride.to)
                    && (arrival.second() <= ride.arrival || ride.departure < now)
            })
    }
}

impl Passengers {
    /// Lets people off and on, as often as it is asked. Returns when the doors are clear.
    pub(crate) fn exchange(&mut self, halt: &PlatformStop<'_>) -> Tick {
        let design = halt.timetable.design;
        let (network, now) = (self.networks.get(halt.timetable), halt.now.second());
        let (train, station, stock) = (halt.train.raw(), halt.station, halt.stock);
        let door_time = |people: u64| {
            Ticks(
                people as i64 * Seconds(1).ticks().0 * i64::from(DOORWAY.0)
                    / i64::from(stock.length.0),
            )
        };
        let clear =
            self.loads.get(train).map_or(halt.arrival, |load| load.busy_until.max(halt.arrival));

        self.stay_aboard(halt, &network.places);
        let leaving = self.alight(halt);
        let mut busy_until = clear + door_time(count(&leaving));
        let mut figures = Figures::default();
        let has_alighted = !leaving.is_empty();
        for mut party in leaving {
            if party.destination == station {
                figures.delivered += u64::from(party.people.0);
                self.welcome(&party);
                continue;
            }
            if party.rides.remove(0).to != station {
                party.rides.clear();
            }
            let change = party.rides.first().and_then(|ride| change_to(ride, halt, &network));
            self.go_on(party, &network.places, (station, change), halt.arrival.second());
        }

        let boarding = self.board(halt, stock.capacity, now);
        for party in &boarding {
            let (people, came) = (u64::from(party.people.0), Tick(0) + party.since.ticks());
            busy_until = busy_until.max(came) + door_time(people);
            figures.boarded += people;
            figures.seconds_waited +=
                people * u64::from(halt.arrival.second().0.saturating_sub(party.since.0));
            let fare = fare(design.company().fares, &network.places, &party.rides[0]);
            figures.fares += Money(fare.0 * people as i64);
        }
        if has_alighted || !boarding.is_empty() {
            let load =
                self.loads.entry(train, || Load { parties: Vec::new(), station, busy_until });
            (load.station, load.busy_until) = (station, busy_until);
            load.parties.extend(boarding);
            self.take_fares(halt, halt.line, figures);
        }
        busy_until
    }

    fn take_fares(&mut self, halt: &PlatformStop<'_>, line: Key<Line>, figures: Figures) {
        let (company, now) = (halt.timetable.design.company(), halt.now.second());
        self.books.enter(now, Some(line), Some(halt.station), figures);
        self.books.post((company, now), Some(line), |month| {
            month.boarded = month.boarded.saturating_add(figures.boarded);
            month.fares += figures.fares;
        });
    }

    /// Starts the next ride of those who can make it without getting off. They pay for its distance.
    fn stay_aboard(&mut self, halt: &PlatformStop<'_>, places: &Places) {
        let Some((line, train)) = halt.runs_into.zip(self.loads.slot(halt.train.raw())) else {
            return;
        };
        let fares = Fares { boarding: Money(0), ..halt.timetable.design.company().fares };
        let stays = |party: &Party| matches!(party.rides[..], [own, next, ..] if own.to == halt.station && (next.line, next.stops[0]) == (line, 0));
        if !self.loads[train].parties.iter().any(stays) {
            return;
        }
        let mut figures = Figures::default();
        for party in self.loads[train].parties.iter_mut().filter(|party| stays(party)) {
            party.rides.remove(0);
            figures.fares +=
                Money(fare(fares, places, &party.rides[0]).0 * i64::from(party.people.0));
        }
        self.take_fares(halt, line, figures);
    }

    /// Takes off those whose ride ends here, and those whom an edit has put on the wrong train.
    fn alight(&mut self, halt: &PlatformStop<'_>) -> Vec<Party> {
        let train = self.loads.slot(halt.train.raw()).filter(|_| halt.doors()[1]);
        let Some(train) = train else { return Vec::new() };
        let (changed, mut ahead) = (self.books.changed(), None);
        let mut leaves = |party: &Party| {
            let (to, is_through) = (party.rides[0].to, halt.runs_into == Some(party.rides[0].line));
            to == halt.station
                || party.destination == halt.station
                || party.is_stale(changed)
                    && !is_through
                    && !ahead.get_or_insert_with(|| halt.stations_ahead()).contains(&to)
        };
        match self.loads[train].parties.iter().position(&mut leaves) {
            Some(first) => {
                let parties = &mut self.loads[train].parties;
                let mut leaving = Vec::with_capacity(parties.len() - first);
                leaving.extend(parties.extract_if(first.., |party| leaves(party)));
                leaving
            }
            None => Vec::new(),
        }
    }

    /// Takes from the platform those who want this train, in their order, until it is full.
    fn board(&mut self, halt: &PlatformStop<'_>, capacity: People, now: Seconds) -> Vec<Party> {
        let mut boarding = Vec::new();
        let Some(station) = self.crowds.slot(halt.station.raw()) else { return boarding };
        let mut room = u64::from(capacity.0).saturating_sub(self.aboard(halt.train.raw())) as u32;
        if room == 0
            || !halt.doors()[0]
            || !self.crowds[station].parties.iter().any(|party| party.boards(halt, now))
        {
            return boarding;
        }
        boarding.reserve(self.crowds[station].parties.len());
        self.crowds[station].parties.retain_mut(|party| {
            if room > 0 && party.boards(halt, now) {
                let people = party.people.min(People(room));
                boarding.push(Party { people, ..party.clone() });
                party.people.0 -= people.0;
                room -= people.0;
            }
            party.people.0 > 0
        });
        boarding
    }

    /// Empties a train that is out of service, back at the last station where its doors were used.
    pub(crate) fn set_down(&mut self, train: Key<Train>, now: Tick, design: &Design) {
        if self.loads.get(train.raw()).is_none_or(|load| load.parties.is_empty()) {
            return;
        }
        let Some(Load { parties, station, .. }) = self.loads.remove(train.raw()) else { return };
        let now = now.second();
        if design.get::<Station>(station).is_none() {
            return self.books.give_up(now, None, count(&parties), Grievance::Withdrawn);
        }
        let stranded = |party| Party { since: now, rides: Default::default(), ..party };
        self.crowd(station).parties.extend(parties.into_iter().map(stranded));
        self.enqueue(station, now);
    }
}
