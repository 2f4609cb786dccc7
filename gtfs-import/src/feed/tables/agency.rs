//! `agency.txt`: the time zone, and so when each service day begins.

use jiff::civil::Date;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Table};
use crate::feed::{DAY, Days, limits};
use authoring::quoting::quoted;

const TABLE: Table =
    Table { name: "agency.txt", columns: &["agency_timezone"], most_rows: limits::KEPT_ROWS };

/// The days that are asked for, and the one before them.
pub(in crate::feed) struct ServiceDays {
    pub(in crate::feed) first: Date,
    pub(in crate::feed) count: i8,
    has_night_before: bool,
    /// Further dates, which follow the others with a day between each.
    others: Vec<Date>,
    zone: TimeZone,
}

impl ServiceDays {
    pub(in crate::feed) fn read(
        feed: &mut Feed,
        (Days { first, count, has_night_before }, others): (Days, &[Date]),
        dropped: &mut DropList,
    ) -> Self {
        let mut name: Option<String> = None;
        // A feed has one zone, and if its agencies differ the result must not depend on their order.
        let outcome = feed.each_row(&TABLE, &mut DropList::default(), |row, _| {
            name = name.take().into_iter().chain(row.optional("agency_timezone")).min();
            Ok(())
        });
        // The program's own copy of the zones gives one world on every machine.
        let find = |name: &String| {
            TimeZoneDatabase::bundled()
                .get(name)
                .map_err(|_| format!("{} is no time zone", quoted(name)))
        };
        let zone = outcome
            .map_err(|error| error.to_string())
            .and_then(|()| name.as_ref().map(find).transpose());
        let zone = zone.unwrap_or_else(|why| {
            dropped.note("the time zone".to_owned(), format!("{why}, so every day has 24 hours"));
            None
        });
        let zone = zone.unwrap_or(TimeZone::UTC);
        Self { first, count: count as i8, has_night_before, others: others.to_vec(), zone }
    }

    /// Each day by its number from the first, with its date.
    pub(in crate::feed) fn all(&self) -> impl Iterator<Item = (i8, Date)> {
        let in_a_row = (-i8::from(self.has_night_before)..self.count)
            .filter_map(|day| Some((day, self.date(day)?)));
        in_a_row.chain((self.count + 1..i8::MAX).step_by(2).zip(self.others.iter().copied()))
    }

    pub(in crate::feed) fn date(&self, day: i8) -> Option<Date> {
        self.first.checked_add(jiff::Span::new().days(day)).ok()
    }

    /// The seconds from the start of the first day to that of another. Each starts 12 hours before
    /// its noon, which is not at midnight if the clocks change that morning.
    pub(in crate::feed) fn start(&self, day: i8) -> i64 {
        let noon = |day| self.zone.to_timestamp(self.date(day)?.at(12, 0, 0, 0)).ok();
        let elapsed =
            noon(day).zip(noon(0)).map(|(noon, first)| noon.as_second() - first.as_second());
        elapsed.filter(|_| day < self.count).unwrap_or(i64::from(day) * i64::from(DAY))
    }
}
