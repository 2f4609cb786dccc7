//! Times and dates as people type and read them.

use gtfs_import::Date;
pub(crate) use scenario::length_of_time as length;
use sim_deterministic::units::{Seconds, Tick, Ticks};

/// How long to run for.
pub(crate) fn period(text: &str) -> Result<Ticks, &'static str> {
    let is_valid = |length: &Ticks| (Ticks(1)..=timetable_check::LONGEST).contains(length);
    Some(length(text)?).filter(is_valid).ok_or("a period is more than 0s and at most 366d")
}

/// A dwell or a delay.
pub(crate) fn short(text: &str) -> Result<Seconds, &'static str> {
    let ticks = Some(length(text)?.0).filter(|it| it % 100 == 0 && (100..=360_000).contains(it));
    ticks.map(|it| Seconds((it / 100) as u32)).ok_or("it is whole seconds, from 1s to 1h")
}

pub(crate) fn date(text: &str) -> Result<Date, &'static str> {
    let date = Date::strptime("%Y-%m-%d", text).ok().filter(|_| text.find('-') == Some(4));
    date.ok_or("a date is a real day written year first, as in 2026-03-10")
}

/// A tick as `day 1 08:30:00.00`.
pub(crate) fn clock(tick: Tick) -> String {
    sim_deterministic::Describer::clock(tick)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_to_the_tick() {
        for (text, ticks) in [
            ("90s", 9000),
            ("2h30m", 900_000),
            ("7d", 60_480_000),
            ("0s", 0),
            ("1.5h", 540_000),
            ("1m0.07s", 6007),
        ] {
            assert_eq!(length(text), Ok(Ticks(ticks)), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "90",
            "h",
            "30m2h",
            "1h1h",
            "-5s",
            "+5s",
            "1.234s",
            "5ms",
            "1 h",
            "36501d",
            "99999999999999999999d",
        ] {
            assert!(length(text).is_err(), "{text}");
        }
        assert!(date("10-03-26").is_err() && date("2026-02-30").is_err());
    }
}
