//! Giving workings the ids that every outcome knows them by, and moving them from day to day.

use std::collections::BTreeMap;

use sim_deterministic::units::Ticks;

use super::{Outcome, ServiceId, Working, WorkingId};
use crate::describe::DAY;

impl Working {
    /// The workings that it names.
    pub(crate) fn others(&mut self) -> impl Iterator<Item = &mut WorkingId> {
        let halt = self.live.as_mut().and_then(|it| it.halt.as_mut()?.by.as_mut());
        self.holds.iter_mut().filter_map(|it| it.by.as_mut()).chain(self.after.as_mut()).chain(halt)
    }

    /// The same so many days later, and then some time more in that day.
    pub(crate) fn later(mut self, days: i64, more: Ticks) -> Self {
        let by = Ticks(days * DAY.0) + more;
        self.others().for_each(|it| it.start += by);
        let times = self
            .calls
            .iter_mut()
            .flat_map(|it| it.planned.iter_mut().chain(it.actual.iter_mut().flatten()));
        times.chain(&mut self.home).chain([&mut self.id.start]).for_each(|time| *time += by);
        Self { day: self.day + days, ..self }
    }
}

impl Outcome {
    pub(crate) fn sort(&mut self) {
        let places = &self.places;
        self.workings.sort_by_key(|it| (it.id, places[it.calls[0].place].platform));
    }

    /// Has each working known by its name and its first departure, in place of its key and its slot.
    pub(crate) fn identify(&mut self) {
        let id =
            |it: &Working| WorkingId { service: ServiceId::named(&it.name), start: it.departure() };
        let ids: BTreeMap<WorkingId, WorkingId> =
            self.workings.iter().map(|it| (it.id, id(it))).collect();
        for working in &mut self.workings {
            (working.id, working.day) = (id(working), working.departure().0.div_euclid(DAY.0));
            working.others().for_each(|other| *other = ids.get(other).copied().unwrap_or(*other));
        }
        self.sort();
    }

    /// The same so many days later.
    pub(crate) fn later(mut self, days: i64) -> Self {
        let by = Ticks(days * DAY.0);
        self.checkpoints.iter_mut().for_each(|it| it.tick += by);
        self.stuck.iter_mut().chain(&mut self.starved).for_each(|it| it.since += by);
        let workings = self.workings.into_iter().map(|it| it.later(days, Ticks(0))).collect();
        Self { workings, period: self.period.map(|it| it + by), ..self }
    }

    /// This and then another on the same platforms. Calls that this one ended before are left out.
    pub(crate) fn followed_by(mut self, next: Self) -> Self {
        let end = self.period[1];
        for working in &mut self.workings {
            let due = working
                .calls
                .iter()
                .take_while(|it| it.actual[0].is_some() || it.planned[0] < end)
                .count();
            working.calls.truncate(due.max(1));
        }
        for call in next.workings.iter().flat_map(|it| &it.calls) {
            if self.places[call.place] != next.places[call.place] {
                self.places[call.place] = next.places[call.place].clone();
            }
        }
        self.period[1] = end.max(next.period[1]);
        self.checkpoints.extend(next.checkpoints);
        self.workings.extend(next.workings);
        self.deadlocks.extend(next.deadlocks);
        self.stuck.extend(next.stuck);
        self.starved.extend(next.starved);
        self.sort();
        self
    }

    /// Has the workings of the first of each pair of days on the second, and no others.
    pub(crate) fn move_days(&mut self, pairs: &[[i64; 2]]) {
        let all = std::mem::take(&mut self.workings);
        for &[from, to] in pairs {
            let of_day = all.iter().filter(|it| it.day == from);
            self.workings.extend(of_day.map(|it| it.clone().later(to - from, Ticks(0))));
        }
        self.sort();
    }
}
