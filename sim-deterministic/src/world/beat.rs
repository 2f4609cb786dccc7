//! One beat: trains move, decide and ask; the interlocking answers; drivers act on the answers.
//!
//! Within a phase a train writes only its own state, and gives up track, which commutes. The
//! only order that matters is the interlocking's queue, and that is sorted.

use hashes::Slot;
use rustc_hash::FxHashMap;

use super::World;
use super::engine::Attended;
use crate::duty::{Dispatch, MadeCall};
use crate::encoding::encode_into;
use crate::motion::{Anchor, Progress, driver};
use crate::signalling::Answer;
use crate::units::{BEAT, Speed, Tick};

impl World {
    pub(super) fn run_beat(&mut self, beat: Tick, calls: &mut Vec<MadeCall>) {
        let earlier_calls = calls.len();
        let mut attended = self.engine.due(beat, &self.anchors);
        // The attended trains that the interlocking's answer may concern, and where they are.
        let mut concerned: FxHashMap<Slot, usize> = FxHashMap::default();
        let mut listening = Vec::new();
        for (place, entry) in attended.iter_mut().enumerate() {
            let train = entry.train;
            self.interlocking
                .release(train, entry.progress.position - self.dynamics_of(train).length);
            if entry.progress.speed == Speed::ZERO {
                if self.interlocking.ahead(train).is_empty() {
                    entry.alarm = self.dispatch(beat, entry, calls, |duty| duty.at_rest());
                }
                listening.push(place);
            }
            if self.needs_track(train, &entry.progress) {
                self.interlocking.ask(train, beat);
            }
            if self.interlocking.waiting_since(train).is_some() {
                concerned.insert(train, place);
            }
        }

        for train in self.interlocking.take_queue() {
            let was_kept = self.interlocking.waiting_since(train) != Some(beat);
            let mut answer = self.interlocking.answer(train, &self.design, &self.graph);
            if let Answer::HeldBy(_) = answer {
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
            while matches!(answer, Answer::Clear(_)) && self.needs_track(train, &entry.progress) {
                answer = self.interlocking.answer_again(train, beat, &self.design, &self.graph);
            }
            if answer == Answer::Broken {
                entry.alarm = Some(beat);
            }
            let is_listed = known.is_some() && entry.progress.speed == Speed::ZERO;
            if was_kept && !is_listed {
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
    }

    #[inline]
    fn needs_track(&self, train: Slot, progress: &Progress) -> bool {
        !self.interlocking.ahead(train).is_empty()
            && driver::lookahead(progress, self.dynamics_of(train))
                > self.interlocking.authority(train)
    }

    fn dispatch(
        &mut self,
        now: Tick,
        Attended { train, progress, .. }: &mut Attended,
        calls: &mut Vec<MadeCall>,
        decide: impl for<'a> FnOnce(&mut Dispatch<'a>) -> Option<Tick>,
    ) -> Option<Tick> {
        let train = *train;
        let mut dispatch = Dispatch {
            now,
            train,
            duty: self.duties[train],
            progress,
            dynamics: &self.dynamics[self.stock_of[train.index()].index()],
            design: &self.design,
            graph: &self.graph,
            paths: &mut self.paths,
            interlocking: &mut self.interlocking,
            calls,
        };
        let alarm = decide(&mut dispatch);
        if dispatch.duty != self.duties[train] {
            self.duties[train] = dispatch.duty;
        }
        alarm
    }

    fn drive(&mut self, beat: Tick, attended: &mut [Attended]) {
        let next_anchor = |entry: &Attended| {
            let track = self.interlocking.held(entry.train).iter().map(|step| step.stretch);
            let (dynamics, pace) = (self.dynamics_of(entry.train), self.duties[entry.train].pace);
            Anchor {
                alarm: entry.alarm,
                ..driver::drive(beat, &entry.progress, dynamics, pace, track)
            }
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
            (call.start, call.run, call.index, call.arrival, call.train)
        });
        let mut bytes = Vec::new();
        for call in calls {
            let MadeCall { run, start, index, platform, arrival, departure, .. } = call;
            encode_into(&(run, start, index, platform, arrival, departure), &mut bytes);
        }
        self.outcome = self.outcome.chain(&bytes);
    }
}
