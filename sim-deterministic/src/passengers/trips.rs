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
#[derive(Clone, Copy)]
pub(super) struct Times {
    pub(super) arrival: i32,
    pub(super) departure: i32,
}

/// One working.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trip {
    pub(super) start: Time,
    /// Where its calls begin in [`Trips::times`].
    pub(super) times: usize,
}

/// The start of a week, and a place in a list of its runs.
type Row = (Time, usize);

/// Where a trip was last looked for in a pattern.
#[derive(Default)]
pub(super) struct Cursor(Option<Row>);

enum Starts {
    /// Runs in order, in the first week, each with when its train enters service.
    Listed(Vec<(Trip, Time)>),
    /// Workings of the line that all have the times at one place.
    Repeating(usize, Vec<Series>),
}

/// Trips that never overtake each other, so that the first to leave is the best.
pub(super) struct Pattern {
    /// The line's stops, or twice as many if the train goes round again.
    pub(super) calls: usize,
    starts: Starts,
}

#[derive(Default)]
pub(super) struct Trips {
    pub(super) times: Vec<Times>,
    pub(super) patterns: Vec<Pattern>,
    /// Each run, by where its calls begin in `times`.
    pub(super) runs: BTreeMap<usize, Key<Run>>,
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
            self.patterns.push(Pattern { calls, starts: Starts::Repeating(first, series) });
        }
    }

    fn add_runs(&mut self, all: &[Series], design: &Design) {
        let (mut places, mut listed, mut calls) =
            (BTreeMap::<Key<Run>, usize>::new(), Vec::new(), 0);
        for series in all {
            let Service::Run(run) = series.service else { continue };
            let times = *places.entry(run).or_insert_with(|| {
                let own = &design.runs[design.slot(run)].calls;
                calls = own.len();
                self.times.extend(own.iter().map(|call| Times {
                    arrival: call.arrival.0 as i32,
                    departure: call.departure.0 as i32,
                }));
                self.times.len() - calls
            });
            listed.push((Trip { start: series.first.0.into(), times }, series.in_service.0.into()));
        }
        self.runs.extend(places.into_iter().map(|(run, times)| (times, run)));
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
            groups.into_iter().map(|group| Pattern { calls, starts: Starts::Listed(group) });
        self.patterns.extend(patterns);
    }

    #[inline]
    pub(super) fn arrival(&self, trip: Trip, call: usize) -> Time {
        trip.start + Time::from(self.times[trip.times + call].arrival)
    }

    #[inline]
    pub(super) fn departure(&self, trip: Trip, call: usize) -> Time {
        trip.start + Time::from(self.times[trip.times + call].departure)
    }

    /// The first trip of a pattern that leaves one of its calls within a span of time. It is
    /// looked for from where the cursor was left in the same pattern, which is seldom far.
    #[inline]
    pub(super) fn catch(
        &self,
        (pattern, cursor): (&Pattern, &mut Cursor),
        call: usize,
        span: Range<Time>,
    ) -> Option<Trip> {
        let trip = match &pattern.starts {
            Starts::Repeating(times, all) => {
                let leaves = Time::from(self.times[times + call].departure);
                let start =
                    |it: &Series| it.next_start(span.start.max(it.in_service.0.into()) - leaves);
                Trip { start: all.iter().map(start).min()?, times: *times }
            }
            Starts::Listed(listed) => self.first_listed((listed, cursor), call, &span)?,
        };
        (self.departure(trip, call) < span.end).then_some(trip)
    }

    #[inline]
    fn first_listed(
        &self,
        (listed, Cursor(cursor)): (&[(Trip, Time)], &mut Cursor),
        call: usize,
        span: &Range<Time>,
    ) -> Option<Trip> {
        let last = listed.len() - 1;
        let trip = |(week, row): Row| Trip { start: week + listed[row].0.start, ..listed[row].0 };
        let leaves = |at: Row| self.departure(trip(at), call);
        let next =
            |(week, row): Row| if row < last { (week, row + 1) } else { (week + WEEK_TIME, 0) };
        let before =
            |(week, row): Row| if row > 0 { (week, row - 1) } else { (week - WEEK_TIME, last) };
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
        *cursor = Some(at);
        let onward = std::iter::successors(Some(at), |&at| Some(next(at)));
        let mut in_time = onward.take_while(|&at| leaves(at) < span.end);
        in_time.find(|&at| trip(at).start >= listed[at.1].1).map(trip)
    }
}
