//! Lines and runs.

use std::collections::{BTreeMap, BTreeSet};

use authoring::builder::Builder;
use authoring::track::name;
use sim_deterministic::Key;
use sim_deterministic::design::{Call, Line, PassingTime, Run, Stop, StopAt};
use sim_deterministic::limits::PLATFORM_CHOICE;
use sim_deterministic::units::Seconds;

use super::Works;
use super::platforms::StationKeys;
use crate::feed::{self, Timetable, Trip};
use crate::matching::Working;
use crate::planning::{Plan, Task};
use crate::{DWELL, Time, in_quotes};

/// By trip, for those that are worked.
pub(super) type ServiceKeys = BTreeMap<usize, (Key<Run>, Key<Line>)>;

/// A route has a line for each sequence of stops that its trips make, and of what people may do
/// at them. Nobody gets off at the first or on at the last in any case.
fn line_id(trip: &Trip, timetable: &Timetable) -> String {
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
    format!("{} [{}]", in_quotes(&timetable.routes[trip.route].id), stops.join(", "))
}

/// When a working's slot starts, from which its run's times count.
pub(super) fn start(working: &Working, timetable: &Timetable) -> Time {
    let first = Time::from(timetable.trips[working.trip].calls[0].arrival);
    if working.end(0).call.is_some() { first } else { working.end(0).times[0].min(first) }
}

/// Gives a line the platforms of all its runs and the waypoints that they share, and leaves those out
/// of the runs.
fn share(line: &mut Line, runs: &mut [(Key<Run>, Run)]) {
    for (index, stop) in line.stops.iter_mut().enumerate() {
        if let StopAt::Platforms(offered) = &mut stop.at {
            for platform in runs.iter().filter_map(|it| it.1.calls[index].platform) {
                offered.extend(
                    (!offered.contains(&platform) && offered.len() < *PLATFORM_CHOICE.end())
                        .then_some(platform),
                );
            }
        }
        let first = &runs[0].1.calls[index].via;
        if index > 0 && runs.iter().all(|it| it.1.calls[index].via == *first) {
            stop.via.clone_from(first);
        }
        for call in runs.iter_mut().map(|it| &mut it.1.calls[index]) {
            call.platform.take_if(|_| stop.at.platforms().len() == 1);
            call.via.truncate(if stop.via.is_empty() { usize::MAX } else { 0 });
        }
    }
}

impl Works<'_> {
    /// A working's stops, with the times that it has and no platforms yet, and its calls.
    fn stops(&self, working: &Working, stations: &StationKeys) -> (Vec<Stop>, Vec<Call>) {
        let (trip, start) = (&self.timetable.trips[working.trip], start(working, self.timetable));
        let (mut stops, mut calls): (_, Vec<Call>) = (Vec::new(), Vec::new());
        let (mut via, mut passing) = (Vec::new(), Vec::new());
        for visit in &working.visits {
            let since = |time: Time| Seconds((time - start).max(0) as u32);
            via.extend(visit.leg.iter().flat_map(|leg| self.via(&leg.spans)));
            if visit.call.is_some_and(|call| trip.passes(call)) {
                let piece = self.links.steps(visit.stand)[0].way.piece;
                passing.push(PassingTime { piece, time: since(visit.times[0]) });
                continue;
            }
            let (stop, call) = match visit.call.map(|index| (index, &trip.calls[index])) {
                Some((index, call)) => {
                    let (platform, id) =
                        (stations.platform(visit.stand), name(&self.timetable.stops[call.stop].id));
                    let is_own =
                        |key: &_| self.track.platforms()[key].stop_id.as_ref() == Some(&id);
                    let stop = Stop {
                        picks_up: call.picks_up
                            || index + 1 == trip.calls.len() && !working.is_off_map[1],
                        sets_down: call.sets_down || index == 0 && !working.is_off_map[0],
                        stop_id: (!stations.used[&call.stop].iter().all(is_own)).then_some(id),
                        ..Stop::new(
                            StopAt::Platforms(Vec::new()),
                            Seconds(0),
                            Seconds(DWELL as u32),
                        )
                    };
                    (
                        stop,
                        Call {
                            platform: Some(platform),
                            ..Call::new(since(call.arrival.into()), since(call.departure.into()))
                        },
                    )
                }
                None => {
                    let at = StopAt::Waypoint(self.last_piece(visit.stand));
                    (
                        Stop::new(at, Seconds(0), Seconds(0)),
                        Call::new(since(visit.times[0]), since(visit.times[1])),
                    )
                }
            };
            let leg = calls.last().map_or(0, |before| {
                (call.departure.0 - before.departure.0).saturating_sub(stop.dwell.0)
            });
            stops.push(Stop { leg: Seconds(leg), ..stop });
            calls.push(Call {
                via: std::mem::take(&mut via),
                passing: std::mem::take(&mut passing),
                ..call
            });
        }
        (stops, calls)
    }

    pub(super) fn lines(
        &self,
        plan: &Plan,
        stations: &StationKeys,
        builder: &mut Builder,
    ) -> ServiceKeys {
        let from_depot = |pair: &[(Time, Task); 2]| match pair {
            [(_, Task::Out(_)), (_, Task::Working(working))] => Some(*working),
            _ => None,
        };
        let from_depots: BTreeSet<usize> = plan
            .duties
            .iter()
            .flat_map(|it| it.tasks.array_windows())
            .filter_map(from_depot)
            .collect();
        let (mut services, mut repeats) = (ServiceKeys::new(), BTreeMap::<(&str, i8), u32>::new());
        let mut lines: BTreeMap<Key<Line>, (Line, Vec<_>)> = BTreeMap::new();
        for (index, working) in plan.workings.iter().enumerate() {
            let (trip, (stops, mut calls)) =
                (&self.timetable.trips[working.trip], self.stops(working, stations));
            if from_depots.contains(&index) {
                calls[0].via.push(self.last_piece(working.end(0).stand.reversed()));
            }
            // A run's key leaves its time out, so that it is the same run after a trip is moved.
            let repeat =
                repeats.entry((&trip.id, trip.day)).and_modify(|count| *count += 1).or_default();
            let run = Key::derived(&format!("{} {} {repeat}", in_quotes(&trip.id), trip.day));
            let edge = |(index, stop): (usize, &Stop)| match stop.at {
                StopAt::Waypoint(piece) => format!(" edge {index} {piece}"),
                StopAt::Platforms(_) => String::new(),
            };
            let line = Key::derived(
                &(line_id(trip, self.timetable)
                    + &stops.iter().enumerate().map(edge).collect::<String>()),
            );
            let route = &self.timetable.routes[trip.route];
            let entry = lines.entry(line).or_insert_with(|| {
                (Line { colour: route.colour, ..Line::new(name(&route.name), stops) }, Vec::new())
            });
            let number = trip.number.as_deref().map(name);
            entry.1.push((run, Run { name: name(&trip.id), number, line, calls }));
            services.insert(working.trip, (run, line));
        }
        for (key, (mut line, mut runs)) in lines {
            share(&mut line, &mut runs);
            builder.add(key, line);
            builder.extend(runs);
        }
        services
    }
}
