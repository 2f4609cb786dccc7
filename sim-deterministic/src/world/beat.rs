//! One beat: trains move, decide and ask; the interlocking answers; drivers act on the answers;
//! and what concerns several trains is settled.
//!
//! The only orders that matter are the interlocking's queue, that last phase, and who takes
//! passengers first, and those are sorted. All else is shared among threads, a page of trains at a time.

use hashes::{PAGE, Slot};

use super::World;
use super::engine::{RunningEngine, ThreadCache};
use super::shard::{BeatContext, Shard};
use crate::activity::Activity;
use crate::design::Demand;
use crate::design::Service;
use crate::duty::{MadeCall, PlatformStop, Timetable};
use crate::encoding::encode_into;
use crate::events::Event;
use crate::key::Key;
use crate::passengers::Passengers;
use crate::units::{Tick, Ticks};

/// A train's records seldom change twice in this long.
const HASH_NEAR: Ticks = Ticks(400);

#[derive(Clone, Copy)]
struct Moment {
    beat: Tick,
    is_hash_near: bool,
}

impl World {
    /// Lends out the pages of trains, with what shares work among threads.
    fn with_shards(
        &mut self,
        Moment { beat, is_hash_near }: Moment,
        work: impl FnOnce(&mut [Shard<'_>], &RunningEngine, &mut Passengers),
    ) {
        let Self { design, index, graph, fleet, held_until, interlocking, .. } = self;
        let (timetable, holders) = (Timetable { design, index }, &interlocking.holders);
        let lanes = self.engine.lanes;
        let context = &BeatContext {
            beat,
            lanes,
            is_hash_near,
            is_large: self.caches.len() > 4,
            design,
            timetable,
            graph,
            fleet,
            holders,
            held_until,
        };
        let columns = self.anchors.pages().iter_mut().zip(self.duties.pages());
        let pages = columns.zip(interlocking.routes.pages()).zip(&mut self.caches).enumerate();
        let shards = pages.map(|(page, (((anchors, duties), routes), cache))| Shard {
            context,
            first: page * PAGE,
            anchors,
            duties,
            routes,
            cache,
        });
        work(&mut shards.collect::<Vec<_>>(), &self.engine, &mut self.passengers);
    }

    /// Runs one beat of a frame that is over at `end`.
    pub(super) fn run_beat(&mut self, beat: Tick, end: Tick, events: &mut Vec<Event>) {
        self.sections.outdate();
        let moment = Moment { beat, is_hash_near: end.since(beat) <= HASH_NEAR };
        let demand = self.design.company().passengers;
        if let Some(goal) = &self.design.company().goal {
            self.passengers.judge(goal, beat.second(), self.funds(), &self.design);
        }
        match demand {
            None => self.advance_and(moment, |shard, thread_cache| {
                (0..shard.cache.due).for_each(|place| shard.decide(place, thread_cache, None));
                shard.drive_unconcerned();
            }),
            Some(demand) => self.decide_with_passengers(moment, demand),
        }
        self.serve_requests(beat);
        self.with_shards(moment, |shards, engine, _| {
            engine.share_out(shards, |shard| shard.drive_answered(&mut engine.thread_cache()))
        });
        self.settle_referrals(beat);

        Activity::Hashing.begin();
        let mut stops = Vec::new();
        self.caches.iter_mut().for_each(|cache| stops.append(&mut cache.calls));
        self.add_to_outcome(&mut stops);
        if demand.is_some() {
            Activity::Passengers.begin();
            for stop in &stops {
                let train = self.design.slot(stop.train);
                let stock = self.interlocking.routes[train].stock(train, &self.design);
                self.passengers.account_for(stop, stock, &self.design);
            }
        }
        if let Some(goal) = &self.design.company().goal {
            stops.iter().for_each(|stop| self.passengers.count_towards(goal, stop, &self.design));
        }
        events.extend(stops.into_iter().map(|stop| match stop.platform {
            Some(_) => Event::Call(stop),
            None => Event::WaypointStop(stop),
        }));
        let mut cancellations = Vec::new();
        self.caches.iter_mut().for_each(|cache| cancellations.append(&mut cache.cancellations));
        cancellations.sort_by_key(|it| it.train);
        events.extend(cancellations.into_iter().map(Event::Cancelled));
        let mut stabled = Vec::new();
        self.caches.iter_mut().for_each(|cache| stabled.append(&mut cache.stabled));
        stabled.sort_unstable();
        stabled.iter().for_each(|&train| self.take_up_new_stock(self.design.slot(train)));
        events.extend(stabled.into_iter().map(|train| Event::Stabled(train, beat)));
        if self.reports_waits {
            self.add_waits(beat, events);
        }
    }

    /// Moves each page of trains up to the beat, and then has it decide.
    fn advance_and(
        &mut self,
        moment: Moment,
        decide: impl Fn(&mut Shard<'_>, &mut ThreadCache) + Sync,
    ) {
        self.with_shards(moment, |shards, engine, _| {
            engine.share_out(shards, |shard| {
                shard.advance();
                if shard.cache.refitted.is_empty() {
                    decide(shard, &mut engine.thread_cache());
                }
            });
        });
        // The fleet is shared, so a page with a train to refit has had to wait for this.
        let late: Vec<bool> = self.caches.iter().map(|cache| !cache.refitted.is_empty()).collect();
        if late.contains(&true) {
            self.refit();
            self.with_shards(moment, |shards, engine, _| {
                shards
                    .iter_mut()
                    .filter(|shard| late[shard.first / PAGE])
                    .for_each(|shard| decide(shard, &mut engine.thread_cache()));
            });
        }
    }

    fn decide_with_passengers(&mut self, moment @ Moment { beat, .. }: Moment, demand: Demand) {
        Activity::Passengers.begin();
        let timetable = Timetable { design: &self.design, index: &self.index };
        self.passengers.beat(beat, demand, self.asset_value, timetable);
        self.advance_and(moment, |shard, thread_cache| shard.decide_under_way(thread_cache));
        self.with_shards(moment, |shards, engine, passengers| {
            // Trains at one station take from one crowd, so the lowest key goes first.
            let mut turns = Vec::new();
            for (page, shard) in shards.iter().enumerate() {
                let trains = shard.cache.attended.iter().map(|entry| shard.duties.key(entry.train));
                turns.extend(trains.enumerate().map(|(place, key)| (key, page, place)));
            }
            turns.sort_unstable();
            let mut thread_cache = engine.thread_cache();
            for (key, page, place) in turns {
                let shard = &mut shards[page];
                let mut exchange = |halt: &PlatformStop<'_>| {
                    Activity::Passengers.begin();
                    let clear = passengers.exchange(halt);
                    Activity::Duty.begin();
                    clear
                };
                if shard.cache.attended[place].may_call {
                    shard.decide(place, &mut thread_cache, Some(&mut exchange));
                }
                if !shard.duties[shard.cache.attended[place].train].is_in_service() {
                    passengers.set_down(Key::from_raw(key), beat, shard.context.design);
                }
            }
        });
    }

    /// Replaces a train that has reached a depot, if it was waiting for that.
    fn take_up_new_stock(&mut self, train: Slot) {
        if self.interlocking.routes[train].former_stock().is_some() {
            self.interlocking.routes[train].detail_mut().former_stock = None;
            self.equip(train);
        }
    }

    /// Gives the company's brake factor to the standing trains that have another.
    fn refit(&mut self) {
        let trains: Vec<Slot> =
            self.caches.iter_mut().flat_map(|it| it.refitted.drain(..)).collect();
        for train in trains {
            self.duties[train].brake_factor = self.design.company().brake_factor;
            self.equip(train);
        }
    }

    fn add_to_outcome(&mut self, calls: &mut [MadeCall]) {
        if calls.is_empty() {
            return;
        }
        calls.sort_unstable_by_key(|call| {
            (call.start, call.service, call.index, call.arrival, call.train)
        });
        let mut bytes = Vec::with_capacity(48 * calls.len());
        for call in calls {
            let MadeCall { service, start, index, platform, arrival, departure, .. } = call;
            // Plain numbers, since this hash is the same in every version.
            let service = match service {
                Service::Line(line) => (0_u8, line.raw()),
                Service::Run(run) => (1, run.raw()),
            };
            let platform = platform.map(|platform| platform.raw());
            encode_into(&(service, start.0, index, platform, arrival.0, departure.0), &mut bytes);
        }
        self.outcome = self.outcome.chain(&bytes);
    }
}
