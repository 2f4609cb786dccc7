//! One working of a run: its planned calls, its next stage, and the records that it leaves.

use super::timetable::{PlannedCall, Timetable};
use super::{Cancellation, Job, MadeCall, Stage, Working};
use crate::design::{Piece, Station, Train};
use crate::key::Key;
use crate::units::{Tick, Ticks};

impl Working {
    /// When the train must stand at the platform to keep both of a call's times.
    pub(super) fn due(&self, call: PlannedCall<'_>) -> Tick {
        self.start + call.arrival.min(call.departure - call.dwell)
    }

    /// One of its calls, with any layover at the first.
    pub(super) fn planned(self, index: usize, timetable: Timetable<'_>) -> Option<PlannedCall<'_>> {
        let mut call = timetable.call(self.service, index)?;
        let layover = if index == 0 { self.layover.ticks() } else { Ticks(0) };
        call.arrival = call.arrival - layover;
        Some(call)
    }

    /// Those of the call in hand. A train that joins a line part way round does not come by the leg.
    pub(super) fn waypoints_left(self, call: PlannedCall<'_>) -> &[Key<Piece>] {
        let is_joining = self.stage == Stage::Positioning && self.call > 0;
        call.via.get(self.passed.into()..).filter(|_| !is_joining).unwrap_or_default()
    }

    pub(crate) fn at_stage(self, stage: Stage) -> Job {
        Job::Work(Self { stage, ..self })
    }

    pub(crate) fn next_call(self) -> Job {
        Job::Work(Self { call: self.call + 1, stage: Stage::Running, passed: 0, ..self })
    }

    /// The record of leaving out its calls from one index up to another, if there are any.
    pub(crate) fn cancellation(
        self,
        train: Key<Train>,
        indices: std::ops::Range<usize>,
        timetable: Timetable<'_>,
    ) -> Option<Cancellation> {
        let calls = timetable.calls(self.service).take(indices.end).skip(indices.start);
        let calls = calls.filter(|call| !call.platforms.is_empty()).count() as u16;
        let (Self { service, start, .. }, first) = (self, indices.start as u16);
        (calls > 0).then_some(Cancellation { service, start, train, first, calls })
    }

    /// The record of the call in hand.
    pub(crate) fn made(
        self,
        train: Key<Train>,
        [arrival, departure]: [Tick; 2],
        timetable: Timetable<'_>,
    ) -> Option<MadeCall> {
        let call = self.planned(self.call.into(), timetable)?;
        Some(MadeCall {
            service: self.service,
            start: self.start,
            index: self.call,
            train,
            platform: call
                .platforms
                .get(usize::from(self.berth))
                .or(call.platforms.first())
                .copied(),
            planned_arrival: self.start + call.arrival,
            arrival,
            planned_departure: self.start + call.departure,
            departure,
        })
    }

    /// The station of one of its calls, counted from the one in hand.
    pub(crate) fn station(self, onward: usize, timetable: Timetable<'_>) -> Option<Key<Station>> {
        let stops = &self.service.line(timetable.design)?.stops;
        timetable.design.station_of(stops.get(usize::from(self.call) + onward)?)
    }

    /// When the call in hand is planned to end.
    pub(crate) fn departure(self, timetable: Timetable<'_>) -> Option<Tick> {
        Some(self.start + timetable.call(self.service, self.call.into())?.departure)
    }

    /// When it came to the platform, if it is at one.
    pub(crate) fn arrival(self) -> Option<Tick> {
        match self.stage {
            Stage::Calling(arrival) | Stage::Leaving(arrival) => Some(arrival),
            Stage::Positioning | Stage::Closing | Stage::Running => None,
        }
    }
}
