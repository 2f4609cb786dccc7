//! Turns a trip's rows into calls that all have a place and a time.

use super::dropped::clock;
use super::tables::stop_times::{StopTime, StopTimes};
use super::tables::stops::Stops;
use super::{Call, DAY, LatLon};
use authoring::quoting::quoted;

/// The calls of a trip, timed from the start of its service day.
pub(super) struct Timed {
    /// At least two.
    pub(super) calls: Vec<Call>,
    /// The `shape_dist_traveled` of each, if all have one.
    pub(super) distances: Option<Vec<f64>>,
    /// The first departure that the feed gives, from which a frequency's runs are timed.
    pub(super) start: u32,
    /// The rows that are not among the calls, each with the reason.
    pub(super) lost: Vec<(StopTime, String)>,
    /// Whether its times begin again at midnight, where GTFS goes on to 24:00.
    pub(super) is_wrapped: bool,
}

/// Counts on past 24:00 wherever a time is over half a day before the last. Says whether it did.
fn unwrap_midnight(rows: &mut [StopTime]) -> bool {
    let (mut added, mut last) = (0, 0);
    let times = rows.iter_mut().filter_map(|row| row.times.as_mut());
    for time in times.flat_map(|(arrival, departure)| [arrival, departure]) {
        if *time < DAY {
            added += if last > *time + added + DAY / 2 { DAY } else { 0 };
            *time += added;
        }
        last = *time;
    }
    added > 0
}

/// Times a trip, or says why it cannot run.
pub(super) fn time(stop_times: StopTimes, stops: &Stops) -> Result<Timed, String> {
    let mut rows = stop_times.in_order()?;
    let is_wrapped = unwrap_midnight(&mut rows);
    let mut lost = Vec::new();
    let mut placed: Vec<(StopTime, LatLon)> = Vec::with_capacity(rows.len());
    let mut unplaced = None;
    for (index, &row) in rows.iter().enumerate() {
        if index > 0 && rows[index - 1] == row {
            lost.push((row, "it repeats another row of stop_times.txt".to_owned()));
            continue;
        }
        match stops.at(row.stop) {
            Ok(at) => placed.push((row, at)),
            Err(fault) => {
                let why = format!("for stop {} in stops.txt, {fault}", quoted(stops.id(row.stop)));
                unplaced.get_or_insert_with(|| why.clone());
                lost.push((row, why));
            }
        }
    }

    let timed: Vec<(usize, (u32, u32))> = (placed.iter().enumerate())
        .filter_map(|(index, (row, _))| Some((index, row.times?)))
        .collect();
    let [(first, (_, departure)), .., (last, _)] = timed[..] else {
        let why = "it has fewer than two calls with a time and a place";
        return Err(unplaced.map_or(why.to_owned(), |cause| format!("{why}: {cause}")));
    };
    for (ends, why) in [
        (&placed[..first], "it has no time, and neither has any call before it"),
        (&placed[last + 1..], "it has no time, and neither has any call after it"),
    ] {
        lost.extend(ends.iter().map(|&(row, _)| (row, why.to_owned())));
    }

    let mut calls: Vec<Call> = Vec::with_capacity(last + 1 - first);
    let mut previous = (first, 0);
    for (index, (arrival, departure)) in timed {
        let (row, _) = placed[index];
        let (from, left) = previous;
        for (earlier, later) in [(left, arrival), (arrival, departure)] {
            if later < earlier {
                let (earlier, later) = (clock(earlier), clock(later));
                let at = row.sequence;
                return Err(format!(
                    "its times go backwards at call {at}, from {earlier} to {later}"
                ));
            }
        }
        if index > from + 1 {
            calls.extend(interpolate(&placed[from..=index], left, arrival));
        }
        calls.push(row.call(arrival, departure));
        previous = (index, departure);
    }
    let start = rows.iter().find_map(|row| row.times).map_or(departure, |(_, start)| start);
    let distances = placed[first..=last].iter().map(|(row, _)| row.distance).collect();
    Ok(Timed { calls, distances, start, lost, is_wrapped })
}

/// Times the inner calls of `stretch` as if the train went at one speed from end to end.
fn interpolate(stretch: &[(StopTime, LatLon)], leaves: u32, arrives: u32) -> Vec<Call> {
    let hops = || stretch.windows(2).map(|pair| (pair[0], pair[1]));
    let along_shape: Option<Vec<f64>> =
        hops().map(|((from, _), (to, _))| Some(to.distance? - from.distance?)).collect();
    let over_ground = || hops().map(|((_, from), (_, to))| from.metres_to(to)).collect();
    let is_usable = |lengths: &Vec<f64>| {
        lengths.iter().all(|&length| length >= 0.0) && lengths.iter().sum::<f64>().is_normal()
    };
    let lengths = along_shape
        .filter(is_usable)
        .or_else(|| Some(over_ground()).filter(is_usable))
        .unwrap_or_else(|| vec![1.0; stretch.len() - 1]);

    let total: f64 = lengths.iter().sum();
    let mut covered = 0.0;
    let inner = stretch[1..stretch.len() - 1].iter().zip(lengths);
    inner
        .map(|((row, _), length)| {
            covered += length;
            let time = leaves + libm::round(f64::from(arrives - leaves) * (covered / total)) as u32;
            row.call(time, time)
        })
        .collect()
}
