//! Fitting runs that have their track into time, and giving them trains.
//!
//! `occupancy` knows who is planned to be where. `pathing` enters the runs, and leaves out those that
//! single track cannot carry. `platforms` moves them to other berths where they would clash, `rosters`
//! chains them into each train's week, `turning` takes a train from one to the next at a terminus, and
//! `stabling` to and from its depot. `loops` and `turn_backs` find the track that a map must lack.

mod loops;
mod occupancy;
mod pathing;
mod platforms;
mod rosters;
mod stabling;
mod turn_backs;
mod turning;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use authoring::earth::LatLon;
use authoring::stock::Class;
use authoring::track::{Dropped, Span, Way};
pub(crate) use loops::Loop;
pub(crate) use rosters::{Duty, Task};
use sim_deterministic::Key;
use sim_deterministic::design::Depot;
pub(crate) use stabling::{Door, Stabling};
pub(crate) use turn_backs::TurnBack;

use self::occupancy::Occupancy;
use crate::Time;
use crate::feed::{Mode, Stop, Timetable};
use crate::matching::{Berths, Leg, Router, Vehicle, Working};
use crate::portions::Portions;

/// A stand, in a form that can be looked up.
type StandId = (Way, u64);

impl Vehicle {
    /// The time that is allowed for an empty move whose way is not known.
    fn way_round(self, from: LatLon, to: LatLon) -> Time {
        (10.0 * from.metres_to(to) / f64::from(self.class.top_speed.0)) as Time
    }

    /// The longest that a train runs against the usual direction to turn back or reach a depot, in metres.
    fn wrong_way(self) -> f64 {
        if self.mode == Mode::Tram { 80.0 } else { 700.0 }
    }
}

/// What the key of the sidings at a terminus is made from.
pub(crate) fn sidings_id(stop: &Stop, mode: Mode) -> String {
    format!("sidings {} {}", mode.in_key(), stop.id)
}

pub(crate) fn id(stand: Span) -> StandId {
    (stand.way, stand.end().to_bits())
}

/// What a leg between two stands is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    /// In service, between calls on the way or at an end of a run.
    Through,
    Terminal,
    TurnBack,
    Empty,
}

pub(crate) struct Planner<'a> {
    timetable: &'a Timetable,
    router: Router<'a>,
    berths: Berths,
    workings: Vec<Working>,
    occupancy: Occupancy,
    /// The visits that must keep their berths.
    fixed: BTreeSet<(usize, usize)>,
    legs: BTreeMap<([StandId; 2], Vehicle, Purpose), Option<Rc<Leg>>>,
    dropped: Vec<Dropped>,
    kept: KeptRosters,
}

/// How the trips were worked on a railway that has been kept.
#[derive(Default)]
pub(crate) struct KeptRosters {
    /// Each that it had, with the trip that its train worked before, and whether the train stayed on the track.
    pub(crate) trips: BTreeMap<usize, Option<(usize, bool)>>,
    /// How many trains of each class it had.
    pub(crate) fleet: BTreeMap<Class, usize>,
    /// Its depots.
    pub(crate) depots: BTreeSet<Key<Depot>>,
}

/// What every train does.
pub(crate) struct Plan {
    pub(crate) workings: Vec<Working>,
    pub(crate) duties: Vec<Duty>,
    /// The place of each mapped yard.
    pub(crate) yards: Vec<LatLon>,
    pub(crate) dropped: Vec<Dropped>,
}

impl Plan {
    /// All the track that trains run over or stand on, each time with the train.
    pub(crate) fn uses(&self) -> impl Iterator<Item = (Span, Vehicle)> {
        let of_task = |task: &Task| -> Vec<Span> {
            match task {
                Task::Working(working) => {
                    let working = &self.workings[*working];
                    working
                        .legs()
                        .flat_map(|leg| &leg.spans)
                        .chain([&working.end(0).stand])
                        .copied()
                        .collect()
                }
                Task::Empty(spans) => spans.to_vec(),
                Task::In(_) | Task::Out(_) => Vec::new(),
            }
        };
        self.duties.iter().flat_map(move |duty| {
            duty.tasks.iter().flat_map(move |it| of_task(&it.1)).map(|it| (it, duty.vehicle))
        })
    }
}

impl<'a> Planner<'a> {
    pub(crate) fn new(
        timetable: &'a Timetable,
        (router, berths): (Router<'a>, Berths),
        workings: Vec<Working>,
        dropped: Vec<Dropped>,
    ) -> Self {
        let (occupancy, (fixed, legs)) =
            (Occupancy::new(router.links.numbers().len()), Default::default());
        Self {
            timetable,
            router,
            berths,
            workings,
            occupancy,
            fixed,
            legs,
            dropped,
            kept: KeptRosters::default(),
        }
    }

    /// Has some trips keep their berths whatever they clash with, and their trains if they can.
    pub(crate) fn keep(&mut self, kept: KeptRosters) {
        self.kept = kept;
    }

    fn has_sidings(&self, terminus: usize, vehicle: Vehicle) -> bool {
        self.kept
            .depots
            .contains(&Key::derived(&sidings_id(&self.timetable.stops[terminus], vehicle.mode)))
    }

    fn is_kept(&self, working: usize) -> bool {
        self.kept.trips.contains_key(&self.workings[working].trip)
    }

    /// Gives the workings that have been entered their berths and their trains.
    pub(crate) fn finish(mut self, portions: &[Portions]) -> Plan {
        // Units that run coupled must keep to the same berths.
        let coupled = portions.iter().flat_map(|it| it.trips);
        let settled: BTreeSet<usize> = coupled.chain(self.kept.trips.keys().copied()).collect();
        for (index, working) in
            self.workings.iter().enumerate().filter(|it| settled.contains(&it.1.trip))
        {
            self.fixed.extend((0..working.visits.len()).map(|visit| (index, visit)));
        }
        self.part_at_platforms();
        let (duties, depots) = self.roster();
        Plan { workings: self.workings, duties, yards: depots.yards, dropped: self.dropped }
    }
}
