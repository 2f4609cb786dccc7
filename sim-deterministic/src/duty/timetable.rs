//! The calls of a line or a run, in one form.

use hashes::Slot;
use serde::{Deserialize, Serialize};

use crate::cell;
use crate::design::{Design, Line, Piece, Platform, Run, StopAt};
use crate::key::Key;
use crate::signalling::Goal;
use crate::units::{Seconds, Ticks};

/// Whose times a train keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Service {
    /// A line's own.
    Line(Key<Line>),
    /// Those of a run.
    Run(Key<Run>),
}

impl Service {
    /// The name of the line or the run, if it exists.
    pub fn name(self, design: &Design) -> Option<&str> {
        match self {
            Self::Line(line) => Some(&design.get(line)?.name),
            Self::Run(run) => Some(&design.get(run)?.name),
        }
    }

    /// The line that is worked, if it exists.
    pub fn line(self, design: &Design) -> Option<&Line> {
        design.get(self.line_key(design)?)
    }

    pub(crate) fn line_key(self, design: &Design) -> Option<Key<Line>> {
        match self {
            Self::Line(line) => Some(line),
            Self::Run(run) => Some(design.get(run)?.line),
        }
    }
}

/// For each line, when it leaves each stop, and last its cycle. A cache.
#[derive(Clone, Default)]
pub(crate) struct Departures(Vec<Vec<Seconds>>);

impl Departures {
    pub(crate) fn set(&mut self, slot: Slot, line: &Line) {
        let later = line.stops[1..].iter().scan(0, |time, stop| {
            *time += stop.leg.0 + stop.dwell.0;
            Some(Seconds(*time))
        });
        *cell(&mut self.0, slot) =
            [Seconds(0)].into_iter().chain(later).chain([line.cycle()]).collect();
    }
}

/// One call. Times count from the start of the run.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) via: &'a [Key<Piece>],
    /// In order of preference. There are none at a waypoint.
    pub(super) platforms: &'a [Key<Platform>],
    waypoint: Option<Key<Piece>>,
    pub(super) arrival: Ticks,
    pub(super) departure: Ticks,
    pub(super) dwell: Ticks,
}

impl Call<'_> {
    /// The goal of each platform in order, or of the waypoint.
    pub(super) fn goals(self, design: &Design) -> impl Iterator<Item = Goal> + Clone {
        let platforms =
            self.platforms.iter().map(|&platform| design.platforms[design.slot(platform)].piece);
        platforms.chain(self.waypoint).map(Goal::Piece)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Timetable<'a> {
    pub(crate) design: &'a Design,
    pub(crate) departures: &'a Departures,
}

impl<'a> Timetable<'a> {
    /// When a line leaves each stop, and last its cycle.
    pub(crate) fn departures(self, line: Key<Line>) -> &'a [Seconds] {
        &self.departures.0[self.design.slot(line).index()]
    }

    /// The cycle of a line that a schedule names.
    pub(super) fn cycle(self, line: Key<Line>) -> Ticks {
        let times = self.departures(line);
        times[times.len() - 1].ticks()
    }

    /// A call, unless it is past the last, or an edit has taken it away.
    pub(super) fn call(self, service: Service, index: usize) -> Option<Call<'a>> {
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
            (self.departures.0[line.index()][index].ticks(), stop.dwell.ticks());
        let call = Call {
            via: &stop.via,
            platforms,
            waypoint,
            arrival: departure - dwell,
            departure,
            dwell,
        };
        Some(own.map_or(call, |own| Call {
            via: if own.via.is_empty() { call.via } else { &own.via },
            platforms: if own.platform.is_some() { own.platform.as_slice() } else { platforms },
            waypoint: waypoint.filter(|_| own.platform.is_none()),
            arrival: own.arrival.ticks(),
            departure: own.departure.ticks(),
            dwell,
        }))
    }
}
