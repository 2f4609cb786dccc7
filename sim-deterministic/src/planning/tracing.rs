//! Running a world while noting where each train is, and for how long it blocks each piece.
//!
//! The times are read off the interlocking, so they are those that keep trains apart.

use hashes::Slot;

use crate::commands::Frame;
use crate::design::{DirectedTrack, Service, Train};
use crate::events::Event;
use crate::key::Key;
use crate::motion::{Regime, driver};
use crate::signalling::Traffic;
use crate::units::{BEAT, Length, Seconds, Speed, Tick, Ticks};
use crate::world::World;

/// A moving train's place is noted this often, and at every beat where another could follow it.
const SAMPLING: Ticks = Seconds(5).ticks();

/// One train's time on one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The piece, and the train's direction.
    pub way: DirectedTrack,
    /// Where it begins and ends along its trace.
    pub span: [Length; 2],
    /// From the beat at which the train is given it to the first at which another could be.
    pub times: [Tick; 2],
    /// Whether another train may follow onto it before then.
    pub is_permissive: bool,
}

/// A train at a beat. Distances are along its trace, and never fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The beat.
    pub tick: Tick,
    /// Its front.
    pub front: Length,
    /// How far it needs to be clear of a train that it follows.
    pub reach: Length,
    /// How far a train that follows it may come.
    pub tail: Length,
}

/// A train's way while it has one job and does not reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The train.
    pub train: Key<Train>,
    /// The line or run that it is working or bound for and the start of that, unless it is bound for a depot.
    pub work: Option<(Service, Tick)>,
    /// At least one, in order along the way.
    pub blocks: Vec<Block>,
    /// At least one, in order of time.
    pub samples: Vec<Sample>,
}

/// A trace that is still growing, and the first of its blocks that the train holds.
struct Open(Trace, usize);

/// Runs a world, and keeps its traces.
pub struct Tracer {
    world: World,
    trains: Vec<(Slot, Option<Open>)>,
    closed: Vec<Trace>,
}

impl Trace {
    fn add(&mut self, sample: Sample) {
        let sample = self.samples.last().map_or(sample, |last| Sample {
            reach: sample.reach.max(last.reach),
            tail: sample.tail.max(last.tail),
            ..sample
        });
        let is_same = |it: &Sample| Sample { tick: sample.tick, ..*it } == sample;
        if self.samples.last_chunk::<2>().is_some_and(|last| last.iter().all(is_same)) {
            self.samples.pop();
        }
        self.samples.push(sample);
    }

    /// Has a train that is not moving stay where it was last seen.
    fn ended_at(mut self, tick: Tick) -> Self {
        let last = self.samples.last().filter(|last| last.tick < tick).copied();
        last.into_iter().for_each(|last| self.add(Sample { tick, ..last }));
        self
    }
}

impl World {
    fn sample(&self, train: Slot, beat: Tick, Open(trace, first): &mut Open) {
        let (route, dynamics) = (&self.interlocking.routes[train], self.fleet.of(train));
        let Some(last) = route.held().last() else { return };
        let (progress, signalling) =
            (self.trains(beat).progress(train), self.graph.signalling(last.edge().piece));
        let along = |place: Length| place - route.start + trace.blocks[*first].span[0];
        let needed = driver::lookahead(&progress, dynamics).min(route.authority());
        trace.add(Sample {
            tick: beat,
            front: along(progress.position),
            reach: along(needed + progress.speed.over(signalling.sighting.ticks())),
            tail: along(progress.position - dynamics.length - signalling.tail(progress.speed)),
        });
    }

    /// Brings a train's trace up to what it holds after a beat. Returns the trace that has ended, if one has.
    fn follow(&self, train: Slot, beat: Tick, open: &mut Option<Open>) -> Option<Trace> {
        let route = &self.interlocking.routes[train];
        let (held, work) =
            (route.held(), self.duties[train].working().map(|it| (it.service, it.start)));
        let mut ended = None;
        if let Some(Open(trace, first)) = open {
            let goes_on = |&place: &usize| {
                let rest = &trace.blocks[place..];
                rest.len() <= held.len() && rest.iter().zip(held).all(|(a, b)| a.way == b.way)
            };
            let count = trace.blocks.len();
            let kept = (*first..count).find(goes_on).filter(|_| trace.work == work);
            for block in &mut trace.blocks[*first..kept.unwrap_or(count)] {
                let cleared = route.detail().cleared.iter().rfind(|it| it.0 == block.way.piece);
                block.times[1] = cleared.map_or(beat, |it| it.1.tick().max(beat));
            }
            match kept {
                Some(place) => *first = place,
                None => ended = open.take().map(|it| it.0.ended_at(beat)),
            }
        }
        if !held.is_empty() {
            let (blocks, samples) = Default::default();
            let Open(trace, first) = open
                .get_or_insert(Open(Trace { train: self.key(train), work, blocks, samples }, 0));
            for step in &held[trace.blocks.len() - *first..] {
                let (piece, start) =
                    (step.edge().piece, trace.blocks.last().map_or(Length::ZERO, |it| it.span[1]));
                trace.blocks.push(Block {
                    way: step.way,
                    span: [start, start + self.graph.length(piece).length()],
                    times: [beat; 2],
                    is_permissive: self.graph.signalling(piece).system.is_permissive()
                        && self.graph.crossed_by(piece).is_empty(),
                });
            }
        }
        ended
    }
}

impl Tracer {
    /// Starts at a world's next beat. What its trains hold already is blocked from then.
    pub fn new(mut world: World) -> Self {
        world
            .step(&Frame { commands: Vec::new(), ticks: world.tick.next_beat().since(world.tick) });
        let start = |train: Slot| {
            let mut open = None;
            world.follow(train, world.tick, &mut open);
            open.iter_mut().for_each(|open| world.sample(train, world.tick, open));
            (train, open)
        };
        let mut trains: Vec<_> = world.design.trains.slots().map(start).collect();
        trains.sort_by_key(|it| world.key(it.0));
        Self { world, trains, closed: Vec::new() }
    }

    /// Runs the beats before a tick, and gives their events.
    pub fn run_to(&mut self, end: Tick) -> Vec<Event> {
        let Self { world, trains, closed } = self;
        let (mut events, end) = (Vec::new(), end.min(crate::limits::LAST_TICK));
        while world.tick < end {
            let (beat, mut next_sample) = (world.tick, end.next_beat());
            events.append(&mut world.step(&Frame { commands: Vec::new(), ticks: BEAT }).0);
            for (train, open) in trains.iter_mut() {
                let anchor = &world.anchors[*train];
                let is_attended = anchor.tick == beat;
                if is_attended {
                    closed.extend(world.follow(*train, beat, open));
                }
                let Some(open) = open else { continue };
                let is_moving = anchor.regime != Regime::Standing;
                let is_followed = || open.0.blocks[open.1..].iter().any(|it| it.is_permissive);
                let every = if is_moving && is_followed() { BEAT } else { SAMPLING };
                if is_moving {
                    next_sample = next_sample.min(Tick((beat.0 / every.0 + 1) * every.0));
                }
                if is_moving && beat.0 % every.0 == 0
                    || is_attended && (anchor.speed == Speed::ZERO || open.0.samples.is_empty())
                {
                    world.sample(*train, beat, open);
                }
            }
            world.tick = world.tick.max(world.next_due(next_sample).min(next_sample));
        }
        events
    }

    /// The traces that have not ended. What their trains still hold is blocked until now.
    fn unfinished(&self) -> impl Iterator<Item = Trace> {
        self.trains.iter().filter_map(|(_, open)| {
            let (Open(trace, first), now) = (open.as_ref()?, self.world.tick);
            let mut trace = trace.clone().ended_at(now);
            trace.blocks[*first..].iter_mut().for_each(|block| block.times[1] = now);
            Some(trace)
        })
    }

    /// Every trace so far. Those of one train are in order of time.
    pub fn traces(&self) -> Vec<Trace> {
        self.closed.iter().cloned().chain(self.unfinished()).collect()
    }

    /// The same, and the world as it now is.
    pub fn finish(mut self) -> (Vec<Trace>, World) {
        let unfinished: Vec<Trace> = self.unfinished().collect();
        self.closed.extend(unfinished);
        (self.closed, self.world)
    }
}
