//! Lines, runs, stock and trains.

use std::collections::BTreeMap;

use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, PassingTime, Piece, Platform, Run, ScheduleSlot, Stop, StopAt, Train,
    Work,
};
use sim_deterministic::limits::PLATFORM_CHOICE;
use sim_deterministic::units::{Seconds, Tick, WEEK};

use super::track::TrackKeys;
use super::{Plans, name};
use crate::Time;
use crate::feed::{self, Timetable, Trip};
use crate::fleet::Task;
use crate::in_quotes;
use crate::journey::{DWELL, Journey};
use authoring::builder::Builder;

type Platforms = [Vec<Option<Key<Platform>>>];

/// The run and the line of each trip.
pub(super) type ServiceKeys = Vec<(Key<Run>, Key<Line>)>;

pub(super) fn build(
    plans: Plans<'_>,
    track: &TrackKeys,
    platforms: &Platforms,
    builder: &mut Builder,
) -> ServiceKeys {
    let Plans { timetable, fleet, .. } = plans;
    // A run's key leaves its time out, so that it is the same run after a trip is moved.
    let mut repeats: BTreeMap<(&str, i8), u32> = BTreeMap::new();
    let runs: Vec<Key<Run>> = (timetable.trips.iter())
        .map(|trip| {
            let repeat =
                repeats.entry((&trip.id, trip.day)).and_modify(|count| *count += 1).or_default();
            Key::derived(&format!("{} {} {repeat}", in_quotes(&trip.id), trip.day))
        })
        .collect();
    let services: ServiceKeys = runs
        .iter()
        .zip(&timetable.trips)
        .map(|(&run, trip)| (run, line_key(trip, timetable)))
        .collect();
    let mut lines: BTreeMap<Key<Line>, Line> = BTreeMap::new();
    let mut built: Vec<(Key<Run>, Run)> = Vec::new();
    for journey in &fleet.journeys {
        let mut stops = stops(journey, plans, track, platforms).into_iter();
        for (&index, visit_of) in journey.trips.iter().zip(&journey.visit_of) {
            let trip = &timetable.trips[index];
            let from_start = |time: u32| Seconds(time - trip.calls[0].arrival);
            let (mut calls, mut passing) = (Vec::new(), Vec::new());
            for (number, (call, &visit)) in trip.calls.iter().zip(visit_of).enumerate() {
                let (arrival, visit) = (from_start(call.arrival), &journey.visits[visit]);
                if trip.passes(number) {
                    passing.push(PassingTime {
                        piece: track.tracks[visit.place][visit.track].first_piece,
                        time: arrival,
                    });
                } else if let Some((via, platform)) = stops.next() {
                    let (departure, passing) =
                        (from_start(call.departure), std::mem::take(&mut passing));
                    calls.push(Call { via, platform: Some(platform), arrival, departure, passing });
                }
            }
            let line = services[index].1;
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
    services
}

/// A route has a line for each sequence of stops that its trips make, and of what people may do
/// at them. Nobody gets off at the first or on at the last in any case.
fn line_key(trip: &Trip, timetable: &Timetable) -> Key<Line> {
    let doors = |is_open: bool, otherwise: &'static str| if is_open { "" } else { otherwise };
    let last = trip.stops().count() - 1;
    let stop = |(index, call): (usize, &feed::Call)| {
        let closed = [
            doors(call.picks_up || index == last, " no pick-up"),
            doors(call.sets_down || index == 0, " no set-down"),
        ];
        in_quotes(&timetable.stops[call.stop].id) + &closed.concat()
    };
    let stops: Vec<String> = trip.stops().enumerate().map(stop).collect();
    Key::derived(&format!("{} [{}]", in_quotes(&timetable.routes[trip.route].id), stops.join(", ")))
}

/// A line with the times of one of its trips, and no platforms yet.
fn line_of(trip: &Trip, timetable: &Timetable) -> Line {
    let (route, dwell) = (&timetable.routes[trip.route], DWELL as u32);
    let (mut left, last) = (trip.calls[0].departure, trip.stops().count() - 1);
    let stop = |(index, call): (usize, &feed::Call)| {
        let leg =
            (call.departure - std::mem::replace(&mut left, call.departure)).saturating_sub(dwell);
        let (picks_up, sets_down) = (call.picks_up || index == last, call.sets_down || index == 0);
        Stop {
            picks_up,
            sets_down,
            ..Stop::new(StopAt::Platforms(Vec::new()), Seconds(leg), Seconds(dwell))
        }
    };
    Line {
        colour: route.colour,
        ..Line::new(name(&route.name), trip.stops().enumerate().map(stop).collect())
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
    Plans { fleet, company, .. }: Plans<'_>,
    track: &TrackKeys,
    runs: &[Key<Run>],
    builder: &mut Builder,
) {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    for duty in &fleet.duties {
        let stock = Key::derived(duty.class.name);
        let count = counts.entry(duty.class.name).or_insert_with(|| {
            builder.add(stock, company.fit(duty.class.stock()));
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
