//! Spreading a fleet over one schedule at a headway.

use super::draft::Draft;
use crate::commands::Refusal;
use crate::design::{ScheduleSlot, Train, Work};
use crate::key::Key;
use crate::limits::SPREAD_SLOTS;
use crate::units::{Seconds, Ticks, WEEK};

pub(super) fn draft(
    trains: &[Key<Train>],
    schedule: &[ScheduleSlot],
    headway: Seconds,
    draft: &mut Draft<'_>,
) -> Result<(), Refusal> {
    let (design, leader) = (draft.design(), trains[0]);
    let refuse = |fault: String| Err(Refusal::Invalid(leader.into(), fault));
    let round = u64::from(headway.0) * trains.len() as u64;
    if !(1..=WEEK.0.into()).contains(&round) {
        return refuse(format!(
            "{} trains at a headway of {headway} come round in {round} s, and that must be from \
             1 s to {WEEK}, a week",
            trains.len()
        ));
    }
    let slots = trains.len() * schedule.len();
    if slots > SPREAD_SLOTS {
        return refuse(format!("the spread makes {slots} slots, and the limit is {SPREAD_SLOTS}"));
    }
    let mut schedule = schedule.to_vec();
    for slot in &mut schedule {
        if slot.start >= WEEK {
            return refuse(format!("a slot starts at {}, and the week ends at {WEEK}", slot.start));
        }
        if let Work::Line(key, interval @ None) = &mut slot.work {
            let line = design.get(*key).ok_or(Refusal::Missing((*key).into()))?;
            let cycle = line.cycle().0;
            if u64::from(cycle) > round {
                return refuse(format!(
                    "line {:?} takes {cycle} s to come round, which is {} s more than {} trains allow \
                     at a headway of {} s: it needs {} trains, or a headway of {} s",
                    line.name,
                    u64::from(cycle) - round,
                    trains.len(),
                    headway.0,
                    cycle.div_ceil(headway.0),
                    cycle.div_ceil(trains.len() as u32),
                ));
            }
            *interval = Some(Seconds(round as u32));
        }
    }
    let first_entry = design.get(leader).ok_or(Refusal::Missing(leader.into()))?.in_service;
    let is_in_service = first_entry < draft.world.tick;
    for (&train, place) in trains.iter().zip(0..) {
        let shift = Seconds(place * headway.0);
        let shifted = |slot: &ScheduleSlot| ScheduleSlot {
            start: Seconds((slot.start.0 + shift.0) % WEEK.0),
            ..*slot
        };
        draft.edit(train, |train| {
            train.schedule = schedule.iter().map(shifted).collect();
            train.schedule.sort_by_key(|slot| slot.start);
            train.in_service = first_entry + if is_in_service { Ticks(0) } else { shift.ticks() };
        })?;
    }
    Ok(())
}
