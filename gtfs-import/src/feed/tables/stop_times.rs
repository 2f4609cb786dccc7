//! `stop_times.txt`: the calls of the wanted trips. Other rows are passed over as they stream by.

use super::stops::Stops;
use super::trips::Trips;
use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{Call, FeedError, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "stop_times.txt",
    columns: &["trip_id", "arrival_time", "departure_time", "stop_id", "stop_sequence"],
    most_rows: limits::STREAMED_ROWS,
};

/// A call as the feed gives it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::feed) struct StopTime {
    pub(in crate::feed) sequence: u32,
    pub(in crate::feed) stop: usize,
    /// Arrival and departure. Where the feed gives only one, it stands for both.
    pub(in crate::feed) times: Option<(u32, u32)>,
    /// `shape_dist_traveled`, in whatever unit the feed uses.
    pub(in crate::feed) distance: Option<f64>,
    picks_up: bool,
    sets_down: bool,
}

impl StopTime {
    pub(in crate::feed) fn call(&self, arrival: u32, departure: u32) -> Call {
        Call {
            stop: self.stop,
            arrival,
            departure,
            picks_up: self.picks_up,
            sets_down: self.sets_down,
        }
    }
}

/// The rows of one trip.
#[derive(Default)]
pub(in crate::feed) struct StopTimes {
    /// How many there are, readable or not.
    pub(in crate::feed) count: usize,
    rows: Vec<StopTime>,
    /// The first by sort order of the faults in them.
    fault: Option<String>,
}

impl StopTimes {
    /// Each stop with the next.
    pub(in crate::feed) fn hops(&self) -> impl Iterator<Item = [usize; 2]> {
        self.rows.windows(2).map(|pair| [pair[0].stop, pair[1].stop])
    }

    /// The rows in the order of their calls, or why the trip cannot be used.
    pub(in crate::feed) fn in_order(self) -> Result<Vec<StopTime>, String> {
        if self.count > limits::TRIP_CALLS {
            return Err(format!("it has more than {} calls", limits::TRIP_CALLS));
        }
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let clash = |pair: &&[StopTime]| pair[0].sequence == pair[1].sequence && pair[0] != pair[1];
        match self.rows.windows(2).find(clash) {
            Some(pair) => {
                Err(format!("two different calls have stop_sequence {}", pair[0].sequence))
            }
            None => Ok(self.rows),
        }
    }
}

/// The rows of each of the rail trips.
pub(in crate::feed) fn read(
    feed: &mut Feed,
    trips: &Trips,
    stops: &Stops,
    dropped: &mut DropList,
) -> Result<Vec<StopTimes>, FeedError> {
    let mut of_trip: Vec<StopTimes> = trips.rail.iter().map(|_| StopTimes::default()).collect();
    let mut calls = 0;
    feed.each_row(&TABLE, dropped, |row, dropped| {
        let Some(place) = trips.owner(&TABLE, row, dropped) else {
            return Ok(());
        };
        let trip = &mut of_trip[place];
        trip.count += 1;
        if trip.count > limits::TRIP_CALLS {
            return Ok(());
        }
        match parse(row, stops, dropped) {
            Ok(stop_time) => trip.rows.push(stop_time),
            Err(why) => trip.fault = trip.fault.take().into_iter().chain([why]).min(),
        }
        calls += 1;
        limits::check(calls, limits::CALLS, "rail calls on those days")
    })?;
    of_trip.iter_mut().for_each(|trip| trip.rows.sort_by_key(|row| (row.sequence, row.stop)));
    Ok(of_trip)
}

fn parse(row: &Row, stops: &Stops, dropped: &mut DropList) -> Result<StopTime, String> {
    let mut time =
        |column| (!row.text(column).is_empty()).then(|| row.time(column, dropped)).transpose();
    let mut values = || -> Result<_, String> {
        row.check()?;
        let times = (time("arrival_time")?, time("departure_time")?);
        Ok((times, row.id("stop_id")?, row.number("stop_sequence")?))
    };
    let ((arrival_time, departure_time), stop_id, stop_sequence) =
        values().map_err(|why| format!("in stop_times.txt, {why}"))?;
    let unknown = || format!("it calls at stop {}, which is not in stops.txt", quoted(stop_id));
    let written = row.text("shape_dist_traveled");
    let distance = written.parse().ok().filter(|distance: &f64| distance.is_finite());
    if distance.is_none() && !written.is_empty() {
        dropped.note(
            "some values of shape_dist_traveled in stop_times.txt".to_owned(),
            "they are not plain numbers such as 1500.5, so ground distance stands in for them",
        );
    }
    // Types 2 and 3 are stops on request, which are made here whether or not anyone asks.
    let [picks_up, sets_down] = ["pickup_type", "drop_off_type"].map(|column| {
        let kind = if row.text(column).is_empty() { Ok(0) } else { row.number(column) };
        if !matches!(kind, Ok(0..=3)) {
            dropped.note(
                format!("some values of {column} in stop_times.txt"),
                "they are not 0 to 3, and are read as 0",
            );
        }
        kind != Ok(1)
    });
    Ok(StopTime {
        picks_up,
        sets_down,
        sequence: stop_sequence,
        stop: stops.find(stop_id).ok_or_else(unknown)?,
        times: arrival_time.or(departure_time).zip(departure_time.or(arrival_time)),
        distance,
    })
}
