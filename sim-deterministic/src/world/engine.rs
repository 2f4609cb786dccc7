//! Finds the trains that are due at a beat and where they are, by either motion path.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use hashes::{Slot, Table};
use rayon::prelude::*;

use crate::cell;
use crate::motion::reference::Cursor;
use crate::motion::{Anchor, Lanes, Progress, tuned};
use crate::units::Tick;

/// Trains in one thread's share of a phase. Fewer are not worth waking a thread for.
const SHARE: usize = 1024;

/// A way of computing motion. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// The tuned path, with the best SIMD that this processor has.
    #[default]
    Auto,
    /// The tuned path, with only the instructions that every processor of this kind has.
    Portable,
    /// The specification: every train, every tick.
    Reference,
}

impl Kernel {
    fn lanes(self) -> Option<Lanes> {
        match self {
            Self::Auto => Some(Lanes::best()),
            Self::Portable => Some(Lanes::portable()),
            Self::Reference => None,
        }
    }

    /// What it comes to on this processor: `avx2`, `portable` or `reference`.
    pub fn name(self) -> &'static str {
        self.lanes().map_or("reference", Lanes::name)
    }
}

/// How a world is computed.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// The motion path.
    pub kernel: Kernel,
    /// The most threads to use.
    pub threads: NonZeroUsize,
}

impl Default for Engine {
    fn default() -> Self {
        Self { kernel: Kernel::Auto, threads: NonZeroUsize::MIN }
    }
}

/// A train that is attended to at this beat.
#[derive(Clone, Copy)]
pub(super) struct Attended {
    pub(super) train: Slot,
    pub(super) progress: Progress,
    /// When its duty wants it attended to again.
    pub(super) alarm: Option<Tick>,
}

impl Attended {
    pub(super) fn at(train: Slot, progress: Progress) -> Self {
        Self { train, progress, alarm: None }
    }
}

/// When each train is next due, so that the others cost nothing.
#[derive(Clone, Default)]
struct WakeUps {
    /// Entries that `by_train` has since moved are skipped.
    by_beat: BTreeMap<Tick, Vec<Slot>>,
    by_train: Vec<Option<Tick>>,
}

#[derive(Clone)]
enum Motion {
    Tuned(Lanes, WakeUps),
    Reference(Vec<Cursor>),
}

#[derive(Clone)]
pub(crate) struct Running {
    motion: Motion,
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Running {
    pub(super) fn new(engine: Engine) -> Self {
        let motion = match engine.kernel.lanes() {
            Some(lanes) => Motion::Tuned(lanes, WakeUps::default()),
            None => Motion::Reference(Vec::new()),
        };
        // Threads never show in the result, so where they cannot be had one will do.
        let pool = (engine.threads.get() > 1).then(|| {
            rayon::ThreadPoolBuilder::new().num_threads(engine.threads.get()).build().ok()
        });
        Self { motion, pool: pool.flatten().map(Arc::new) }
    }

    pub(super) fn kernel_name(&self) -> &'static str {
        match &self.motion {
            Motion::Tuned(lanes, _) => lanes.name(),
            Motion::Reference(_) => Kernel::Reference.name(),
        }
    }

    /// Notes a train's new anchor. `earliest` is the next beat to be run.
    #[inline]
    pub(crate) fn expect(&mut self, train: Slot, anchor: &Anchor, earliest: Tick) {
        if let Motion::Tuned(_, wake_ups) = &mut self.motion {
            let due = tuned::due_beat(anchor, earliest);
            if std::mem::replace(cell(&mut wake_ups.by_train, train), due) != due
                && let Some(due) = due
            {
                wake_ups.by_beat.entry(due).or_default().push(train);
            }
        }
    }

    pub(crate) fn forget(&mut self, train: Slot) {
        if let Motion::Tuned(_, wake_ups) = &mut self.motion {
            *cell(&mut wake_ups.by_train, train) = None;
        }
    }

    /// The first beat from `beat` on at which a train may be due.
    pub(super) fn first_due(&self, beat: Tick) -> Option<Tick> {
        match &self.motion {
            Motion::Tuned(_, wake_ups) => wake_ups.by_beat.keys().next().copied(),
            Motion::Reference(_) => Some(beat),
        }
    }

    /// The trains that are due, in no order that may matter.
    pub(super) fn due(&mut self, beat: Tick, anchors: &Table<Anchor>) -> Vec<Attended> {
        match &mut self.motion {
            Motion::Reference(cursors) => (anchors.slots())
                .map(|train| {
                    Attended::at(train, cell(cursors, train).advance(&anchors[train], beat))
                })
                .filter(|attended| anchors[attended.train].is_due(beat, &attended.progress))
                .collect(),
            Motion::Tuned(lanes, wake_ups) => {
                let (lanes, listed) = (*lanes, wake_ups.by_beat.remove(&beat).unwrap_or_default());
                let mut due = Vec::with_capacity(listed.len());
                for train in listed {
                    if wake_ups.by_train[train.index()].take_if(|due| *due == beat).is_some() {
                        due.push(Attended::at(train, Progress::default()));
                    }
                }
                self.share_out(&mut due, |share| {
                    let trains =
                        share.iter_mut().map(|due| (&anchors[due.train], &mut due.progress));
                    tuned::advance(lanes, beat, trains);
                });
                due
            }
        }
    }

    /// Where one train is that was not due.
    pub(super) fn progress(&mut self, train: Slot, anchor: &Anchor, beat: Tick) -> Progress {
        match &mut self.motion {
            Motion::Reference(cursors) => cell(cursors, train).advance(anchor, beat),
            Motion::Tuned(..) => tuned::progress(anchor, beat),
        }
    }

    /// Does `work` on consecutive shares of `trains`, in threads where that pays. Returns the
    /// results in order.
    pub(super) fn share_out<R: Send>(
        &self,
        trains: &mut [Attended],
        work: impl Fn(&mut [Attended]) -> R + Sync,
    ) -> Vec<R> {
        match &self.pool {
            Some(pool) if trains.len() > SHARE => {
                pool.install(|| trains.par_chunks_mut(SHARE).map(&work).collect())
            }
            _ => vec![work(trains)],
        }
    }
}
