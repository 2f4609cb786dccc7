//! Lines, runs, stock and trains.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, Platform, Run, ScheduleSlot, Train, Way, Work,
};
use sim_deterministic::units::{Seconds, Tick, WEEK};

use super::track::TrackKeys;
use super::{Plans, name};
use crate::builder::Builder;
use crate::gtfs::Time;
use crate::gtfs::fleet::Task;
use crate::gtfs::journey::{DWELL, Journey};

type Platforms = [Vec<Option<Key<Platform>>>];

pub(super) fn build(
    plans: Plans<'_>,
    track: &TrackKeys,
    platforms: &Platforms,
    builder: &mut Builder,
) {
    let Plans { timetable, fleet, .. } = plans;
    let used: BTreeSet<usize> = timetable.trips.iter().map(|trip| trip.route).collect();
    for route in used.into_iter().map(|route| &timetable.routes[route]) {
        builder
            .add(Key::derived(&route.id), Line { name: name(&route.name), colour: route.colour });
    }
    // A run's key leaves its time out, so that it is the same run after a trip is moved.
    let mut repeats: BTreeMap<(&str, u8), u32> = BTreeMap::new();
    let runs: Vec<Key<Run>> = (timetable.trips.iter())
        .map(|trip| {
            let repeat =
                repeats.entry((&trip.id, trip.day)).and_modify(|count| *count += 1).or_default();
            Key::derived(&format!("{:?} {} {repeat}", trip.id, trip.day))
        })
        .collect();
    for journey in &fleet.journeys {
        let mut stops = stops(journey, plans, track, platforms).into_iter();
        for (number, &index) in journey.trips.iter().enumerate() {
            let trip = &timetable.trips[index];
            let from_start = |time: u32| Seconds(time - trip.calls[0].arrival);
            let mut calls: Vec<Call> = (trip.calls.iter().zip(&mut stops))
                .map(|(call, (via, platform))| Call {
                    via,
                    platform,
                    arrival: from_start(call.arrival),
                    departure: from_start(call.departure),
                    dwell: Seconds(DWELL as u32),
                })
                .collect();
            if number > 0 {
                // The train has had its dwell here at the end of the trip before.
                calls[0].dwell = Seconds(0);
            }
            let line = Key::derived(&timetable.routes[trip.route].id);
            builder.add(runs[index], Run { name: name(&trip.id), line, calls });
        }
    }
    trains(plans, track, &runs, builder);
}

/// For each call of a journey, the track that leads to it where there is a choice, and its platform.
fn stops(
    journey: &Journey,
    plans: Plans<'_>,
    track: &TrackKeys,
    platforms: &Platforms,
) -> Vec<(Vec<Way>, Key<Platform>)> {
    let (mut stops, mut via) = (Vec::new(), Vec::new());
    for visit in &journey.visits {
        if let Some(link) = visit.link
            && (visit.calls == 0 || plans.capacity.lanes[link].len() > 1)
        {
            via.push(Way::forward(track.lanes[link][visit.lane].first_piece));
        }
        match platforms[visit.place][visit.track].filter(|_| visit.calls > 0) {
            Some(platform) => {
                stops.extend((0..visit.calls).map(|_| (std::mem::take(&mut via), platform)))
            }
            None if track.tracks[visit.place].len() > 1 => {
                via.push(Way::forward(track.tracks[visit.place][visit.track].first_piece));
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
        builder.add(Key::derived(&name), Train { name, stock, delivery, in_service, schedule });
    }
}
