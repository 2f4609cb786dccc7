//! Mending the schedules of trains whose runs have changed.
//!
//! A train keeps its runs for as long as it can still turn round between them. At a terminus where
//! one cannot, arrivals and departures are paired anew, and then all blocks are shared out again.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Depot, Design, Run, Station, Stock, Train, Work};
use sim_deterministic::units::Seconds;
use sim_deterministic::{Key, World};

use crate::pattern::DWELL;
use crate::rosters::{Block, Fleet, turn_rounds, weekly};
use crate::{Alteration, Error, Revision, Supply, Time, WEEK, depot_for, is_empty_move};

/// The time to spare in turning round at a new terminus, where a longer stand may fill the platforms.
const SPARE: Time = 20;
/// The longest that a train waits at a terminus for a run that it is newly given.
const LONGEST_LAYOVER: Time = 1800;
/// The time between two blocks, unless they had less before.
const REST: Time = 600;

/// What has become of a run.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub(crate) later: Time,
    pub(crate) length: Time,
    pub(crate) is_extended: [bool; 2],
}

/// None stands for a run that has gone.
pub(crate) type Changes = BTreeMap<Key<Run>, Option<Change>>;

type Slots = Vec<(Time, Work)>;

/// One working of a run with passengers, and what its train does around it.
#[derive(Clone)]
struct Trip {
    run: Key<Run>,
    train: Key<Train>,
    stock: Key<Stock>,
    times: [Time; 2],
    /// The depot that its train comes from, and the moves from there.
    from: Option<Key<Depot>>,
    before: Slots,
    /// The moves that follow, up to the next trip's or the first depot.
    after: Slots,
    /// Any further moves from depot to depot.
    idle: Slots,
    /// The time that its train had since the trip before.
    gap: Time,
    is_extended: [bool; 2],
    is_cancelled: bool,
    next: Option<usize>,
}

fn depot(slot: &(Time, Work)) -> Option<Key<Depot>> {
    if let Work::Depot(depot) = slot.1 { Some(depot) } else { None }
}

impl Trip {
    fn shift(&mut self, [start, end]: [Time; 2]) {
        self.times = [self.times[0] + start, self.times[1] + end];
        self.before.iter_mut().for_each(|slot| slot.0 += start);
        self.after.iter_mut().for_each(|slot| slot.0 += end);
    }

    fn slots(&self, next: Time) -> impl Iterator<Item = (Time, Work)> {
        // Moves give way to the runs on either side of them.
        let ahead = |slots: &Slots, time: Time| {
            let latest = (1..=slots.len() as Time).rev().map(move |back| time - back);
            slots
                .iter()
                .zip(latest)
                .map(|(slot, latest)| (slot.0.min(latest), slot.1))
                .collect::<Slots>()
        };
        let run = (!self.is_cancelled).then_some((self.times[0], Work::Run(self.run)));
        ahead(&self.before, self.times[0]).into_iter().chain(run).chain(ahead(&self.after, next))
    }

    fn follow(&mut self, change: Option<Change>) {
        let Some(Change { later, length, is_extended }) = change else {
            return self.is_cancelled = true;
        };
        self.shift([later, self.times[0] + later + length - self.times[1]]);
        self.is_extended = is_extended;
    }

    fn is(&self, run: Key<Run>, start: Option<Seconds>) -> bool {
        self.run == run && start.is_none_or(|it| Time::from(it.0) == self.times[0].rem_euclid(WEEK))
    }
}

/// Moves, cancels or repeats single trips.
fn alter(trips: &mut Vec<Trip>, alteration: Alteration) -> Result<(), Error> {
    let (run, start) = match alteration {
        Alteration::Move(run, start, _) | Alteration::Cancel(run, start) => (run, start),
        Alteration::Repeat(run, _) => (run, None),
        _ => return Ok(()),
    };
    let model = trips.iter().find(|it| it.is(run, start)).ok_or(Error::NotWorked)?.clone();
    let own = trips.iter_mut().filter(|it| it.is(run, start));
    match alteration {
        Alteration::Move(.., by) => own.for_each(|trip| trip.shift([by; 2])),
        Alteration::Repeat(_, start) => {
            let (before, after, idle, from, next) = Default::default();
            let mut trip = Trip { before, after, idle, from, next, is_cancelled: false, ..model };
            trip.shift([Time::from(start.0) - trip.times[0]; 2]);
            trips.push(trip);
        }
        _ => own.for_each(|trip| trip.is_cancelled = true),
    }
    Ok(())
}

/// A train's trips, from the first in the week that comes out of a depot.
fn trips_of((key, train): &(Key<Train>, Train), design: &Design) -> Vec<Trip> {
    let slots: Slots = train.schedule.iter().map(|it| (it.start.0.into(), it.work)).collect();
    let before = |place: usize| depot(&slots[(place + slots.len() - 1) % slots.len()]);
    let first = (0..slots.len()).find(|&it| before(it).is_some() && depot(&slots[it]).is_none());
    let (mut from, first) = (first.and_then(before), first.unwrap_or(0));
    let wrapped = slots[..first].iter().map(|&(start, work)| (start + WEEK, work));
    let (mut trips, mut moves) = (Vec::<Trip>::new(), Slots::new());
    for slot @ (start, work) in slots[first..].iter().copied().chain(wrapped) {
        let run = if let Work::Run(it) = work { design.get(it).map(|run| (it, run)) } else { None };
        match (run.filter(|(_, run)| !is_empty_move(run, design)), trips.last_mut()) {
            (Some((run, record)), last) => {
                let length = Time::from(record.calls[record.calls.len() - 1].departure.0);
                let trip = Trip {
                    run,
                    train: *key,
                    stock: train.stock,
                    times: [start, start + length],
                    from: from.take(),
                    before: std::mem::take(&mut moves),
                    after: Vec::new(),
                    idle: Vec::new(),
                    gap: last.map_or(REST, |it| start - it.times[1]),
                    is_extended: [false; 2],
                    is_cancelled: false,
                    next: None,
                };
                trips.push(trip);
            }
            (None, Some(last)) if from.is_none() => last.after.push(slot),
            (None, Some(last)) if depot(&slot).is_some() => {
                last.idle.extend(moves.drain(..).chain([slot]))
            }
            (None, _) => moves.push(slot),
        }
        from = depot(&slot).or(from);
    }
    trips.last_mut().into_iter().for_each(|last| last.idle.append(&mut moves));
    trips
}

/// The trips of all the trains, each train's together and in order.
struct Trips<'a> {
    all: Vec<Trip>,
    world: &'a World,
    revision: &'a Revision,
    depots: BTreeMap<Option<Key<Station>>, Option<Key<Depot>>>,
}

impl Trips<'_> {
    /// Where a trip begins, or ends.
    fn terminus(&self, trip: usize, end: usize) -> Option<&sim_deterministic::design::Stop> {
        let design = self.world.design();
        let stops = &self.revision.get(design.get(self.all[trip].run)?.line, design)?.stops;
        [stops.first(), stops.last()][end]
    }

    fn station(&self, trip: usize, end: usize) -> Option<Key<Station>> {
        self.world.design().station_of(self.terminus(trip, end)?)
    }

    fn depot(&mut self, trip: usize, end: usize) -> Result<Key<Depot>, Error> {
        let (station, world) = (self.station(trip, end), self.world);
        let platforms = self.terminus(trip, end).map(|it| it.at.platforms().to_vec());
        let nearest = self.depots.entry(station).or_insert_with(|| depot_for(&platforms?, world));
        nearest.or(self.all[trip].from).ok_or(Error::NoDepot)
    }

    /// Gives some arrivals the departures that they can work, after so long.
    fn pair(
        &mut self,
        [mut arrivals, mut departures]: [Vec<usize>; 2],
        [least, longest]: [Time; 2],
    ) {
        let all = &mut self.all;
        arrivals.sort_by_key(|&it| all[it].times[1]);
        departures.sort_by_key(|&it| all[it].times[0]);
        let ready: Vec<Time> = arrivals.iter().map(|&it| all[it].times[1] + least).collect();
        let leaving: Vec<Time> = departures.iter().map(|&it| all[it].times[0]).collect();
        for (arrival, taken) in arrivals.into_iter().zip(turn_rounds(&ready, &leaving, longest)) {
            all[arrival].next = taken.map(|it| departures[it]);
            if taken.is_none() {
                all[arrival].after.clear();
            }
        }
    }

    /// Pairs all that arrive at a new terminus and leave it, whatever they did at the old one. Trains
    /// that went into its sidings there would be in the way on the line.
    fn turn_at_new_termini(&mut self) {
        let mut termini: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
        for place in 0..self.all.len() {
            let Trip { is_extended, is_cancelled, stock, next, .. } = self.all[place];
            if is_extended[1] || next.is_some_and(|it| self.all[it].is_extended[0]) {
                (self.all[place].next, self.all[place].after) = Default::default();
            }
            self.all[place].before.retain(|_| !is_extended[0]);
            for end in (0..2).filter(|&end| is_extended[end] && !is_cancelled) {
                termini.entry((self.station(place, end), stock)).or_default()[1 - end].push(place);
            }
        }
        for ((_, stock), trips) in termini {
            let reversal = self.world.design().get(stock).map_or(0, |it| Time::from(it.reversal.0));
            // A train reverses during its last call and its first.
            let least = (reversal + SPARE - 2 * Time::from(DWELL.0)).max(0);
            self.pair(trips, [least, LONGEST_LAYOVER]);
        }
    }

    /// Pairs arrivals and departures anew wherever a train can no longer turn round in time. Says
    /// whether there was such a place.
    fn turn_round(&mut self) -> bool {
        let mut termini: BTreeMap<_, Vec<[usize; 2]>> = BTreeMap::new();
        for (place, trip) in self.all.iter().enumerate() {
            let Some(next) = trip.next.filter(|_| !trip.is_extended[1]) else { continue };
            let terminus = (self.station(place, 1), self.station(next, 0), trip.stock);
            termini.entry(terminus).or_default().push([place, next]);
        }
        let mut has_changed = false;
        for links in termini.into_values() {
            let all = &mut self.all;
            let least = links.iter().map(|it| all[it[1]].gap).min().unwrap_or_default();
            let needed = least.min(REST);
            let holds = |&[one, next]: &[usize; 2]| {
                all[next].times[0] - all[one].times[1] >= needed
                    && !all[one].is_cancelled
                    && !all[next].is_cancelled
            };
            // The trains that can still turn round do so as they did.
            let loose: Vec<_> = links.iter().filter(|it| !holds(it)).copied().collect();
            let is_knocked_on = loose.len() * 4 > links.len();
            let loose = if is_knocked_on { links } else { loose };
            let trips = [0, 1].map(|side| {
                loose
                    .iter()
                    .map(|it| it[side])
                    .filter(|&it| !all[it].is_cancelled)
                    .collect::<Vec<_>>()
            });
            loose.iter().for_each(|it| all[it[0]].next = None);
            self.pair(trips, [needed, if is_knocked_on { LONGEST_LAYOVER } else { needed }]);
            has_changed |= !loose.is_empty();
        }
        has_changed
    }

    /// Whether some train has lost time that it needs between two blocks, or the way to its depot.
    fn blocks_clash(&self) -> bool {
        let is_hurried = |[one, next]: &[Trip; 2]| {
            one.train == next.train
                && next.from.is_some()
                && next.times[0] - one.times[1] < next.gap.min(REST)
        };
        self.all.array_windows().any(is_hurried)
            || self.all.iter().any(|it| it.is_cancelled || it.is_extended != [false; 2])
    }

    fn block(&mut self, first: usize, now: Time) -> Result<Block, Error> {
        let chain: Vec<usize> =
            std::iter::successors(Some(first), |&it| self.all[it].next).collect();
        let last = chain[chain.len() - 1];
        let is_kept = [!self.all[first].is_extended[0], !self.all[last].is_extended[1]];
        let own = [self.all[first].from, self.all[last].after.last().and_then(depot)];
        let from = own[0].filter(|_| is_kept[0]).map_or_else(|| self.depot(first, 0), Ok)?;
        let to = own[1].filter(|_| is_kept[1]).map_or_else(|| self.depot(last, 1), Ok)?;
        let end = self.all[last].times[1];
        if own[1].is_none() || !is_kept[1] {
            self.all[last].after = vec![(end, Work::Depot(to))];
        }
        let trips = || chain.iter().map(|&it| &self.all[it]);
        let slots = trips()
            .flat_map(|it| it.slots(it.next.map_or(Time::MAX, |next| self.all[next].times[0])));
        let (slots, opener): (Slots, _) = (slots.collect(), &self.all[first]);
        let rest = if own[0].is_some() {
            (opener.gap + slots[0].0 - opener.times[0]).min(REST)
        } else {
            REST
        };
        let mut block =
            Block { slots, end, depots: [from, to], stock: Some(opener.stock), rest, wanted: None };
        let by = block.bring_near(now);
        // It stays with the train that began its latest trip, unless that has left on another since.
        let has_begun = |trip: &Trip| trip.times[0] + by <= now;
        let latest = chain.iter().copied().rfind(|&it| has_begun(&self.all[it])).unwrap_or(first);
        let train = self.all[latest].train;
        let has_left =
            self.all.get(latest + 1).is_some_and(|it| it.train == train && has_begun(it));
        block.wanted = (!has_left).then_some(train);
        Ok(block)
    }
}

/// Gives some trains the schedules with which they follow changes to their runs.
pub(crate) fn follow(
    mut trains: Vec<(Key<Train>, Train)>,
    (changes, alterations): (&Changes, &[Alteration]),
    (supply, world): (&Supply, &World),
    revision: &mut Revision,
) -> Result<(), Error> {
    let design = world.design();
    let mut all: Vec<Trip> = trains.iter().flat_map(|train| trips_of(train, design)).collect();
    let working: BTreeSet<Key<Train>> = all.iter().map(|trip| trip.train).collect();
    trains.retain(|(key, _)| working.contains(key));
    for place in 1..all.len() {
        let follows = all[place].train == all[place - 1].train && all[place].from.is_none();
        all[place - 1].next = follows.then_some(place);
    }
    for trip in &mut all {
        changes.get(&trip.run).into_iter().for_each(|&change| trip.follow(change));
    }
    let count = all.len();
    alterations.iter().try_for_each(|&alteration| alter(&mut all, alteration))?;

    let mut trips = Trips { all, world, revision, depots: BTreeMap::new() };
    trips.turn_at_new_termini();
    if !(trips.turn_round() | trips.blocks_clash()) && trips.all.len() == count {
        let all = trips.all;
        for (own, (key, train)) in all.chunk_by(|one, next| one.train == next.train).zip(trains) {
            let starts = own.iter().skip(1).map(|it| it.times[0]).chain([Time::MAX]);
            let slots = own
                .iter()
                .zip(starts)
                .flat_map(|(it, next)| it.slots(next).chain(it.idle.iter().copied()));
            let schedule = weekly(slots);
            if schedule != train.schedule {
                revision.put(key, Train { schedule, ..train });
            }
        }
        return Ok(());
    }
    let followers: BTreeSet<usize> = trips.all.iter().filter_map(|trip| trip.next).collect();
    let openers =
        (0..trips.all.len()).filter(|it| !followers.contains(it) && !trips.all[*it].is_cancelled);
    let (openers, now): (Vec<usize>, _) = (openers.collect(), supply.time());
    let blocks =
        openers.into_iter().map(|first| trips.block(first, now)).collect::<Result<Vec<_>, _>>()?;
    let home =
        blocks.first().map(|it| it.depots[0]).or_else(|| trips.all.iter().find_map(|it| it.from));
    let fleet =
        Fleet { trains, supply, home: home.ok_or(Error::NoDepot)?, name: &supply.stock.1.name };
    fleet.roster(blocks, design, revision);
    Ok(())
}
