//! The timetable: the calls of a line or a run in one form, and the workings of a schedule.
//!
//! Trains, passengers, the checker and the panels all read what is planned from here.

use std::iter::successors;
use std::ops::Range;

use hashes::Slot;

use super::associations::Associations;
use super::schedule::job_after;
use super::{Job, Stage};
use crate::columns::cell;
use crate::design::{Design, Line, PassingTime, Piece, Platform, Service, Stop, StopAt, Train};
use crate::key::Key;
use crate::signalling::{Goal, Goals};
use crate::units::{Seconds, Tick, Ticks};

/// A line's stop in a few bytes, which is all that most trains need of it.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
struct FlatStop {
    /// From the start of the cycle.
    departure: Seconds,
    dwell: Seconds,
    /// Its platform, if it has just one, and no waypoints or passing times before it.
    only: Option<Key<Platform>>,
}

#[derive(Clone, Default)]
struct FlatLine {
    stops: Box<[FlatStop]>,
    cycle: Seconds,
    priority: i8,
    has_plan: bool,
}

/// What is worked out from the design to read the timetable by. A cache.
#[derive(Clone, Default)]
pub(crate) struct TimetableIndex {
    /// By slot.
    lines: Vec<FlatLine>,
    pub(crate) associations: Associations,
}

impl TimetableIndex {
    pub(crate) fn set_line(&mut self, slot: Slot, line: &Line) {
        let mut departure = None;
        let flat = |stop: &Stop| {
            let leaves = departure.map_or(Seconds(0), |last| last + stop.leg + stop.dwell);
            let only = match stop.at.platforms() {
                &[only] if stop.via.is_empty() && stop.passing.is_empty() => Some(only),
                _ => None,
            };
            FlatStop { departure: *departure.insert(leaves), dwell: stop.dwell, only }
        };
        *cell(&mut self.lines, slot) = FlatLine {
            stops: line.stops.iter().map(flat).collect(),
            cycle: line.cycle(),
            priority: line.priority,
            has_plan: line.plan.is_some(),
        };
    }
}

/// One stop of a line or a run. Times count from the start of the working.
#[derive(Clone, Copy)]
pub struct PlannedCall<'a> {
    pub(crate) via: &'a [Key<Piece>],
    /// In order of preference. There are none at a waypoint.
    pub platforms: &'a [Key<Platform>],
    pub(super) waypoint: Option<Key<Piece>>,
    /// When the train is due.
    pub arrival: Ticks,
    /// When it is to leave.
    pub departure: Ticks,
    /// The least time that it stands.
    pub dwell: Ticks,
    /// The passing times on the way to it, and what they count from.
    pub(super) passing: (&'a [PassingTime], Ticks),
}

impl PlannedCall<'_> {
    /// The same call some time later.
    pub(crate) fn later(self, by: Ticks) -> Self {
        Self { arrival: self.arrival + by, departure: self.departure + by, ..self }
    }

    /// The goal of each platform in order, or of the waypoint.
    #[inline]
    pub(crate) fn goals(self) -> Goals {
        if let (&[only], None) = (self.platforms, self.waypoint) {
            let mut goals = Goals::new();
            goals.push(Goal::Platform(only));
            return goals;
        }
        let platforms = self.platforms.iter().copied().map(Goal::Platform);
        platforms.chain(self.waypoint.map(Goal::Piece)).collect()
    }

    /// Those of its first waypoint, or else its own.
    pub(super) fn first_goals(self) -> Goals {
        self.via.first().map_or_else(|| self.goals(), |&via| Goals::from_elem(Goal::Piece(via), 1))
    }
}

/// What a world's trains are planned to do.
#[derive(Clone, Copy)]
pub struct Timetable<'a> {
    pub(crate) design: &'a Design,
    pub(crate) index: &'a TimetableIndex,
}

impl<'a> Timetable<'a> {
    /// Every stop of a line or a run, in order. There are none if it does not exist.
    pub fn calls(self, service: Service) -> impl Iterator<Item = PlannedCall<'a>> {
        (0..).map_while(move |index| self.call(service, index))
    }

    /// Each working that a train's schedule starts within a time, in order, whether or not the
    /// train has entered service.
    pub fn workings(
        self,
        train: Key<Train>,
        starts: Range<Tick>,
    ) -> impl Iterator<Item = (Service, Tick)> + 'a {
        let after = move |tick| Some(job_after(&self.design.get(train)?.schedule, tick, self));
        let jobs = successors(after(starts.start - Ticks(1)), move |job| after(job.start()));
        jobs.take_while(move |job| job.start() < starts.end).filter_map(|job| match job {
            Job::Work(working) => Some((working.service, working.start)),
            Job::Stable(..) => None,
        })
    }

    /// If a train's working of a line goes straight round into another, the time between their starts.
    pub fn goes_round(self, train: Key<Train>, start: Tick) -> Option<Ticks> {
        let Job::Work(next) = job_after(&self.design.get(train)?.schedule, start, self) else {
            return None;
        };
        (next.stage == Stage::Closing).then(|| next.start.since(start))
    }

    fn flat(self, service: Service) -> Option<&'a FlatLine> {
        Some(
            &self.index.lines
                [self.design.lines.slot(service.line_key(self.design)?.raw())?.index()],
        )
    }

    /// When a line leaves each stop.
    pub(crate) fn departures(self, line: Key<Line>) -> impl Iterator<Item = Seconds> {
        self.index.lines[self.design.slot(line).index()].stops.iter().map(|stop| stop.departure)
    }

    /// The cycle of a line that a schedule names.
    pub(super) fn cycle(self, line: Key<Line>) -> Ticks {
        self.index.lines[self.design.slot(line).index()].cycle.ticks()
    }

    /// That of a service's line.
    pub(super) fn priority(self, service: Service) -> Option<i8> {
        Some(self.flat(service)?.priority)
    }

    /// Whether a service's line has a service plan.
    pub(super) fn has_plan(self, service: Service) -> bool {
        self.flat(service).is_some_and(|line| line.has_plan)
    }

    /// One stop, unless it is past the last, or an edit has taken it away.
    #[inline]
    pub fn call(self, service: Service, index: usize) -> Option<PlannedCall<'a>> {
        let (line, own) = match service {
            Service::Line(line) => (self.design.lines.slot(line.raw())?, None),
            Service::Run(run) => {
                let run = self.design.get(run)?;
                (self.design.slot(run.line), Some(run.calls.get(index)?))
            }
        };
        let flat = self.index.lines[line.index()].stops.get(index)?;
        let (departure, dwell) = (flat.departure.ticks(), flat.dwell.ticks());
        let mut call = PlannedCall {
            via: &[],
            platforms: flat.only.as_slice(),
            waypoint: None,
            arrival: departure - dwell,
            departure,
            dwell,
            passing: (&[], Ticks(0)),
        };
        if call.platforms.is_empty() {
            let stop = &self.design.lines[line].stops[index];
            (call.via, call.platforms) = (&stop.via, stop.at.platforms());
            call.waypoint = if let StopAt::Waypoint(piece) = stop.at { Some(piece) } else { None };
            call.passing = (&stop.passing, call.arrival - stop.leg.ticks());
        }
        Some(own.map_or(call, |own| PlannedCall {
            via: if own.via.is_empty() { call.via } else { &own.via },
            platforms: if own.platform.is_some() {
                own.platform.as_slice()
            } else {
                call.platforms
            },
            waypoint: call.waypoint.filter(|_| own.platform.is_none()),
            arrival: own.arrival.ticks(),
            departure: own.departure.ticks(),
            dwell,
            passing: (&own.passing, Ticks(0)),
        }))
    }
}
