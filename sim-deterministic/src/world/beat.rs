//! One beat: trains move, decide and ask; the interlocking answers; drivers act on the answers.
//!
//! Within a phase a train writes only its own state, and gives up track, which commutes. The
//! only orders that matter are the interlocking's queue and who takes passengers first, and those
//! are sorted.

use hashes::Slot;
use rustc_hash::FxHashMap;

use super::World;
use super::engine::Attended;
use super::grants::{Answer, DepotQueues};
use crate::duty::{Dispatch, Halt, Job, MadeCall, Place, Timetable};
use crate::encoding::encode_into;
use crate::key::Key;
use crate::motion::{Anchor, Progress, driver};
use crate::units::{BEAT, Speed, Tick};

impl World {
    pub(super) fn run_beat(&mut self, beat: Tick, calls: &mut Vec<MadeCall>) {
        let earlier_calls = calls.len();
        let mut attended = self.engine.due(beat, &self.anchors);
        let demand = self.design.company().passengers;
        if let Some(demand) = demand {
            let timetable = Timetable { design: &self.design, departures: &self.departures };
            self.passengers.beat(beat, demand, self.worth, timetable);
            // Trains at one station take from one crowd, so the lowest key goes first.
            attended.sort_unstable_by_key(|entry| self.anchors.key(entry.train));
        }
        // The attended trains that the interlocking's answer may concern, and where they are.
        let mut concerned: FxHashMap<Slot, usize> = FxHashMap::default();
        let mut listening = Vec::new();
        for (place, entry) in attended.iter_mut().enumerate() {
            let train = entry.train;
            self.interlocking.release(train, entry.progress.position - self.fleet.of(train).length);
            if entry.progress.speed == Speed::ZERO {
                let brake_factor = self.design.company().brake_factor;
                if self.duties[train].brake_factor != brake_factor {
                    self.duties[train].brake_factor = brake_factor;
                    self.equip(train);
                }
                if self.interlocking.ahead(train).is_empty() {
                    entry.alarm = self.dispatch(beat, entry, calls, |duty| duty.at_rest());
                }
                listening.push(place);
            }
            if self.needs_track(train, &entry.progress, beat) {
                // A depot releases its trains in the order of their schedules.
                let duty = &self.duties[train];
                let job = duty.job.filter(|_| matches!(duty.place, Place::Stored(_)));
                self.interlocking.ask(train, job.map_or(beat, Job::start));
            }
            if self.interlocking.waiting_since(train).is_some() {
                concerned.insert(train, place);
            }
        }

        let mut depot_queues = DepotQueues::new();
        for train in self.interlocking.take_queue() {
            let was_kept = self.interlocking.waiting_since(train) != Some(beat);
            let mut answer = self.answer(train, beat, &mut depot_queues);
            let mut is_diverted = answer == Answer::Diverted;
            if answer == Answer::Denied {
                continue;
            }
            let known = concerned.get(&train).copied();
            let place = known.unwrap_or_else(|| {
                let progress = self.engine.progress(train, &self.anchors[train], beat);
                attended.push(Attended::at(train, progress));
                attended.len() - 1
            });
            let entry = &mut attended[place];
            // Sections shorter than the braking distance are granted several at a time.
            while matches!(answer, Answer::Granted | Answer::Diverted)
                && self.needs_track(train, &entry.progress, beat)
            {
                self.interlocking.ask_again(train, beat);
                answer = self.answer(train, beat, &mut depot_queues);
                is_diverted |= answer == Answer::Diverted;
            }
            if answer == Answer::Broken {
                entry.alarm = Some(beat);
            }
            let is_listed = known.is_some() && entry.progress.speed == Speed::ZERO;
            // A diverted train has another path to pace itself over.
            if !is_listed && (was_kept || known.is_none() || is_diverted) {
                listening.push(place);
            }
        }

        for place in listening {
            let entry = &mut attended[place];
            entry.alarm =
                self.dispatch(beat, entry, calls, |duty| duty.after_signalling()).or(entry.alarm);
        }
        self.drive(beat, &mut attended);
        self.add_to_outcome(&mut calls[earlier_calls..]);
        if demand.is_some() {
            let made = calls[earlier_calls..].iter();
            made.for_each(|call| self.passengers.account_for(call, &self.design));
        }
    }

    #[inline]
    fn needs_track(&self, train: Slot, progress: &Progress, beat: Tick) -> bool {
        !self.interlocking.ahead(train).is_empty()
            && driver::lookahead(progress, self.fleet.of(train))
                > self.interlocking.authority(train)
            && self.held_until[train.index()] <= beat
    }

    fn dispatch(
        &mut self,
        now: Tick,
        Attended { train, progress, .. }: &mut Attended,
        calls: &mut Vec<MadeCall>,
        decide: impl for<'a> FnOnce(&mut Dispatch<'a>) -> Option<Tick>,
    ) -> Option<Tick> {
        let train = *train;
        let has_passengers = self.design.company().passengers.is_some();
        let mut exchange = |halt: &Halt<'_>| self.passengers.exchange(halt);
        let mut dispatch = Dispatch {
            now,
            train,
            duty: self.duties[train],
            progress,
            held_until: self.held_until[train.index()],
            dynamics: self.fleet.of(train),
            timetable: Timetable { design: &self.design, departures: &self.departures },
            paces: &mut self.paces,
            design: &self.design,
            graph: &self.graph,
            paths: &mut self.paths,
            interlocking: &mut self.interlocking,
            calls,
            exchange: if has_passengers { Some(&mut exchange) } else { None },
        };
        let alarm = decide(&mut dispatch);
        if dispatch.duty != self.duties[train] {
            self.duties[train] = dispatch.duty;
        }
        if has_passengers && !self.duties[train].is_in_service() {
            self.passengers.set_down(Key::from_raw(self.duties.key(train)), now, &self.design);
        }
        alarm
    }

    fn drive(&mut self, beat: Tick, attended: &mut [Attended]) {
        let next_anchor = |&Attended { train, ref progress, alarm }: &Attended| {
            let (dynamics, held) = (self.fleet.of(train), self.interlocking.held(train).iter());
            let hold = Some(self.held_until[train.index()]).filter(|&until| until > beat);
            let pace = if hold.is_some() { Speed::ZERO } else { self.duties[train].pace };
            let anchor = if self.graph.has_zones() {
                let track = self
                    .graph
                    .stretches(held.map(|step| step.edge()), self.interlocking.start(train));
                driver::drive(beat, progress, dynamics, pace, track.iter().copied())
            } else {
                driver::drive(beat, progress, dynamics, pace, held.map(|step| step.stretch))
            };
            Anchor { alarm: alarm.into_iter().chain(hold).min(), ..anchor }
        };
        let shares: Vec<Vec<Anchor>> =
            self.engine.share_out(attended, |share| share.iter().map(next_anchor).collect());
        for (entry, anchor) in attended.iter().zip(shares.into_iter().flatten()) {
            self.engine.expect(entry.train, &anchor, beat + BEAT);
            self.anchors[entry.train] = anchor;
        }
    }

    fn add_to_outcome(&mut self, calls: &mut [MadeCall]) {
        if calls.is_empty() {
            return;
        }
        calls.sort_unstable_by_key(|call| {
            (call.start, call.service, call.index, call.arrival, call.train)
        });
        let mut bytes = Vec::new();
        for call in calls {
            let MadeCall { service, start, index, platform, arrival, departure, .. } = call;
            encode_into(&(service, start, index, platform, arrival, departure), &mut bytes);
        }
        self.outcome = self.outcome.chain(&bytes);
    }
}
