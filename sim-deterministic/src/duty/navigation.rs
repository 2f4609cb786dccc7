//! Finding a standing train a way on: to where it is due, or else to where it can rejoin.

use super::{Duty, Job, Place, Stage, Timetable, Working, schedule};
use crate::design::{Piece, Service, Train};
use crate::key::Key;
use crate::motion::Dynamics;
use crate::signalling::{
    Goal, Goals, Graph, NoPath, Origin, Origins, Path, Paths, Route, Shunt, plain_path,
};
use crate::units::{Length, Seconds, Tick, Ticks};

/// A shunt is allowed a tick for each of this many millimetres, which is 36 km/h, and this much for
/// stopping and starting at each reversal.
const SHUNTING_PACE: i64 = 100;
const STOP_AND_START: Seconds = Seconds(30);

/// A way of getting somewhere, or to the first place where the train must reverse to get there.
pub(super) struct Plan {
    pub(super) reverses: bool,
    pub(super) has_choice: bool,
    pub(super) path: Path,
    /// About how long the whole way takes, if this is only its first part.
    pub(super) shunting: Option<Ticks>,
}

pub(super) enum WayOn {
    Go(Plan),
    /// Run empty to this call of the working.
    Rejoin(u16),
    /// Give up the working, and take the next job.
    Abandon,
    Blocked,
}

/// One standing train, and what its paths are found by.
pub(crate) struct Navigator<'a> {
    pub(crate) timetable: Timetable<'a>,
    pub(crate) graph: &'a Graph,
    pub(crate) paths: &'a mut Paths,
    pub(crate) train: &'a Train,
    pub(crate) dynamics: &'a Dynamics,
    pub(crate) origins: Origins,
    /// What its next job is found by.
    pub(crate) taken: Option<Tick>,
    pub(crate) now: Tick,
}

impl Duty {
    /// Where a standing train's path can begin.
    pub(crate) fn origins(&self, route: &Route, rear: Length, graph: &Graph) -> Origins {
        match self.place {
            Place::Stored(depot) => [Some(Origin::Depot(depot)), None],
            Place::Undelivered | Place::OnTrack | Place::Coupled(_) => route.origins(rear, graph),
        }
    }
}

impl Navigator<'_> {
    /// The goals of a call, less the platforms from which the train could not go on.
    pub(super) fn goals(&mut self, working: Working, index: usize) -> Goals {
        let first = |service, index| Some(self.timetable.call(service, index)?.first_goals());
        let mut goals =
            self.timetable.call(working.service, index).map(|it| it.goals()).unwrap_or_default();
        if goals.len() > 1 {
            let next = first(working.service, index + 1).or_else(|| {
                match schedule::next_job(self.train, self.taken, self.now, self.timetable) {
                    Job::Work(next) => first(next.service, next.call.into()),
                    Job::Stable(depot, _) => Some(Goals::from_elem(Goal::Depot(depot), 1)),
                }
            });
            let track = (self.timetable.design, self.graph);
            self.paths.keep_those_leading_on(track, &mut goals, &next.unwrap_or_default());
        }
        goals
    }

    /// The way to the first of `goals` that has one: the shorter of going on and reversing.
    pub(super) fn direct(&mut self, via: &[Key<Piece>], goals: &[Goal]) -> Option<Plan> {
        let track = (self.timetable.design, self.graph);
        goals.iter().find_map(|&goal| {
            let marks = via.iter().copied().map(Goal::Piece).chain([goal]);
            let (path, reverses) =
                match via.is_empty().then(|| plain_path(track, self.origins, goal)) {
                    Some(Some(path)) => (path, false),
                    _ => self.paths.find(track, self.origins, marks).ok()?,
                };
            Some(Plan { reverses, has_choice: goals.len() > 1, path, shunting: None })
        })
    }

    fn shunt(&mut self, via: &[Key<Piece>], goals: &[Goal]) -> Option<Shunt> {
        let (track, first) =
            ((self.timetable.design, self.graph), via.first().copied().map(Goal::Piece));
        self.paths.shunt(
            track,
            (self.origins, self.dynamics.length),
            first.as_ref().map_or(goals, std::slice::from_ref),
        )
    }

    fn first_part(&mut self, Shunt { reversals, millimetres, turn }: Shunt) -> WayOn {
        let turning = (self.dynamics.reversal + STOP_AND_START).ticks().0 * i64::from(reversals);
        let shunting = Some(Ticks(millimetres / SHUNTING_PACE + turning));
        let plan = turn.and_then(|turn| self.direct(&[], &[Goal::Way(turn)]));
        plan.map_or(WayOn::Blocked, |plan| WayOn::Go(Plan { shunting, ..plan }))
    }

    pub(super) fn way_to(&mut self, goal: Goal) -> WayOn {
        match self.direct(&[], &[goal]) {
            Some(plan) => WayOn::Go(plan),
            None => self.shunt(&[], &[goal]).map_or(WayOn::Blocked, |shunt| self.first_part(shunt)),
        }
    }

    /// The way to one of a working's calls. A train on a line that is out of place for it leaves it
    /// out. Any other train reverses as often as it must, and every train waits for closed track.
    pub(super) fn way_to_call(
        &mut self,
        working: Working,
        index: usize,
        via: &[Key<Piece>],
    ) -> WayOn {
        let goals = self.goals(working, index);
        if let Some(plan) = self.direct(via, &goals) {
            return WayOn::Go(plan);
        }
        let shunt = self.shunt(via, &goals);
        if shunt.is_none_or(|shunt| shunt.turn.is_some()) && self.is_out_of_place(working, index) {
            let calls = self.timetable.calls(working.service).count();
            let is_in_reach = |&later: &usize| {
                let goals = self.goals(working, later);
                self.direct(&[], &goals).is_some()
            };
            let abandon = if shunt.is_some() { WayOn::Abandon } else { WayOn::Blocked };
            return (index..calls).find(is_in_reach).map_or(abandon, |it| WayOn::Rejoin(it as u16));
        }
        shunt.map_or(WayOn::Blocked, |shunt| self.first_part(shunt))
    }

    /// Whether a train that cannot reach a call is part way round a line whose own legs are sound.
    fn is_out_of_place(&mut self, working: Working, index: usize) -> bool {
        let call = |index: usize| self.timetable.call(working.service, index);
        let (Service::Line(_), Some(from), Some(to)) =
            (working.service, index.checked_sub(1).and_then(call), call(index))
        else {
            return false;
        };
        let (track, next) = ((self.timetable.design, self.graph), to.first_goals());
        let is_sound = from.goals().into_iter().any(|goal| self.paths.leads_on(track, goal, &next));
        is_sound || working.stage == Stage::Positioning && self.shunt(&[], &to.goals()).is_some()
    }

    /// Why a train has no way on with a job, if it has none. `is_at` says whether it is at a goal.
    pub(crate) fn fault(&mut self, job: Job, is_at: impl Fn(Goal) -> bool) -> Option<NoPath> {
        let (via, goals, way) = match job {
            Job::Stable(depot, _) => {
                (&[][..], Goals::from_elem(Goal::Depot(depot), 1), self.way_to(Goal::Depot(depot)))
            }
            Job::Work(working) => {
                let here = self.timetable.call(working.service, working.call.into())?;
                let is_there =
                    working.stage != Stage::Positioning && here.goals().into_iter().any(is_at);
                let index = usize::from(working.call) + usize::from(is_there);
                let call = self.timetable.call(working.service, index)?;
                let via = if is_there { call.via } else { working.waypoints_left(call) };
                (via, self.goals(working, index), self.way_to_call(working, index, via))
            }
        };
        let WayOn::Blocked = way else { return None };
        self.paths.fault((self.timetable.design, self.graph), self.origins, via, goals)
    }
}
