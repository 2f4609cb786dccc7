//! Follows the trains of one page from beat to beat, and finds those that are due. A cache.

use hashes::{PAGE, Page, Slot};

use super::lanes::{Batch, Lanes, WIDTH};
use super::reference::Cursor;
use super::{Anchor, Dynamics, Fleet, Power, Progress, Regime, tuned};
use crate::units::{BEAT, Length, Speed, Tick};

/// A beat by its number. Those past the end of any world are all the last.
type Number = u32;

const NEVER: Number = Number::MAX;

fn number(beat: Tick) -> Number {
    (beat.0 / BEAT.0).try_into().unwrap_or(NEVER)
}

/// A train under full effort that is off its run-up, and so is stepped at every beat. It has all
/// that this needs, so that the train's own records are left alone until it is due.
#[derive(Clone)]
struct Powering {
    /// Where it was at `beat`.
    position: Length,
    speed: Speed,
    beat: Number,
    power: Power,
    watch: Length,
    dynamics: u32,
    place: u16,
}

impl Powering {
    fn progress(&self) -> Progress {
        Progress { position: self.position, speed: self.speed, stopped: None }
    }
}

/// Every column is by place in the page.
#[derive(Clone, Default)]
pub(crate) struct Tracker {
    /// The beat at which each train is due at the latest, so that the others cost nothing.
    due: Vec<Number>,
    /// No train is due before this.
    earliest: Number,
    powering: Vec<Powering>,
    /// Where each train is among those that are powering.
    lanes: Vec<Option<u16>>,
    /// For the reference path, which uses nothing else.
    cursors: Vec<Option<Cursor>>,
}

impl Tracker {
    /// Notes a train's new anchor. `earliest` is the next beat to be run.
    #[inline]
    pub(crate) fn expect(&mut self, train: Slot, anchor: &Anchor, fleet: &Fleet, earliest: Tick) {
        let place = train.index() % PAGE;
        if self.due.len() <= place {
            self.due.resize((place + 1).next_multiple_of(64), NEVER);
            self.lanes.resize(self.due.len(), None);
        }
        self.forget(train);
        self.due[place] = tuned::due_beat(anchor, earliest).map_or(NEVER, number);
        if let Regime::Powering(power) = anchor.regime {
            let dynamics = fleet.number_of(train);
            match tuned::end_of_power(anchor, &power, &fleet[dynamics]) {
                Some(end) => self.due[place] = self.due[place].min(number(end.max(earliest))),
                None => {
                    let beat = anchor.tick.max(earliest - BEAT);
                    let Progress { position, speed, .. } =
                        tuned::progress(anchor, &fleet[dynamics], beat);
                    let (beat, watch, place) = (number(beat), anchor.watch, place as u16);
                    self.lanes[usize::from(place)] = Some(self.powering.len() as u16);
                    self.powering.push(Powering {
                        position,
                        speed,
                        beat,
                        power,
                        watch,
                        dynamics,
                        place,
                    });
                }
            }
        }
        self.earliest = self.earliest.min(self.due[place]);
    }

    #[inline]
    pub(crate) fn forget(&mut self, train: Slot) {
        self.due[train.index() % PAGE] = NEVER;
        if let Some(lane) = self.lanes[train.index() % PAGE].take() {
            self.powering.swap_remove(lane.into());
            if let Some(moved) = self.powering.get(usize::from(lane)) {
                self.lanes[usize::from(moved.place)] = Some(lane);
            }
        }
    }

    /// No train is stepped or is due before this beat.
    pub(crate) fn idle_until(&self) -> Tick {
        Tick(if self.powering.is_empty() { BEAT.0 * i64::from(self.earliest) } else { 0 })
    }

    /// Takes the powering trains on to a beat, side by side in SIMD lanes.
    fn power_on(&mut self, lanes: Lanes, fleet: &Fleet, now: Number) {
        let mut batch = Batch::new();
        for trains in self.powering.chunks_mut(WIDTH) {
            for (lane, Powering { speed, power, dynamics, .. }) in trains.iter().enumerate() {
                let effort = fleet[*dynamics].effort(*speed, power.gradient);
                batch.load(lane, *speed, effort, power.ceiling);
            }
            lanes.run_beat(&mut batch, trains.len());
            for (train, (&gain, &sum)) in trains.iter_mut().zip(batch.gain.iter().zip(&batch.sum)) {
                train.position += train.speed.over(BEAT) + Length::from_bits(sum.into());
                (train.speed, train.beat) = (train.speed + Speed::from_bits(gain), now);
                if train.power.is_over(train.watch, &train.progress(), &fleet[train.dynamics]) {
                    self.due[usize::from(train.place)] = now;
                }
            }
        }
    }

    /// Lists the trains that are due at a beat, in order of slot. `first` is the page's first slot.
    pub(crate) fn list_due(
        &mut self,
        (lanes, fleet): (Lanes, &Fleet),
        beat: Tick,
        first: usize,
        mut list: impl FnMut(Slot),
    ) {
        if beat < self.idle_until() {
            return;
        }
        let (now, mut is_any_due) = (number(beat), false);
        if !self.powering.is_empty() {
            self.power_on(lanes, fleet, now);
        }
        for (word, due) in self.due.as_chunks::<64>().0.iter().enumerate() {
            let flags = due.map(|due| u8::from(due == now));
            for (byte, flags) in flags.as_chunks().0.iter().enumerate() {
                let mut flags = u64::from_le_bytes(*flags);
                while flags != 0 {
                    list(Slot::at(
                        first + 64 * word + 8 * byte + flags.trailing_zeros() as usize / 8,
                    ));
                    (flags, is_any_due) = (flags & (flags - 1), true);
                }
            }
        }
        self.earliest = match is_any_due || !self.powering.is_empty() {
            true => now + 1,
            false => self.due.iter().copied().min().unwrap_or(NEVER),
        };
    }

    /// Where a train is at a tick, which is not before the last beat that was run.
    #[inline]
    pub(crate) fn progress(
        &self,
        train: Slot,
        anchor: &Anchor,
        dynamics: &Dynamics,
        tick: Tick,
    ) -> Progress {
        let lane = self.lanes.get(train.index() % PAGE).copied().flatten();
        let Some(train) = lane.map(|lane| &self.powering[usize::from(lane)]) else {
            return tuned::progress(anchor, dynamics, tick);
        };
        let (position, speed, since) =
            (train.position, train.speed, Tick(BEAT.0 * i64::from(train.beat)));
        tuned::progress(&Anchor { tick: since, position, speed, ..*anchor }, dynamics, tick)
    }

    /// Has the reference path follow a train, or with `is_there` false let it go.
    pub(crate) fn enrol(&mut self, train: Slot, is_there: bool) {
        let cursor = crate::columns::cell(&mut self.cursors, Slot::at(train.index() % PAGE));
        *cursor = is_there.then(Cursor::default);
    }

    /// Steps every train through every tick up to a beat, and lists those that are due.
    pub(crate) fn list_due_by_reference(
        &mut self,
        (anchors, fleet): (&Page<Anchor>, &Fleet),
        beat: Tick,
        first: usize,
        mut list: impl FnMut(Slot, Progress),
    ) {
        for (place, cursor) in self.cursors.iter_mut().enumerate() {
            let (Some(cursor), train) = (cursor, Slot::at(first + place)) else { continue };
            let progress = cursor.advance(&anchors[train], fleet.of(train), beat);
            if anchors[train].is_due(beat, &progress, fleet.of(train)) {
                list(train, progress);
            }
        }
    }

    /// Where the reference path has got a train to.
    pub(crate) fn progress_by_reference(
        &mut self,
        train: Slot,
        anchor: &Anchor,
        fleet: &Fleet,
        tick: Tick,
    ) -> Progress {
        let cursor = self.cursors[train.index() % PAGE].get_or_insert_default();
        cursor.advance(anchor, fleet.of(train), tick)
    }
}
