//! Questions about one train: where it is, what it is doing, and why it stands.

use hashes::Slot;

use super::Query;
use crate::commands::Instruction;
use crate::design::{Depot, DirectedTrack, Signal, SignalKind, Stock, Train};
use crate::duty::{Assignment, Job, Place, Stage, Trouble, Working};
use crate::key::Key;
use crate::motion::Regime;
use crate::signalling::Denial;
use crate::units::{BEAT, Length, Speed, Tick};

/// The part of one piece that a train stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// The piece, and the direction that the train faces.
    pub way: DirectedTrack,
    /// Where the train begins, measured along the way.
    pub rear: Length,
    /// Where it ends.
    pub front: Length,
}

/// Why a train is not moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standstill {
    /// It has nothing to do yet.
    Idle,
    /// It is making a call.
    Calling,
    /// This train holds the track that it needs next.
    HeldBy(Key<Train>),
    /// The track ahead is free, but taking it would lock the line against this train.
    WouldLock(Key<Train>),
    /// This train is to leave the depot first.
    Behind(Key<Train>),
    /// The track ahead is free, but this train is to have it first.
    GivesWay(Key<Train>),
    /// It is held until this tick.
    OnHold(Tick),
    /// No open track leads to where it must go.
    NoPath,
    /// It is too long for the place where it is to be delivered.
    DoesNotFit,
    /// It is too weak for the gradient.
    Stalled,
    /// The shortest path to where it must go has more pieces than a leg may.
    PathTooLong,
}

impl Standstill {
    /// The reason in a few words, without whom it waits for.
    pub fn in_brief(self) -> &'static str {
        const { assert!(crate::limits::PATH_PIECES == 20_000) };
        match self {
            Self::Idle => "it has nothing to do yet",
            Self::Calling => "it is making a call",
            Self::HeldBy(_) => "the track ahead is held",
            Self::WouldLock(_) => "going on would lock the line",
            Self::Behind(_) => "it is not the next to leave the depot",
            Self::GivesWay(_) => "another train is to go first",
            Self::OnHold(_) => "it is on hold",
            Self::NoPath => "no open track leads there",
            Self::DoesNotFit => "it is too long for the track it is to be put on",
            Self::Stalled => "it is too weak for the gradient",
            Self::PathTooLong => "the path there is over the limit of 20,000 pieces in a leg",
        }
    }

    /// The train that it waits for, if any.
    pub fn waits_for(self) -> Option<Key<Train>> {
        match self {
            Self::HeldBy(train)
            | Self::WouldLock(train)
            | Self::Behind(train)
            | Self::GivesWay(train) => Some(train),
            Self::Idle
            | Self::Calling
            | Self::OnHold(_)
            | Self::NoPath
            | Self::DoesNotFit
            | Self::Stalled
            | Self::PathTooLong => None,
        }
    }
}

impl From<Denial> for Standstill {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Held(holder, _) => Self::HeldBy(holder),
            Denial::WouldLock(other) => Self::WouldLock(other),
            Denial::Behind(other) => Self::Behind(other),
            Denial::GivesWay(other) => Self::GivesWay(other),
        }
    }
}

/// One train at the world's present tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrainView {
    /// Its speed.
    pub speed: Speed,
    /// The track under it, from rear to front.
    pub covers: Vec<Occupancy>,
    /// The track it holds, from rear to front.
    pub holds: Vec<DirectedTrack>,
    /// The unit that leads its formation and holds the track for it, if that is another.
    pub coupled_to: Option<Key<Train>>,
    /// The depot that it is in.
    pub depot: Option<Key<Depot>>,
    /// Why it stands, once a beat has found it standing.
    pub standstill: Option<Standstill>,
    /// What it has been told to do, until that is done with.
    pub instruction: Option<Instruction>,
}

impl<'a> Query<'a> {
    /// What a train runs as, if it is to be replaced when it reaches a depot.
    pub fn former_stock(self, train: Key<Train>) -> Option<&'a Stock> {
        self.world.interlocking.routes[self.design.trains.slot(train.raw())?].former_stock()
    }

    /// Where a train is and what it is doing.
    pub fn train(self, key: Key<Train>) -> Option<TrainView> {
        let unit = self.design.trains.slot(key.raw())?;
        let coupled_to =
            if let Place::Coupled(it) = self.duties[unit].place { Some(it) } else { None };
        let train = coupled_to.map_or(unit, |leader| self.design.slot(leader));
        let (anchor, progress) = (&self.anchors[train], self.progress(train));
        let length = |it: Slot| self.stock_in_use(it).length.length();
        let in_front = [train].into_iter().chain(self.units(train)).take_while(|&it| it != unit);
        let front = in_front.fold(progress.position, |front, other| front - length(other));
        let rear = front - length(unit);
        let held = self.interlocking.routes[train].held();
        let mut next_start = self.interlocking.routes[train].start;
        let covers = held.iter().filter_map(|step| {
            let start = std::mem::replace(&mut next_start, step.stretch.end);
            let (rear, front) = (rear.max(start) - start, front.min(next_start) - start);
            (rear < front).then_some(Occupancy { way: step.way, rear, front })
        });
        Some(TrainView {
            speed: progress.speed,
            covers: covers.collect(),
            holds: held.iter().map(|step| step.way).collect(),
            coupled_to,
            depot: match self.duties[train].place {
                Place::Stored(depot) => Some(depot),
                Place::Undelivered | Place::OnTrack | Place::Coupled(_) => None,
            },
            standstill: (anchor.regime == Regime::Standing).then(|| self.standstill(train)),
            instruction: (self.duties[unit].instruction)
                .or(self.duties[unit].recalled.and(Some(Instruction::SendToDepot))),
        })
    }

    /// The run that a train is working or is to work next, unless it is bound for a depot.
    pub fn assignment(self, train: Key<Train>) -> Option<Assignment> {
        self.duties[self.design.trains.slot(train.raw())?].assignment(self.tick)
    }

    /// When the run or the move to a depot that a train has in hand was planned to start.
    pub fn job_start(self, train: Key<Train>) -> Option<Tick> {
        self.duties[self.design.trains.slot(train.raw())?].job.map(Job::start)
    }

    /// The signal at the end of a train's authority, if there is one. It searches every signal.
    pub fn signal_ahead(self, train: Key<Train>) -> Option<Key<Signal>> {
        let last = self.interlocking.routes[self.design.trains.slot(train.raw())?].held().last()?;
        let port = self.graph.exit(last.edge());
        let stands_there = |signal: &Signal| {
            !matches!(signal.kind, SignalKind::Speed { .. })
                && (self.design.slot(signal.guards.node), signal.guards.side) == port
        };
        self.design.iter::<Signal>().find(|(_, signal)| stands_there(signal)).map(|(key, _)| key)
    }

    pub(super) fn standstill(self, train: Slot) -> Standstill {
        let (duty, held_until) = (&self.duties[train], self.held_until[train.index()]);
        if held_until > self.tick {
            return Standstill::OnHold(held_until);
        }
        let route = &self.interlocking.routes[train];
        if route.waiting_since.is_some() {
            let is_cut = route.detail().limit.is_none()
                && route.section(&self.design, &self.graph).is_none();
            let otherwise = if is_cut { Standstill::NoPath } else { Standstill::Idle };
            let denial = self.hindrance(train, self.tick.next_beat() - BEAT).filter(|_| !is_cut);
            return denial.map_or(otherwise, Standstill::from);
        }
        match (duty.trouble, duty.job) {
            (Some(Trouble::NoPath), _) => {
                // The answer is usually among those that the train's last attempt left behind.
                let fault = self.path_fault(train, &mut self.engine.thread_cache().paths);
                fault.unwrap_or(Standstill::NoPath)
            }
            (Some(Trouble::DoesNotFit), _) => Standstill::DoesNotFit,
            (_, Some(Job::Work(Working { stage: Stage::Calling(_), .. }))) => Standstill::Calling,
            _ if duty.pace > Speed::ZERO && self.anchors[train].alarm.is_none() => {
                Standstill::Stalled
            }
            _ => Standstill::Idle,
        }
    }
}
