//! One train's route: the pieces it holds, from under its rear to the end of its authority, and
//! then the path it means to take.

use hashes::Slot;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::goals::{Goal, Origin, Origins};
use super::graph::{Edge, Graph};
use super::holders::Holders;

use crate::design::{Design, DirectedTrack, Piece, Stock, Train};
use crate::encoding::FixedWidth;
use crate::key::Key;
use crate::motion::Progress;
use crate::motion::driver::{self, Stretch};
use crate::units::{Length, Seconds, Tick};

/// The pieces from one signal to the next.
pub(crate) type Section = SmallVec<[Edge; 6]>;

/// One piece of a route. All but `way` is a cache, which is sure to be right once the piece is held.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) way: DirectedTrack,
    piece: Slot,
    pub(crate) stretch: Stretch,
}

impl Step {
    #[inline]
    pub(crate) fn edge(&self) -> Edge {
        Edge { piece: self.piece, backward: self.way.backward }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Route {
    /// A short route lies in the record itself, which saves a cache miss at every look.
    steps: SmallVec<[Step; 4]>,
    held: u32,
    /// The graph's, for as long as the steps ahead have the right slots.
    edition: u32,
    /// Where the first step begins.
    pub(crate) start: Length,
    pub(crate) waiting_since: Option<Tick>,
    detail: Option<Box<RouteDetail>>,
}

/// What many routes never have, and is kept apart so that they stay small.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RouteDetail {
    /// Pieces that it has cleared, and when each is free. Those that are past are dropped in time.
    pub(crate) cleared: Vec<(Key<Piece>, Seconds)>,
    /// Where it is to stop, once it holds all its path, if that is short of the end.
    pub(crate) mark: Option<Length>,
    /// How far it may go while it follows another train.
    pub(crate) limit: Option<Length>,
    /// That train, while it holds this one's last piece too.
    pub(crate) leader: Option<Key<Train>>,
    /// Where its next passing time is.
    pub(crate) timing_point: Option<Length>,
    /// The units that are coupled to it.
    pub(crate) units: Vec<Key<Train>>,
    /// Whether it stands where its formation was split.
    pub(crate) has_split: bool,
    /// What it runs as until it reaches a depot, if it has been given other stock since it left one.
    pub(crate) former_stock: Option<Box<Stock>>,
}

static NO_DETAIL: RouteDetail = RouteDetail {
    cleared: Vec::new(),
    mark: None,
    limit: None,
    leader: None,
    timing_point: None,
    units: Vec::new(),
    has_split: false,
    former_stock: None,
};

/// A route as it is stored and hashed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RouteRecord {
    pub(crate) ways: SmallVec<[DirectedTrack; 4]>,
    pub(crate) held: u32,
    pub(crate) start: Length,
    pub(crate) waiting_since: Option<Tick>,
    pub(crate) detail: Option<RouteDetail>,
}

impl Route {
    pub(crate) fn record(&self) -> RouteRecord {
        let &Self { held, start, waiting_since, .. } = self;
        let ways = self.steps.iter().map(|step| step.way).collect();
        RouteRecord { ways, held, start, waiting_since, detail: self.any_detail().cloned() }
    }

    /// Appends the encoding of its record, without making one.
    #[inline]
    pub(crate) fn encode(&self, bytes: &mut hashes::Encoding) {
        let Self { steps, held, start, waiting_since, detail: _, edition: _ } = self;
        (steps.len() as u32).write(bytes);
        bytes.append_each(steps, |Step { way, .. }| {
            let mut bytes = [u8::from(way.backward); 9];
            bytes[..8].copy_from_slice(&way.piece.raw().to_le_bytes());
            bytes
        });
        held.write(bytes);
        start.write(bytes);
        waiting_since.write(bytes);
        let detail = self.any_detail();
        detail.is_some().write(bytes);
        detail.inspect(|detail| detail.write(bytes));
    }

    #[inline]
    fn any_detail(&self) -> Option<&RouteDetail> {
        self.detail.as_deref().filter(|&detail| *detail != NO_DETAIL)
    }

    #[inline]
    pub(crate) fn detail(&self) -> &RouteDetail {
        self.detail.as_deref().unwrap_or(&NO_DETAIL)
    }

    #[inline]
    pub(crate) fn detail_mut(&mut self) -> &mut RouteDetail {
        self.detail.get_or_insert_with(|| Box::new(NO_DETAIL.clone()))
    }

    #[inline]
    pub(crate) fn former_stock(&self) -> Option<&Stock> {
        self.detail().former_stock.as_deref()
    }

    /// The stock that its train runs as.
    pub(crate) fn stock<'a>(&'a self, train: Slot, design: &'a Design) -> &'a Stock {
        self.former_stock()
            .unwrap_or_else(|| &design.stock[design.slot(design.trains[train].stock)])
    }

    #[inline]
    pub(crate) fn held(&self) -> &[Step] {
        &self.steps[..self.held as usize]
    }

    #[inline]
    pub(crate) fn ahead(&self) -> &[Step] {
        &self.steps[self.held as usize..]
    }

    /// The edge of a step ahead, unless an edit has taken its piece away.
    #[inline]
    fn edge_of(&self, step: &Step, (design, graph): (&Design, &Graph)) -> Option<Edge> {
        if self.edition == graph.edition { Some(step.edge()) } else { Edge::of(step.way, design) }
    }

    /// The edges of its path, as far as they still exist.
    #[inline]
    pub(crate) fn path(&self, track: (&Design, &Graph)) -> impl Iterator<Item = Edge> + Clone {
        self.ahead().iter().map_while(move |step| self.edge_of(step, track))
    }

    /// Where the track that it holds ends.
    #[inline]
    pub(crate) fn end(&self) -> Length {
        self.held().last().map_or(Length::ZERO, |last| last.stretch.end)
    }

    /// Where the train is to stop if it is given no more track.
    #[inline]
    fn stop(&self) -> Length {
        self.detail().mark.unwrap_or(self.end())
    }

    /// Where the train must be able to stop.
    #[inline]
    pub(crate) fn authority(&self) -> Length {
        self.detail().limit.map_or(self.stop(), |limit| limit.min(self.stop()))
    }

    /// Whether its authority reaches the end of its path.
    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.ahead().is_empty() && self.detail().limit.is_none_or(|limit| limit >= self.stop())
    }

    /// The way at whose end a train stands, if that is the end of its authority.
    #[inline]
    pub(crate) fn stands_at(&self, progress: &Progress) -> Option<DirectedTrack> {
        Some(self.held().last().filter(|_| driver::is_at(progress, self.stop()))?.way)
    }

    /// Whether that is a goal.
    pub(crate) fn is_at(&self, goal: Goal, progress: &Progress, design: &Design) -> bool {
        self.stands_at(progress).is_some_and(|way| goal.is_end_of(way, design))
    }

    /// Where the path of a train that stands on the track can begin.
    pub(crate) fn origins(&self, rear: Length, graph: &Graph) -> Origins {
        let held = self.held();
        let may_reverse = |_: &_| graph.may_reverse(held.iter().map(Step::edge), rear - self.start);
        let back = held.first().filter(may_reverse).map(|first| first.way.reversed());
        [held.last().map(|last| last.way), back].map(|way| way.map(Origin::After))
    }

    /// Gives up its first pieces. `free_at` says when each is free for another train, if not at once.
    #[inline]
    pub(super) fn give_up(
        &mut self,
        count: usize,
        (train, holders): (Slot, &Holders),
        free_at: impl Fn(Slot) -> Option<Seconds>,
    ) {
        for place in 0..count {
            let Step { way, piece, stretch } = self.steps[place];
            let time = free_at(piece);
            if holders.free(piece, train, time.unwrap_or_default())
                && let Some(time) = time
            {
                self.detail_mut().cleared.push((way.piece, time));
            }
            self.start = stretch.end;
        }
        self.steps.copy_within(count.., 0);
        self.steps.truncate(self.steps.len() - count);
        self.held -= count as u32;
    }

    /// Gives up all that it holds, for a train that is not in the queue.
    pub(crate) fn leave_track(&mut self, owner: (Slot, &Holders)) {
        self.give_up(self.held as usize, owner, |_| None);
        let kept = std::mem::take(self).detail.map(|it| (it.cleared, it.former_stock));
        if let Some((cleared, former_stock)) = kept.filter(|it| !it.0.is_empty() || it.1.is_some())
        {
            *self.detail_mut() = RouteDetail { cleared, former_stock, ..NO_DETAIL.clone() };
        }
    }

    /// Replaces the path beyond the authority.
    pub(crate) fn divert(&mut self, path: &[Edge], (design, graph): (&Design, &Graph)) {
        self.intend(path.iter().map(|edge| (edge.way(design), edge.piece)), graph.edition);
    }

    /// The same with a stored path, whose pieces may be gone.
    pub(super) fn divert_by_keys(&mut self, path: &[DirectedTrack]) {
        self.intend(path.iter().map(|&way| (way, Slot::default())), u32::MAX);
    }

    #[inline]
    fn intend(&mut self, path: impl Iterator<Item = (DirectedTrack, Slot)>, edition: u32) {
        self.steps.truncate(self.held as usize);
        self.steps.extend(path.map(|(way, piece)| Step {
            way,
            piece,
            stretch: Stretch::default(),
        }));
        self.edition = edition;
    }

    /// Gives a moving train a path on from what it holds, past any place where it was to stop.
    pub(crate) fn run_on(&mut self, path: &[Edge], track: (&Design, &Graph)) {
        if let Some(detail) = self.detail.as_mut().filter(|_| !path.is_empty()) {
            (detail.mark, detail.timing_point) = (None, None);
        }
        self.divert(path, track);
    }

    /// Gives a standing train a path on from what it holds. Positions start again from the first
    /// held piece, so they stay small however far the train has come.
    pub(crate) fn set_path(
        &mut self,
        path: &[Edge],
        progress: &mut Progress,
        track: (&Design, &Graph),
    ) {
        let shift = std::mem::take(&mut self.start);
        progress.position = progress.position - shift;
        self.steps.iter_mut().for_each(|step| step.stretch.end = step.stretch.end - shift);
        if let Some(detail) = &mut self.detail {
            (detail.mark, detail.timing_point, detail.has_split) = (None, None, false);
            detail.limit = detail.limit.map(|limit| limit - shift);
        }
        self.divert(path, track);
    }

    /// Makes the rear of a standing train, which has no path ahead and shares no track, its front.
    pub(crate) fn reverse(&mut self, length: Length, progress: &mut Progress, graph: &Graph) {
        progress.position = self.end() - progress.position + length;
        self.steps.reverse();
        self.steps.iter_mut().for_each(|step| step.way = step.way.reversed());
        self.start = Length::ZERO;
        self.refresh(graph);
        if let Some(detail) = &mut self.detail {
            (detail.mark, detail.limit, detail.timing_point) = (None, None, None);
        }
    }

    /// Holds the same track as another route, with no path ahead.
    pub(super) fn hold_as(&mut self, other: &Self) {
        (self.steps, self.held, self.start) = (other.held().into(), other.held, other.start);
    }

    /// Holds some track in front of its own as well, with no path ahead.
    pub(super) fn extend(&mut self, steps: &[Step], graph: &Graph) {
        self.steps.truncate(self.held as usize);
        self.steps.extend_from_slice(steps);
        self.held = self.steps.len() as u32;
        self.refresh(graph);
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
    #[inline]
    pub(crate) fn section(&self, design: &Design, graph: &Graph) -> Option<Section> {
        let (held, ahead) = self.steps.split_at(self.held as usize);
        let mut port = held.last().map(|last| graph.exit(last.edge()));
        let mut section = Section::new();
        for (place, step) in ahead.iter().enumerate() {
            let edge = self.edge_of(step, (design, graph)).filter(|&edge| graph.is_open(edge))?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return None;
            }
            // A path may turn on a loop and come back over track that the train must first clear.
            let earlier = &self.steps[..held.len() + place];
            if place > 0 && earlier.iter().any(|it| it.way.piece == step.way.piece) {
                break;
            }
            section.push(edge);
            if graph.ends_at_signal(edge) {
                break;
            }
            port = Some(graph.exit(edge));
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

    /// Forgets having cleared the next pieces of its path.
    pub(super) fn take_back(&mut self, count: usize) {
        let next = &self.steps[self.held as usize..][..count];
        if let Some(detail) = &mut self.detail {
            detail.cleared.retain(|(piece, _)| next.iter().all(|step| step.way.piece != *piece));
        }
    }

    /// Takes pieces that it has prepared, which ends its wait.
    #[inline]
    pub(super) fn take(&mut self, count: usize) {
        self.held += count as u32;
        self.waiting_since = None;
    }
}
