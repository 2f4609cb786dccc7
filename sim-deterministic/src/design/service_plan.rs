//! When a line's trains are to leave its first stop.

use serde::{Deserialize, Serialize};

use crate::units::{DAY, Seconds, WEEK};

/// A timetable by line. It says what is wanted, and the trains' schedules are the rosters that work it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServicePlan {
    /// The time of day of the first train.
    pub first: Seconds,
    /// That of the last, which may be past 24 hours.
    pub last: Seconds,
    /// Where they overlap the shortest headway holds, and where there is none no train leaves.
    pub periods: Vec<ServicePeriod>,
    /// Rising times in the week at which no train leaves after all.
    pub cancelled: Vec<Seconds>,
    /// Rising times in the week at which one leaves as well.
    pub extra: Vec<Seconds>,
}

/// A part of some days, with one headway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServicePeriod {
    /// The days of the week, counted from tick 0 whichever weekday that is.
    pub days: [bool; 7],
    /// The time of day at which it begins.
    pub from: Seconds,
    /// That at which it ends, which may be past 24 hours.
    pub to: Seconds,
    /// The time between trains.
    pub headway: Seconds,
}

impl ServicePlan {
    /// The times of day at which the periods of one day have trains leave.
    fn of_day(&self, day: usize) -> Vec<Seconds> {
        let periods = || self.periods.iter().filter(|period| period.days[day]);
        let headway = |time: Seconds| {
            periods().filter(|it| (it.from..=it.to).contains(&time)).map(|it| it.headway).min()
        };
        let after = |time: Seconds| {
            let next = periods().map(|it| (it.from.max(time + it.headway), it.to));
            next.filter(|(next, to)| next <= to).map(|(next, _)| next).min()
        };
        let begun = periods().filter(|it| it.to >= self.first).map(|it| it.from.max(self.first));
        let mut times: Vec<Seconds> = std::iter::successors(begun.min(), |&time| after(time))
            .take_while(|&time| time <= self.last)
            .collect();
        // The last train keeps its time, and takes the place of one that would run just before it.
        if let Some(headway) = headway(self.last) {
            times.pop_if(|time| *time != self.first && 2 * (self.last.0 - time.0) < headway.0);
            times.push(self.last);
        }
        times
    }

    /// The times in the week that the periods give, in order.
    pub fn regular_departures(&self) -> Vec<Seconds> {
        let of_day = |day: usize| {
            let in_week = move |time: Seconds| Seconds((day as u32 * DAY.0 + time.0) % WEEK.0);
            self.of_day(day).into_iter().map(in_week)
        };
        let mut times: Vec<Seconds> = (0..7).flat_map(of_day).collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    /// Every time in the week at which a train is to leave, in order.
    pub fn departures(&self) -> Vec<Seconds> {
        let mut times = self.regular_departures();
        times.retain(|time| self.cancelled.binary_search(time).is_err());
        times.extend(&self.extra);
        times.sort_unstable();
        times.dedup();
        times
    }
}
