//! Chaining the workings into each train's week.
//!
//! A run goes to the train of its block, or else to the one that it had on a kept railway, or else to one that
//! can turn back into it, or else to one that is stabled at its terminus, or else to a new one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use authoring::quoting::quoted;
use authoring::track::{Dropped, Span};
use sim_deterministic::units::WEEK;

use super::Planner;
use super::stabling::{Depots, Door};
use crate::feed::Timetable;
use crate::matching::{Vehicle, Working};
use crate::{FaultKind, Time};

/// The longest that a train lays over on the track.
const LONGEST_LAYOVER: Time = 30 * 60;
/// The most trains that are tried for turning back into a run.
const TRIED: usize = 7;
/// The least time between two runs for a train that is stabled.
const STABLING: Time = 240;
/// The least time in sidings between two runs of a block. A train that turns as quickly is a little late.
const SHORTEST_STABLING: Time = 20;

#[derive(Clone)]
pub(crate) enum Task {
    Working(usize),
    /// Running empty to the end of these spans.
    Empty(Rc<[Span]>),
    /// Going in by a door, and coming out by one for the next task.
    In(Door),
    Out(Door),
}

/// One train's week.
pub(crate) struct Duty {
    pub(crate) vehicle: Vehicle,
    /// In order. They may run on into the second week, but span less than one.
    pub(crate) tasks: Vec<(Time, Task)>,
}

/// Workings that one train works in a row, each with the moves that lead to it if it stays on the track.
pub(super) type Chain = Vec<(usize, Option<Vec<(Time, Task)>>)>;

/// For each working, the first stop of the terminus where it begins and of that where it ends, unless
/// those are beyond the map.
pub(super) type Termini = [[Option<usize>; 2]];

/// Chains, each after the time at which it arrives.
type Arrivals = BTreeSet<(Time, usize)>;

struct Rostering<'a, 'b> {
    planner: &'b mut Planner<'a>,
    termini: &'b Termini,
    chains: Vec<Chain>,
    /// By vehicle and terminus, the chains that have no more work yet, by when they arrive there.
    idle: BTreeMap<(Vehicle, Option<usize>), Arrivals>,
    /// How many more trains of each kind are bought before idle ones are fetched from elsewhere.
    may_buy: BTreeMap<Vehicle, usize>,
    /// For a working of a kept railway, when its train's next is to start, and whether it turned back into that.
    booked: BTreeMap<usize, (Time, bool)>,
}

impl Planner<'_> {
    pub(super) fn termini(&self) -> Vec<[Option<usize>; 2]> {
        let leaders = self.timetable.termini();
        let ends = |it: &Working| {
            let stops = self.timetable.trips[it.trip].ends();
            [0, 1].map(|end| (!it.is_off_map[end]).then(|| leaders[&(stops[end], it.vehicle.mode)]))
        };
        self.workings.iter().map(ends).collect()
    }

    /// The most workings of each kind of train that are under way at once.
    fn peaks(&self) -> BTreeMap<Vehicle, usize> {
        let ends = self.workings.iter().flat_map(|it| {
            [(it.vehicle, it.times()[0] - STABLING, 1), (it.vehicle, it.times()[1], -1)]
        });
        let mut events: Vec<(Vehicle, Time, isize)> = ends.collect();
        events.sort_unstable();
        let (mut peaks, mut under_way) = (BTreeMap::new(), 0_isize);
        for (vehicle, _, change) in events {
            under_way += change;
            let peak: &mut usize = peaks.entry(vehicle).or_default();
            *peak = under_way.unsigned_abs().max(*peak);
        }
        peaks
    }

    /// Each train's week, and the depots that those use.
    pub(super) fn roster(&mut self) -> (Vec<Duty>, Depots) {
        let (timetable, termini) = (self.timetable, self.termini());
        let mut order: Vec<usize> = (0..self.workings.len()).collect();
        order.sort_by_key(|&it| self.workings[it].times());
        let block = |working: &Working| {
            let trip = &timetable.trips[working.trip];
            Some((trip.day, working.vehicle, trip.block.as_deref()?))
        };
        let (mut last_in_block, mut before_in_block) = (BTreeMap::new(), BTreeMap::new());
        for &working in &order {
            let before = block(&self.workings[working])
                .and_then(|block| last_in_block.insert(block, working));
            before_in_block.extend(before.map(|before| (working, before)));
        }
        let has_next: BTreeSet<usize> = before_in_block.values().copied().collect();
        let most = |(vehicle, peak): (Vehicle, usize)| {
            (
                vehicle,
                self.kept.fleet.get(&vehicle.class).map_or(2 * peak, |&kept| kept.min(2 * peak)),
            )
        };
        let may_buy = self.peaks().into_iter().map(most).collect();
        let of_trip: BTreeMap<usize, usize> =
            self.workings.iter().map(|it| it.trip).zip(0..).collect();
        let kept_link = |(working, it): (usize, &Working)| {
            let (before, is_on_track) = (*self.kept.trips.get(&it.trip)?)?;
            Some((working, (*of_trip.get(&before)?, is_on_track)))
        };
        let kept_before: BTreeMap<usize, (usize, bool)> =
            self.workings.iter().enumerate().filter_map(kept_link).collect();
        let booking = |(&next, &(before, is_on_track)): (&usize, &(usize, bool))| {
            (before, (self.workings[next].times()[0], is_on_track))
        };
        let booked = kept_before.iter().map(booking).collect();
        let mut this = Rostering {
            planner: self,
            termini: &termini,
            chains: Vec::new(),
            idle: BTreeMap::new(),
            may_buy,
            booked,
        };
        let mut chain_of = BTreeMap::new();
        for working in order {
            let found = before_in_block
                .get(&working)
                .and_then(|before| this.follow(chain_of[before], working));
            let found = found.or_else(|| {
                let &(before, is_on_track) = kept_before.get(&working)?;
                this.booked.remove(&before);
                this.resume(*chain_of.get(&before)?, [before, working], is_on_track)
            });
            let chain = found.or_else(|| this.find(working)).unwrap_or_else(|| this.buy(working));
            chain_of.insert(working, chain);
            if !has_next.contains(&working) {
                this.release(chain);
            }
        }
        let chains = this.chains;
        self.stable(chains, &termini)
    }
}

impl Rostering<'_, '_> {
    fn last(&self, chain: usize) -> usize {
        self.chains[chain][self.chains[chain].len() - 1].0
    }

    fn release(&mut self, chain: usize) {
        let (last, working) = (self.last(chain), &self.planner.workings[self.last(chain)]);
        self.idle
            .entry((working.vehicle, self.termini[last][1]))
            .or_default()
            .insert((working.times()[1], chain));
    }

    fn buy(&mut self, working: usize) -> usize {
        self.may_buy
            .entry(self.planner.workings[working].vehicle)
            .and_modify(|it| *it = it.saturating_sub(1));
        self.chains.push(vec![(working, None)]);
        self.chains.len() - 1
    }

    /// The moves by which a train is stabled after one working, and comes from there for another elsewhere.
    fn fetch(&mut self, pair: [usize; 2], margin: Time) -> Option<Vec<(Time, Task)>> {
        let ends = [self.termini[pair[0]][1]?, self.termini[pair[1]][0]?];
        self.planner.fetch(pair, ends, margin)
    }

    /// Gives a working to the train of its block, if one train can work both.
    fn follow(&mut self, chain: usize, working: usize) -> Option<usize> {
        let pair = [self.last(chain), working];
        let [before, after] = pair.map(|it| &self.planner.workings[it]);
        let (gap, trips) = (after.times()[0] - before.times()[1], [before.trip, after.trip]);
        let (from, to) = (self.termini[pair[0]][1], self.termini[working][0]);
        let is_on_track = from.is_some() && to.is_some() && (0..=LONGEST_LAYOVER).contains(&gap);
        let turned = is_on_track.then(|| self.planner.turn(pair, false)).flatten();
        // A block that could be worked when the railway was kept stays one train's, however late that makes it.
        let was_worked = self
            .planner
            .kept
            .trips
            .get(&trips[1])
            .copied()
            .flatten()
            .is_some_and(|it| it.0 == trips[0]);
        let forced = |this: &mut Self| {
            ((is_on_track || was_worked && from.is_some()) && from == to && gap < STABLING)
                .then(|| this.planner.turn(pair, true))?
        };
        let moves = match turned.or_else(|| forced(self)) {
            Some(moves) => Some(Some(moves)),
            None if from == to => (gap >= SHORTEST_STABLING).then_some(None),
            None => self.fetch(pair, SHORTEST_STABLING).map(Some),
        };
        if let Some(moves) = moves {
            self.chains[chain].push((working, moves));
            return Some(chain);
        }
        let [last, next] = trips.map(|trip| &self.planner.timetable.trips[trip]);
        let Timetable { stops, routes, .. } = self.planner.timetable;
        self.planner.dropped.push(Dropped {
            fault: Some(
                next.fault((FaultKind::BrokenBlock, Some(&stops[next.calls[0].stop])), routes),
            ),
            what: format!(
                "the link from trip {} to trip {} in block {} on day {}",
                quoted(&last.id),
                quoted(&next.id),
                quoted(next.block.as_deref().unwrap_or_default()),
                next.day + 1
            ),
            why: format!(
                "one train cannot get to it from trip {} in time, so two work them",
                quoted(&last.id)
            ),
        });
        self.release(chain);
        None
    }

    /// Gives a working to the train that it had, if that has just worked the other and can get to it as it did.
    /// Where there are no sidings it lays over on the track even in another's way, for the planner to see.
    fn resume(
        &mut self,
        chain: usize,
        pair @ [before, working]: [usize; 2],
        is_on_track: bool,
    ) -> Option<usize> {
        let ([last, next], (from, to)) = (
            pair.map(|it| &self.planner.workings[it]),
            (self.termini[before][1], self.termini[working][0]),
        );
        let (place, entry, gap) =
            ((next.vehicle, from), (last.times()[1], chain), next.times()[0] - last.times()[1]);
        let is_idle = self.last(chain) == before && self.idle.get(&place)?.contains(&entry);
        let moves = match is_on_track {
            _ if !is_idle || !self.gets_home(chain, working) => return None,
            true if gap <= 2 * LONGEST_LAYOVER && self.planner.has_time(pair) => {
                match self.planner.turn(pair, false) {
                    None if from == to
                        && gap >= STABLING
                        && self.planner.has_sidings(from?, place.0) =>
                    {
                        None
                    }
                    turned => Some(turned.or_else(|| self.planner.turn(pair, true))?),
                }
            }
            _ if from == to => (gap >= STABLING).then_some(None)?,
            _ => Some(self.fetch(pair, STABLING)?),
        };
        self.idle.get_mut(&place)?.remove(&entry);
        self.chains[chain].push((working, moves));
        Some(chain)
    }

    /// Whether a train that works something could still be home for its first run of next week.
    fn gets_home(&self, chain: usize, working: usize) -> bool {
        let [first, last] = [self.chains[chain][0].0, working].map(|it| &self.planner.workings[it]);
        let [from, to] = [last.end(1), first.end(0)].map(|it| self.planner.router.point(it.stand));
        let home = last.vehicle.way_round(from, to);
        last.times()[1] + home + 2 * LONGEST_LAYOVER <= first.times()[0] + Time::from(WEEK.0)
    }

    /// Gives a working to a train that has no other, if one can get to it.
    fn find(&mut self, working: usize) -> Option<usize> {
        let (vehicle, start) =
            (self.planner.workings[working].vehicle, self.planner.workings[working].times()[0]);
        let here = self.termini[working][0];
        let ready = |this: &Self,
                     terminus: Option<usize>,
                     [from, to]: [Time; 2],
                     most: usize|
         -> Vec<(Time, usize)> {
            let idle = this
                .idle
                .get(&(vehicle, terminus))
                .into_iter()
                .flat_map(|it| it.range((from, 0)..(to + 1, 0)));
            // A train that is booked to turn back is not taken, and others are in the order that they can be spared.
            let booked = |it: &(Time, usize)| this.booked.get(&this.last(it.1)).copied();
            let idle = idle
                .copied()
                .filter(|it| this.gets_home(it.1, working) && !booked(it).is_some_and(|it| it.1));
            let mut idle: Vec<_> =
                idle.take(if this.booked.is_empty() { most } else { usize::MAX }).collect();
            idle.sort_by_key(|it| booked(it).map(|it| -it.0));
            idle
        };
        let fresh = ready(self, here, [start - LONGEST_LAYOVER, start], usize::MAX);
        let mut fresh =
            fresh[fresh.len().saturating_sub(TRIED)..].iter().filter(|_| here.is_some());
        let turned = fresh.find_map(|&it| {
            Some((here, it, Some(self.planner.turn([self.last(it.1), working], false)?)))
        });
        let stabled = [Time::MIN, start - STABLING];
        let mut found =
            turned.or_else(|| Some((here, *ready(self, here, stabled, 1).first()?, None)));
        if found.is_none() && self.may_buy[&vehicle] == 0 {
            let termini =
                self.idle.keys().filter(|it| it.0 == vehicle && it.1.is_some()).map(|it| it.1);
            let mut others: Vec<_> = termini
                .filter_map(|at| Some((at, *ready(self, at, stabled, 1).first()?)))
                .collect();
            let apart = |at: Option<usize>| {
                let place = |it: Option<usize>| Some(self.planner.timetable.stops[it?].at);
                Some(place(at)?.metres_to(place(here)?).to_bits())
            };
            others.sort_by_key(|it| apart(it.0));
            let mut others = others.into_iter().take(TRIED);
            found = others.find_map(|(at, it)| {
                Some((at, it, Some(self.fetch([self.last(it.1), working], STABLING)?)))
            });
        }
        let (terminus, entry, moves) = found?;
        self.idle.entry((vehicle, terminus)).or_default().remove(&entry);
        self.chains[entry.1].push((working, moves));
        Some(entry.1)
    }
}
