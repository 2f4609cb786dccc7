//! What happens at stations between trains: setting out, arriving on foot and giving up.

use std::sync::Arc;

use super::accounts::{Figures, HOUR};
use super::homes::starting_back;
use super::network::Network;
use super::places::Place;
use super::plans::enquiries;
use super::tally::{Grievance, Tally};
use super::{FULL, PATIENCE, Party, Passengers, count};
use crate::design::{Company, Demand, Design, Station};
use crate::duty::Timetable;
use crate::key::Key;
use crate::units::{DAY, Money, Seconds, Tick};

/// The stations that are planned for in one beat: this many, and one more for each so many that
/// there are. That is half as many again as their turns can ask for.
const QUOTA: usize = 4;
const STATIONS_FOR_ANOTHER: usize = 120;

/// Other threads are told of a turn's searches this long before it. With more they would be idle
/// less, and more of the searches would have changed by then.
const NOTICE: Seconds = Seconds(6);

impl Party {
    /// Whether they have walked to a station for good, or waited there too long.
    fn is_done(&self, station: Key<Station>, now: Seconds) -> bool {
        match self.destination == station {
            true => self.since <= now,
            false => self.since + PATIENCE < now,
        }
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
        let company = timetable.design.company();
        if company.keeps_tally() && self.books.tally.get(0).is_none() {
            self.books.tally.put(0, Tally::default());
        }
        if now.0.is_multiple_of(HOUR.0) {
            self.open_hour(now, asset_value, timetable.design);
        }
        if self.planner.looks_ahead(&network) {
            self.give_notice(&network, now, (demand, company));
        }
        for &place in network.catchments.turns(now) {
            self.take_turn(&network, place, now, (demand, company));
        }
        for _ in 0..QUOTA + network.places.keys.len() / STATIONS_FOR_ANOTHER {
            let Some((_, station)) = self.queue.pop_first() else { break };
            self.plan((&network, company), station, now);
        }
    }

    /// Has the planner expect what the turns after [`NOTICE`] would ask as things stand.
    fn give_notice(
        &mut self,
        network: &Arc<Network>,
        now: Seconds,
        (demand, company): (Demand, &Company),
    ) {
        let (places, then, changed) = (&*network.places, now + NOTICE, self.books.changed());
        let of_turn = |&place: &Place| {
            let station = places.keys[place as usize];
            let crowd = self.crowds.get(station.raw()).map_or(&[][..], |crowd| &crowd.parties);
            let stays = |it: &&Party| it.destination != station && !it.is_done(station, then);
            let wanting: Vec<&Party> =
                crowd.iter().filter(|it| it.wants_plan(then, changed)).filter(stays).collect();
            let (time, size) =
                ((then, company.first_weekday), (demand, self.books.growth(station)));
            let new = network.catchments.setting_out(places, place, time, size);
            let visitors = self.visitors.get(station.raw()).map_or(&[][..], |it| &it.from);
            let mut leaving = starting_back(station, then);
            let homes = visitors.iter().filter(|(_, people)| leaving(*people).0 > 0);
            let more = new.iter().map(|it| it.0).chain(homes.filter_map(|it| places.find(it.0)));
            enquiries(places, (place, then), (&wanting, more), company)
        };
        let expected = network.catchments.turns(then).iter().flat_map(of_turn).collect();
        self.planner.expect(network, expected, now);
    }

    /// Pays for the hour, and lets those go whose train is stuck.
    fn open_hour(&mut self, now: Seconds, asset_value: Money, design: &Design) {
        if now.0.is_multiple_of(DAY.0) {
            self.books.open_day(design.company().economy.growth);
        }
        let upkeep = design.prices().upkeep(asset_value);
        self.books.pay_for_hour((design.company(), now), asset_value, upkeep);
        let has_had_enough = |party: &Party| party.rides[0].arrival + PATIENCE < now;
        for train in self.loads.slots().collect::<Vec<_>>() {
            if self.loads[train].parties.iter().any(has_had_enough) {
                let gone = self.loads[train].parties.extract_if(.., |party| has_had_enough(party));
                let people = count(&gone.collect::<Vec<_>>());
                self.books.give_up(now, None, people, Grievance::Stuck);
            }
        }
    }

    /// Takes from a station's crowd those who are done there.
    fn thin_out(&mut self, station: Key<Station>, now: Seconds) {
        let is_done = |party: &Party| party.is_done(station, now);
        if !self.crowds.get(station.raw()).is_some_and(|it| it.parties.iter().any(is_done)) {
            return;
        }
        let done: Vec<_> = self.crowd(station).parties.extract_if(.., |it| is_done(it)).collect();
        for party in done {
            let people = u64::from(party.people.0);
            if party.destination == station {
                self.welcome(&party);
                let figures = Figures { delivered: people, ..Figures::default() };
                self.books.enter(now, None, Some(station), figures);
                continue;
            }
            let why = match party.rides.first() {
                None => Grievance::NoJourney,
                Some(ride) if self.books.load_on(ride) >= FULL => Grievance::Full,
                Some(_) => Grievance::NoTrain,
            };
            self.books.give_up(now, Some(station), people, why);
        }
    }

    fn take_turn(
        &mut self,
        network: &Network,
        place: Place,
        now: Seconds,
        (demand, company): (Demand, &Company),
    ) {
        let (places, station) = (&*network.places, network.places.keys[place as usize]);
        self.thin_out(station, now);
        let size = (demand, self.books.growth(station));
        let new = network.catchments.setting_out(places, place, (now, company.first_weekday), size);
        let home = company.habits.come_back.then_some(station);
        let party =
            |(to, people): (Place, _)| Party::new(people, (places.keys[to as usize], home), now);
        let parties = new.into_iter().map(party).chain(self.going_home(station, now)).collect();
        self.wish(parties, station, now, company);
        self.leave_home(places, station, now);
        let wants_plan = |party: &Party| party.wants_plan(now, self.books.changed());
        if self.crowds.get(station.raw()).is_some_and(|it| it.parties.iter().any(wants_plan)) {
            self.enqueue(station, now);
        }
    }
}
