//! Times and dates as people type and read them.

use scenario::gtfs::NaiveDate;
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Tick, Ticks};

const UNITS: [(char, i64); 4] = [('d', 8_640_000), ('h', 360_000), ('m', 6000), ('s', 100)];

/// A number of units, to two decimals, in ticks.
fn amount(number: &str, unit: i64) -> Option<i64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(whole) || !is_digits(fraction) || fraction.len() > 2 {
        return None;
    }
    let hundredths = format!("{whole}{fraction:0<2}").parse().unwrap_or(i64::MAX);
    Some(hundredths.saturating_mul(unit / 100))
}

/// Parses `90s`, `2h30m`, `12.34s` and the like. Units come largest first, each at most once.
pub(crate) fn length(text: &str) -> Result<Ticks, &'static str> {
    const FORM: &str = "a time has units, largest first, as in 90s, 15m, 2h30m, 7d or 12.34s";
    let (mut rest, mut ticks) = (text, 0_i64);
    for (letter, unit) in UNITS {
        if let Some((number, after)) = rest.split_once(letter) {
            (rest, ticks) = (after, ticks.saturating_add(amount(number, unit).ok_or(FORM)?));
        }
    }
    if text.is_empty() || !rest.is_empty() {
        return Err(FORM);
    }
    if ticks > LAST_TICK.0 { Err("a world lasts at most 100 years") } else { Ok(Ticks(ticks)) }
}

pub(crate) fn date(text: &str) -> Result<NaiveDate, &'static str> {
    let date = text.parse().ok().filter(|_| text.find('-') == Some(4));
    date.ok_or("a date is a real day written year first, as in 2026-03-10")
}

/// A tick as `day 1 08:30:00.00`.
pub(crate) fn clock(tick: Tick) -> String {
    let (seconds, hundredths) = (tick.0 / 100, tick.0 % 100);
    let (day, hour, minute) = (seconds / 86_400 + 1, seconds / 3600 % 24, seconds / 60 % 60);
    format!("day {day} {hour:02}:{minute:02}:{:02}.{hundredths:02}", seconds % 60)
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
