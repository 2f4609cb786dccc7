//! `calendar.txt` and `calendar_dates.txt`: the dates on which each service runs.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, limits};
use authoring::quoting::quoted;

const WEEKS: Table = Table {
    name: "calendar.txt",
    columns: &[
        "service_id",
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "start_date",
        "end_date",
    ],
    most_rows: limits::KEPT_ROWS,
};
const EXCEPTIONS: Table = Table {
    name: "calendar_dates.txt",
    columns: &["service_id", "date", "exception_type"],
    most_rows: limits::STREAMED_ROWS,
};

struct Period {
    /// From Monday.
    weekdays: [bool; 7],
    start: Date,
    end: Date,
}

impl Period {
    fn covers(&self, date: Date) -> bool {
        (self.start..=self.end).contains(&date)
            && self.weekdays[date.weekday().to_monday_zero_offset() as usize]
    }
}

#[derive(Default)]
pub(in crate::feed) struct Service {
    periods: Vec<Period>,
    added: BTreeSet<Date>,
    removed: BTreeSet<Date>,
}

impl Service {
    pub(in crate::feed) fn runs_on(&self, date: Date) -> bool {
        !self.removed.contains(&date)
            && (self.added.contains(&date) || self.periods.iter().any(|period| period.covers(date)))
    }

    /// Dates from `from` to `to` on which the service runs, the first and last of them included.
    ///
    /// Periods are searched from their ends, because some last for thousands of years.
    fn outermost_dates(&self, from: Date, to: Date) -> Vec<Date> {
        let not_removed = |date: &Date| !self.removed.contains(date);
        let added = || self.added.iter().copied().filter(|date| (from..=to).contains(date));
        let mut dates = vec![added().find(not_removed), added().rfind(not_removed)];
        for period in self.periods.iter().filter(|period| period.weekdays.contains(&true)) {
            let (start, end) = (period.start.max(from), period.end.min(to));
            let runs = |date: &Date| period.covers(*date) && not_removed(date);
            let backwards = end.series((-1).day());
            dates.push(start.series(1.day()).take_while(|&date| date <= end).find(runs));
            dates.push(backwards.take_while(|&date| date >= start).find(runs));
        }
        dates.into_iter().flatten().collect()
    }
}

/// The services of a feed, by id.
pub(in crate::feed) struct Calendar(BTreeMap<String, Service>);

impl Calendar {
    pub(in crate::feed) fn read(
        feed: &mut Feed,
        dropped: &mut DropList,
    ) -> Result<Self, FeedError> {
        let mut services: BTreeMap<String, Service> = BTreeMap::new();
        feed.each_row(&WEEKS, dropped, |row, dropped| {
            match parse_period(row) {
                Ok((id, period)) => services.entry(id).or_default().periods.push(period),
                Err(why) => dropped.note_bad_row(row.describe(), why),
            }
            Ok(())
        })?;
        feed.each_row(&EXCEPTIONS, dropped, |row, dropped| {
            match parse_exception(row) {
                Ok((id, date, exception)) => {
                    let service = services.entry(id).or_default();
                    match exception {
                        true => service.added.insert(date),
                        false => service.removed.insert(date),
                    };
                }
                Err(why) => dropped.note_bad_row(row.describe(), why),
            }
            limits::check(services.len(), limits::KEPT_ROWS, "services")
        })?;
        for (id, service) in &services {
            for date in service.added.intersection(&service.removed) {
                let what = format!("service {} on {date}", quoted(id));
                dropped.note_bad_row(what, "calendar_dates.txt both adds and removes it");
            }
        }
        Ok(Self(services))
    }

    pub(in crate::feed) fn service(&self, id: &str) -> Option<&Service> {
        self.0.get(id)
    }

    /// The first date on which any of some services runs, and the last.
    pub(in crate::feed) fn extent(&self, ids: &BTreeSet<String>) -> Option<[Date; 2]> {
        let services = ids.iter().filter_map(|id| self.service(id));
        let dates: BTreeSet<Date> =
            services.flat_map(|it| it.outermost_dates(Date::MIN, Date::MAX)).collect();
        Some([*dates.first()?, *dates.last()?])
    }

    /// Says when the rail services `ids` run, for someone who asked for a `date` when none does.
    pub(in crate::feed) fn describe(&self, ids: &BTreeSet<String>, date: Date) -> String {
        let dates: BTreeSet<Date> = ids
            .iter()
            .filter_map(|id| self.service(id))
            .flat_map(|service| {
                [(Date::MIN, date), (date, Date::MAX)]
                    .map(|(from, to)| service.outermost_dates(from, to))
            })
            .flatten()
            .collect();
        let (Some(first), Some(last)) = (dates.first(), dates.last()) else {
            return "it has none on any date".to_owned();
        };
        let span = format!("it has some from {first} to {last}");
        match (dates.range(..date).next_back(), dates.range(date..).next()) {
            (Some(before), Some(after)) => {
                format!("{span}, and the nearest dates with some are {before} and {after}")
            }
            _ if first == last => format!("it has some only on {first}"),
            _ => span,
        }
    }
}

fn parse_period(row: &Row) -> Result<(String, Period), String> {
    row.check()?;
    let (id, mut weekdays) = (row.id("service_id")?, [false; 7]);
    for (runs, column) in weekdays.iter_mut().zip(&WEEKS.columns[1..]) {
        *runs = row.either(column, [0, 1])?;
    }
    let period = Period { weekdays, start: row.date("start_date")?, end: row.date("end_date")? };
    if period.end < period.start {
        return Err("end_date is before start_date".to_owned());
    }
    Ok((id.to_owned(), period))
}

/// A service, a date, and whether that is added and not removed.
fn parse_exception(row: &Row) -> Result<(String, Date, bool), String> {
    row.check()?;
    Ok((
        row.id("service_id")?.to_owned(),
        row.date("date")?,
        !row.either("exception_type", [1, 2])?,
    ))
}
