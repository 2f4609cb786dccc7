//! The workings of a week as trips: those that differ only in their day are one trip.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use sim_deterministic::design::{Line, Train};
use sim_deterministic::units::{Tick, WEEK};
use sim_deterministic::{Key, Pathfinder, Service, World};

use crate::ExportError;
use crate::THERE;
use crate::patterns::{DAY, Pattern, Rounds, StopKey, seconds};

const MOST_CALLS: usize = 50_000_000;

pub(crate) struct Trip {
    /// A place in [`Week::patterns`].
    pub(crate) pattern: usize,
    /// When its working starts, in seconds from the start of its service day.
    pub(crate) start: i64,
    /// A bit for each day of the world's week on which it runs.
    pub(crate) days: u8,
    /// The first train that works it.
    pub(crate) train: Key<Train>,
    /// Whether that train works it on all its days, with no other trip at the same time.
    pub(crate) is_in_block: bool,
}

pub(crate) struct Week<'a> {
    pub(crate) patterns: Vec<Pattern<'a>>,
    pub(crate) trips: Vec<Trip>,
    /// Each line and run, with each trip that works it.
    pub(crate) services: BTreeSet<(Service, usize)>,
    /// Two runs that one train works one after the other, each with its trip.
    pub(crate) successions: BTreeSet<[(Service, usize); 2]>,
}

/// What riders can tell of a pattern. An import has a run for each day, with tracks of its own.
#[derive(PartialEq, Eq, Hash)]
struct Outline<'a> {
    name: &'a str,
    line: Key<Line>,
    calls: Vec<(StopKey<'a>, [i64; 2])>,
}

/// A pattern, a time of day, and for a line the train. A run keeps its id whoever works it.
type TripKey = (usize, i64, Option<Key<Train>>);

struct Folding<'a> {
    world: &'a World,
    paths: Pathfinder<'a>,
    week: Week<'a>,
    calls: usize,
    patterns: HashMap<(Service, Rounds), Option<usize>>,
    outlines: HashMap<Outline<'a>, usize>,
    trips: HashMap<TripKey, Vec<usize>>,
}

impl<'a> Week<'a> {
    /// The week that the world's tick is in.
    pub(crate) fn of(world: &'a World) -> Result<Self, ExportError> {
        let (patterns, trips, services, successions) = Default::default();
        let week = Self { patterns, trips, services, successions };
        let (paths, (patterns, outlines, trips)) = (world.query().pathfinder(), Default::default());
        let mut folding = Folding { world, paths, week, calls: 0, patterns, outlines, trips };
        for (key, train) in world.design().iter::<Train>() {
            if world.design().get(train.stock).expect(THERE).capacity.0 > 0 {
                folding.train(key, train)?;
            }
        }
        let week = folding.week.without_unused_patterns();
        if week.trips.is_empty() { Err(ExportError::NoTrips) } else { Ok(week) }
    }
}

impl<'a> Folding<'a> {
    fn pattern(&mut self, working: (Service, Rounds)) -> Option<usize> {
        let unknown = match self.patterns.entry(working) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(unknown) => unknown,
        };
        let (design, service) = (self.world.design(), working.0);
        let place = Pattern::of(working, self.world, &mut self.paths).map(|pattern| {
            let calls = pattern.calls.iter().map(|it| (StopKey::of(service, it, design), it.times));
            let (name, line) = service.name(design).zip(service.line_key(design)).expect(THERE);
            let outline = Outline { name, line, calls: calls.collect() };
            *self.outlines.entry(outline).or_insert_with(|| {
                self.week.patterns.push(pattern);
                self.week.patterns.len() - 1
            })
        });
        *unknown.insert(place)
    }

    /// Adds a day to a trip that is alike and lacks it, or else to a new one.
    fn trip(&mut self, one_day: Trip, service: Service) -> usize {
        let owner = matches!(service, Service::Line(_)).then_some(one_day.train);
        let alike = self.trips.entry((one_day.pattern, one_day.start, owner)).or_default();
        let trips = &mut self.week.trips;
        let Some(&place) = alike.iter().find(|&&it| trips[it].days & one_day.days == 0) else {
            alike.push(trips.len());
            trips.push(one_day);
            return trips.len() - 1;
        };
        let trip = &mut trips[place];
        trip.days |= one_day.days;
        trip.is_in_block &= one_day.is_in_block && one_day.train == trip.train;
        place
    }

    fn train(&mut self, key: Key<Train>, train: &Train) -> Result<(), ExportError> {
        let (timetable, now, week) =
            (self.world.query().timetable(), self.world.tick(), WEEK.ticks());
        let opening = Tick(now.0 - now.0 % week.0);
        // A working that starts in the week before may make its first call in this one.
        let earliest = if train.in_service > now { train.in_service } else { opening - week };
        let (mut came_round, mut last) = (None, None);
        let mut freed = [i64::MIN; 2];
        for (service, start) in timetable.workings(key, earliest..opening + week) {
            let before = timetable.goes_round(key, start).map(seconds);
            let rounds = Rounds { after: std::mem::replace(&mut came_round, before), before };
            let (pattern, start) = (self.pattern((service, rounds)), seconds(start.since(opening)));
            let Some(pattern) = pattern else {
                last = None;
                continue;
            };
            let calls = &self.week.patterns[pattern].calls;
            let [first, end] = [0, calls.len() - 1].map(|it| calls[it].times.map(|it| start + it));
            if !(0..7 * DAY).contains(&first[0].max(start)) {
                continue;
            }
            self.calls += calls.len();
            if self.calls > MOST_CALLS {
                return Err(ExportError::TooManyCalls(MOST_CALLS));
            }
            // Two trips of a block may share a call, but no other time.
            let is_in_block = first[0] >= freed[1] || first == freed;
            freed = if is_in_block { end } else { freed };
            let day = first[0].max(0) / DAY;
            let (start, days) = (start - day * DAY, 1 << day);
            let trip = self.trip(Trip { pattern, start, days, train: key, is_in_block }, service);
            self.week.services.insert((service, trip));
            let run = matches!(service, Service::Run(_)).then_some((service, trip));
            let succession = std::mem::replace(&mut last, run).zip(run);
            self.week.successions.extend(succession.map(<[_; 2]>::from));
        }
        Ok(())
    }
}

impl Week<'_> {
    /// The trips that work a line to its own times, or a run.
    pub(crate) fn trips_of(&self, service: Service) -> impl Iterator<Item = usize> {
        self.services.range((service, 0)..=(service, usize::MAX)).map(|&(_, trip)| trip)
    }

    /// Leaves out the patterns of workings that all fell outside the week.
    fn without_unused_patterns(mut self) -> Self {
        let used: BTreeSet<usize> = self.trips.iter().map(|trip| trip.pattern).collect();
        let places: HashMap<usize, usize> = used.into_iter().zip(0..).collect();
        let mut old_places = 0..;
        self.patterns.retain(|_| old_places.next().is_some_and(|it| places.contains_key(&it)));
        self.trips.iter_mut().for_each(|trip| trip.pattern = places[&trip.pattern]);
        self
    }
}
