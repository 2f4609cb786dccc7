//! Times and lists of days, as a ledger has them.

use gtfs_import::Date;
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Tick, Ticks};

use crate::describe::{date_of, day_of};

/// The most days in one list.
const MOST_DAYS: usize = 40_000;

/// Nothing in a ledger is longer than a world lasts, so sums of these cannot overflow.
pub(super) fn bounded(ticks: i64) -> Option<Ticks> {
    (ticks.unsigned_abs() <= 2 * LAST_TICK.0.unsigned_abs()).then_some(Ticks(ticks))
}

/// Seconds, with no decimals where they are whole.
pub(super) fn seconds(time: Ticks) -> String {
    Tick(time.0).to_string().trim_end_matches(".00").to_owned()
}

pub(super) fn signed(time: Ticks) -> String {
    format!("{}{}", if time.0 < 0 { '-' } else { '+' }, seconds(Ticks(time.0.abs())))
}

pub(super) fn read_seconds(text: &str) -> Option<Ticks> {
    let (whole, hundredths) = text.split_once('.').unwrap_or((text, "00"));
    bounded(format!("{whole}{hundredths}").parse().ok().filter(|_| hundredths.len() == 2)?)
}

/// Hours, however many and perhaps below none, then minutes, and any seconds.
pub(super) fn clock(time: Ticks) -> String {
    let (hours, within) = (time.0.div_euclid(360_000), time.0.rem_euclid(360_000));
    let minutes = format!("{hours:02}:{:02}", within / 6000);
    match (within / 100 % 60, within % 100) {
        (0, 0) => minutes,
        (seconds, 0) => format!("{minutes}:{seconds:02}"),
        (seconds, hundredths) => format!("{minutes}:{seconds:02}.{hundredths:02}"),
    }
}

pub(super) fn read_clock(text: &str) -> Option<Ticks> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, rest) = rest.split_once(':').unwrap_or((rest, "0"));
    let minutes =
        i64::from(hours.parse::<i32>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    Some(bounded(minutes * 6000)? + read_seconds(rest)?)
}

/// Days in order, counted from 0, as dates if that day has one and else as numbers from 1. A range may have a
/// digit for each day of a week from its first, and then holds only those with a 1.
pub(super) fn days(mut days: &[i64], origin: Option<Date>) -> String {
    let name = |day: i64| {
        origin.and_then(|it| date_of(it, day)).map_or((day + 1).to_string(), |it| it.to_string())
    };
    let mut parts = Vec::new();
    while let [first, ..] = *days {
        let in_a_row = days.iter().zip(first..).take_while(|(day, next)| *day == next).count();
        let week = days.partition_point(|&day| day < first + 7);
        let weekly = week
            + days[week..]
                .iter()
                .zip(days)
                .take_while(|(day, before)| **day == *before + 7)
                .count();
        let is_weekly = week < 7 && days[weekly - 1] >= first + 14;
        let count = if is_weekly { weekly } else { in_a_row };
        let digit = |day: i64| if days[..week].contains(&day) { '1' } else { '0' };
        parts.push(match (count, name(first), name(days[count - 1])) {
            (1, only, _) => only,
            (_, from, to) if is_weekly => {
                format!("{from}..{to}/{}", (first..first + 7).map(digit).collect::<String>())
            }
            (_, from, to) => format!("{from}..{to}"),
        });
        days = &days[count..];
    }
    parts.join(",")
}

pub(super) fn read_days(text: &str, origin: Option<Date>) -> Option<Vec<i64>> {
    let day = |text: &str| match origin {
        Some(origin) => Some(day_of(origin, text.parse().ok()?)),
        None => Some(i64::from(text.parse::<i32>().ok()?) - 1),
    };
    let day = |text: &str| day(text).filter(|it| it.unsigned_abs() <= MOST_DAYS as u64);
    let mut days = Vec::new();
    for part in text.split(',') {
        let (range, digits) = part.split_once('/').unwrap_or((part, "1111111"));
        let (from, to) = range.split_once("..").unwrap_or((range, range));
        let all = (day(from)?..=day(to)?).zip(digits.bytes().cycle());
        days.extend(all.filter(|it| it.1 == b'1').map(|it| it.0));
        (days.len() <= MOST_DAYS).then_some(())?;
    }
    Some(days)
}
