//! A schedule as people write it: a time of day, and the days on which it holds.

use scenario::{seconds_since_midnight, show_time_of_day};
use sim_deterministic::design::{ScheduleSlot, Work};
use sim_deterministic::units::{DAY, Seconds, WEEK};

use super::fields::{Length, chip};

pub(super) const DAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Clone)]
pub(super) struct Entry {
    /// From Monday.
    pub(super) days: [bool; 7],
    pub(super) time: String,
    /// A line's interval is in `every`, and not here.
    pub(super) work: Work,
    pub(super) every: Length,
}

impl Entry {
    pub(super) fn daily(time: Seconds, work: Work) -> Self {
        let (work, every) = match work {
            Work::Line(line, Some(every)) => (Work::Line(line, None), every.into()),
            work => (work, Length::default()),
        };
        Self { days: [true; 7], time: show_time_of_day(time.ticks().0), work, every }
    }
}

/// A button for each day from Monday.
pub(super) fn day_chips(ui: &mut egui::Ui, days: &mut [bool; 7]) {
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 4.0);
    for (is_on, day) in days.iter_mut().zip(DAYS) {
        *is_on ^= chip(ui, &day[..2], *is_on).clicked();
    }
}

/// The day that a time in the week falls on, from Monday as 0.
pub(super) fn weekday(time: Seconds, first_weekday: u8) -> usize {
    (time.0 / DAY.0 + u32::from(first_weekday)) as usize % 7
}

/// Slots that differ only in their day share an entry.
pub(super) fn entries(schedule: &[ScheduleSlot], first_weekday: u8) -> Vec<Entry> {
    let time = |slot: &ScheduleSlot| Seconds(slot.start.0 % DAY.0);
    let mut slots = schedule.to_vec();
    slots.sort_by_key(time);
    let mut entries = Vec::new();
    for alike in slots.chunk_by(|a, b| time(a) == time(b)) {
        for (place, first) in alike.iter().enumerate() {
            if alike[..place].iter().all(|earlier| earlier.work != first.work) {
                let mut days = [false; 7];
                let same = alike.iter().filter(|slot| slot.work == first.work);
                same.for_each(|slot| days[weekday(slot.start, first_weekday)] = true);
                entries.push(Entry { days, ..Entry::daily(time(first), first.work) });
            }
        }
    }
    entries
}

/// With no `intervals`, those that were typed are left out, as a fleet's are its headway's.
pub(super) fn slots(
    entries: &[Entry],
    first_weekday: u8,
    has_intervals: bool,
) -> Result<Vec<ScheduleSlot>, String> {
    let mut slots = Vec::new();
    for entry in entries {
        let time = seconds_since_midnight(entry.time.trim())
            .map_err(|_| format!("{:?} is not a time of day, as in 06:00", entry.time))?;
        let work = match entry.work {
            Work::Line(line, _) if has_intervals => Work::Line(line, entry.every.value()?),
            work => work,
        };
        for day in (0..7).filter(|&day| entry.days[day as usize]) {
            let midnight = (day + 7 - u32::from(first_weekday)) % 7 * DAY.0;
            slots.push(ScheduleSlot { start: Seconds((midnight + time.0) % WEEK.0), work });
        }
    }
    slots.sort_by_key(|slot| slot.start);
    if let Some([ScheduleSlot { start, .. }, _]) =
        slots.array_windows().find(|[a, b]| a.start == b.start)
    {
        let (day, time) = (DAYS[weekday(*start, first_weekday)], Seconds(start.0 % DAY.0));
        return Err(format!("two slots start on {day} at {}", show_time_of_day(time.ticks().0)));
    }
    if slots.is_empty() { Err("a schedule needs a slot on some day".to_owned()) } else { Ok(slots) }
}

/// The offset that spaces a fleet evenly, in round figures. It leaves a quarter of the cycle to
/// spare, or time lost in waiting for each other would never be made up.
pub(super) fn even_offset(cycle: Seconds, trains: usize) -> Seconds {
    Seconds((cycle.0 + cycle.0 / 4).div_ceil(trains.max(1) as u32).next_multiple_of(15))
}

#[cfg(test)]
mod tests {
    use sim_deterministic::design::Train;

    use super::*;

    #[test]
    fn every_schedule_comes_out_of_the_editor_as_it_went_in_whichever_day_is_first() {
        let world = generators::demo().unwrap().world;
        assert!(world.design().iter::<Train>().any(|(_, train)| train.schedule.len() > 7));
        for ((_, train), first) in world.design().iter::<Train>().zip((0..7).cycle()) {
            let entries = entries(&train.schedule, first);
            assert_eq!(slots(&entries, first, true).unwrap(), train.schedule);
        }
    }

    #[test]
    fn slots_that_start_together_are_named() {
        let work = Work::Depot(sim_deterministic::Key::derived("shed"));
        let daily = Entry::daily(Seconds(3600), work);
        let mut late = Entry { days: [false; 7], time: "25:00".to_owned(), ..daily.clone() };
        late.days[6] = true;
        let why = slots(&[daily, late], 2, true).unwrap_err();
        assert_eq!(why, "two slots start on Monday at 01:00");
    }
}
