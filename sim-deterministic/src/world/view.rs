//! Read-only views of running state.

use hashes::Slot;

use super::World;
use crate::design::{Depot, Piece, Train, Way};
use crate::duty::{Job, Place, Stage, Trouble, Working};
use crate::key::Key;
use crate::motion::{Regime, tuned};
use crate::signalling::Answer;
use crate::units::{Length, Millimetres, Speed};

/// The part of one piece that a train stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cover {
    /// The piece, and the direction that the train faces.
    pub way: Way,
    /// Where the train begins, measured along the way.
    pub rear: Length,
    /// Where it ends.
    pub front: Length,
}

/// Why a train is not moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standstill {
    /// It has nothing to do yet.
    Idle,
    /// It is making a call.
    Calling,
    /// This train holds the track that it needs next.
    HeldBy(Key<Train>),
    /// No track leads to where it must go.
    NoPath,
    /// It is too long for the place where it is to be delivered.
    DoesNotFit,
    /// It is too weak for the gradient.
    Stalled,
}

/// One train at the world's present tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrainView {
    /// Its speed.
    pub speed: Speed,
    /// The track under it, from rear to front.
    pub covers: Vec<Cover>,
    /// The track it holds, from rear to front.
    pub holds: Vec<Way>,
    /// The depot that it is in.
    pub depot: Option<Key<Depot>>,
    /// Why it stands, once a beat has found it standing.
    pub standstill: Option<Standstill>,
}

impl World {
    /// The true length of a piece.
    pub fn piece_length(&self, piece: Key<Piece>) -> Option<Millimetres> {
        Some(self.graph.length(self.design.pieces.slot(piece.raw())?))
    }

    /// Where a train is and what it is doing.
    pub fn train(&self, key: Key<Train>) -> Option<TrainView> {
        let train = self.design.trains.slot(key.raw())?;
        let anchor = &self.anchors[train];
        let progress = tuned::progress(anchor, self.tick);
        let (front, rear) = (progress.position, progress.position - self.dynamics_of(train).length);
        let held = self.interlocking.held(train);
        let mut next_start = self.interlocking.start(train);
        let covers = held.iter().filter_map(|step| {
            let start = std::mem::replace(&mut next_start, step.stretch.end);
            let (rear, front) = (rear.max(start) - start, front.min(next_start) - start);
            (rear < front).then_some(Cover { way: step.way, rear, front })
        });
        Some(TrainView {
            speed: progress.speed,
            covers: covers.collect(),
            holds: held.iter().map(|step| step.way).collect(),
            depot: match self.duties[train].place {
                Place::Stored(depot) => Some(depot),
                Place::Undelivered | Place::OnTrack => None,
            },
            standstill: (anchor.regime == Regime::Standing).then(|| self.standstill(train)),
        })
    }

    fn standstill(&self, train: Slot) -> Standstill {
        let duty = &self.duties[train];
        let answer = self.interlocking.look_ahead(train, &self.design, &self.graph);
        match (duty.trouble, answer, duty.job) {
            (Some(Trouble::NoPath), ..) | (_, Answer::Broken, _) => Standstill::NoPath,
            (Some(Trouble::DoesNotFit), ..) => Standstill::DoesNotFit,
            (_, Answer::HeldBy(other), _) if self.interlocking.waiting_since(train).is_some() => {
                Standstill::HeldBy(Key::from_raw(self.design.trains.key(other)))
            }
            (.., Some(Job::Work(Working { stage: Stage::Calling(_), .. }))) => Standstill::Calling,
            _ if duty.pace > Speed::ZERO && self.anchors[train].alarm.is_none() => {
                Standstill::Stalled
            }
            _ => Standstill::Idle,
        }
    }
}
