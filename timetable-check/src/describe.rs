//! Times and counts as reports give them.

use gtfs_import::Date;
use sim_deterministic::design::Design;
use sim_deterministic::units::{Tick, Ticks};

pub(crate) const SECOND: Ticks = Ticks(100);
pub(crate) const MINUTE: Ticks = Ticks(6000);
pub(crate) const HOUR: Ticks = Ticks(360_000);
pub(crate) const DAY: Ticks = sim_deterministic::units::DAY.ticks();

/// The size of a difference, as in `0.35 s`, `42 s`, `2 min` or `1 h 5 min`.
pub(crate) fn span(time: Ticks) -> String {
    let ticks = time.0.abs();
    if ticks < 10 * SECOND.0 {
        return format!("{} s", seconds(Ticks(ticks)));
    }
    let whole = (ticks + SECOND.0 / 2) / SECOND.0;
    if whole < 120 {
        return format!("{whole} s");
    }
    let parts = [(whole / 3600, "h"), (whole / 60 % 60, "min"), (whole % 60, "s")];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, unit)| format!("{count} {unit}")).collect::<Vec<_>>().join(" ")
}

/// As in `42 s later`.
pub(crate) fn shift(by: Ticks) -> String {
    format!("{} {}", span(by), if by < Ticks(0) { "earlier" } else { "later" })
}

/// A length of time exactly, as it is typed: `7d`, `2h30m` or `1.5s`.
pub(crate) fn typed(time: Ticks) -> String {
    let (mut rest, mut text) = (time.0, String::new());
    for (unit, letter) in [(DAY, 'd'), (HOUR, 'h'), (MINUTE, 'm')] {
        if rest >= unit.0 {
            text += &format!("{}{letter}", rest / unit.0);
            rest %= unit.0;
        }
    }
    if rest > 0 || text.is_empty() {
        text += &format!("{}s", seconds(Ticks(rest)));
    }
    text
}

/// A length of time in seconds, as reports give it.
pub fn seconds(time: Ticks) -> f64 {
    time.0 as f64 / SECOND.0 as f64
}

/// `08:30` or `08:30:15`.
pub(crate) fn time_of_day(tick: Tick) -> String {
    let second = tick.0.rem_euclid(DAY.0) / SECOND.0;
    let minutes = format!("{:02}:{:02}", second / 3600, second / 60 % 60);
    if second % 60 == 0 { minutes } else { format!("{minutes}:{:02}", second % 60) }
}

/// Names moments by the days of a world's week.
#[derive(Clone, Copy, Default)]
pub(crate) struct Calendar {
    pub(crate) first_weekday: u8,
    /// The date at tick 0, if days are to be named by their dates.
    pub(crate) origin: Option<Date>,
}

/// The date so many days after another.
pub(crate) fn date_of(origin: Date, day: i64) -> Option<Date> {
    origin.checked_add(jiff::Span::new().try_days(day).ok()?).ok()
}

/// How many days after one date another is.
pub(crate) fn day_of(origin: Date, date: Date) -> i64 {
    (date - origin).get_days().into()
}

impl Calendar {
    pub(crate) fn of(design: &Design) -> Self {
        Self { first_weekday: design.company().first_weekday, origin: None }
    }

    /// `Tue` in the first week and `day 9` after it, or else `Tue 2026-03-10`.
    pub(crate) fn day(self, tick: Tick) -> String {
        const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
        let day = tick.0.div_euclid(DAY.0);
        match self.origin.and_then(|origin| date_of(origin, day)) {
            Some(date) => {
                format!("{} {date}", DAYS[date.weekday().to_monday_zero_offset() as usize])
            }
            None if day < 7 => {
                DAYS[(day + i64::from(self.first_weekday)).rem_euclid(7) as usize].into()
            }
            None => format!("day {}", day + 1),
        }
    }

    pub(crate) fn moment(self, tick: Tick) -> String {
        format!("{} {}", self.day(tick), time_of_day(tick))
    }
}

/// As in `1 run` or `3 runs`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_as_exact_as_its_size_needs() {
        for (ticks, words) in [
            (1, "0.01 s later"),
            (-350, "3.5 s earlier"),
            (4249, "42 s later"),
            (11_960, "2 min later"),
            (390_100, "1 h 5 min 1 s later"),
        ] {
            assert_eq!(shift(Ticks(ticks)), words);
        }
    }

    #[test]
    fn a_typed_length_reads_back() {
        for ticks in [0, 7, 150, 6007, 900_000, 60_480_000, 60_480_001].map(Ticks) {
            assert_eq!(scenario::length_of_time(&typed(ticks)), Ok(ticks));
        }
    }
}
