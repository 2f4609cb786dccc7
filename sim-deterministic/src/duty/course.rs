//! When a train in service is planned to pass each piece on its way, for dispatching to go by.
//!
//! A timetable gives times only at stops, so those between are in proportion to distance.

use super::navigation::Navigator;
use super::{Duty, Stage, Working};
use crate::signalling::{Edge, Origin, Path, Route};
use crate::units::{Length, Tick, Ticks};

pub(crate) struct Course {
    /// The edges beyond what the train holds, each with when it is planned to reach it.
    pub(crate) edges: Vec<(Edge, Tick)>,
    pub(crate) lateness: Ticks,
    pub(crate) priority: i8,
}

impl Navigator<'_> {
    /// When a train is planned to be at each place on the leg to a call, which ends at `end`.
    fn leg_times(&self, working: Working, end: Length) -> Option<impl Fn(Length) -> Tick + use<>> {
        let call = |index: u16| self.timetable.call(working.service, index.into());
        let (from, to) = (
            working.start + call(working.call.checked_sub(1)?)?.departure,
            working.due(call(working.call)?),
        );
        let (time, end) = (i128::from(to.since(from).0), i128::from(end.bits().max(1)));
        Some(move |place: Length| from + Ticks((time * i128::from(place.bits()) / end) as i64))
    }

    fn add_leg(
        &self,
        working: Working,
        (start, edges): (Length, &[Edge]),
        course: &mut Course,
    ) -> Option<impl Fn(Length) -> Tick + use<>> {
        let length = |edge: &Edge| self.graph.length(edge.piece).length();
        let (time_at, mut place) =
            (self.leg_times(working, edges.iter().fold(start, |sum, it| sum + length(it)))?, start);
        for edge in edges {
            course.edges.push((*edge, time_at(place)));
            place += length(edge);
        }
        Some(time_at)
    }

    /// The course of a train in service as far as its next stop, or with `looks_beyond` the one after.
    pub(crate) fn course(
        &mut self,
        duty: &Duty,
        (route, position): (&Route, Length),
        looks_beyond: bool,
    ) -> Option<Course> {
        let (design, mut working) = (self.timetable.design, duty.heading()?);
        let priority = self.timetable.priority(working.service)?;
        let mut course = Course { edges: Vec::new(), lateness: Ticks(0), priority };
        let lateness = match working.stage {
            Stage::Calling(arrival) => {
                let call = self.timetable.call(working.service, working.call.into())?;
                let ready = self.now.max(arrival + call.dwell).max(duty.not_before.tick());
                ready.since(working.start + call.departure)
            }
            Stage::Running => {
                let ahead: Path = route.path((design, self.graph)).collect();
                let time_at = self.add_leg(working, (route.end(), &ahead), &mut course)?;
                let last = route.ahead().last().or(route.held().last())?.way;
                self.origins = [last, last.reversed()].map(|way| Some(Origin::After(way)));
                self.now.since(time_at(position))
            }
            Stage::Positioning | Stage::Closing | Stage::Leaving(_) => return None,
        };
        course.lateness = lateness.max(Ticks(0));
        working.call += 1;
        if let Some(call) =
            self.timetable.call(working.service, working.call.into()).filter(|_| looks_beyond)
            && let Some(plan) = self.direct(call.via, &call.goals())
        {
            self.add_leg(working, (Length::ZERO, &plan.path), &mut course);
        }
        Some(course)
    }
}
