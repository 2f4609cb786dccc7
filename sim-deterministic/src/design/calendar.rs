//! The dates that days of the simulation fall on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Company;
use crate::units::{DAY, Tick};

/// Days from 1 March of the year 0 to Monday 5 January 1970, which begins week 0.
const WEEK_0: u32 = 719_472;

/// Months since January of the year 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Month(pub u32);

/// A day of the Gregorian calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    /// Its month.
    pub month: Month,
    /// Its day of that, from 1.
    pub day: u8,
}

impl Month {
    /// Its year, and its number in that from 1.
    pub fn numbers(self) -> (u32, u32) {
        (self.0 / 12, self.0 % 12 + 1)
    }

    /// As in `Jan`.
    pub fn name(self) -> &'static str {
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
            [self.0 as usize % 12]
    }

    /// Days from 1 March of the year 0 to its first. With February last, no leap day is in between.
    fn start(self) -> u32 {
        let (years, months) = ((self.0 - 2) / 12, (self.0 - 2) % 12);
        365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5
    }
}

impl Date {
    fn of(days: u32) -> Self {
        // 400 years have 4,800 months and 146,097 days, which gives the month to within one.
        let latest = (u64::from(days) * 4800 / 146_097) as u32 + 3;
        let month = (0..=latest).rev().map(Month).find(|month| month.start() <= days);
        let month = month.unwrap_or(Month(latest));
        Self { month, day: (days - month.start() + 1) as u8 }
    }

    /// Its [week](Company::first_week) and its weekday, if it exists and a world can begin on it.
    pub fn week_and_weekday(self) -> Option<(u16, u8)> {
        let is_near = (1970..4000).contains(&self.month.numbers().0);
        let days = is_near.then(|| self.month.start() + u32::from(self.day) - 1)?;
        let since = days.checked_sub(WEEK_0).filter(|_| Self::of(days) == self)?;
        Some((u16::try_from(since / 7).ok()?, (since % 7) as u8))
    }
}

impl fmt::Display for Month {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month) = self.numbers();
        write!(formatter, "{year}-{month:02}")
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{:02}", self.month, self.day)
    }
}

impl Company {
    /// The date at a tick.
    pub fn date(&self, tick: Tick) -> Date {
        let days = (tick.0.max(0) / DAY.ticks().0) as u32;
        Date::of(WEEK_0 + 7 * u32::from(self.first_week) + u32::from(self.first_weekday) + days)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_one_another_through_leap_years_and_lead_back_to_their_week() {
        let on = |day: i64| Company::IDEAL.date(Tick(day * DAY.ticks().0));
        let dates = [0, 58, 59, 1154, 1155, 25_990, 25_991].map(|day| on(day).to_string());
        assert_eq!(
            dates.join(" "),
            "2029-01-01 2029-02-28 2029-03-01 2032-02-29 2032-03-01 2100-02-28 2100-03-01"
        );
        for day in 0..40_000 {
            let week = Company::IDEAL.first_week + (day / 7) as u16;
            assert_eq!(on(day).week_and_weekday(), Some((week, (day % 7) as u8)));
        }
        assert_eq!(Date { day: 29, ..on(58) }.week_and_weekday(), None);
    }
}
