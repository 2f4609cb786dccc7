//! Traces laid along one line, as a time-distance diagram shows them, apart from how it is drawn.
//!
//! The distance axis is one train's own track. Another train is placed exactly where it shares that track or
//! passes a platform of its stations, and in proportion to its own distance between such places.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Piece, Station};
use sim_deterministic::units::Tick;
use sim_deterministic::{Block, Key, Trace, World};

use crate::places::Gazetteer;
use crate::{Conflict, metres};

/// A train is still on the corridor between two places if its way is no more of a detour than this.
const DETOUR: (f64, f64) = (1.5, 1500.0);
/// And for this many metres beyond a platform beside it.
const BEYOND: f64 = 400.0;

/// A station's place on a corridor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Milepost {
    /// The station.
    pub station: Key<Station>,
    /// The middle of its platform.
    pub metres: f64,
}

/// The distance axis of a diagram.
pub struct Corridor<'a> {
    gazetteer: Gazetteer<'a>,
    /// The direction of each piece, and where it begins and ends.
    pieces: BTreeMap<Key<Piece>, (bool, [f64; 2])>,
    /// Its stations, each once, by rising distance.
    pub mileposts: Vec<Milepost>,
    /// Its length.
    pub metres: f64,
}

/// A train's blocking time over a stretch of the corridor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stair {
    /// When.
    pub times: [Tick; 2],
    /// Where, the lesser first.
    pub metres: [f64; 2],
    /// Whether that is on the corridor's own track, and not one beside it.
    pub is_on_track: bool,
}

/// A part of a trace that stays on the corridor.
#[derive(Clone, Debug)]
pub struct Trajectory {
    /// Which trace.
    pub trace: usize,
    /// The front of the train.
    pub points: Vec<(Tick, f64)>,
    /// Its blocking times.
    pub stairs: Vec<Stair>,
}

/// Some traces on a corridor.
pub struct Plot {
    /// In the order of the traces.
    pub trajectories: Vec<Trajectory>,
    /// The stretches where trains have one track for both directions.
    pub single_track: Vec<[f64; 2]>,
}

/// A distance along a trace, the same place on the corridor, and whether it is on the corridor's own track.
type Anchor = (f64, f64, bool);

/// Whether a train is on the corridor all the way from one anchor to the next.
fn stays(from: &Anchor, to: &Anchor) -> bool {
    to.0 - from.0 <= DETOUR.0 * (to.1 - from.1).abs() + DETOUR.1
}

/// Some anchors, with one more beyond each end that is only the middle of a platform.
fn extended(anchors: &[Anchor]) -> Vec<Anchor> {
    let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
    let rise = if first.1 == last.1 { 0.0 } else { (last.1 - first.1).signum() * BEYOND };
    let before = (!first.2).then_some((first.0 - BEYOND, first.1 - rise, false));
    let after = (!last.2).then_some((last.0 + BEYOND, last.1 + rise, false));
    before.into_iter().chain(anchors.iter().copied()).chain(after).collect()
}

/// The place on the corridor of a distance along a trace, by the straight line through the anchors around it.
fn between(anchors: &[Anchor], along: f64) -> f64 {
    let next = anchors.partition_point(|it| it.0 < along).clamp(1, anchors.len() - 1);
    let (from, to) = (anchors[next - 1], anchors[next]);
    from.1 + (to.1 - from.1) * (along - from.0) / (to.0 - from.0).max(0.001)
}

fn stations(blocks: &[Block], gazetteer: &Gazetteer<'_>) -> BTreeSet<Key<Station>> {
    blocks.iter().filter_map(|it| Some(gazetteer.platform(it.way.piece)?.1.station)).collect()
}

impl<'a> Corridor<'a> {
    /// The part of a trace that passes no station twice: the one with a piece, or else the first.
    fn part<'t>(
        trace: &'t Trace,
        piece: Option<Key<Piece>>,
        gazetteer: &Gazetteer<'_>,
    ) -> Option<&'t [Block]> {
        let (stations, mut seen, mut parts) =
            (gazetteer.stations(trace), BTreeSet::new(), Vec::new());
        let (mut start, mut last) = (0, 0);
        for visit in stations.chunk_by(|a, b| a.1 == b.1) {
            if !seen.insert(visit[0].1) {
                parts.push(&trace.blocks[start..visit[0].0]);
                (start, seen) = (last, BTreeSet::from([visit[0].1]));
            }
            last = visit[0].0;
        }
        parts.push(&trace.blocks[start..]);
        parts
            .into_iter()
            .find(|part| piece.is_none_or(|piece| part.iter().any(|it| it.way.piece == piece)))
    }

    /// The corridor that shows one of some traces best, and has a piece of it if one is given.
    pub fn around(
        (traces, own): (&[Trace], usize),
        piece: Option<Key<Piece>>,
        world: &'a World,
    ) -> Option<Self> {
        let gazetteer = Gazetteer::of(world);
        let wanted = stations(Self::part(&traces[own], piece, &gazetteer)?, &gazetteer);
        Self::best(traces, (&wanted, piece, Some(own)), gazetteer)
    }

    /// The corridor that shows some stations best, if any of the traces passes one.
    pub fn through(
        traces: &[Trace],
        stations: &BTreeSet<Key<Station>>,
        world: &'a World,
    ) -> Option<Self> {
        Self::best(traces, (stations, None, None), Gazetteer::of(world))
    }

    /// Of the ways that pass most of the wanted stations it takes the one with most, so that an express is seen
    /// among the stoppers.
    fn best(
        traces: &[Trace],
        (wanted, piece, own): (&BTreeSet<Key<Station>>, Option<Key<Piece>>, Option<usize>),
        gazetteer: Gazetteer<'a>,
    ) -> Option<Self> {
        let parts = traces.iter().enumerate().rev().filter_map(|(number, trace)| {
            let (part, is_own) = (Self::part(trace, piece, &gazetteer)?, own == Some(number));
            let all = stations(part, &gazetteer);
            let shared = all.intersection(wanted).count();
            (shared > usize::from(own.is_some()) || is_own)
                .then_some(((shared, all.len(), is_own), part))
        });
        let (_, blocks) = parts.max_by_key(|it| it.0)?;
        let along = |block: &Block| block.span.map(|it| metres(it - blocks[0].span[0]));
        let platforms =
            blocks.iter().filter_map(|it| Some((gazetteer.platform(it.way.piece)?, along(it))));
        let platforms: Vec<_> = platforms.collect();
        let (mut mileposts, mut seen) = (Vec::new(), BTreeSet::new());
        for pieces in platforms.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (station, metres) =
                (pieces[0].0.1.station, pieces[0].1[0].midpoint(pieces[pieces.len() - 1].1[1]));
            mileposts.extend(seen.insert(station).then_some(Milepost { station, metres }));
        }
        Some(Self {
            pieces: blocks
                .iter()
                .rev()
                .map(|it| (it.way.piece, (it.way.backward, along(it))))
                .collect(),
            mileposts,
            metres: along(&blocks[blocks.len() - 1])[1],
            gazetteer,
        })
    }

    /// How far along it a station is, if it is on it.
    pub fn station(&self, station: Key<Station>) -> Option<f64> {
        self.mileposts.iter().find(|it| it.station == station).map(|it| it.metres)
    }

    /// Where a piece of its own track begins and ends.
    pub fn piece(&self, piece: Key<Piece>) -> Option<[f64; 2]> {
        self.pieces.get(&piece).map(|it| it.1)
    }

    fn anchors(&self, trace: &Trace) -> Vec<Anchor> {
        let platform = |it: &Block| self.gazetteer.platform(it.way.piece).map(|it| it.0);
        let mut anchors = Vec::new();
        for blocks in
            trace.blocks.chunk_by(|a, b| platform(a).is_some() && platform(a) == platform(b))
        {
            let count = anchors.len();
            for block in blocks {
                let Some(&(backward, ends)) = self.pieces.get(&block.way.piece) else { continue };
                let turned = usize::from(backward != block.way.backward);
                anchors
                    .extend([0, 1].map(|end| (metres(block.span[end]), ends[end ^ turned], true)));
            }
            let beside =
                self.gazetteer.platform(blocks[0].way.piece).filter(|_| anchors.len() == count);
            let middle =
                metres(blocks[0].span[0]).midpoint(metres(blocks[blocks.len() - 1].span[1]));
            anchors
                .extend(beside.and_then(|it| Some((middle, self.station(it.1.station)?, false))));
        }
        anchors
    }

    /// A trace between the first and the last of some anchors.
    fn trajectory(
        &self,
        (number, trace): (usize, &Trace),
        anchors: &[Anchor],
    ) -> Option<Trajectory> {
        let anchors = extended(anchors);
        let [from, to] = [anchors[0].0, anchors[anchors.len() - 1].0];
        let place = |along: f64| between(&anchors, along.clamp(from, to)).clamp(0.0, self.metres);
        let samples =
            trace.samples.iter().filter(|it| (from - 0.01..=to + 0.01).contains(&metres(it.front)));
        let points: Vec<(Tick, f64)> =
            samples.map(|it| (it.tick, place(metres(it.front)))).collect();
        let mut stairs: Vec<Stair> = Vec::new();
        for block in
            trace.blocks.iter().filter(|it| metres(it.span[1]) > from && metres(it.span[0]) < to)
        {
            let is_on_track = self.pieces.contains_key(&block.way.piece);
            for (times, span) in steps(trace, block) {
                let [start, end] = span.map(place);
                let metres = [start.min(end), start.max(end)];
                match stairs
                    .last_mut()
                    .filter(|it| (it.times, it.is_on_track) == (times, is_on_track))
                {
                    Some(Stair { metres: [low, high], .. }) => {
                        (*low, *high) = (low.min(metres[0]), high.max(metres[1]))
                    }
                    None => stairs.push(Stair { times, metres, is_on_track }),
                }
            }
        }
        (points.len() > 1 || !stairs.is_empty()).then_some(Trajectory {
            trace: number,
            points,
            stairs,
        })
    }

    /// Where and when the trains of a conflict overlap, as far as that is on the corridor or beside it.
    pub fn overlaps(&self, conflict: &Conflict, traces: &[Trace]) -> Vec<Stair> {
        let mut stairs = Vec::new();
        for overlaps in conflict.overlaps.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let trace = &traces[overlaps[0].0[0]];
            for anchors in self.anchors(trace).chunk_by(stays).map(extended) {
                let [from, to] = [anchors[0].0, anchors[anchors.len() - 1].0];
                let stair = |&([_, block], times): &([usize; 2], [Tick; 2])| {
                    let Block { way, span, .. } = trace.blocks[block];
                    let span = Some(span.map(metres)).filter(|it| it[1] > from && it[0] < to)?;
                    let [start, end] = span.map(|it| between(&anchors, it.clamp(from, to)));
                    let is_on_track = self.pieces.contains_key(&way.piece);
                    Some(Stair { times, metres: [start.min(end), start.max(end)], is_on_track })
                };
                stairs.extend(overlaps.iter().filter_map(stair));
            }
        }
        stairs
    }

    /// Lays some traces along it.
    pub fn plot(&self, traces: &[Trace]) -> Plot {
        let mut trajectories = Vec::new();
        for trace in traces.iter().enumerate() {
            let anchors = self.anchors(trace.1);
            trajectories
                .extend(anchors.chunk_by(stays).filter_map(|it| self.trajectory(trace, it)));
        }
        let stairs = trajectories.iter().flat_map(|it| &it.stairs);
        let beside: Vec<[f64; 2]> =
            stairs.filter(|it| !it.is_on_track).map(|it| it.metres).collect();
        let mut paths = self.gazetteer.world.query().pathfinder();
        let is_single = |&(&piece, &(_, [from, to])): &(&Key<Piece>, &(bool, [f64; 2]))| {
            paths.is_two_way(piece)
                && !beside.iter().any(|it| (it[0]..it[1]).contains(&from.midpoint(to)))
        };
        let mut single_track: Vec<[f64; 2]> =
            self.pieces.iter().filter(is_single).map(|it| it.1.1).collect();
        single_track.sort_by(|a, b| a[0].total_cmp(&b[0]));
        single_track.dedup_by(|next, last| {
            let touches = next[0] - last[1] < 0.01;
            last[1] = if touches { next[1] } else { last[1] };
            touches
        });
        Plot { trajectories, single_track }
    }
}

/// The times and distances of a block. One that can be followed is blocked bit by bit, as the train goes.
fn steps(trace: &Trace, block: &Block) -> Vec<([Tick; 2], [f64; 2])> {
    const STEP: f64 = 50.0;
    let [from, to] = block.span.map(metres);
    if !block.is_permissive {
        return vec![(block.times, [from, to])];
    }
    let (count, samples) = (((to - from) / STEP).clamp(1.0, 100.0) as u32, &trace.samples);
    let step = |number: u32| {
        let span =
            [number, number + 1].map(|it| from + (to - from) * f64::from(it) / f64::from(count));
        let enters = samples.get(samples.partition_point(|it| metres(it.reach) <= span[0]))?.tick;
        let leaves = samples.get(samples.partition_point(|it| metres(it.tail) < span[1]));
        let times = [
            enters.max(block.times[0]),
            leaves.map_or(block.times[1], |it| it.tick.min(block.times[1])),
        ];
        (times[0] < times[1]).then_some((times, span))
    };
    (0..count).filter_map(step).collect()
}
