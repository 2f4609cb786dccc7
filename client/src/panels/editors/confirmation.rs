//! Telling from the design that an editor's command has taken effect.

use sim_deterministic::Command;
use sim_deterministic::design::{Design, Object, ObjectId, ScheduleSlot, Work};
use sim_deterministic::units::WEEK;

pub(super) fn has_landed(command: &Command, design: &Design) -> bool {
    let are_in = |objects: &[Object]| {
        objects.iter().all(|object| design.object(object.id()).as_ref() == Some(object))
    };
    let are_gone = |ids: &[ObjectId]| ids.iter().all(|&id| design.object(id).is_none());
    match command {
        Command::Build(objects) | Command::Replace(objects) => are_in(objects),
        Command::Remove(ids) => are_gone(ids),
        Command::Edit { build, replace, remove } => {
            are_in(build) && are_in(replace) && are_gone(remove)
        }
        Command::SetCompany(company) => design.company() == company,
        Command::SetSchedule(train, schedule) => {
            design.get(*train).is_some_and(|train| train.schedule == *schedule)
        }
        Command::Spread { trains, schedule, headway } => {
            trains.iter().zip(0..).all(|(&train, place): (_, u64)| {
                let own = design.get(train).map_or(&[][..], |train| &train.schedule);
                let is_kept = |slot: &ScheduleSlot| {
                    let start = u64::from(slot.start.0) + place * u64::from(headway.0);
                    let start = start % u64::from(WEEK.0);
                    let found = own.binary_search_by_key(&start, |own| own.start.0.into());
                    found.is_ok_and(|found| match (own[found].work, slot.work) {
                        (Work::Line(own, _), Work::Line(wanted, _)) => own == wanted,
                        (own, wanted) => own == wanted,
                    })
                };
                own.len() == schedule.len() && schedule.iter().all(is_kept)
            })
        }
        Command::Rename(..)
        | Command::MoveNode(..)
        | Command::SetLimit(..)
        | Command::Hold(..)
        | Command::Instruct(..)
        | Command::SetClosed(..)
        | Command::Undo
        | Command::Redo => true,
    }
}
