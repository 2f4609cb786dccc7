//! Who sets out, when, and for where. Each draw is a function of its station and its time.

use std::collections::BTreeMap;

use hashes::scramble;

use super::TURN;
use super::network::Route;
use super::places::{Place, Places};
use super::tally::DOUBLED;
use crate::design::{Demand, Design, Habits, Neighbourhood, Station};
use crate::units::{People, Seconds};

/// Journeys on a weekday for each thousand people in a catchment.
pub const JOURNEYS_A_THOUSAND: u32 = 300;

/// The journeys that begin in each hour, in thousandths of a weekday's.
const WEEKDAY: [u8; 24] =
    [5, 2, 1, 1, 5, 18, 50, 100, 105, 55, 40, 40, 44, 44, 48, 62, 85, 100, 72, 42, 29, 23, 18, 11];
const SATURDAY: [u8; 24] =
    [10, 5, 2, 1, 3, 8, 15, 25, 35, 43, 50, 52, 52, 50, 50, 50, 50, 48, 42, 33, 25, 21, 17, 13];
const SUNDAY: [u8; 24] =
    [10, 5, 2, 1, 2, 4, 8, 14, 22, 32, 40, 42, 42, 42, 42, 42, 42, 42, 36, 28, 20, 15, 10, 7];

/// The same for journeys from home, each of which has another to bring it back.
const OUTWARD: [[u8; 24]; 3] = [
    [3, 1, 1, 2, 10, 35, 95, 185, 180, 90, 55, 48, 48, 42, 38, 36, 36, 34, 26, 16, 9, 5, 3, 2],
    [3, 1, 1, 1, 3, 8, 20, 40, 62, 78, 82, 76, 66, 56, 48, 42, 36, 30, 20, 12, 7, 4, 2, 2],
    [3, 1, 1, 1, 2, 4, 10, 22, 40, 60, 70, 68, 58, 50, 42, 36, 30, 22, 14, 8, 4, 2, 1, 1],
];

/// A destination this far away is half as likely as one of the same size next door.
pub const HALVING_METRES: u64 = 8000;
/// Destinations drawn before the distance is no longer held against one.
pub const DESTINATIONS_TRIED: u8 = 8;
/// Destinations drawn in one turn. Beyond that, parties grow.
const PARTIES_A_TURN: u64 = 256;
/// A station's pull on a neighbourhood falls with the distance plus this.
const PULL_MILLIMETRES: u64 = 200_000;

/// How many people each station draws, and where they can go.
pub(super) struct Catchments {
    /// By place. A station that no train serves has none.
    people: Vec<u64>,
    total: u64,
    /// By place, how much it draws people from elsewhere, and the people that it is joined to.
    draw: Vec<u64>,
    reach: Vec<u64>,
    habits: Habits,
    /// By place, the part of the network that it is in.
    parts: Vec<Place>,
    /// The places of each part, each with the draw of those up to and including it.
    members: BTreeMap<Place, Vec<(Place, u64)>>,
    /// The places whose turn it is at each second.
    turns: Vec<Vec<Place>>,
}

pub(super) struct Draws(u64);

impl Draws {
    pub(super) fn at(place: u64, now: Seconds) -> Self {
        Self(scramble(place) ^ scramble(now.0.into()))
    }

    pub(super) fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        ((u128::from(scramble(self.0)) * u128::from(bound)) >> 64) as u64
    }
}

/// For each place, the lowest place that lines and walks join it to.
fn parts(places: &Places, routes: &[Route]) -> Vec<Place> {
    fn root(parents: &mut [Place], mut place: Place) -> Place {
        while parents[place as usize] != place {
            parents[place as usize] = parents[parents[place as usize] as usize];
            place = parents[place as usize];
        }
        place
    }
    let mut parents: Vec<Place> = (0..places.keys.len() as Place).collect();
    let rides = routes.iter().flat_map(|route| {
        let calls = route.places.iter().flatten().copied();
        calls.clone().zip(calls.skip(1))
    });
    let walks =
        (0..).zip(&places.walks).flat_map(|(from, all)| all.iter().map(move |to| (from, to.0)));
    for (one, other) in rides.chain(walks) {
        let [one, other] = [one, other].map(|place| root(&mut parents, place));
        parents[one.max(other) as usize] = one.min(other);
    }
    (0..parents.len() as Place).map(|place| root(&mut parents, place)).collect()
}

/// The people of each served place, and its draw. A neighbourhood is shared by how near each station
/// is. Work and shops gather where people do, so for those who come back the denser draws the more.
fn shares(design: &Design, is_served: &[bool]) -> [Vec<u64>; 2] {
    let habits = design.company().habits;
    let pull = |near: &Neighbourhood| (1 << 40) / (PULL_MILLIMETRES + near.distance.0 as u64);
    let ([mut people, mut draw], mut claims) =
        ([(); 2].map(|()| vec![0; is_served.len()]), Vec::new());
    let mut add = |place: usize, share: u64, People(all): People| {
        people[place] += share;
        draw[place] += share * if habits.come_back { all.isqrt().into() } else { 1 };
    };
    let stations = design.iter::<Station>().enumerate().filter(|&(place, _)| is_served[place]);
    for (place, (_, station)) in stations {
        match &station.catchment {
            None => add(place, habits.usual_catchment.0.into(), habits.usual_catchment),
            Some(catchment) => claims.extend(catchment.iter().map(|&near| (near, place))),
        }
    }
    claims.sort_unstable_by_key(|(near, _)| near.tile);
    let share_a_tile = |[one, other]: [[u16; 2]; 2]| one == other && one != Neighbourhood::NOWHERE;
    for rivals in claims.chunk_by(|one, other| share_a_tile([one.0.tile, other.0.tile])) {
        let all: u64 = rivals.iter().map(|(near, _)| pull(near)).sum();
        for (near, place) in rivals {
            add(*place, (u64::from(near.people.0) * pull(near) + all / 2) / all, near.people);
        }
    }
    [people, draw]
}

/// The share of a weekday's journeys that begin in an hour at this rate, in 3,600,000ths.
fn rate((now, first_weekday): (Seconds, u8), days: [[u8; 24]; 3]) -> u128 {
    let in_hour = |hour: u64| {
        let day = days[((hour / 24 + u64::from(first_weekday)) % 7).saturating_sub(4) as usize];
        u128::from(day[(hour % 24) as usize])
    };
    // Each hour's rate holds at its middle. A week is added so as not to go below zero.
    let time = u64::from(now.0) + 7 * 86_400 - 1800;
    let (hour, into) = (time / 3600, u128::from(time % 3600));
    in_hour(hour) * (3600 - into) + in_hour(hour + 1) * into
}

impl Catchments {
    pub(super) fn of(design: &Design, places: &Places, routes: &[Route]) -> Self {
        let mut is_served = vec![false; places.keys.len()];
        let calls = routes.iter().flat_map(|route| route.places.iter().flatten());
        calls.for_each(|&place| is_served[place as usize] = true);
        let ([people, draw], parts) = (shares(design, &is_served), parts(places, routes));
        let mut members: BTreeMap<Place, Vec<(Place, u64)>> = BTreeMap::new();
        let mut joined = vec![0; people.len()];
        let mut turns = vec![Vec::new(); TURN.0 as usize];
        for (place, key) in (0..).zip(&places.keys) {
            turns[(scramble(key.raw()) % u64::from(TURN.0)) as usize].push(place);
            let part = members.entry(parts[place as usize]).or_default();
            part.push((place, part.last().map_or(0, |last| last.1) + draw[place as usize]));
            joined[parts[place as usize] as usize] += people[place as usize];
        }
        let reach =
            parts.iter().zip(&people).map(|(&part, own)| joined[part as usize] - own).collect();
        let habits = design.company().habits;
        Self { total: people.iter().sum(), people, draw, reach, habits, parts, members, turns }
    }

    pub(super) fn turns(&self, now: Seconds) -> &[Place] {
        &self.turns[(now.0 % TURN.0) as usize]
    }

    pub(super) fn people(&self, place: Place, growth: u32) -> u64 {
        let people = u128::from(self.people[place as usize]);
        (people + people * u128::from(growth) / u128::from(DOUBLED)) as u64
    }

    /// The journeys that people want to begin at a place on a weekday, in 65,536ths and then
    /// multiplied by a fraction.
    fn journeys(
        &self,
        origin: Place,
        (demand, growth): (Demand, u32),
        [parts, of]: [u128; 2],
    ) -> u128 {
        let (reach, elsewhere) = (self.reach[origin as usize], u64::from(self.habits.elsewhere.0));
        let (journeys, among, people) = match demand {
            Demand::Population => {
                (u128::from(JOURNEYS_A_THOUSAND), 1000, self.people(origin, growth))
            }
            Demand::Journeys(it) => (it.into(), self.total.max(1).into(), self.people(origin, 0)),
        };
        let all = ((u128::from(people) * journeys * parts) << 16) / (among * of);
        let by_rail = match demand == Demand::Population && elsewhere > 0 {
            true => all * u128::from(reach) / u128::from(reach + elsewhere),
            false => all,
        };
        by_rail >> u8::from(self.habits.come_back)
    }

    /// A weekday's journeys from a place, shared out as its draws of destinations tend to.
    pub(super) fn desire(
        &self,
        places: &Places,
        origin: Place,
        size: (Demand, u32),
    ) -> Vec<(Place, u64)> {
        let members = self.members[&self.parts[origin as usize]].iter().map(|member| member.0);
        let others = members.filter(|&it| it != origin && places.walk(origin, it).is_none());
        let near = u128::from(HALVING_METRES.pow(2));
        // Each has its draw, and the chance that it is kept when it has been drawn.
        let kept =
            |place| (near << 16) / (near + u128::from(places.distance_squared(origin, place)));
        let all: Vec<_> =
            others.map(|it| (it, u128::from(self.draw[it as usize]), kept(it))).collect();
        let drawn: u128 = all.iter().map(|it| it.1).sum::<u128>().max(1);
        let weight: u128 = all.iter().map(|it| it.1 * it.2).sum::<u128>().max(1);
        let missed = (0..DESTINATIONS_TRIED - 1)
            .fold(1 << 16, |chance, _| (chance * ((1 << 16) - weight / drawn)) >> 16);
        let journeys = self.journeys(origin, size, [1, 1]) >> 16;
        let share = |(place, draw, kept): (Place, u128, u128)| {
            let share = ((1 << 16) - missed) * draw * kept / weight + missed * draw / drawn;
            (place, ((journeys * share) >> 16) as u64)
        };
        all.into_iter().map(share).filter(|line| line.1 > 0).collect()
    }

    /// Those who want to set out from a place at its turn, by rising destination.
    pub(super) fn setting_out(
        &self,
        places: &Places,
        origin: Place,
        time: (Seconds, u8),
        size: (Demand, u32),
    ) -> Vec<(Place, People)> {
        let rate =
            rate(time, if self.habits.come_back { OUTWARD } else { [WEEKDAY, SATURDAY, SUNDAY] });
        // The fraction is the chance of one more.
        let expected = self.journeys(origin, size, [rate * u128::from(TURN.0), 3_600_000 * 3600]);
        let mut draws = Draws::at(places.keys[origin as usize].raw(), time.0);
        let people = (expected as u64 + draws.below(1 << 16)) >> 16;
        let parties = people.min(PARTIES_A_TURN);
        let party = |number: u64| {
            let size = people / parties + u64::from(number < people % parties);
            Some((self.destination(places, origin, &mut draws)?, People(size as u32)))
        };
        let mut all: Vec<_> = (0..parties).filter_map(party).collect();
        all.sort_unstable();
        all.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1.0 += if is_same { next.1.0 } else { 0 };
            is_same
        });
        all
    }

    /// A place in the same part of the network that is not a walk away, by its size and distance.
    fn destination(&self, places: &Places, origin: Place, draws: &mut Draws) -> Option<Place> {
        let members = &self.members[&self.parts[origin as usize]];
        let own = self.draw[origin as usize];
        let before = members[members.partition_point(|member| member.0 < origin)].1 - own;
        let others = Some(members[members.len() - 1].1 - own).filter(|&others| others > 0)?;
        let mut found = None;
        for _ in 0..DESTINATIONS_TRIED {
            let draw = draws.below(others);
            let draw = if draw < before { draw } else { draw + own };
            let place = members[members.partition_point(|member| member.1 <= draw)].0;
            if places.walk(origin, place).is_some() {
                continue;
            }
            found = Some(place);
            let near = HALVING_METRES.pow(2);
            if draws.below(near + places.distance_squared(origin, place)) < near {
                break;
            }
        }
        found
    }
}
