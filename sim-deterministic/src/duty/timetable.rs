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
use crate::design::{Design, Line, PassingTime, Piece, Platform, Service, StopAt, Train};
use crate::key::Key;
use crate::signalling::{Goal, Goals};
use crate::units::{Seconds, Tick, Ticks};

/// What is worked out from the design to read the timetable by. A cache.
#[derive(Clone, Default)]
pub(crate) struct TimetableIndex {
    /// For each line, when it leaves each stop, and last its cycle.
    departures: Vec<Vec<Seconds>>,
    pub(crate) associations: Associations,
}

impl TimetableIndex {
    pub(crate) fn set_line(&mut self, slot: Slot, line: &Line) {
        let later = line.stops[1..].iter().scan(0, |time, stop| {
            *time += stop.leg.0 + stop.dwell.0;
            Some(Seconds(*time))
        });
        *cell(&mut self.departures, slot) =
            [Seconds(0)].into_iter().chain(later).chain([line.cycle()]).collect();
    }
}

/// One stop of a line or a run. Times count from the start of the working.
#[derive(Clone, Copy)]
pub struct PlannedCall<'a> {
    pub(crate) via: &'a [Key<Piece>],
    /// In order of preference. There are none at a waypoint.
    pub platforms: &'a [Key<Platform>],
    waypoint: Option<Key<Piece>>,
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

    /// When a line leaves each stop, and last its cycle.
    pub(crate) fn departures(self, line: Key<Line>) -> &'a [Seconds] {
        &self.index.departures[self.design.slot(line).index()]
    }

    /// The cycle of a line that a schedule names.
    pub(super) fn cycle(self, line: Key<Line>) -> Ticks {
        let times = self.departures(line);
        times[times.len() - 1].ticks()
    }

    /// One stop, unless it is past the last, or an edit has taken it away.
    pub fn call(self, service: Service, index: usize) -> Option<PlannedCall<'a>> {
        let (line, own) = match service {
            Service::Line(line) => (self.design.lines.slot(line.raw())?, None),
            Service::Run(run) => {
                let run = self.design.get(run)?;
                (self.design.slot(run.line), Some(run.calls.get(index)?))
            }
        };
        let stop = self.design.lines[line].stops.get(index)?;
        let (platforms, waypoint) = match &stop.at {
            StopAt::Platforms(platforms) => (platforms.as_slice(), None),
            StopAt::Waypoint(piece) => (&[][..], Some(*piece)),
        };
        let (departure, dwell) =
            (self.index.departures[line.index()][index].ticks(), stop.dwell.ticks());
        let call = PlannedCall {
            via: &stop.via,
            platforms,
            waypoint,
            arrival: departure - dwell,
            departure,
            dwell,
            passing: (&stop.passing, departure - dwell - stop.leg.ticks()),
        };
        Some(own.map_or(call, |own| PlannedCall {
            via: if own.via.is_empty() { call.via } else { &own.via },
            platforms: if own.platform.is_some() { own.platform.as_slice() } else { platforms },
            waypoint: waypoint.filter(|_| own.platform.is_none()),
            arrival: own.arrival.ticks(),
            departure: own.departure.ticks(),
            dwell,
            passing: (&own.passing, Ticks(0)),
        }))
    }
}
