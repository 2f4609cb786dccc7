//! Repeats each trip over its days and frequencies, and keeps each run once.

use std::collections::HashMap;
use std::rc::Rc;

use jiff::civil::Date;

use super::dropped::{DropList, clock};
use super::tables::frequencies::Departures;
use super::tables::stop_times::StopTimes;
use super::tables::stops::Stops;
use super::tables::trips::RailTrip;
use super::timing::{self, Timed};
use super::{Call, DAY, FeedError, limits};
use authoring::quoting::quoted;

/// A run whose trip and stops are still numbered among all that were read.
pub(super) struct Run {
    pub(super) trip: usize,
    pub(super) day: u8,
    pub(super) calls: Vec<Call>,
}

/// The usable runs, sorted by trip, day and departure. Of runs that are alike the first is kept.
pub(super) fn expand(
    trips: &[RailTrip],
    frequencies: &Departures,
    stop_times: Vec<StopTimes>,
    stops: &Stops,
    dates: &[Date],
    dropped: &mut DropList,
) -> Result<Vec<Run>, FeedError> {
    check_size(trips, frequencies, &stop_times)?;
    let mut runs: Vec<(usize, u8, Rc<[Call]>)> = Vec::new();
    let mut trip_making: HashMap<Rc<[Call]>, &RailTrip> = HashMap::new();
    for (place, (trip, rows)) in trips.iter().zip(stop_times).enumerate() {
        let count = rows.count;
        let timed = timing::time(rows, stops);
        if timed.as_ref().is_ok_and(|timed| timed.is_wrapped) {
            let why = "they begin again at midnight, so a time such as 00:01 is read as 24:01";
            dropped.note(format!("the times of trip {} as written", quoted(&trip.id)), why);
        }
        let departures: Vec<Option<u32>> = match frequencies.get(&place) {
            Some(times) => times.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        for &day in &trip.days {
            for &departure in &departures {
                let name = || {
                    let at = departure.map_or_else(String::new, |t| format!(" at {}", clock(t)));
                    format!("trip {} on {}{at}", quoted(&trip.id), dates[usize::from(day)])
                };
                let run = timed.as_ref().map_err(String::clone).and_then(|timed| {
                    let calls = shift(timed, day, departure)?;
                    match trip_making.get(&calls) {
                        Some(other) => Err(format!(
                            "it has the same stops and times as a run of trip {}",
                            quoted(&other.id)
                        )),
                        None => Ok((calls, &timed.lost)),
                    }
                });
                match run {
                    Ok((calls, lost)) => {
                        for (row, why) in lost {
                            let (number, stop) = (row.sequence, quoted(stops.id(row.stop)));
                            dropped
                                .count(format!("call {number} (stop {stop}) of {}", name()), why);
                        }
                        trip_making.insert(Rc::clone(&calls), trip);
                        runs.push((place, day, calls));
                    }
                    Err(why) => {
                        let plural = if count == 1 { "" } else { "s" };
                        dropped.count(format!("run of {} ({count} call{plural})", name()), &why);
                    }
                }
                limits::check(
                    dropped.len(),
                    limits::DROPPED,
                    "runs and calls that cannot be used",
                )?;
            }
        }
    }
    drop(trip_making);
    Ok(runs
        .into_iter()
        .map(|(trip, day, calls)| Run { trip, day, calls: calls.to_vec() })
        .collect())
}

/// Counts the runs and calls before making any, so that too many are refused at once.
fn check_size(
    trips: &[RailTrip],
    frequencies: &Departures,
    stop_times: &[StopTimes],
) -> Result<(), FeedError> {
    let (mut runs, mut calls) = (0, 0);
    for (place, (trip, rows)) in trips.iter().zip(stop_times).enumerate() {
        let of_trip = trip.days.len() * frequencies.get(&place).map_or(1, Vec::len);
        runs += of_trip;
        limits::check(runs, limits::RUNS, "rail runs on those days")?;
        if rows.count <= limits::TRIP_CALLS {
            calls += of_trip * rows.count;
            limits::check(calls, limits::CALLS, "rail calls on those days")?;
        }
    }
    Ok(())
}

/// The calls of the run on `day` that leaves at `departure`, or at the trip's own time.
fn shift(timed: &Timed, day: u8, departure: Option<u32>) -> Result<Rc<[Call]>, String> {
    // A run that leaves at 00:00 cannot have arrived at its first stop any earlier.
    let in_day = |time: u32| (time + departure.unwrap_or(timed.start)).saturating_sub(timed.start);
    if timed.calls.last().is_some_and(|last| in_day(last.departure) > limits::RUN_DAYS * DAY) {
        return Err(format!(
            "it ends more than {} days after its service day begins",
            limits::RUN_DAYS
        ));
    }
    let moved = |time: u32| u32::from(day) * DAY + in_day(time);
    let calls = timed.calls.iter().map(|call| Call {
        stop: call.stop,
        arrival: moved(call.arrival),
        departure: moved(call.departure),
    });
    Ok(calls.collect())
}
