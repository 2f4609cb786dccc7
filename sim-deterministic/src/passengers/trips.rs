//! When the trains of one line call, in a form that is quick to search. A cache.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::design::Service;
use crate::design::{Design, Line, Run};
use crate::duty::{Series, Timetable};
use crate::key::Key;
use crate::units::{Seconds, WEEK};

/// Seconds from tick 0, which is before it for the week before the first.
pub(super) type Time = i64;

const WEEK_TIME: Time = WEEK.0 as Time;

/// How many patterns a run is tried in before it starts another.
const PATTERNS_TRIED: usize = 16;

/// One call, in seconds from the start of its trip.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Times {
    pub(super) arrival: i32,
    pub(super) departure: i32,
}

/// One working.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trip {
    pub(super) start: Time,
    /// Its place in [`Trips::runs`], if it is a run.
    pub(super) run: u32,
    /// Where its calls begin in [`Trips::times`]. Runs that keep the same times share them.
    times: u32,
}

/// The start of a week, and a place in a list of its runs.
type Row = (Time, usize);

/// Where a trip was last looked for in a pattern.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor(Option<Row>);

/// The least time that any trip of a pattern takes to get to a call, and stands there.
#[derive(Clone, Copy)]
pub(super) struct Least {
    pub(super) run: i32,
    pub(super) stand: i32,
}

enum Starts {
    /// Runs in order, in the first week, each with when its train enters service.
    Listed(Vec<(Trip, Time)>),
    /// Workings of the line that all have the times at one place.
    Repeating(u32, Vec<Series>),
}

/// Trips that never overtake each other, so that the first to leave is the best.
pub(super) struct Pattern {
    /// The line's stops, or twice as many if the train goes round again.
    pub(super) calls: usize,
    starts: Starts,
    /// By call.
    pub(super) least: Vec<Least>,
}

impl Pattern {
    fn new(calls: usize, starts: Starts, times: &[Times]) -> Self {
        let mut least = vec![Least { run: i32::MAX, stand: i32::MAX }; calls];
        let mut allow_for = |first: u32| {
            let first = first as usize;
            let mut left = times[first].arrival;
            for (least, call) in least.iter_mut().zip(&times[first..]) {
                least.run = least.run.min(call.arrival - left);
                least.stand = least.stand.min(call.departure - call.arrival);
                left = call.departure;
            }
        };
        match &starts {
            Starts::Listed(listed) => listed.iter().for_each(|(trip, _)| allow_for(trip.times)),
            Starts::Repeating(first, _) => allow_for(*first),
        }
        Self { calls, starts, least }
    }

    /// A trip that leaves each call no earlier than any that is before `trip`, which a cursor has
    /// just found.
    #[inline]
    pub(super) fn before(&self, trip: Trip, Cursor(cursor): Cursor) -> Trip {
        match (&self.starts, cursor) {
            (Starts::Listed(listed), Some(at)) => listed_trip(listed, row_before(listed, at)),
            _ => Trip { start: trip.start - 1, ..trip },
        }
    }
}

#[inline]
fn listed_trip(listed: &[(Trip, Time)], (week, row): Row) -> Trip {
    Trip { start: week + listed[row].0.start, ..listed[row].0 }
}

#[inline]
fn row_before(listed: &[(Trip, Time)], (week, row): Row) -> Row {
    if row > 0 { (week, row - 1) } else { (week - WEEK_TIME, listed.len() - 1) }
}

#[derive(Default)]
pub(super) struct Trips {
    pub(super) times: Vec<Times>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) runs: Vec<Key<Run>>,
}

impl Series {
    /// The first start at or after a time.
    fn next_start(&self, time: Time) -> Time {
        let into = (time - Time::from(self.first.0)).rem_euclid(WEEK_TIME) as u32;
        let rounds = into.div_ceil(self.interval.0);
        let next = if rounds < self.count { rounds * self.interval.0 } else { WEEK.0 };
        time + Time::from(next - into)
    }
}

impl Trips {
    pub(super) fn of(line: Key<Line>, all: &[Series], timetable: Timetable<'_>) -> Self {
        let mut trips = Self::default();
        trips.add_rounds(line, all, timetable);
        trips.add_runs(all, timetable.design);
        trips
    }

    fn add_rounds(&mut self, line: Key<Line>, all: &[Series], timetable: Timetable<'_>) {
        // By the time from one round to the next, if there is a next.
        let mut kinds: BTreeMap<Option<Seconds>, Vec<Series>> = BTreeMap::new();
        let record = &timetable.design.lines[timetable.design.slot(line)];
        let cycle = record.cycle();
        for series in all.iter().filter(|series| series.service == Service::Line(line)) {
            let lap = series.goes_round.then_some(series.interval.max(cycle));
            kinds.entry(lap).or_default().push(*series);
        }
        for (lap, series) in kinds {
            let first = self.times.len();
            for start in [Seconds(0)].into_iter().chain(lap) {
                let calls = record.stops.iter().zip(timetable.departures(line));
                self.times.extend(calls.map(|(stop, leaves)| {
                    let departure = (start.0 + leaves.0) as i32;
                    Times { arrival: departure - stop.dwell.0 as i32, departure }
                }));
            }
            // A train has its layover at the first stop, and not on the way there.
            if let Some(again) = self.times.get_mut(first + record.stops.len()) {
                again.arrival = (cycle.0 - record.stops[0].dwell.0) as i32;
            }
            let calls = self.times.len() - first;
            self.patterns.push(Pattern::new(
                calls,
                Starts::Repeating(first as u32, series),
                &self.times,
            ));
        }
    }

    fn add_runs(&mut self, all: &[Series], design: &Design) {
        let (mut known, mut shared) = (BTreeMap::<Key<Run>, [u32; 2]>::new(), BTreeMap::new());
        let (mut listed, mut calls) = (Vec::new(), 0);
        for series in all {
            let Service::Run(key) = series.service else { continue };
            let [run, times] = *known.entry(key).or_insert_with(|| {
                let own = design.runs[design.slot(key)].calls.iter().map(|call| Times {
                    arrival: call.arrival.0 as i32,
                    departure: call.departure.0 as i32,
                });
                let own: Vec<Times> = own.collect();
                calls = own.len();
                let times = *shared.entry(own).or_insert_with_key(|own| {
                    self.times.extend(own);
                    (self.times.len() - calls) as u32
                });
                self.runs.push(key);
                [self.runs.len() as u32 - 1, times]
            });
            listed.push((
                Trip { start: series.first.0.into(), run, times },
                series.in_service.0.into(),
            ));
        }
        listed.sort_unstable_by_key(|&(trip, opens)| (self.departure(trip, 0), trip, opens));
        let keeps_ahead = |one: Trip, other: Trip| {
            (0..calls).all(|call| {
                self.arrival(one, call) <= self.arrival(other, call)
                    && self.departure(one, call) <= self.departure(other, call)
            })
        };
        let mut groups: Vec<Vec<(Trip, Time)>> = Vec::new();
        for (trip, opens) in listed {
            let fits = |group: &&mut Vec<(Trip, Time)>| {
                let next_week = Trip { start: group[0].0.start + WEEK_TIME, ..group[0].0 };
                keeps_ahead(group[group.len() - 1].0, trip) && keeps_ahead(trip, next_week)
            };
            let skipped = groups.len().saturating_sub(PATTERNS_TRIED);
            match groups[skipped..].iter_mut().find(fits) {
                Some(group) => group.push((trip, opens)),
                None => groups.push(vec![(trip, opens)]),
            }
        }
        let patterns =
            groups.into_iter().map(|group| Pattern::new(calls, Starts::Listed(group), &self.times));
        self.patterns.extend(patterns);
    }

    #[inline]
    pub(super) fn arrival(&self, trip: Trip, call: usize) -> Time {
        trip.start + Time::from(self.times[trip.times as usize + call].arrival)
    }

    #[inline]
    pub(super) fn departure(&self, trip: Trip, call: usize) -> Time {
        trip.start + Time::from(self.times[trip.times as usize + call].departure)
    }

    /// The first trip of a pattern that leaves one of its calls within a span of time. It is
    /// looked for from where the cursor was left in the same pattern, which is seldom far.
    #[inline(always)]
    pub(super) fn catch(
        &self,
        (pattern, cursor): (&Pattern, &mut Cursor),
        call: usize,
        span: Range<Time>,
    ) -> Option<Trip> {
        let trip = match &pattern.starts {
            Starts::Repeating(times, all) => {
                let leaves = Time::from(self.times[*times as usize + call].departure);
                let start =
                    |it: &Series| it.next_start(span.start.max(it.in_service.0.into()) - leaves);
                Trip { start: all.iter().map(start).min()?, run: u32::MAX, times: *times }
            }
            Starts::Listed(listed) => self.first_listed((listed, cursor), call, &span),
        };
        (self.departure(trip, call) < span.end).then_some(trip)
    }

    /// The same, or else one that leaves after the span.
    #[inline]
    fn first_listed(
        &self,
        (listed, Cursor(cursor)): (&[(Trip, Time)], &mut Cursor),
        call: usize,
        span: &Range<Time>,
    ) -> Trip {
        let last = listed.len() - 1;
        let trip = |at: Row| listed_trip(listed, at);
        let leaves = |at: Row| self.departure(trip(at), call);
        let next =
            |(week, row): Row| if row < last { (week, row + 1) } else { (week + WEEK_TIME, 0) };
        let before = |at: Row| row_before(listed, at);
        let mut at = cursor.unwrap_or_else(|| {
            let week = (span.start - leaves((0, 0))).div_euclid(WEEK_TIME) * WEEK_TIME;
            let has_left = |it: &(Trip, Time)| week + self.departure(it.0, call) < span.start;
            (week, listed.partition_point(has_left).min(last))
        });
        while leaves(before(at)) >= span.start {
            at = before(at);
        }
        while leaves(at) < span.start {
            at = next(at);
        }
        while leaves(at) < span.end && trip(at).start < listed[at.1].1 {
            at = next(at);
        }
        *cursor = Some(at);
        trip(at)
    }
}
