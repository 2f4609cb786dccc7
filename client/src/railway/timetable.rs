//! What the schedules say will happen, for boards and diagrams.

use std::ops::Range;

use sim_deterministic::design::{Line, Work};
use sim_deterministic::units::{Seconds, Tick, Ticks, WEEK};
use sim_deterministic::{Key, Service};

use super::Railway;

impl Railway {
    pub(crate) fn line_of(&self, service: Service) -> Option<Key<Line>> {
        match service {
            Service::Line(line) => Some(line),
            Service::Run(run) => Some(self.design().get(run)?.line),
        }
    }

    /// The arrival and the departure at each call, from the start of a working.
    pub(crate) fn times(&self, service: Service) -> Vec<[Ticks; 2]> {
        let design = self.design();
        match service {
            Service::Run(run) => (design.get(run).into_iter().flat_map(|run| &run.calls))
                .map(|call| [call.arrival, call.departure].map(Seconds::ticks))
                .collect(),
            Service::Line(line) => {
                let mut left: Option<Ticks> = None;
                (design.get(line).into_iter().flat_map(|line| &line.stops))
                    .map(|stop| {
                        let (leg, dwell) = (stop.leg.ticks(), stop.dwell.ticks());
                        let departure =
                            *left.insert(left.map_or(Ticks(0), |left| left + leg + dwell));
                        [departure - dwell, departure]
                    })
                    .collect()
            }
        }
    }

    /// The workings that a train is to start within a time, in order.
    pub(crate) fn workings(&self, train: u32, starts: Range<Tick>) -> Vec<(Service, Tick)> {
        let (design, week, mut found) = (self.design(), WEEK.ticks().0, Vec::new());
        let Some(train) = design.get(self.trains[train as usize]) else { return found };
        let (schedule, count) = (&train.schedule, train.schedule.len() as i64);
        // Slots are numbered on through the weeks.
        let slot = |number: i64| {
            let slot = schedule[number.rem_euclid(count) as usize];
            (slot.work, Tick(number.div_euclid(count) * week) + slot.start.ticks())
        };
        let begun = schedule
            .partition_point(|slot| slot.start.ticks().0 <= starts.start.0.rem_euclid(week));
        let first = starts.start.0.div_euclid(week) * count + begun as i64 - 1;
        for number in (first..).take_while(|&number| slot(number).1 < starts.end) {
            match slot(number) {
                (Work::Run(run), start) if start >= starts.start.max(train.in_service) => {
                    found.push((Service::Run(run), start));
                }
                (Work::Line(line, interval), start) => {
                    let Some(cycle) = design.get(line).map(Line::cycle) else { continue };
                    let interval = interval.unwrap_or(cycle).ticks().0.max(1) as u64;
                    // A train that enters service joins the lap that is under way.
                    let from = starts.start.max(train.in_service - cycle.ticks()).max(start);
                    let skipped = (from.since(start).0 as u64).next_multiple_of(interval);
                    let laps = start.0 + skipped as i64..slot(number + 1).1.min(starts.end).0;
                    found.extend(
                        laps.step_by(interval as usize).map(|at| (Service::Line(line), Tick(at))),
                    );
                }
                _ => {}
            }
        }
        found
    }
}
