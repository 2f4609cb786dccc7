//! `stops.txt`: where the stops are, and the stations that they belong to.

use std::collections::BTreeMap;

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, LatLon, Stop, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "stops.txt",
    columns: &["stop_id", "stop_lat", "stop_lon"],
    most_rows: limits::KEPT_ROWS,
};

#[derive(PartialEq, PartialOrd)]
struct Entry {
    /// A fault here matters only if a run calls: entrances and nodes may rightly have no place.
    at: Result<LatLon, String>,
    name: String,
    parent: Option<String>,
}

/// Every stop of a feed, sorted by id.
pub(in crate::feed) struct Stops(Vec<(String, Entry)>);

impl Stops {
    pub(in crate::feed) fn read(
        feed: &mut Feed,
        dropped: &mut DropList,
    ) -> Result<Self, FeedError> {
        let mut stops = BTreeMap::new();
        feed.each_row(&TABLE, dropped, |row, dropped| {
            let entry = Entry {
                at: place(row),
                name: row.text("stop_name").to_owned(),
                parent: row.optional("parent_station"),
            };
            match row.text("stop_id") {
                "" => dropped.note_bad_row(row.describe(), "stop_id is blank"),
                id => super::insert(&mut stops, "stop", id, entry, dropped),
            }
            Ok(())
        })?;
        Ok(Self(stops.into_iter().collect()))
    }

    pub(super) fn find(&self, id: &str) -> Option<usize> {
        self.0.binary_search_by(|(other, _)| other.as_str().cmp(id)).ok()
    }

    pub(in crate::feed) fn id(&self, stop: usize) -> &str {
        &self.0[stop].0
    }

    /// Where a stop is, or why that is not known.
    pub(in crate::feed) fn at(&self, stop: usize) -> Result<LatLon, &str> {
        self.0[stop].1.at.as_ref().copied().map_err(String::as_str)
    }

    /// A stop that has a place, as the timetable has it.
    pub(in crate::feed) fn served(&self, stop: usize, dropped: &mut DropList) -> Option<Stop> {
        let (id, entry) = &self.0[stop];
        let parent = entry.parent.as_ref().and_then(|parent| {
            let found = self.find(parent);
            if found.is_none() {
                dropped.note(
                    format!("parent station of stop {}", quoted(id)),
                    format!("stops.txt has no station {}", quoted(parent)),
                );
            }
            found
        });
        let (station_id, station) = &self.0[parent.unwrap_or(stop)];
        Some(Stop {
            id: id.clone(),
            name: super::shown_name("stop", id, &entry.name, dropped),
            at: self.at(stop).ok()?,
            station_id: station_id.clone(),
            station_name: super::shown_name("stop", station_id, &station.name, dropped),
        })
    }
}

fn place(row: &Row) -> Result<LatLon, String> {
    row.check()?;
    row.id("stop_id")?;
    let (lat, lon) = (row.degrees("stop_lat")?, row.degrees("stop_lon")?);
    crate::feed::timetable::checked_place(lat, lon)
}
