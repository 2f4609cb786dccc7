//! Stories about tiny feeds. Each starts from one clean line and changes what it is about.

mod bad_rows;
mod files;
mod published;
mod refusals;
mod service_days;
mod times;
mod typed_by_hand;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use jiff::civil::Date;
use zip::write::SimpleFileOptions;

use super::dropped::clock;
use super::{FeedError, Timetable};

const TUESDAY: Date = jiff::civil::date(2024, 3, 5);

/// The tables of a feed, by name.
#[derive(Clone)]
struct TinyFeed(BTreeMap<String, String>);

impl TinyFeed {
    /// On weekdays of 2024, trip T1 runs from A to C. B is a quarter of the way.
    fn line() -> Self {
        Self(BTreeMap::new())
            .with("routes", "route_id,route_short_name,route_type,route_color\nR,Coast,2,FF8800")
            .with("trips", "route_id,service_id,trip_id,shape_id,block_id\nR,WK,T1,,")
            .with(
                "stops",
                "stop_id,stop_name,stop_lat,stop_lon,parent_station
                 A,Alder,50.00,8,
                 B,Birch,50.01,8,
                 C,Cedar,50.04,8,",
            )
            .with(
                "calendar",
                "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,\
                 start_date,end_date
                 WK,1,1,1,1,1,0,0,20240101,20241231",
            )
            .with(
                "stop_times",
                "trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled
                 T1,08:00:00,08:00:00,A,1,
                 T1,08:08:00,08:08:00,C,2,",
            )
    }

    fn with(self, table: &str, text: &str) -> Self {
        self.without(table).and(table, text)
    }

    fn without(mut self, table: &str) -> Self {
        self.0.remove(table);
        self
    }

    /// Adds rows to a table.
    fn and(mut self, table: &str, rows: &str) -> Self {
        let text = self.0.entry(table.to_owned()).or_default();
        text.extend(rows.lines().flat_map(|line| [line.trim_start(), "\n"]));
        self
    }

    /// Adds trip T2, whose rows of `stop_times.txt` are given without its id.
    fn and_second_trip(self, calls: &[&str]) -> Self {
        let rows: String = calls.iter().map(|call| format!("T2,{call}\n")).collect();
        self.and("trips", "R,WK,T2,,").and("stop_times", &rows)
    }

    fn and_frequencies(self, rows: &str) -> Self {
        self.with("frequencies", "trip_id,start_time,end_time,headway_secs")
            .and("frequencies", rows)
    }

    /// Saves the tables in a folder as `encode` writes them, and reads `days` days from `first`.
    fn read_as(
        &self,
        first: Date,
        days: u8,
        encode: impl Fn(&str) -> Vec<u8>,
    ) -> Result<Timetable, FeedError> {
        let folder = tempfile::tempdir().unwrap();
        for (table, text) in &self.0 {
            fs::write(folder.path().join(format!("{table}.txt")), encode(text)).unwrap();
        }
        super::read(folder.path(), self::days(first, days), &mut |_, _| {})
    }

    fn read_days(&self, first: Date, days: u8) -> Result<Timetable, FeedError> {
        self.read_as(first, days, |text| text.into())
    }

    fn read(&self) -> Timetable {
        self.read_days(TUESDAY, 1).unwrap()
    }

    /// The same service, but on no day before Tuesday.
    fn with_no_night_before(self) -> Self {
        self.with("calendar_dates", "service_id,date,exception_type\nWK,20240304,2")
    }

    fn refusal(&self) -> String {
        self.read_days(TUESDAY, 1).unwrap_err().to_string()
    }

    /// A zip that holds a copy of the tables in each of `folders`.
    fn zipped(&self, folders: &[&str]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for folder in folders {
            for (table, text) in &self.0 {
                zip.start_file(format!("{folder}{table}.txt"), SimpleFileOptions::default())
                    .unwrap();
                zip.write_all(text.as_bytes()).unwrap();
            }
        }
        zip.finish().unwrap().into_inner()
    }
}

fn read_path(path: &Path) -> Result<Timetable, FeedError> {
    super::read(path, days(TUESDAY, 1), &mut |_, _| {})
}

fn read_file(bytes: &[u8]) -> Result<Timetable, FeedError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read_path(file.path())
}

/// Each run as a line such as `T1: A 08:00:00, C 08:08:00-08:09:00`.
fn runs(timetable: &Timetable) -> Vec<String> {
    let call = |call: &super::Call| {
        let arrival = format!("{} {}", timetable.stops[call.stop].id, clock(call.arrival));
        if call.arrival == call.departure {
            arrival
        } else {
            format!("{arrival}-{}", clock(call.departure))
        }
    };
    let run = |trip: &super::Trip| {
        format!("{}: {}", trip.id, trip.calls.iter().map(call).collect::<Vec<_>>().join(", "))
    };
    timetable.trips.iter().map(run).collect()
}

fn dropped(timetable: &Timetable) -> Vec<String> {
    timetable.dropped.iter().map(|entry| format!("{}: {}", entry.what, entry.why)).collect()
}

#[track_caller]
fn assert_says(message: &str, words: &str) {
    assert!(message.contains(words), "{message:?} should say {words:?}");
}

fn days(first: jiff::civil::Date, count: u8) -> (super::Days, &'static [jiff::civil::Date]) {
    (super::Days { first, count, has_night_before: true }, &[])
}
