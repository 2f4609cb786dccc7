//! Lengths of time, moments and times in the week.

use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Seconds, Tick, Ticks, WEEK};

use super::value::Value;

const DAY: i64 = sim_deterministic::units::DAY.ticks().0;
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const UNITS: [(char, i64); 4] = [('d', DAY), ('h', 360_000), ('m', 6000), ('s', 100)];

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
pub fn length_of_time(text: &str) -> Result<Ticks, &'static str> {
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

/// A file has room for spaces, and for the usual symbol of a minute.
fn spaced_length(text: &str) -> Result<Ticks, &'static str> {
    let parts: Vec<&str> = text.split_whitespace().collect();
    let splits_a_number = parts.windows(2).any(|pair| {
        !pair[0].ends_with(char::is_alphabetic) && !pair[1].starts_with(char::is_alphabetic)
    });
    length_of_time(&if splits_a_number {
        text.to_owned()
    } else {
        parts.concat().replace("min", "m")
    })
}

fn whole_seconds(ticks: i64) -> Result<Seconds, &'static str> {
    let seconds = u32::try_from(ticks / 100).ok().filter(|_| ticks % 100 == 0);
    seconds.map(Seconds).ok_or("a timetable is in whole seconds")
}

/// Parses a length of time in a timetable, such as `90s` or `2 min 30 s`.
pub fn length_in_seconds(text: &str) -> Result<Seconds, &'static str> {
    whole_seconds(spaced_length(text)?.0)
}

pub(super) fn seconds(value: Value<'_>) -> Option<Seconds> {
    value.parsed(length_in_seconds)
}

/// Parses `06:00` or `18:30:15`. Hours from 24 reach into the next day.
pub fn seconds_since_midnight(text: &str) -> Result<Seconds, &'static str> {
    whole_seconds(time_of_day(text)?)
}

/// Ticks since midnight. As in printed timetables, hours from 24 reach into the next day.
fn time_of_day(text: &str) -> Result<i64, &'static str> {
    let (hours, minutes, seconds) = match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes] => (hours, minutes, "00"),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => ("", "", ""),
    };
    let part = |text: &str, unit: i64, below: i64| {
        amount(text, unit).filter(|&ticks| ticks < below * unit)
    };
    let is_plain = minutes.len() == 2 && !hours.contains('.');
    match (part(hours, 360_000, 48), part(minutes, 6000, 60), part(seconds, 100, 60)) {
        (Some(hours), Some(minutes), Some(seconds)) if is_plain => Ok(hours + minutes + seconds),
        _ => Err(
            "it ends in a time on the 24-hour clock, or up to 47:59:59 for the next day, as in Mon 06:00 or Mon 18:30:15",
        ),
    }
}

/// A day from Monday as 0, by three or more of its first letters.
pub(super) fn weekday(text: &str) -> Result<u8, &'static str> {
    let text = text.trim().trim_end_matches('.');
    let begins =
        |day: &&str| day.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    let day = WEEKDAYS.iter().position(begins).filter(|_| text.len() >= 3);
    day.map(|day| day as u8).ok_or("the days are Mon, Tue, Wed, Thu, Fri, Sat and Sun")
}

pub(super) fn weekday_name(day: u8) -> &'static str {
    &WEEKDAYS[usize::from(day % 7)][..3]
}

fn days_and_time(text: &str) -> (&str, &str) {
    let (days, time) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
    (days.trim(), time)
}

/// Names times by the days of a world's week.
#[derive(Clone, Copy)]
pub(super) struct Calendar {
    pub(super) first_weekday: u8,
}

impl Calendar {
    /// Ticks from tick 0 to the first midnight that starts a weekday.
    fn midnight(self, day: u8) -> i64 {
        (i64::from(day) - i64::from(self.first_weekday)).rem_euclid(7) * DAY
    }

    /// `Mon 06:00` in the first week, `06:00` on the first day, `day 9 06:00`, or `90m`.
    pub(super) fn moment(self, value: Value<'_>) -> Option<Tick> {
        value.parsed(|text| {
            if !text.contains(':') {
                const FORM: &str =
                    "a moment is within 100 years, as in Mon 06:00, day 9 06:00 or 90m";
                return spaced_length(text).map(|length| Tick(0) + length).map_err(|_| FORM);
            }
            let (day, time) = days_and_time(text);
            let time = time_of_day(time)?;
            let midnight = match day.to_lowercase().strip_prefix("day") {
                Some(number) => match number.trim().parse::<u16>() {
                    Ok(number @ 1..) => i64::from(number - 1) * DAY,
                    _ => return Err("days are numbered from 1 to 36500"),
                },
                None if day.is_empty() => 0,
                None => self.midnight(weekday(day)?),
            };
            let tick = Some(Tick(midnight + time)).filter(|&tick| tick <= LAST_TICK);
            tick.ok_or("a world lasts at most 100 years")
        })
    }

    /// Which days from tick 0 are `daily`, `Mon-Fri` or `Sat, Sun`.
    fn days_of(self, text: &str) -> Result<[bool; 7], &'static str> {
        let is_daily = text.is_empty() || text.eq_ignore_ascii_case("daily");
        let mut days = [false; 7];
        for range in if is_daily { "Mon-Sun" } else { text }.split(',') {
            let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
            let (first, last) = (weekday(first)?, weekday(last)?);
            for day in first..=first + (last + 7 - first) % 7 {
                days[(self.midnight(day) / DAY) as usize] = true;
            }
        }
        Ok(days)
    }

    pub(super) fn days(self, value: Value<'_>) -> Option<[bool; 7]> {
        value.parsed(|text| match text.trim() {
            "none" => Ok([false; 7]),
            days => self.days_of(days),
        })
    }

    /// `daily 06:00`, `Mon-Fri 06:00` or `Sat, Sun 08:00`, as times in the week from tick 0.
    pub(super) fn weekly(self, value: Value<'_>) -> Option<Vec<Seconds>> {
        value.parsed(|text| {
            let (days, time) = days_and_time(text);
            let (time, days) = (time_of_day(time)?, self.days_of(days)?);
            let midnights = (0..).zip(days).filter(|&(_, is_on)| is_on).map(|(day, _)| day * DAY);
            midnights
                .map(|it| whole_seconds((it + time) % WEEK.ticks().0))
                .collect::<Result<_, _>>()
        })
    }

    pub(super) fn show_moment(self, Tick(tick): Tick) -> String {
        let day = match tick / DAY {
            day @ 0..7 => weekday_name(self.first_weekday + day as u8).to_owned(),
            day => format!("day {}", day + 1),
        };
        format!("{day} {}", show_time_of_day(tick % DAY))
    }

    /// Times in the week that share a time of day.
    pub(super) fn show_weekly(self, starts: &[Seconds]) -> String {
        let days =
            std::array::from_fn(|day| starts.iter().any(|it| it.ticks().0 / DAY == day as i64));
        format!("{} {}", self.show_days(days), show_time_of_day(starts[0].ticks().0 % DAY))
    }

    pub(super) fn show_days(self, days: [bool; 7]) -> String {
        let days: Vec<u8> =
            (0..7).filter(|&day| days[(self.midnight(day) / DAY) as usize]).collect();
        let ranges = days.chunk_by(|day, next| day + 1 == *next).map(|range| match *range {
            [0, _, _, _, _, _, 6] => "daily".to_owned(),
            [first, .., last] => format!("{}-{}", weekday_name(first), weekday_name(last)),
            _ => weekday_name(range[0]).to_owned(),
        });
        ranges.reduce(|all, range| format!("{all}, {range}")).unwrap_or_else(|| "none".to_owned())
    }
}

/// Ticks since midnight as `06:00`, with seconds if there are any.
pub fn show_time_of_day(ticks: i64) -> String {
    let minutes = format!("{:02}:{:02}", ticks / 360_000, ticks / 6000 % 60);
    match (ticks / 100 % 60, ticks % 100) {
        (0, 0) => minutes,
        (seconds, 0) => format!("{minutes}:{seconds:02}"),
        (seconds, hundredths) => format!("{minutes}:{seconds:02}.{hundredths:02}"),
    }
}

/// As in `2m30s`.
pub fn show_seconds(time: Seconds) -> String {
    let (mut rest, mut text) = (time.ticks().0, String::new());
    for (letter, unit) in UNITS {
        if rest >= unit || letter == 's' && text.is_empty() {
            text += &format!("{}{letter}", rest / unit);
            rest %= unit;
        }
    }
    text
}
