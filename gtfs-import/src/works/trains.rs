//! Stock, trains and their schedules.
//!
//! An empty move that must keep to its own track and time is a run with one stop, which is a waypoint.

use std::collections::{BTreeMap, BTreeSet};

use authoring::builder::Builder;
use authoring::track::Span;
use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, Run, ScheduleSlot, Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{Seconds, Tick, WEEK};

use super::depots::DepotKeys;
use super::lines::{ServiceKeys, start};
use super::{Origin, Works};
use crate::Time;
use crate::planning::{Door, Duty, Plan, Task};

const EMPTY: &str = "Empty move";

/// Moves the slots that are not runs as little as it takes for all to start in order.
fn order(slots: &mut [(Time, Work, bool)]) {
    let mut next = Time::MAX;
    for (start, _, is_run) in slots.iter_mut().rev() {
        *start = if *is_run { *start } else { (*start).min(next - 1) };
        next = if *start > 0 { *start } else { next - 1 };
    }
    let mut last = -1;
    for (start, ..) in slots {
        *start = (*start).max(last + 1);
        last = *start;
    }
}

impl Works<'_> {
    fn empty_run(
        &self,
        spans: &[Span],
        door: Option<Door>,
        built: &mut BTreeSet<Key<Run>>,
        builder: &mut Builder,
    ) -> Key<Run> {
        let first = door.map(|door| self.last_piece(door.span.reversed()));
        let (via, end): (Vec<_>, _) = (
            first.into_iter().chain(self.via(spans)).collect(),
            self.last_piece(spans[spans.len() - 1]),
        );
        let id = via.iter().fold(format!("empty to {end}"), |id, piece| format!("{id} {piece}"));
        if built.insert(Key::derived(&id)) {
            let stop = Stop { via, ..Stop::new(StopAt::Waypoint(end), Seconds(0), Seconds(0)) };
            let line = builder.add(Key::derived(&id), Line::new(EMPTY, vec![stop]));
            let calls = vec![Call::new(Seconds(0), Seconds(0))];
            builder
                .add(Key::derived(&id), Run { name: EMPTY.to_owned(), number: None, line, calls });
        }
        Key::derived(&id)
    }

    pub(super) fn trains(
        &self,
        plan: &Plan,
        (services, depots): (&ServiceKeys, &DepotKeys),
        builder: &mut Builder,
    ) {
        let (mut counts, mut empties): (BTreeMap<&str, u32>, _) =
            (BTreeMap::new(), BTreeSet::new());
        for Duty { vehicle, tasks } in &plan.duties {
            let (mut slots, mut home, mut door) = (Vec::new(), None, None);
            for (time, task) in tasks {
                let came_out = door.take();
                slots.push(match task {
                    Task::Working(working) => {
                        let working = &plan.workings[*working];
                        (start(working, self.timetable), Work::Run(services[&working.trip].0), true)
                    }
                    Task::Empty(spans) => (
                        *time,
                        Work::Run(self.empty_run(spans, came_out, &mut empties, builder)),
                        false,
                    ),
                    Task::In(door) => (0, Work::Depot(depots[&door.stabling]), false),
                    Task::Out(out) => {
                        (home, door) = (home.or(Some(depots[&out.stabling])), Some(*out));
                        continue;
                    }
                });
            }
            order(&mut slots);
            // Slots that wrap round belong to the end of a week, so the first week must not have them.
            let in_service = Tick(0) + Seconds(slots[0].0 as u32).ticks();
            let slot = |(start, work, _): (Time, Work, bool)| ScheduleSlot {
                start: Seconds((start % Time::from(WEEK.0)) as u32),
                work,
            };
            let mut schedule: Vec<ScheduleSlot> = slots.into_iter().map(slot).collect();
            schedule.sort_by_key(|slot| slot.start);
            let (class, stock) = (vehicle.class, Key::derived(vehicle.class.name));
            let count = counts.entry(class.name).or_insert_with(|| {
                let kept = if let Origin::Kept(all) = &self.origin {
                    all.get(&stock).cloned()
                } else {
                    None
                };
                builder.add(stock, kept.unwrap_or_else(|| self.company.fit(class.stock())));
                0
            });
            *count += 1;
            let name = format!("{} {count}", class.name);
            let delivery = Delivery::Depot(home.expect("a duty begins by coming out of a depot"));
            builder.add(
                Key::derived(&name),
                Train { name, stock, delivery, in_service, schedule, held_until: Tick(0) },
            );
        }
    }
}
