//! Where trains are kept between runs, and how each gets home for next week.
//!
//! A train starts and ends its day in a yard if it has a clear way to one nearby, and else in sidings that
//! are inferred at its terminus. One that no track takes home comes and goes beyond the map.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use authoring::earth::LatLon;
use authoring::track::{Span, Way};
use sim_deterministic::Key;
use sim_deterministic::design::{Depot, Usage};
use sim_deterministic::units::WEEK;

use super::occupancy::{Owner, Passage};
use super::rosters::{Chain, Termini};
use super::{Duty, Planner, Purpose, StandId, Task, id};
use crate::Time;
use crate::feed::Mode;
use crate::matching::{Leg, Limits, Vehicle};

/// The longest way from a terminus to its yard, in metres, and the width of one yard.
const TO_THE_YARD: f64 = 12_000.0;
const YARD: f64 = 1200.0;
/// A terminus where so many runs begin or end has sidings that the trains of lesser ones use as a yard.
const BUSY: usize = 40;
/// A train goes to the yard between two runs that are this far apart.
const LONG_BREAK: Time = 2 * 3600;
/// A move to or from a yard is tried at so many times, this far apart.
const TRIES: Time = 8;
const STEP: Time = 30;
/// Trains go home this far apart, and keep this clear of others, since nobody times them on the way.
const HOMEWARD_HEADWAY: Time = 180;

/// A place where trains are kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stabling {
    /// A depot of the world.
    Depot(Key<Depot>),
    /// A yard of the map, by its number.
    Yard(usize),
    /// Sidings at the terminus of a stop.
    Sidings(usize, Mode),
    OffMap,
}

/// The track on which a train goes into a depot at the end, or comes out of it at the start.
#[derive(Clone, Copy)]
pub(crate) struct Door {
    pub(crate) stabling: Stabling,
    pub(crate) span: Span,
}

/// The yards and depots that there are.
#[derive(Default)]
pub(crate) struct Depots {
    /// Facing in, each with its place.
    doors: Vec<(Door, LatLon)>,
    busy: BTreeSet<Stabling>,
    /// The place of each yard.
    pub(crate) yards: Vec<LatLon>,
    /// The door and the leg for a stand, coming out or going in.
    nearest: BTreeMap<(StandId, Vehicle, bool), Option<Access>>,
}

/// A door, and the leg between it and a stand.
type Access = (Door, Rc<Leg>);
type Tasks = Vec<(Time, Task)>;

impl Door {
    /// The same for a train that goes the other way. Sidings have a door at each end of a berth.
    fn turned(self) -> Self {
        match self.stabling {
            Stabling::Depot(_) | Stabling::Yard(_) => Self { span: self.span.reversed(), ..self },
            Stabling::Sidings(..) | Stabling::OffMap => self,
        }
    }
}

impl Planner<'_> {
    fn depots(&self, termini: &Termini) -> Depots {
        let (track, links, mut depots) = (self.router.track, self.router.links, Depots::default());
        let built: BTreeMap<_, _> = track
            .depots
            .iter()
            .flat_map(|(&key, it)| it.doors.iter().map(move |&door| (door, key)))
            .collect();
        for way in links.numbers().flat_map(Way::both) {
            let whole = links.whole(way);
            for metres in links.nodes(way.link).filter(|&it| it != whole.start()) {
                let is_stub = metres == whole.end() && links.after(way).is_empty();
                let at = || links.point(track, way.link, metres);
                let stabling = match built.get(&links.joint(track, way, metres).node) {
                    Some(&depot) => Stabling::Depot(depot),
                    None if is_stub && self.router.usage(way.link) == Usage::Yard => {
                        let known =
                            depots.yards.iter().position(|yard| yard.metres_to(at()) <= YARD);
                        depots.yards.extend(known.is_none().then(at));
                        Stabling::Yard(known.unwrap_or(depots.yards.len() - 1))
                    }
                    None => continue,
                };
                let span = Span::between(
                    way,
                    metres - way.sign() * (metres - whole.start()).abs().min(10.0),
                    metres,
                );
                depots.doors.push((Door { stabling, span }, at()));
            }
        }
        let mut berths: BTreeMap<Stabling, Vec<Door>> = BTreeMap::new();
        for (working, end) in (0..termini.len())
            .flat_map(|it| [(it, 0), (it, 1)])
            .filter(|it| termini[it.0][it.1].is_some())
        {
            let door = self.at_berth(working, end, termini[working][end]).0;
            berths.entry(door.stabling).or_default().push(door);
        }
        for (stabling, doors) in berths.into_iter().filter(|it| it.1.len() >= BUSY) {
            let doors: BTreeMap<StandId, Door> =
                doors.into_iter().map(|door| (id(door.span), door)).collect();
            depots
                .doors
                .extend(doors.into_values().map(|door| (door, self.router.point(door.span))));
            depots.busy.insert(stabling);
        }
        depots
    }

    /// The nearest yard's door and the leg from it to a stand, or if `is_in` to it.
    fn yard(
        &self,
        depots: &mut Depots,
        (Door { stabling, span: stand }, vehicle): (Door, Vehicle),
        is_in: bool,
    ) -> Option<(Door, Rc<Leg>)> {
        let search = || {
            let (at, reversal) = (self.router.point(stand), is_in.then(|| vehicle.reversal_cost()));
            let near = depots.doors.iter().filter(|it| it.1.metres_to(at) <= TO_THE_YARD);
            let near = near.filter(|it| {
                !depots.busy.contains(&stabling) || !depots.busy.contains(&it.0.stabling)
            });
            let doors: Vec<Door> =
                near.map(|it| if is_in { it.0 } else { it.0.turned() }).collect();
            // A train may come to its first berth the other way, and reverse there.
            let fits = !is_in && stand.metres() > vehicle.metres() + 2.0;
            let stands: Vec<Span> =
                [stand].into_iter().chain(fits.then(|| stand.reversed())).collect();
            let mut ends = [doors.iter().map(|door| door.span).collect(), stands];
            ends.rotate_left(is_in.into());
            let sources: Vec<(Span, f64)> = ends[0].iter().map(|&span| (span, 0.0)).collect();
            let limits = Limits {
                vehicle,
                metres: TO_THE_YARD,
                wrong_way: vehicle.wrong_way(),
                reversal,
                shunts: true,
                shape: None,
                keeps_to: None,
            };
            let (places, leg) = self.router.search(&sources, &ends[1], limits).cheapest()?;
            Some((doors[places[usize::from(is_in)]], Rc::new(leg)))
        };
        depots.nearest.entry((id(stand), vehicle, is_in)).or_insert_with(search).clone()
    }

    /// Enters a leg at the first of some starts at which it meets nobody. It has no stand before it.
    fn schedule(
        &mut self,
        (owner, margin): (Owner, Time),
        (from, leg): (Span, &Leg),
        mut starts: impl Iterator<Item = Time>,
    ) -> Option<Tasks> {
        let (working, vehicle) = (owner.working(), self.workings[owner.working()].vehicle);
        let movement = starts.find_map(|start| {
            let mut movement = self.movement((from, leg), [start, 0], vehicle);
            let end = movement.tasks.last().map_or(start, |it| it.0);
            movement.passages.extend(self.waiting(owner, [start, end]));
            let is_clear = |own: &Passage| {
                self.occupancy
                    .around(*own, margin)
                    .filter(|it| it.0.working() != working)
                    .all(|(_, other, _)| own.keeps_order(other, vehicle.margin()))
            };
            movement.passages.iter().all(is_clear).then_some(movement)
        })?;
        self.occupancy.set(owner, movement.passages);
        Some(movement.tasks)
    }

    /// The wait at the platform between a working and a move to or from a yard.
    fn waiting(&self, owner: Owner, [start, end]: [Time; 2]) -> Option<Passage> {
        let working = &self.workings[owner.working()];
        let (visit, times) = match owner {
            Owner::Before(_) => (working.end(0), [end, working.end(0).times[0]]),
            Owner::After(_) => (working.end(1), [working.end(1).times[1], start]),
            Owner::Visit(..) | Owner::Transfer(..) => return None,
        };
        Some(Passage::standing(visit.stand, times))
    }

    /// The tasks between a yard and one end of a working, if there is a clear way.
    fn via_yard(
        &mut self,
        depots: &mut Depots,
        (working, end): (usize, usize),
        berth: Door,
    ) -> Option<(Door, Tasks)> {
        let own = Some(&self.workings[working]).filter(|it| !it.is_off_map[end])?;
        let (visit, vehicle) = (own.end(end).clone(), own.vehicle);
        let (door, leg) = self.yard(depots, (berth, vehicle), end == 1)?;
        let tasks = if end == 0 {
            let reverses = leg.spans.last().is_some_and(|last| last.way != visit.stand.way);
            let latest = visit.times[0]
                - vehicle.reversal() * Time::from(reverses)
                - self.least_time(door.span, &leg, vehicle);
            let starts = (0..TRIES).map(|it| latest - STEP * it).filter(|&start| start > STEP);
            let moves = self.schedule(
                (Owner::Before(working), vehicle.margin()),
                (door.span, &leg),
                starts,
            )?;
            [vec![(0, Task::Out(door))], moves].concat()
        } else {
            let starts = (0..TRIES).map(|it| visit.times[1] + STEP * it);
            let moves = self.schedule(
                (Owner::After(working), vehicle.margin()),
                (visit.stand, &leg),
                starts,
            )?;
            [moves, vec![(0, Task::In(door))]].concat()
        };
        self.router.note(&leg.spans, 1);
        Some((door, tasks))
    }

    /// Coming out at the first berth of a working, or going in at its last.
    fn at_berth(&self, working: usize, end: usize, terminus: Option<usize>) -> (Door, Tasks) {
        let working = &self.workings[working];
        let stabling =
            terminus.map_or(Stabling::OffMap, |it| Stabling::Sidings(it, working.vehicle.mode));
        let door = Door { stabling, span: working.end(end).stand };
        (door, vec![(0, if end == 0 { Task::Out(door) } else { Task::In(door) })])
    }

    /// The tasks from one depot to another, by the doors that a train went in by and is to come out by.
    fn transfer(
        &mut self,
        owner: Owner,
        doors: [Door; 2],
        [earliest, deadline]: [Time; 2],
    ) -> Option<Tasks> {
        if doors[0].stabling == doors[1].stabling {
            return Some(Vec::new());
        }
        let ([from, to], vehicle) =
            (doors.map(Door::turned), self.workings[owner.working()].vehicle);
        let leg = self.leg([from.span, to.span], vehicle, Purpose::Empty)?;
        // A train comes out facing the way that it is to go.
        let from = if leg.spans[0].way == from.span.way {
            from
        } else {
            Door { span: from.span.reversed(), ..from }
        };
        let time = self.least_time(from.span, &leg, vehicle);
        let starts =
            (earliest + time / 8..=deadline - time - time / 4).step_by(HOMEWARD_HEADWAY as usize);
        let is_last = owner == Owner::Transfer(owner.working(), true);
        let margin = if is_last { HOMEWARD_HEADWAY + time / 8 } else { vehicle.margin() };
        let moves = match is_last {
            true => self.schedule((owner, margin), (from.span, &leg), starts),
            false => self.schedule(
                (owner, margin),
                (from.span, &leg),
                starts.collect::<Vec<_>>().into_iter().rev(),
            ),
        }?;
        self.router.note(&leg.spans, 1);
        Some([vec![(0, Task::Out(from))], moves, vec![(0, Task::In(to))]].concat())
    }

    /// The tasks from one working to a later one at another terminus, with a margin in sidings at each.
    /// Where no track leads there, the train goes round beyond the map.
    pub(super) fn fetch(
        &mut self,
        pair: [usize; 2],
        termini: [usize; 2],
        margin: Time,
    ) -> Option<Tasks> {
        let [(from, first), (to, last)] =
            [0, 1].map(|it| self.at_berth(pair[it], 1 - it, Some(termini[it])));
        let window = [
            self.workings[pair[0]].end(1).times[1] + margin,
            self.workings[pair[1]].end(0).times[0] - margin,
        ];
        let (vehicle, [start, end]) =
            (self.workings[pair[1]].vehicle, [from, to].map(|it| self.router.point(it.span)));
        let tasks = match self.leg([from.span, to.span], vehicle, Purpose::Empty) {
            Some(_) => {
                [first, self.transfer(Owner::Transfer(pair[1], false), [from, to], window)?, last]
                    .concat()
            }
            None if window[1] - window[0] < vehicle.way_round(start, end) => return None,
            None => [0, 1].map(|it| self.at_berth(pair[it], 1 - it, None).1).concat(),
        };
        self.fixed.extend([(pair[0], self.workings[pair[0]].visits.len() - 1), (pair[1], 0)]);
        Some(tasks)
    }

    /// Both ends of a stay in a depot, in yards if that is wanted and can be, and else at the berths.
    fn stay(
        &mut self,
        pair: [usize; 2],
        depots: Option<&mut Depots>,
        termini: &Termini,
    ) -> [(Door, Tasks); 2] {
        let mut depots = depots;
        [0, 1].map(|it| {
            let (working, end) = (pair[it], 1 - it);
            self.occupancy.set(
                if end == 0 { Owner::Before(working) } else { Owner::After(working) },
                Vec::new(),
            );
            let at_berth = self.at_berth(working, end, termini[working][end]);
            depots
                .as_deref_mut()
                .and_then(|it| self.via_yard(it, (working, end), at_berth.0))
                .unwrap_or(at_berth)
        })
    }

    /// Makes duties of chains.
    pub(super) fn stable(&mut self, chains: Vec<Chain>, termini: &Termini) -> (Vec<Duty>, Depots) {
        let mut depots = self.depots(termini);
        let end_of_service =
            self.workings.iter().map(|it| it.times()[1]).max().unwrap_or(0) + LONG_BREAK / 2;
        let mut releases: BTreeMap<Stabling, Time> = BTreeMap::new();
        let mut duties = Vec::new();
        for chain in chains {
            let (mut tasks, ends) = (Tasks::new(), [chain[chain.len() - 1].0, chain[0].0]);
            let mut before = None;
            for (working, moves) in chain {
                match (moves, before.replace(working)) {
                    (Some(moves), _) => tasks.extend(moves),
                    (None, Some(before)) => {
                        let is_long = self.workings[working].times()[0]
                            - self.workings[before].times()[1]
                            >= LONG_BREAK;
                        let mut stay =
                            self.stay([before, working], is_long.then_some(&mut depots), termini);
                        if stay[0].0.stabling != stay[1].0.stabling {
                            stay = self.stay([before, working], None, termini);
                        }
                        tasks.extend(stay.into_iter().flat_map(|it| it.1));
                    }
                    (None, None) => {}
                }
                tasks.push((self.workings[working].end(0).times[0], Task::Working(working)));
            }
            let free = self.workings[ends[0]].end(1).times[1] + LONG_BREAK / 6;
            let deadline = self.workings[ends[1]].times()[0] + Time::from(WEEK.0) - LONG_BREAK / 6;
            let mut home = |in_yards: bool| {
                let [(from, last), (to, first)] =
                    self.stay(ends, in_yards.then_some(&mut depots), termini);
                let (owner, release) = (
                    Owner::Transfer(ends[0], true),
                    releases.entry(from.stabling).or_insert(end_of_service),
                );
                let quiet = self.transfer(owner, [from, to], [(*release).max(free), deadline]);
                *release +=
                    HOMEWARD_HEADWAY * Time::from(quiet.as_ref().is_some_and(|it| !it.is_empty()));
                let moves = quiet.or_else(|| self.transfer(owner, [from, to], [free, deadline]))?;
                Some([first, [last, moves].concat()])
            };
            let [first, last] = home(true).or_else(|| home(false)).unwrap_or_else(|| {
                [(ends[1], 0), (ends[0], 1)]
                    .map(|(working, end)| self.at_berth(working, end, None).1)
            });
            duties.push(Duty {
                vehicle: self.workings[ends[0]].vehicle,
                tasks: [first, tasks, last].concat(),
            });
        }
        (duties, depots)
    }
}
