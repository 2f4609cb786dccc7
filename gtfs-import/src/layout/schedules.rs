//! Lines, runs, stock and trains.

use std::collections::BTreeMap;

use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, Piece, Platform, Run, ScheduleSlot, Stop, StopAt, Train, Work,
};
use sim_deterministic::limits::PLATFORM_CHOICE;
use sim_deterministic::units::{Seconds, Tick, WEEK};

use super::track::TrackKeys;
use super::{Plans, name};
use crate::Time;
use crate::feed::{Timetable, Trip};
use crate::fleet::Task;
use crate::in_quotes;
use crate::journey::{DWELL, Journey};
use authoring::builder::Builder;

type Platforms = [Vec<Option<Key<Platform>>>];

pub(super) fn build(
    plans: Plans<'_>,
    track: &TrackKeys,
    platforms: &Platforms,
    builder: &mut Builder,
) {
    let Plans { timetable, fleet, .. } = plans;
    // A run's key leaves its time out, so that it is the same run after a trip is moved.
    let mut repeats: BTreeMap<(&str, u8), u32> = BTreeMap::new();
    let runs: Vec<Key<Run>> = (timetable.trips.iter())
        .map(|trip| {
            let repeat =
                repeats.entry((&trip.id, trip.day)).and_modify(|count| *count += 1).or_default();
            Key::derived(&format!("{} {} {repeat}", in_quotes(&trip.id), trip.day))
        })
        .collect();
    let mut lines: BTreeMap<Key<Line>, Line> = BTreeMap::new();
    let mut built: Vec<(Key<Run>, Run)> = Vec::new();
    for journey in &fleet.journeys {
        let mut stops = stops(journey, plans, track, platforms).into_iter();
        for &index in &journey.trips {
            let trip = &timetable.trips[index];
            let from_start = |time: u32| Seconds(time - trip.calls[0].arrival);
            let calls: Vec<Call> = (trip.calls.iter().zip(&mut stops))
                .map(|(call, (via, platform))| Call {
                    via,
                    platform: Some(platform),
                    arrival: from_start(call.arrival),
                    departure: from_start(call.departure),
                })
                .collect();
            let line = line_key(trip, timetable);
            offer_platforms(lines.entry(line).or_insert_with(|| line_of(trip, timetable)), &calls);
            built.push((runs[index], Run { name: name(&trip.id), line, calls }));
        }
    }
    for (key, mut run) in built {
        for (call, stop) in run.calls.iter_mut().zip(&lines[&run.line].stops) {
            call.platform.take_if(
                |&mut platform| matches!(&stop.at, StopAt::Platforms(only) if *only == [platform]),
            );
        }
        builder.add(key, run);
    }
    lines.into_iter().for_each(|(key, line)| _ = builder.add(key, line));
    trains(plans, track, &runs, builder);
}

/// A route has a line for each sequence of stops that its trips make.
fn line_key(trip: &Trip, timetable: &Timetable) -> Key<Line> {
    let stops: Vec<String> =
        trip.calls.iter().map(|call| in_quotes(&timetable.stops[call.stop].id)).collect();
    Key::derived(&format!("{} [{}]", in_quotes(&timetable.routes[trip.route].id), stops.join(", ")))
}

/// A line with the times of one of its trips, and no platforms yet.
fn line_of(trip: &Trip, timetable: &Timetable) -> Line {
    let (route, dwell) = (&timetable.routes[trip.route], DWELL as u32);
    let legs = trip
        .calls
        .windows(2)
        .map(|pair| (pair[1].departure - pair[0].departure).saturating_sub(dwell));
    let stop = |leg: u32| Stop {
        via: Vec::new(),
        leg: Seconds(leg),
        at: StopAt::Platforms(Vec::new()),
        dwell: Seconds(dwell),
    };
    Line {
        name: name(&route.name),
        colour: route.colour,
        stops: [0].into_iter().chain(legs).map(stop).collect(),
    }
}

fn offer_platforms(line: &mut Line, calls: &[Call]) {
    for (stop, call) in line.stops.iter_mut().zip(calls) {
        if let StopAt::Platforms(platforms) = &mut stop.at {
            let is_new = |platform: &Key<Platform>| {
                !platforms.contains(platform) && platforms.len() < *PLATFORM_CHOICE.end()
            };
            platforms.extend(call.platform.filter(is_new));
        }
    }
}

/// For each call of a journey, the track that leads to it where there is a choice, and its platform.
fn stops(
    journey: &Journey,
    plans: Plans<'_>,
    track: &TrackKeys,
    platforms: &Platforms,
) -> Vec<(Vec<Key<Piece>>, Key<Platform>)> {
    let (mut stops, mut via) = (Vec::new(), Vec::new());
    for visit in &journey.visits {
        if let Some(link) = visit.link
            && (visit.calls == 0 || plans.capacity.lanes[link].len() > 1)
        {
            via.push(track.lanes[link][visit.lane].first_piece);
        }
        match platforms[visit.place][visit.track].filter(|_| visit.calls > 0) {
            Some(platform) => {
                stops.extend((0..visit.calls).map(|_| (std::mem::take(&mut via), platform)))
            }
            None if track.tracks[visit.place].len() > 1 => {
                via.push(track.tracks[visit.place][visit.track].first_piece);
            }
            None => {}
        }
    }
    stops
}

fn trains(
    Plans { fleet, .. }: Plans<'_>,
    track: &TrackKeys,
    runs: &[Key<Run>],
    builder: &mut Builder,
) {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    for duty in &fleet.duties {
        let stock = Key::derived(duty.class.name);
        let count = counts.entry(duty.class.name).or_insert_with(|| {
            builder.add(stock, duty.class.stock());
            0
        });
        *count += 1;
        let slot = |&(start, task): &(Time, Task)| ScheduleSlot {
            start: Seconds((start % Time::from(WEEK.0)) as u32),
            work: match task {
                Task::Trip(trip) => Work::Run(runs[trip]),
                Task::Depot(yard) => Work::Depot(track.depots[yard]),
            },
        };
        let mut schedule: Vec<ScheduleSlot> = duty.tasks.iter().map(slot).collect();
        schedule.sort_by_key(|slot| slot.start);
        let name = format!("{} {count}", duty.class.name);
        // Slots that wrap round belong to the end of a week, so the first week must not have them.
        let in_service = Tick(0) + Seconds(duty.tasks[0].0 as u32).ticks();
        let delivery = Delivery::Depot(track.depots[duty.home]);
        builder.add(
            Key::derived(&name),
            Train { name, stock, delivery, in_service, schedule, held_until: Tick(0) },
        );
    }
}
