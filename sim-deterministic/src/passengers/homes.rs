//! People who have not set out: those who are deciding, those who wait for their time, and those
//! who are away from home and will want to go back.

use serde::{Deserialize, Serialize};

use super::accounts::{Figures, HOUR};
use super::choice::{ALL, Prospect};
use super::demand::Draws;
use super::places::{Place, Places};
use super::planner::Answer;
use super::search::Way;
use super::tally::Deterrent;
use super::{Party, Passengers, TURN, count};
use crate::design::{Company, Station};
use crate::key::Key;
use crate::units::{People, Seconds};

/// People mean to be on the platform this long before their train leaves.
const LEAD: Seconds = Seconds(120);

/// Of a thousand who are away, how many would start back in each hour of the day at its rate.
const GOING_HOME: [u16; 24] = [
    900, 900, 900, 900, 100, 20, 20, 20, 25, 35, 50, 70, 100, 110, 130, 220, 420, 650, 600, 520,
    520, 600, 750, 900,
];

/// Those near one station who want to travel from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Homes {
    /// They decide when the station is next planned for.
    pub(crate) deciding: Vec<Party>,
    /// They have chosen a train, and set out at their `since`.
    pub(crate) intending: Vec<Party>,
}

/// Those who came to one station by train, by the rising key of the one that they came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Visitors {
    pub(crate) from: Vec<(Key<Station>, People)>,
}

impl Homes {
    pub(super) fn count(&self) -> u64 {
        count(&self.deciding) + count(&self.intending)
    }
}

/// Says of each group of a station's visitors in order how many want to start back at its turn.
pub(super) fn starting_back(station: Key<Station>, now: Seconds) -> impl FnMut(People) -> People {
    const WHOLE: u64 = (1000 * HOUR.0 / TURN.0) as u64;
    let rate = u64::from(GOING_HOME[(now.0 / HOUR.0 % 24) as usize]);
    let mut due = Draws::at(!station.raw(), now).below(WHOLE);
    move |people| {
        due += u64::from(people.0) * rate;
        let leaving = People((due / WHOLE) as u32);
        due %= WHOLE;
        leaving
    }
}

impl Party {
    /// Takes a way from a place, timed to its first train. Says when that arrives.
    fn time_start(
        &mut self,
        (rides, arrival): &Way,
        (places, origin): (&Places, Place),
        now: Seconds,
    ) -> Option<Seconds> {
        let first = rides.first()?;
        let walk = places.walk(origin, places.find(first.from)?).unwrap_or_default();
        let start = Seconds(first.departure.0.saturating_sub(LEAD.0 + walk.0)).max(now);
        (self.set_out, self.since, self.planned) = (start, start, now);
        self.accepts(rides, *arrival).then(|| self.rides = rides.clone()).map(|()| *arrival)
    }
}

impl Passengers {
    /// Takes note of a party that has reached its destination.
    pub(super) fn welcome(&mut self, party: &Party) {
        let Some(home) = party.home else { return };
        let from = &mut self.visitors.entry(party.destination.raw(), Visitors::default).from;
        match from.binary_search_by_key(&home, |it| it.0) {
            Ok(place) => from[place].1.0 = from[place].1.0.saturating_add(party.people.0),
            Err(place) => from.insert(place, (home, party.people)),
        }
    }

    /// The visitors who want to start back at a station's turn.
    pub(super) fn going_home(&mut self, station: Key<Station>, now: Seconds) -> Vec<Party> {
        let Some(slot) = self.visitors.slot(station.raw()) else { return Vec::new() };
        let (mut leaving, mut parties) = (starting_back(station, now), Vec::new());
        self.visitors[slot].from.retain_mut(|(home, people)| {
            let leaving = leaving(*people);
            people.0 -= leaving.0;
            parties.extend((leaving.0 > 0).then(|| Party::new(leaving, (*home, None), now)));
            people.0 > 0
        });
        if self.visitors[slot].from.is_empty() {
            self.visitors.remove(station.raw());
        }
        parties
    }

    /// Takes in those who would like to travel. Without a choice they set out at once.
    pub(super) fn wish(
        &mut self,
        parties: Vec<Party>,
        station: Key<Station>,
        now: Seconds,
        company: &Company,
    ) {
        if parties.is_empty() {
            return;
        }
        let people = count(&parties);
        self.books.note(Some(station), |tally| tally.wanted += people);
        if company.habits.choice.is_some() {
            self.homes.entry(station.raw(), Homes::default).deciding.extend(parties);
            self.crowd(station);
            self.enqueue(station, now);
        } else {
            self.count_out(people, station, now);
            self.crowd(station).parties.extend(parties);
        }
    }

    fn count_out(&mut self, people: u64, station: Key<Station>, now: Seconds) {
        self.books.note(Some(station), |tally| tally.set_out += people);
        self.books.enter(
            now,
            None,
            Some(station),
            Figures { spawned: people, ..Figures::default() },
        );
    }

    /// Sends off those whose time comes before the next turn. After an edit they think again.
    pub(super) fn leave_home(&mut self, places: &Places, station: Key<Station>, now: Seconds) {
        let changed = self.books.changed();
        let is_due = |party: &Party| party.since < now + TURN || party.is_stale(changed);
        let slot = self.homes.slot(station.raw());
        let has_any =
            |_: &_| self.homes.get(station.raw()).is_some_and(|it| it.intending.iter().any(is_due));
        let Some(slot) = slot.filter(has_any) else { return };
        let due: Vec<_> = self.homes[slot].intending.extract_if(.., |it| is_due(it)).collect();
        for party in due {
            if party.is_stale(changed) {
                let afresh = Party::new(party.people, (party.destination, party.home), now);
                self.homes[slot].deciding.push(afresh);
                self.crowd(station);
                self.enqueue(station, now);
                continue;
            }
            self.count_out(party.people.0.into(), station, now);
            match party.rides.first().is_some_and(|ride| ride.from == station) {
                true => self.crowd(station).parties.push(party),
                false => {
                    let start = party.since;
                    self.go_on(party, places, (station, None), start);
                }
            }
        }
    }

    pub(super) fn take_deciding(&mut self, station: Key<Station>) -> Vec<Party> {
        let has_any = self.homes.get(station.raw()).is_some_and(|it| !it.deciding.is_empty());
        let slot = self.homes.slot(station.raw()).filter(|_| has_any);
        slot.map(|slot| std::mem::take(&mut self.homes[slot].deciding)).unwrap_or_default()
    }

    /// Has parties choose between the ways that were found for them and the road.
    pub(super) fn decide(
        &mut self,
        (parties, answer): (Vec<Party>, Option<&Answer>),
        (places, company): (&Places, &Company),
        origin: Place,
        now: Seconds,
    ) {
        let station = places.keys[origin as usize];
        let (mut draws, mut declined) = (Draws::at(station.raw().rotate_left(32), now), [0; 6]);
        for mut party in parties {
            let ends = places.find(party.destination).map(|to| [origin, to]);
            let way = ends.and_then(|[_, to]| answer?.way_to(to));
            let arrival = way.and_then(|way| party.time_start(way, (places, origin), now));
            let (chance, deterrent) = match (ends.zip(arrival), company.habits.choice) {
                (None, _) => (0, Deterrent::NoService),
                (Some(_), None) => (ALL, Deterrent::NoService),
                (Some((ends, arrival)), Some(choice)) => {
                    // The minutes on the platform are a part of the wait.
                    let times = [now, (party.since + LEAD).min(arrival), arrival];
                    let is_away = company.habits.come_back && party.home.is_none();
                    let prospect = Prospect { party: &party, ends, times, is_away };
                    self.weigh(prospect, (choice, company.fares), places)
                }
            };
            let people =
                People(((u64::from(party.people.0) * chance + draws.below(ALL)) / ALL) as u32);
            declined[deterrent as usize] += u64::from(party.people.0 - people.0);
            if people.0 > 0 {
                let homes = self.homes.entry(station.raw(), Homes::default);
                homes.intending.push(Party { people, ..party });
            }
        }
        if declined != [0; 6] {
            let add = |all: &mut [u64; 6]| {
                all.iter_mut().zip(declined).for_each(|(it, more)| *it += more)
            };
            self.books.note(Some(station), |tally| add(&mut tally.declined));
        }
        self.leave_home(places, station, now);
    }

    /// Lets go of all who might have travelled from a station.
    pub(super) fn forsake(&mut self, station: Key<Station>) {
        self.visitors.remove(station.raw());
        if let Some(people) = self.homes.remove(station.raw()).map(|homes| homes.count()) {
            self.books
                .note(Some(station), |it| it.declined[Deterrent::NoService as usize] += people);
        }
    }

    pub(crate) fn at_home(&self) -> u64 {
        self.homes.iter().map(|(_, homes)| homes.count()).sum()
    }
}
