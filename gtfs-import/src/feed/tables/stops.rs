//! `stops.txt`: where the stops are, and the stations that they belong to.

use std::collections::{BTreeMap, BTreeSet};

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, LatLon, Stop, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "stops.txt",
    columns: &["stop_id", "stop_lat", "stop_lon"],
    most_rows: limits::KEPT_ROWS,
};

/// A stop may be misplaced if its neighbours are this many metres off, and it is if mending a slip
/// would bring it this many times nearer.
const FAR: f64 = 500_000.0;
const NEARER: f64 = 4.0;

#[derive(PartialEq, PartialOrd)]
struct Entry {
    /// A fault here matters only if a run calls: entrances and nodes may rightly have no place.
    at: Result<LatLon, String>,
    /// Whether its own coordinates are blank, so that it is where its parent station is.
    is_at_parent: bool,
    name: String,
    parent: Option<String>,
    platform: Option<String>,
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
                is_at_parent: row.text("stop_lat").is_empty() && row.text("stop_lon").is_empty(),
                name: row.text("stop_name").to_owned(),
                parent: row.optional("parent_station"),
                platform: row.optional("platform_code"),
            };
            match row.text("stop_id") {
                "" => dropped.note_bad_row(row.describe(), "stop_id is blank"),
                id => super::insert(&mut stops, "stop", id, entry, dropped),
            }
            Ok(())
        })?;
        let mut stops = Self(stops.into_iter().collect());
        for stop in 0..stops.0.len() {
            let Entry { is_at_parent, parent, .. } = &stops.0[stop].1;
            let parent = parent.as_ref().filter(|_| *is_at_parent).and_then(|id| stops.find(id));
            if let Some(Ok(at)) = parent.map(|parent| stops.at(parent)) {
                stops.0[stop].1.at = Ok(at);
            }
        }
        Ok(stops)
    }

    /// Takes the place from each stop that is far from all those before and after it, and would be
    /// much nearer but for a slip in its coordinates.
    pub(in crate::feed) fn unplace_misplaced(&mut self, hops: impl Iterator<Item = [usize; 2]>) {
        let mut distinct = BTreeSet::new();
        distinct.extend(hops.filter(|[from, to]| from != to));
        let mut neighbours: BTreeMap<usize, Vec<LatLon>> = BTreeMap::new();
        for (stop, other) in distinct.into_iter().flat_map(|[from, to]| [(from, to), (to, from)]) {
            neighbours.entry(stop).or_default().extend(self.at(other));
        }
        for (stop, others) in neighbours {
            let Ok(at @ LatLon { lat, lon }) = self.at(stop) else { continue };
            let nearest = |at: LatLon| others.iter().map(|&it| at.metres_to(it)).reduce(f64::min);
            let Some(metres) = nearest(at).filter(|&metres| metres > FAR) else { continue };
            let slips = [
                (LatLon { lat: lon, lon: lat }, "latitude and longitude are swapped"),
                (LatLon { lat: -lat, lon }, "latitude has the wrong sign"),
                (LatLon { lat, lon: -lon }, "longitude has the wrong sign"),
            ];
            let is_near = |at: LatLon| at.lat.abs() <= 90.0 && nearest(at) < Some(metres / NEARER);
            if let Some((_, slip)) = slips.into_iter().find(|&(at, _)| is_near(at)) {
                self.0[stop].1.at = Err(format!(
                    "it is misplaced: {lat},{lon} is {:.0} km from any stop before or after it, as \
                     if its {slip}",
                    metres / 1000.0
                ));
            }
        }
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
        if entry.is_at_parent {
            let why = "it is blank, so that of its parent station is used";
            dropped.note(format!("position of stop {}", quoted(id)), why);
        }
        let (station_id, station) = &self.0[parent.unwrap_or(stop)];
        Some(Stop {
            id: id.clone(),
            name: super::shown_name("stop", id, &entry.name, dropped),
            at: self.at(stop).ok()?,
            station_id: station_id.clone(),
            station_name: super::shown_name("stop", station_id, &station.name, dropped),
            platform: entry.platform.clone(),
        })
    }
}

fn place(row: &Row) -> Result<LatLon, String> {
    row.check()?;
    row.id("stop_id")?;
    let (lat, lon) = (row.degrees("stop_lat")?, row.degrees("stop_lon")?);
    crate::feed::timetable::checked_place(lat, lon)
}
