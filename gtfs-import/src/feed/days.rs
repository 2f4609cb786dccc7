//! The days that are read from a feed, and those of its days that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::civil::Date;

use super::dropped::DropList;
use super::files::Feed;
use super::tables::calendar::Calendar;
use super::tables::routes::Routes;
use super::tables::trips;
use super::{FeedError, limits};

/// Of a calendar that is too long, nothing before this is looked at.
const CENTURY: Date = Date::constant(2000, 1, 1);

/// Some days of service in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    /// The first.
    pub first: Date,
    /// From 1 to 7.
    pub count: u8,
    /// Whether the runs of the day before that leave after midnight are among them.
    pub has_night_before: bool,
}

/// The dates with rail service, in lists whose dates have the same services. Each is in order, and so are
/// their first dates. A hundred years are looked at.
///
/// # Errors
///
/// Fails when the feed cannot be read, has no rail service, or has too many services for its days.
pub fn distinct_days(feed: &Path) -> Result<Vec<Vec<Date>>, FeedError> {
    let (progress, dropped) = (&mut |_, _| {}, &mut DropList::default());
    let mut feed = Feed::open(feed, progress)?;
    let (routes, calendar) =
        (Routes::read(&mut feed, dropped)?, Calendar::read(&mut feed, dropped)?);
    let ids: BTreeSet<String> = trips::rail_services(&mut feed, &routes, dropped)?;
    let Some([first, last]) = calendar.extent(&ids) else {
        let available = calendar.describe(&ids, Date::MIN) + &dropped.example_of_bad_row();
        return Err(FeedError::NoService { asked: "to check".to_owned(), available });
    };
    // Calendars that go on until further notice have dates such as 1900-01-01 and 9999-12-31.
    let days_from = |first: Date| (last - first).get_days() as usize + 1;
    let is_endless = days_from(first) > limits::CALENDAR_DAYS && last > CENTURY;
    let first = if is_endless { first.max(CENTURY) } else { first };
    let count = days_from(first).min(limits::CALENDAR_DAYS);
    limits::check(
        count * ids.len(),
        limits::SERVICE_DAYS,
        "days in the calendars of its rail services",
    )?;
    let dates: Vec<Date> = first.series(jiff::Span::new().days(1)).take(count).collect();
    // Each service parts the dates on which it runs from those that were like them until then.
    let (mut kinds, mut used) = (vec![0; count], 0);
    for service in ids.iter().filter_map(|id| calendar.service(id)) {
        let mut parted = BTreeMap::new();
        for (kind, _) in kinds.iter_mut().zip(&dates).filter(|it| service.runs_on(*it.1)) {
            *kind = *parted.entry(*kind).or_insert_with(|| {
                used += 1;
                used
            });
        }
    }
    let mut alike: BTreeMap<usize, Vec<Date>> = BTreeMap::new();
    kinds
        .into_iter()
        .zip(dates)
        .filter(|it| it.0 > 0)
        .for_each(|(kind, date)| alike.entry(kind).or_default().push(date));
    let mut days: Vec<Vec<Date>> = alike.into_values().collect();
    days.sort();
    Ok(days)
}
