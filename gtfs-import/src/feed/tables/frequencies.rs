//! `frequencies.txt`: trips that repeat at a headway.

use std::collections::{BTreeMap, BTreeSet};

use super::trips::Trips;
use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "frequencies.txt",
    columns: &["trip_id", "start_time", "end_time", "headway_secs"],
    most_rows: limits::KEPT_ROWS,
};

/// The first departures of each repeating rail trip, in order, by the trip's place.
///
/// A trip whose rows are all bad has none: its own times are a template and not a run.
pub(in crate::feed) type Departures = BTreeMap<usize, Vec<u32>>;

pub(in crate::feed) fn read(
    feed: &mut Feed,
    trips: &Trips,
    dropped: &mut DropList,
) -> Result<Departures, FeedError> {
    let mut departures = Departures::new();
    let mut seen = BTreeSet::new();
    let mut runs = 0;
    feed.each_row(&TABLE, dropped, |row, dropped| {
        let Some(place) = trips.owner(&TABLE, row, dropped) else {
            return Ok(());
        };
        let of_trip = departures.entry(place).or_default();
        match parse(row, dropped) {
            Ok(period) if !seen.insert((place, period)) => {
                dropped.note(row.describe(), "it repeats another row");
            }
            Ok((start, end, headway)) => {
                // No run leaves at `end` itself, which is usually the next period's start.
                let times = (start..end).step_by(headway as usize);
                let trip = &trips.rail[place];
                runs += times.len() * trip.days.iter().filter(|&&day| day >= 0).count().max(1);
                if runs > limits::RUNS {
                    return Err(FeedError::TooLarge(format!(
                        "frequencies.txt makes more than {} rail runs, among them trip {} every \
                         {headway} s",
                        limits::RUNS,
                        quoted(&trip.id)
                    )));
                }
                of_trip.extend(times);
            }
            Err(why) => dropped.note_bad_row(row.describe(), why),
        }
        Ok(())
    })?;
    departures.values_mut().for_each(|times| times.sort_unstable());
    Ok(departures)
}

/// The start, end and headway of a period.
fn parse(row: &Row, dropped: &mut DropList) -> Result<(u32, u32, u32), String> {
    row.check()?;
    let (start_time, end_time) = (row.time("start_time", dropped)?, row.time("end_time", dropped)?);
    let headway_secs = row.number("headway_secs")?;
    if headway_secs == 0 {
        return Err("headway_secs is 0".to_owned());
    }
    if end_time <= start_time {
        return Err("end_time is not after start_time".to_owned());
    }
    Ok((start_time, end_time, headway_secs))
}
