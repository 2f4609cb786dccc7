//! One train's route: the pieces it holds, from under its rear to the end of its authority, and
//! then the path it means to take.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashes::Slot;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::graph::{Edge, Graph};
use super::paths::Goal;
use crate::design::{Design, DirectedTrack};
use crate::encoding::FixedWidth;
use crate::encoding::fixed_width::write_list;
use crate::motion::Progress;
use crate::motion::driver::{self, Stretch};
use crate::units::{Length, Tick};

/// The pieces from one signal to the next.
pub(crate) type Section = SmallVec<[Edge; 4]>;

/// The train that holds each piece. A cache. Threads only ever give pieces up, each its own
/// trains', so their order cannot show.
#[derive(Default)]
pub(crate) struct Holders(Vec<AtomicU32>);

impl Clone for Holders {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|holder| holder.load(Relaxed).into()).collect())
    }
}

impl Holders {
    #[inline]
    pub(crate) fn of(&self, piece: Slot) -> Option<Slot> {
        let number = self.0.get(piece.index())?.load(Relaxed).checked_sub(1)?;
        Some(Slot::at(number as usize))
    }

    #[inline]
    pub(super) fn give(&mut self, piece: Slot, train: Slot) {
        if self.0.len() <= piece.index() {
            self.0.resize_with(piece.index() + 1, AtomicU32::default);
        }
        *self.0[piece.index()].get_mut() = train.index() as u32 + 1;
    }
}

/// One piece of a route. All but `way` is a cache, filled in before the piece is reserved.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) way: DirectedTrack,
    piece: Slot,
    pub(crate) stretch: Stretch,
}

impl Step {
    pub(crate) fn edge(&self) -> Edge {
        Edge { piece: self.piece, backward: self.way.backward }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Route {
    /// A short route lies in the record itself, which saves a cache miss at every look.
    steps: SmallVec<[Step; 4]>,
    held: u32,
    /// Where the first step begins.
    pub(crate) start: Length,
    pub(crate) waiting_since: Option<Tick>,
}

/// A route as it is stored and hashed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RouteRecord {
    pub(crate) ways: SmallVec<[DirectedTrack; 4]>,
    pub(crate) held: u32,
    pub(crate) start: Length,
    pub(crate) waiting_since: Option<Tick>,
}

impl Route {
    pub(crate) fn record(&self) -> RouteRecord {
        let ways = self.steps.iter().map(|step| step.way).collect();
        RouteRecord { ways, held: self.held, start: self.start, waiting_since: self.waiting_since }
    }

    /// Appends the encoding of its record, without making one.
    #[inline]
    pub(crate) fn encode(&self, bytes: &mut Vec<u8>) {
        let Self { steps, held, start, waiting_since } = self;
        write_list(steps.iter().map(|step| &step.way), bytes);
        held.write(bytes);
        start.write(bytes);
        waiting_since.write(bytes);
    }

    #[inline]
    pub(crate) fn held(&self) -> &[Step] {
        &self.steps[..self.held as usize]
    }

    #[inline]
    pub(crate) fn ahead(&self) -> &[Step] {
        &self.steps[self.held as usize..]
    }

    /// Where the train must be able to stop.
    #[inline]
    pub(crate) fn authority(&self) -> Length {
        self.held().last().map_or(Length::ZERO, |last| last.stretch.end)
    }

    /// Whether a train stands at the end of its authority, and that is a goal.
    pub(crate) fn is_at(&self, goal: Goal, progress: &Progress, design: &Design) -> bool {
        self.held().last().is_some_and(|last| {
            driver::is_at(progress, last.stretch.end) && goal.is_end_of(last.way, design)
        })
    }

    /// Whether [`Self::release`] would give anything up.
    #[inline]
    pub(crate) fn has_cleared(&self, rear: Length) -> bool {
        self.held().first().is_some_and(|first| first.stretch.end <= rear)
    }

    /// Gives up the pieces that the rear has cleared.
    #[inline]
    pub(crate) fn release(&mut self, rear: Length, holders: &Holders) {
        let cleared = self.held().iter().take_while(|step| step.stretch.end <= rear).count();
        for step in &self.steps[..cleared] {
            holders.0[step.piece.index()].store(0, Relaxed);
            self.start = step.stretch.end;
        }
        self.steps.copy_within(cleared.., 0);
        self.steps.truncate(self.steps.len() - cleared);
        self.held -= cleared as u32;
    }

    /// Gives up everything, for a train that is not in the queue.
    pub(crate) fn leave_track(&mut self, holders: &Holders) {
        self.release(self.authority(), holders);
        *self = Self::default();
    }

    /// Replaces the path beyond the authority.
    pub(crate) fn divert(&mut self, path: &[DirectedTrack]) {
        let intended = |&way| Step { way, piece: Slot::default(), stretch: Stretch::default() };
        self.steps.truncate(self.held as usize);
        self.steps.extend(path.iter().map(intended));
    }

    /// Gives a standing train a path on from its authority. Positions start again from the first
    /// held piece, so they stay small however far the train has come.
    pub(crate) fn set_path(&mut self, path: &[DirectedTrack], progress: &mut Progress) {
        let shift = std::mem::take(&mut self.start);
        progress.position = progress.position - shift;
        self.steps.iter_mut().for_each(|step| step.stretch.end = step.stretch.end - shift);
        self.divert(path);
    }

    /// Makes the rear of a standing train, which has no path ahead, its front.
    pub(crate) fn reverse(
        &mut self,
        length: Length,
        progress: &mut Progress,
        (graph, holders): (&Graph, &Holders),
    ) {
        progress.position = self.authority() - progress.position + length;
        self.steps.reverse();
        self.steps.iter_mut().for_each(|step| step.way = step.way.reversed());
        self.start = Length::ZERO;
        self.refresh(graph);
        self.release(progress.position - length, holders);
    }

    /// Reads the lengths, limits and gradients of the held pieces from the graph again.
    pub(crate) fn refresh(&mut self, graph: &Graph) {
        let mut start = self.start;
        for step in &mut self.steps[..self.held as usize] {
            step.stretch = graph.stretch(step.edge(), start);
            start = step.stretch.end;
        }
    }

    /// The section after the authority: up to the next signal or the path's end. There is none if
    /// the train has no path, or an edit has cut it.
    pub(crate) fn section(&self, design: &Design, graph: &Graph) -> Option<Section> {
        let mut port = self.held().last().map(|last| graph.exit(last.edge()));
        let mut section = Section::new();
        for step in self.ahead() {
            let edge = Edge::of(step.way, design).filter(|&edge| graph.is_open(edge))?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return None;
            }
            // A path may turn on a loop and come back over track that the train must first clear.
            let is_repeat = || {
                self.held().iter().any(|held| held.piece == edge.piece)
                    || section.iter().any(|earlier| earlier.piece == edge.piece)
            };
            if !section.is_empty() && is_repeat() {
                break;
            }
            section.push(edge);
            port = Some(graph.exit(edge));
            if port.is_some_and(|port| graph.has_signal(port)) {
                break;
            }
        }
        (!section.is_empty()).then_some(section)
    }

    /// Reads the next pieces of the path from the graph, and says where the last of them ends.
    pub(crate) fn prepare(&mut self, section: &[Edge], graph: &Graph) -> Length {
        let mut end = self.held().last().map_or(self.start, |last| last.stretch.end);
        for (step, &edge) in self.steps[self.held as usize..].iter_mut().zip(section) {
            (step.piece, step.stretch) = (edge.piece, graph.stretch(edge, end));
            end = step.stretch.end;
        }
        end
    }

    /// Takes pieces that it has prepared, which ends its wait.
    #[inline]
    pub(super) fn take(&mut self, count: usize) {
        self.held += count as u32;
        self.waiting_since = None;
    }
}
