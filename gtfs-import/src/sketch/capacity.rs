//! How many tracks and signals the timetable needs.
//!
//! All journeys are played through in time order on a coarse model. Each takes the track where it
//! waits least. A track is added where a train is to overtake, or where one track cannot carry the
//! timetable at all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::journey::{Journey, Visit};
use super::network::Network;
use crate::{Signalling, Time};
use authoring::stock::Class;
use sim_deterministic::design::System;

/// A train may be made this late by one that it is to overtake, and this late by those that it follows.
const TOLERATED: Time = 50;
const TOLERATED_BEHIND: Time = 90;
/// A wait this short never earns a track, unless the train is twice as late already.
const TRIFLING: Time = 10;
/// A train overtakes if it is due this much sooner than the one before it. Many feeds round to minutes.
const PASSING: Time = 60;
/// Trains that enter a link this close together may do so in either order.
const UNCERTAIN: Time = 90;
/// The shortest time in a block. On a long link it is a hundredth of the link's time, up to [`TOLERATED`].
const SHORTEST_BLOCK: Time = 12;

/// What a signalling system costs, in seconds.
#[derive(Clone, Copy)]
struct Spacing {
    /// The closest that trains follow each other on the open line.
    headway: Time,
    /// What an express needs besides, so as not to be checked by a train that is slowing to stop.
    closing: Time,
    /// What blocks add to their running time: sighting, braking, clearing, and a margin for lateness.
    overhead: Time,
    /// How many blocks there must be from one train to the next. With none, a lane needs no more signals.
    blocks: Time,
    /// What it adds to the time from one train leaving a platform to the next stopping there.
    at_platforms: Time,
    /// The longest time in a block. Lineside signals slow a train for all of the block before a
    /// signal at danger.
    longest_block: Time,
}

impl Spacing {
    fn of(system: System) -> Self {
        let [headway, closing, overhead, blocks, at_platforms] = match system {
            System::Ideal => [35, 0, 70, 1, 0],
            System::Lineside => [75, 90, 80, 2, 25],
            System::Cab => [45, 30, 80, 1, 10],
            System::MovingBlock | System::OnSight => [20, 15, 0, 0, 0],
        };
        let longest_block = if system == System::Lineside { 240 } else { Time::MAX };
        Self { headway, closing, overhead, blocks, at_platforms, longest_block }
    }
}

/// One track through a place.
pub(super) struct Track {
    /// If no train stops on it, it is a passing track.
    pub(super) has_platform: bool,
    /// What the latest train on it was.
    is_express: bool,
    /// When the next train can be on it.
    free: Time,
    /// When the latest train on it was planned to leave.
    due_out: Time,
}

/// One track along a link.
pub(super) struct Lane {
    /// How many sections its signals make of it.
    pub(super) blocks: usize,
    /// What the latest train on it was, and when that entered and left it.
    is_express: bool,
    entered: Time,
    left: Time,
    /// When it was planned to leave it.
    due_out: Time,
}

pub(super) struct Capacity {
    /// By place.
    pub(super) tracks: Vec<Vec<Track>>,
    /// By link.
    pub(super) lanes: Vec<Vec<Lane>>,
    /// By place.
    spacings: Vec<Spacing>,
}

/// From one train starting to the next stopping in its place: the first runs clear, and the second
/// runs in from the signal.
fn reoccupation(class: Class) -> Time {
    let (metres, rate) = (f64::from(class.metres), f64::from(class.rate.0) / 1000.0);
    (libm::sqrt(2.0 * metres / rate) + 2.0 * libm::sqrt(metres / rate)) as Time + 5
}

/// One track or lane that a train could take. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    /// Expresses and stoppers keep apart where they can. The plan puts trains in an order that
    /// real signals may swap, which costs little only among trains of one kind.
    mixes: bool,
    wait: Time,
    index: usize,
    overtakes: bool,
}

/// The best of the choices that a train `delay` late can bear.
fn best(choices: impl Iterator<Item = Choice>, delay: Time) -> Option<Choice> {
    let bearable = |choice: &Choice| {
        let tolerated = if choice.overtakes { TOLERATED } else { TOLERATED_BEHIND };
        delay + choice.wait <= tolerated || choice.wait <= TRIFLING && delay <= 2 * tolerated
    };
    choices.filter(bearable).min()
}

/// What a journey is about to do at one of its visits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Leave,
    Arrive,
}

impl Capacity {
    /// Plans the capacity, and notes in every visit which lane and track it uses.
    pub(super) fn plan(
        network: &Network,
        journeys: &mut [Journey],
        signalling: Signalling,
    ) -> Self {
        let mut capacity = Self {
            tracks: network.places.iter().map(|_| Vec::new()).collect(),
            lanes: network.links.iter().map(|_| Vec::new()).collect(),
            spacings: network.places.iter().map(|it| Spacing::of(signalling.of(it.mode))).collect(),
        };
        let starts = journeys.iter().enumerate();
        let mut events: BinaryHeap<_> = starts
            .map(|(index, journey)| Reverse((journey.first().arrival, Event::Arrive, index, 0)))
            .collect();
        // The visits of coupled units at which the first of them has been given its lane and its track.
        let mut planned = BTreeSet::new();
        while let Some(Reverse((now, event, index, visit))) = events.pop() {
            let own = journeys[index].visits.get(visit + usize::from(event == Event::Leave));
            let comes_coupled =
                event == Event::Arrive || journeys[index].visits[visit].partner.is_some();
            let partner = own.and_then(|own| own.partner).filter(|_| comes_coupled);
            let taken = partner
                .filter(|&it| planned.contains(&(event, it)))
                .map(|(journey, visit)| &journeys[journey].visits[visit]);
            let taken = taken.map(|visit| (visit.lane, visit.track));
            planned.extend(
                partner.map(|_| (event, (index, visit + usize::from(event == Event::Leave)))),
            );
            let Journey { class, visits, .. } = &mut journeys[index];
            match (event, &mut visits[visit..]) {
                (Event::Arrive, [here, ..]) => {
                    let ready = capacity.arrive(now, (here, taken.map(|it| it.1)), *class);
                    events.push(Reverse((ready, Event::Leave, index, visit)));
                }
                (Event::Leave, [here, next, ..]) => {
                    let arrival = match taken {
                        Some((lane, _)) => {
                            next.lane = lane;
                            capacity.lanes[next.link.expect("only the first visit has no link")]
                                [lane]
                                .left
                        }
                        None => capacity.leave(now, here, next, *class),
                    };
                    events.push(Reverse((arrival, Event::Arrive, index, visit + 1)));
                }
                _ => {}
            }
        }
        capacity
    }

    /// Gives a train a track at a place, which is `taken` if its other unit has one. Returns when it is
    /// ready to leave.
    fn arrive(
        &mut self,
        now: Time,
        (visit, taken): (&mut Visit, Option<usize>),
        class: Class,
    ) -> Time {
        let (tracks, delay, stops) =
            (&mut self.tracks[visit.place], now - visit.arrival, visit.calls > 0);
        let choices = |with_platform: bool| {
            let suitable = tracks
                .iter()
                .zip(0..)
                .filter(move |(track, _)| track.has_platform || !with_platform);
            suitable.map(|(track, index)| Choice {
                mixes: track.is_express != visit.is_express,
                wait: (track.free - now).max(0),
                index,
                overtakes: track.is_express != visit.is_express
                    || visit.departure + PASSING < track.due_out,
            })
        };
        // Giving a passing track a platform costs less than another track.
        let chosen = best(choices(stops), delay).or_else(|| best(choices(false), delay));
        let chosen =
            taken.map(|index| (0, index)).or(chosen.map(|choice| (choice.wait, choice.index)));
        let (wait, index) = chosen.unwrap_or((0, tracks.len()));
        if index == tracks.len() {
            tracks.push(Track {
                has_platform: false,
                is_express: visit.is_express,
                free: now,
                due_out: now,
            });
        }
        let ready = visit.departure + (delay + wait - visit.standing_slack).max(0);
        tracks[index].has_platform |= stops;
        tracks[index].is_express = visit.is_express;
        let free = ready + reoccupation(class) + self.spacings[visit.place].at_platforms;
        tracks[index].free = free.max(tracks[index].free);
        tracks[index].due_out = visit.departure;
        visit.track = index;
        ready
    }

    /// Gives a train a lane from one place to the next. Returns when it gets there.
    fn leave(&mut self, now: Time, here: &Visit, next: &mut Visit, class: Class) -> Time {
        let lanes = &mut self.lanes[next.link.expect("only the first visit has no link")];
        let (delay, spacing) = (now - here.departure, self.spacings[here.place]);
        let arrival_from =
            |entry: Time| next.arrival + (entry - here.departure - next.running_slack).max(0);
        let is_express = next.is_express;
        let times = |lane: &Lane| {
            let entry = now.max(lane.entered + spacing.headway);
            let closing = if is_express && !lane.is_express { spacing.closing } else { 0 };
            (entry, arrival_from(entry).max(lane.left + spacing.headway + closing))
        };
        let choices = lanes.iter().zip(0..).map(|(lane, index)| {
            let (entry, exit) = times(lane);
            let mut wait = (entry - now).max(exit - arrival_from(now));
            if entry - lane.entered < UNCERTAIN && (is_express || lane.is_express) {
                // Were the train in front a little late, it would be behind this one.
                wait = wait.max((exit - entry) - (lane.left - lane.entered));
            }
            let mixes = lane.is_express != is_express;
            Choice { mixes, wait, index, overtakes: mixes || next.arrival + PASSING < lane.due_out }
        });
        next.lane = best(choices, delay).map_or(lanes.len(), |choice| choice.index);
        if next.lane == lanes.len() {
            lanes.push(Lane {
                blocks: 1,
                is_express,
                entered: Time::MIN / 4,
                left: Time::MIN / 4,
                due_out: 0,
            });
        }
        let lane = &mut lanes[next.lane];
        let (entered, left) = times(lane);
        // The train in front must be whole blocks ahead all the way.
        let gap = (entered - lane.entered).min(left - lane.left);
        let running = (left - entered).max(lane.left - lane.entered).max(1);
        let shortest = (running / 100).clamp(SHORTEST_BLOCK, TOLERATED);
        let block = ((gap - spacing.overhead) / spacing.blocks.max(1))
            .clamp(shortest, spacing.longest_block);
        let blocks =
            lane.blocks.max(((running - 1) / block + 1) as usize * usize::from(spacing.blocks > 0));
        *lane = Lane { blocks, is_express, entered, left, due_out: next.arrival };
        let track = &mut self.tracks[here.place][here.track];
        track.free = track.free.max(entered + reoccupation(class) + spacing.at_platforms);
        left
    }
}
