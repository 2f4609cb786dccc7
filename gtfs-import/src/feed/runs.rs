//! Repeats each trip over its days and frequencies, and keeps each run once.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::dropped::{DropList, clock};
use super::tables::agency::ServiceDays;
use super::tables::frequencies::Departures;
use super::tables::stop_times::StopTimes;
use super::tables::stops::Stops;
use super::tables::trips::RailTrip;
use super::timing::{self, Timed};
use super::{Call, DAY, FeedError, limits};
use authoring::quoting::quoted;
use authoring::track::{FaultKind, TripFault};

/// A run whose trip and stops are still numbered among all that were read.
pub(super) struct Run {
    pub(super) trip: usize,
    pub(super) day: i8,
    pub(super) calls: Vec<Call>,
    /// The `shape_dist_traveled` of each call, if all have one.
    pub(super) distances: Option<Rc<[f64]>>,
}

/// The usable runs, sorted by trip, day and departure. Of runs that are alike the first is kept.
pub(super) fn expand(
    trips: &[RailTrip],
    frequencies: &Departures,
    stop_times: Vec<StopTimes>,
    stops: &Stops,
    days: &ServiceDays,
    dropped: &mut DropList,
) -> Result<Vec<Run>, FeedError> {
    check_size(trips, frequencies, &stop_times)?;
    let (mut runs, dates) = (
        Vec::new(),
        days.all().map(|(day, date)| (day, (date, days.start(day)))).collect::<BTreeMap<_, _>>(),
    );
    let mut trip_making: HashMap<Rc<[Call]>, &RailTrip> = HashMap::new();
    for (place, (trip, rows)) in trips.iter().zip(stop_times).enumerate() {
        let count = rows.count;
        let timed = timing::time(rows, stops);
        if timed.as_ref().is_ok_and(|timed| timed.is_wrapped) {
            let why = "they begin again at midnight, so a time such as 00:01 is read as 24:01";
            dropped.note(format!("the times of trip {} as written", quoted(&trip.id)), why);
        }
        let distances: Option<Rc<[f64]>> =
            timed.as_ref().ok().and_then(|it| it.distances.as_deref()).map(Rc::from);
        let departures: Vec<Option<u32>> = match frequencies.get(&place) {
            Some(times) => times.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        for &day in &trip.days {
            let (date, start) = dates[&day];
            for &departure in &departures {
                let name = || {
                    let at = departure.map_or_else(String::new, |t| format!(" at {}", clock(t)));
                    format!("trip {} on {date}{at}", quoted(&trip.id))
                };
                let span = timed
                    .as_ref()
                    .ok()
                    .map(|timed| timed.span(departure).map(|it| start + i64::from(it)));
                match span {
                    Some([_, end]) if day < 0 && end <= 0 => continue,
                    None if day < 0 => continue,
                    Some([first, _]) if first < 0 => {
                        dropped.note(
                            format!("the end of {}", name()),
                            "it is under way when the first day begins",
                        );
                        continue;
                    }
                    // The week comes round to the night before its first day.
                    Some([first, _])
                        if days.count == 7 && day < 7 && first >= 7 * i64::from(DAY) =>
                    {
                        dropped.note(
                            format!("the start of next week by {}", name()),
                            "the week repeats, and has the night before its first day in its place",
                        );
                        continue;
                    }
                    _ => {}
                }
                let run = timed.as_ref().map_err(String::clone).and_then(|timed| {
                    let calls = shift(timed, start, departure)?;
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
                            dropped.count(
                                format!("call {number} (stop {stop}) of {}", name()),
                                why,
                                None,
                            );
                        }
                        trip_making.insert(Rc::clone(&calls), trip);
                        runs.push((place, day, calls, distances.clone()));
                    }
                    Err(why) => {
                        let plural = if count == 1 { "" } else { "s" };
                        // A run that repeats another is lost to nobody.
                        let fault = timed.is_err().then(|| TripFault {
                            kind: FaultKind::Infeasible,
                            trip: trip.id.clone(),
                            route: trip.route.clone(),
                            stop: None,
                            departure: None,
                        });
                        dropped.count(
                            format!("run of {} ({count} call{plural})", name()),
                            &why,
                            fault,
                        );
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
        .map(|(trip, day, calls, distances)| Run { trip, day, calls: calls.to_vec(), distances })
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
        let days = trip.days.iter().filter(|&&day| day >= 0).count().max(1);
        let of_trip = days * frequencies.get(&place).map_or(1, Vec::len);
        runs += of_trip;
        limits::check(runs, limits::RUNS, "rail runs on those days")?;
        if rows.count <= limits::TRIP_CALLS {
            calls += of_trip * rows.count;
            limits::check(calls, limits::CALLS, "rail calls on those days")?;
        }
    }
    Ok(())
}

impl Timed {
    /// One of its times in the run that leaves at `departure`, or at the trip's own time.
    fn in_day(&self, time: u32, departure: Option<u32>) -> u32 {
        // A run that leaves at 00:00 cannot have arrived at its first stop any earlier.
        (time + departure.unwrap_or(self.start)).saturating_sub(self.start)
    }

    /// When that run begins and ends.
    fn span(&self, departure: Option<u32>) -> [u32; 2] {
        [self.calls[0].arrival, self.calls[self.calls.len() - 1].departure]
            .map(|it| self.in_day(it, departure))
    }
}

/// The calls of that run on the day that begins at `start`.
fn shift(timed: &Timed, start: i64, departure: Option<u32>) -> Result<Rc<[Call]>, String> {
    if timed.span(departure)[1] > limits::RUN_DAYS * DAY {
        return Err(format!(
            "it ends more than {} days after its service day begins",
            limits::RUN_DAYS
        ));
    }
    let moved = |time: u32| (start + i64::from(timed.in_day(time, departure))) as u32;
    let calls = timed.calls.iter().map(|call| Call {
        arrival: moved(call.arrival),
        departure: moved(call.departure),
        ..*call
    });
    Ok(calls.collect())
}
