//! The middle phase of a beat: each request for track is put to the interlocking in turn, and the
//! answer is passed on to the train's duty and driver.

use std::num::NonZeroU32;

use hashes::{PAGE, Slot};

use super::World;
use super::shard::DueTrain;
use super::traffic::Trains;
use crate::activity::Activity;
use crate::duty::Timetable;
use crate::events::{Event, Wait};
use crate::signalling::{Answer, Context, Denial, DepotQueues, Request, Traffic};
use crate::units::{BEAT, Tick};

impl World {
    pub(super) fn serve_requests(&mut self, beat: Tick) {
        Activity::Signalling.begin();
        self.interlocking.holders.make_room(self.design.pieces.count());
        let mut requests = std::mem::take(&mut self.requests);
        requests.append(&mut self.interlocking.queue);
        requests.reserve(self.caches.iter().map(|cache| cache.requests.len()).sum());
        for cache in &mut self.caches {
            requests.append(&mut cache.requests);
            cache.requests.shrink_to(PAGE / 8);
        }
        Request::sort(&mut requests);
        let mut depot_queues = DepotQueues::new();
        for request in requests.drain(..) {
            let train = request.train;
            let was_kept = self.interlocking.routes[train].waiting_since != Some(beat);
            match self.ask(train, request.plain, beat, &mut depot_queues) {
                Answer::Plain | Answer::Denied(_) => {}
                answer @ (Answer::Granted
                | Answer::Diverted
                | Answer::ClosedUp
                | Answer::PathCut) => {
                    self.follow_up((train, was_kept), answer, beat, &mut depot_queues);
                }
            }
        }
        requests.shrink_to(self.caches.len() * PAGE / 8);
        self.requests = requests;
    }

    /// Asks for a train's next section, and has its duty take note of the answer.
    #[inline]
    fn ask(
        &mut self,
        train: Slot,
        plain: Option<NonZeroU32>,
        beat: Tick,
        depot_queues: &mut DepotQueues,
    ) -> Answer {
        let Self {
            design, index, graph, paths, fleet, anchors, duties, caches, interlocking, ..
        } = self;
        let timetable = Timetable { design, index };
        let traffic =
            &Trains { now: beat, moved_to: beat, timetable, graph, fleet, anchors, duties, caches };
        let answer = interlocking.grant(
            train,
            plain,
            Context { beat, design, graph, paths, depot_queues, traffic },
        );
        let denial = match answer {
            Answer::Plain => return answer,
            Answer::Granted | Answer::Diverted | Answer::ClosedUp => None,
            Answer::Denied(denial) => denial,
            Answer::PathCut => {
                self.drop_path(train);
                None
            }
        };
        // A record that is written has to be hashed again.
        if self.duties[train].denial != denial {
            self.duties[train].denial = denial;
        }
        answer
    }

    /// Wakes a train whose request has been settled, and asks on while it needs more.
    fn follow_up(
        &mut self,
        (train, was_kept): (Slot, bool),
        mut answer: Answer,
        beat: Tick,
        depot_queues: &mut DepotQueues,
    ) {
        let (mut is_diverted, is_following) =
            (answer == Answer::Diverted, answer == Answer::ClosedUp);
        let (page, (place, was_due)) = (train.index() / PAGE, self.attend(train, beat));
        let progress = self.caches[page].attended[place].progress;
        // Sections shorter than the braking distance are granted several at a time.
        while matches!(answer, Answer::Granted | Answer::Diverted | Answer::ClosedUp)
            && self.interlocking.routes[train].needs_track(
                &progress,
                self.fleet.of(train),
                &self.graph,
            )
            && self.held_until[train.index()] <= beat
        {
            self.interlocking.routes[train].waiting_since = Some(beat);
            answer = self.ask(train, None, beat, depot_queues);
            is_diverted |= answer == Answer::Diverted;
        }
        let entry = &mut self.caches[page].attended[place];
        if answer == Answer::PathCut {
            entry.alarm = Some(beat);
        }
        // A diverted train has another path to pace itself over.
        entry.listens |= (was_kept || !was_due) && !is_following || is_diverted;
    }

    /// Where a train is among the attended of its page, and whether it was there already.
    fn attend(&mut self, train: Slot, beat: Tick) -> (usize, bool) {
        let (cache, anchor) = (&mut self.caches[train.index() / PAGE], &self.anchors[train]);
        if let Ok(place) = cache.attended[..cache.due].binary_search_by_key(&train, |it| it.train) {
            return (place, true);
        }
        let progress = match self.engine.lanes {
            Some(_) => cache.tracker.progress(train, anchor, self.fleet.of(train), beat),
            None => cache.tracker.progress_by_reference(train, anchor, &self.fleet, beat),
        };
        cache.attended.push(DueTrain::at(train, progress));
        (cache.attended.len() - 1, false)
    }

    /// What keeps a waiting train from the track that it asked for at a beat, if anything does.
    pub(crate) fn hindrance(&self, train: Slot, beat: Tick) -> Option<Denial> {
        let holder = match self.duties[train].denial {
            denial @ Some(Denial::WouldLock(_) | Denial::Behind(_) | Denial::GivesWay(_)) => {
                return denial;
            }
            Some(Denial::Held(..)) | None => match self.interlocking.leader(train, &self.design) {
                Some((leader, _)) => leader,
                None => {
                    let section =
                        self.interlocking.routes[train].section(&self.design, &self.graph)?;
                    self.interlocking.obstacle(train, &section, (&self.graph, beat.second()))?
                }
            },
        };
        Some(Denial::Held(self.key(holder), None))
    }

    /// Adds an event for each train that a beat has left waiting for another, in key order.
    pub(super) fn add_waits(&self, beat: Tick, events: &mut Vec<Event>) {
        let assignment = |train: Slot| self.duties[train].assignment(beat + BEAT);
        let wait = |train: Slot| {
            let route = &self.interlocking.routes[train];
            let blocker = self.hindrance(train, beat)?.train();
            Some(Wait {
                tick: beat,
                train: self.key(train),
                assignment: assignment(train),
                authority: route.held().last().map(|step| step.way),
                blocker,
                is_coupling: (self.design.trains.slot(blocker.raw()))
                    .is_some_and(|other| self.trains(beat).joins(train, other)),
                blockers_assignment: self.design.trains.slot(blocker.raw()).and_then(assignment),
            })
        };
        let mut waits: Vec<Wait> = self.interlocking.waiting().filter_map(wait).collect();
        waits.sort_unstable_by_key(|wait| wait.train);
        events.extend(waits.into_iter().map(|wait| Event::Wait(Box::new(wait))));
    }
}
