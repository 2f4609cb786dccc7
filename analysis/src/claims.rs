//! What each block of a trace keeps other trains from, and how near another may come in time.

use std::collections::HashMap;

use sim_deterministic::design::{DirectedTrack, Node, Piece};
use sim_deterministic::units::{Length, Millimetres, Tick, Ticks};
use sim_deterministic::{Block, Key, Sample, Trace, World};

/// Trains that may follow each other are compared at points this far apart, and at so many at most.
const STEP: Length = Millimetres(5000).length();
const MOST_POINTS: i64 = 400;

/// Something that one train at a time may have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Resource {
    Piece(Key<Piece>),
    /// Where two pieces cross on the level.
    Crossing([Key<Piece>; 2]),
    /// A node where several pieces meet on both sides.
    Junction(Key<Node>),
}

/// One block's hold on a resource.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) resource: Resource,
    /// The trace, and its place among all of them.
    pub(crate) trace: &'a Trace,
    pub(crate) number: usize,
    pub(crate) block: usize,
    pub(crate) times: [Tick; 2],
}

/// The resources of each way besides its piece.
pub(crate) struct Layout<'a> {
    world: &'a World,
    known: HashMap<DirectedTrack, Vec<Resource>>,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(world: &'a World) -> Self {
        Self { world, known: HashMap::new() }
    }

    /// The claims of one trace, in the order of its blocks.
    pub(crate) fn claims<'t>(&mut self, number: usize, trace: &'t Trace) -> Vec<Claim<'t>> {
        let (query, mut claims) = (self.world.query(), Vec::with_capacity(trace.blocks.len()));
        for (block, &Block { way, times, .. }) in trace.blocks.iter().enumerate() {
            let others = self.known.entry(way).or_insert_with(|| {
                let crossing = |other: Key<Piece>| {
                    Resource::Crossing([other.min(way.piece), other.max(way.piece)])
                };
                let crossings = query.crossed_by(way.piece).into_iter().map(crossing);
                crossings.chain(query.junction_before(way).map(Resource::Junction)).collect()
            });
            for &resource in [Resource::Piece(way.piece)].iter().chain(&*others) {
                let times = match resource {
                    Resource::Junction(_) if block == 0 => continue,
                    Resource::Junction(_) => [times[0], trace.blocks[block - 1].times[1]],
                    Resource::Piece(_) | Resource::Crossing(_) => times,
                };
                claims.push(Claim { resource, trace, number, block, times });
            }
        }
        claims
    }
}

impl Claim<'_> {
    pub(crate) fn block(&self) -> &Block {
        &self.trace.blocks[self.block]
    }

    /// When it blocks a point of its piece, if it comes that far and was not past it to begin with.
    fn at(&self, offset: Length) -> Option<[Tick; 2]> {
        let (samples, place) = (&self.trace.samples, self.block().span[0] + offset);
        let first = |is_before: &dyn Fn(&Sample) -> bool| {
            samples.get(samples.partition_point(is_before)).map(|it| it.tick)
        };
        let from = first(&|it| it.reach <= place)?.max(self.times[0]);
        let to = first(&|it| it.tail < place).map_or(self.times[1], |it| it.min(self.times[1]));
        (from < to).then_some([from, to])
    }

    /// Whether the two trains may be on the piece at once, one behind the other.
    fn may_follow(&self, other: &Self) -> bool {
        let (own, theirs) = (self.block(), other.block());
        matches!(self.resource, Resource::Piece(_)) && own.is_permissive && own.way == theirs.way
    }

    /// How much later another claim on its resource would have to be to come after it, and then how much
    /// earlier to come before it. They overlap if both are above zero. Some pairs never can.
    pub(crate) fn clearances(&self, other: &Self) -> Option<[Ticks; 2]> {
        let apart =
            |own: [Tick; 2], theirs: [Tick; 2]| [own[1].since(theirs[0]), theirs[1].since(own[0])];
        if self.may_follow(other) {
            let length = self.block().span[1] - self.block().span[0];
            let points = (length.bits() / STEP.bits()).clamp(1, MOST_POINTS);
            let step =
                Millimetres((crate::metres(length) * 1000.0 / points as f64) as i32).length();
            let offsets = std::iter::successors(Some(Length::ZERO), |&it| Some(it + step));
            return offsets
                .take(points as usize + 1)
                .filter_map(|it| Some(apart(self.at(it)?, other.at(it)?)))
                .reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        }
        // Trains that are on one piece at a crossing or a junction are kept apart by that piece.
        let shares_piece = self.block().way.piece == other.block().way.piece;
        (matches!(self.resource, Resource::Piece(_)) || !shares_piece)
            .then(|| apart(self.times, other.times))
    }

    /// When the two begin to overlap and for how long, if they do.
    pub(crate) fn overlap(&self, other: &Self) -> Option<(Tick, Ticks)> {
        let from = self.times[0].max(other.times[0]);
        let shared = self.times[1].min(other.times[1]).since(from);
        let [later, earlier] = (shared > Ticks(0)).then(|| self.clearances(other))??;
        Some((from, shared.min(later).min(earlier))).filter(|it| it.1 > Ticks(0))
    }
}
