//! Reads a GTFS feed into a clean list of the rail runs on some days.
//!
//! `days` says which are read. `files` turns a zip or a folder into rows, `tables` keeps what matters of each table,
//! `timing` gives every call of a trip a time, and `runs` repeats trips over days and frequencies.

mod days;
mod dropped;
mod error;
mod files;
mod limits;
mod runs;
mod tables;
#[cfg(test)]
mod tests;
mod timetable;
mod timing;

use std::path::Path;

use jiff::civil::Date;

pub use authoring::track::Dropped;
pub use days::{Days, distinct_days};
pub use error::FeedError;
pub use files::is_feed;
pub use timetable::{
    Call, Mode, Route, Stop, Timetable, Transfer, TransferEnd, TransferKind, Trip,
};

use authoring::earth::LatLon;
use dropped::DropList;
use files::Feed;
use runs::Run;
use tables::agency::ServiceDays;
use tables::calendar::Calendar;
use tables::routes::Routes;
use tables::shapes::Shape;
use tables::stops::Stops;
use tables::trips::RailTrip;
use tables::{frequencies, shapes, stop_times, transfers, trips};

const DAY: u32 = sim_deterministic::units::DAY.0;

/// Reads the rail runs of some days, and of up to 60 other dates after them, from the zip or folder at `feed`.
///
/// `progress` is told how many bytes have been read, and how many there are in all. The result
/// does not depend on the order of the feed's rows.
///
/// # Errors
///
/// Fails when the feed as a whole cannot be used. A bad row or trip is only listed in
/// [`Timetable::dropped`].
pub(crate) fn read(
    feed: &Path,
    days @ (Days { count, .. }, _): (Days, &[Date]),
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Timetable, FeedError> {
    if !(1..=limits::DAYS).contains(&count) {
        return Err(FeedError::DayCount(count));
    }
    let mut feed = Feed::open(feed, progress)?;
    let mut dropped = DropList::default();

    let days = ServiceDays::read(&mut feed, days, &mut dropped);
    let routes = Routes::read(&mut feed, &mut dropped)?;
    let calendar = Calendar::read(&mut feed, &mut dropped)?;
    let mut trips = trips::read(&mut feed, &routes, &calendar, &days, &mut dropped)?;
    let mut stops = Stops::read(&mut feed, &mut dropped)?;
    let frequencies = frequencies::read(&mut feed, &trips, &mut dropped)?;
    let stop_times = stop_times::read(&mut feed, &trips, &stops, &mut dropped)?;
    stops.unplace_misplaced(stop_times.iter().flat_map(|trip| trip.hops()));
    // The repeats of a trip overlap each other, so no one train works them.
    frequencies.keys().for_each(|&trip| trips.rail[trip].block = None);

    let runs = runs::expand(&trips.rail, &frequencies, stop_times, &stops, &days, &mut dropped)?;
    if runs.is_empty() {
        return Err(FeedError::NoUsableRuns { example: dropped.example_of_rail() });
    }
    let timetable = assemble(runs, &trips.rail, &routes, &stops, &mut feed, dropped);
    feed.finish();
    Ok(timetable)
}

/// Gathers the stops, routes and shapes that the runs use, and numbers each in the order of its ids.
fn assemble(
    runs: Vec<Run>,
    trips: &[RailTrip],
    routes: &Routes,
    stops: &Stops,
    feed: &mut Feed,
    mut dropped: DropList,
) -> Timetable {
    let used_trips = || runs.iter().map(|run| &trips[run.trip]);
    let used_stops = distinct(runs.iter().flat_map(|run| &run.calls).map(|call| call.stop));
    let used_routes = distinct(used_trips().map(|trip| &trip.route));
    let used_shapes = distinct(used_trips().filter_map(|trip| trip.shape.as_deref()));
    let (shape_ids, shapes): (Vec<&str>, Vec<Shape>) =
        shapes::read(feed, &used_shapes, &mut dropped).into_iter().unzip();

    let renumber = |mut run: Run| {
        let trip = &trips[run.trip];
        for call in &mut run.calls {
            call.stop = used_stops.partition_point(|&stop| stop < call.stop);
        }
        let shape = trip.shape.as_deref().and_then(|id| shape_ids.binary_search(&id).ok());
        Trip {
            id: trip.id.clone(),
            route: used_routes.partition_point(|&id| *id < trip.route),
            shape,
            number: trip.number.clone(),
            block: trip.block.clone(),
            day: run.day,
            calls: run.calls,
            along: shape
                .zip(run.distances)
                .and_then(|(it, all)| shapes[it].shares(&all))
                .unwrap_or_default(),
        }
    };
    let timetable = Timetable {
        trips: runs.into_iter().map(renumber).collect(),
        stops: used_stops.iter().filter_map(|&stop| stops.served(stop, &mut dropped)).collect(),
        routes: used_routes.iter().filter_map(|id| routes.served(id, &mut dropped)).collect(),
        shapes: shapes.into_iter().map(|shape| shape.points).collect(),
        ..Timetable::default()
    };
    let transfers = transfers::read(feed, &timetable, &mut dropped);
    Timetable { transfers, dropped: dropped.into_sorted(), ..timetable }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    // Inserting one by one keeps the memory small: `collect` would first copy every repeat.
    let mut set = std::collections::BTreeSet::new();
    set.extend(items);
    set.into_iter().collect()
}
