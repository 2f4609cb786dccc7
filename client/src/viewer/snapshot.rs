//! What the window knows of the world at one tick. It is all copies.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use basemap::Mercator;
use sim_deterministic::design::{Depot, Line, Stock, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Assignment, Key, Standstill};

use super::finance::Finance;
use super::readings::Readings;
use super::reason::Reason;
use crate::railway::{Bounds, Curve, MapItem, Railway, Route};

/// Trains out of view are copied in this many turns.
pub(super) const TURNS: usize = 16;

/// What the window wants to be told about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interest {
    pub(crate) region: Bounds,
    /// What is in the inspector.
    pub(crate) selected: Option<MapItem>,
    /// Whether the charts are open.
    pub(crate) wants_figures: bool,
    /// Whether the accounts are open, and the demand panel.
    pub(crate) wants_books: bool,
    pub(crate) wants_patronage: bool,
    /// A line of the route in the diagram.
    pub(crate) line: Option<Key<Line>>,
}

impl Interest {
    pub(super) fn train(self) -> Option<Key<Train>> {
        self.selected?.train()
    }
}

/// Enough about a train for a list, a board or a dot.
#[derive(Clone, Copy, Default)]
pub(crate) struct TrainSummary {
    /// Its front, or its depot.
    pub(crate) at: Option<Mercator>,
    /// How far the track that it holds may reach from there, in map units.
    pub(crate) reach: f32,
    pub(crate) km_per_hour: f32,
    /// The route whose colour it wears, which it does not while running empty.
    pub(crate) route: Option<u32>,
    pub(crate) assignment: Option<Assignment>,
    /// How late it left the last call of this working.
    pub(crate) left_late: Ticks,
    pub(crate) depot: Option<Key<Depot>>,
    pub(crate) standstill: Option<Standstill>,
    pub(crate) instruction: Option<sim_deterministic::Instruction>,
}

impl TrainSummary {
    /// Whether it stands for a reason other than its timetable.
    pub(crate) fn is_kept_waiting(&self) -> bool {
        self.standstill.is_some_and(|why| !matches!(why, Standstill::Idle | Standstill::Calling))
    }
}

/// A piece by its place in the railway, and a direction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Step {
    pub(crate) track: u32,
    pub(crate) backward: bool,
}

/// A train in view. Distances are metres along its path.
#[derive(Clone)]
pub(crate) struct VisibleTrain {
    pub(crate) train: u32,
    pub(crate) summary: TrainSummary,
    /// Its part of [`ViewSnapshot::steps`]: from where its rear was last seen to the end of its
    /// authority.
    pub(crate) path: Range<usize>,
    pub(crate) front: f64,
    pub(crate) length: f64,
    /// How far it has come since the snapshot before.
    pub(crate) moved: f64,
    pub(crate) aboard: u64,
    /// Whether another train is coupled to its front, and to its rear.
    pub(crate) is_coupled: [bool; 2],
    /// What it runs as, if it is to be replaced when it reaches a depot.
    pub(crate) former_stock: Option<Box<Stock>>,
}

/// A call that was made.
#[derive(Clone, Copy)]
pub(crate) struct PastCall {
    pub(crate) line: Key<Line>,
    pub(crate) train: Key<Train>,
    pub(crate) start: Tick,
    pub(crate) index: u16,
    pub(crate) times: [Tick; 2],
}

pub(crate) struct ViewSnapshot {
    pub(crate) railway: Arc<Railway>,
    pub(crate) tick: Tick,
    pub(super) taken: Instant,
    /// How long it is likely to be until the next.
    pub(super) lasts: Duration,
    /// By train.
    pub(crate) near: Vec<VisibleTrain>,
    pub(crate) steps: Vec<Step>,
    /// Too many trains are in view to copy at every frame, so they are drawn from the roster.
    pub(crate) is_crowded: bool,
    /// Every train, in [`TURNS`] parts.
    pub(crate) roster: Vec<Arc<Vec<TrainSummary>>>,
    /// Why the inspected train stands.
    pub(crate) why: Option<Reason>,
    /// The recent calls of the diagram's route.
    pub(crate) history: Arc<Vec<PastCall>>,
    pub(crate) finance: Finance,
    pub(crate) readings: Arc<Readings>,
    /// How many of this player's commands could be undone, and how many redone.
    pub(crate) undo_steps: (usize, usize),
}

pub(super) fn turn_size(railway: &Railway) -> usize {
    railway.trains.len().div_ceil(TURNS).max(1)
}

impl ViewSnapshot {
    /// How far to draw trains from the snapshot before towards this one, from 0 to 1.
    pub(crate) fn progress(&self, now: Instant) -> f64 {
        match self.lasts.is_zero() {
            true => 1.0,
            false => {
                now.saturating_duration_since(self.taken).div_duration_f64(self.lasts).min(1.0)
            }
        }
    }

    pub(crate) fn has_motion(&self) -> bool {
        self.is_crowded || self.near.iter().any(|visible_train| visible_train.moved > 0.0)
    }

    /// What a train runs as, by its place.
    pub(crate) fn stock(&self, train: u32) -> Option<&Stock> {
        let design = self.railway.design();
        let former = self.visible_train(train).and_then(|it| it.former_stock.as_deref());
        former.or_else(|| design.get(design.get(self.railway.trains[train as usize])?.stock))
    }

    pub(crate) fn visible_train(&self, train: u32) -> Option<&VisibleTrain> {
        Some(&self.near[self.near.binary_search_by_key(&train, |near| near.train).ok()?])
    }

    /// The latest that is known of a train.
    pub(crate) fn summary(&self, train: u32) -> &TrainSummary {
        let (place, size) = (train as usize, turn_size(&self.railway));
        self.visible_train(train)
            .map_or(&self.roster[place / size][place % size], |near| &near.summary)
    }

    pub(crate) fn route_of(&self, summary: &TrainSummary) -> Option<&Route> {
        Some(&self.railway.routes[summary.route? as usize])
    }

    /// How far behind its times a train is known to be.
    pub(crate) fn lateness(&self, summary: &TrainSummary) -> Ticks {
        let overdue = summary.assignment.and_then(|work| {
            let times = *self.railway.times(work.service).get(usize::from(work.call))?;
            Some(
                self.tick.since(work.start + times[usize::from(work.is_calling || work.call == 0)]),
            )
        });
        overdue.unwrap_or_default().max(summary.left_late).max(Ticks(0))
    }

    /// Visits the curves under a stretch of a train's path, in its direction of travel.
    pub(crate) fn along(
        &self,
        train: &VisibleTrain,
        stretch: Range<f64>,
        visitor: &mut impl FnMut(Curve),
    ) {
        let mut start = 0.0;
        for step in &self.steps[train.path.clone()] {
            let track = &self.railway.tracks[step.track as usize];
            let [from, to] = [stretch.start, stretch.end].map(|at| (at - start) / track.metres);
            start += track.metres;
            if to < 0.0 {
                break;
            } else if from > 1.0 {
                continue;
            }
            let curve = if step.backward { track.curve.part(1.0..0.0) } else { track.curve };
            visitor(match from <= 0.0 && to >= 1.0 {
                true => curve,
                false => {
                    let ruler = curve.ruler();
                    curve.part(ruler(from)..ruler(to))
                }
            });
        }
    }

    /// The highest level under a stretch of a train's path.
    pub(crate) fn depth_under(&self, train: &VisibleTrain, stretch: Range<f64>) -> i8 {
        let tracks = self.steps[train.path.clone()].iter().scan(0.0, |end, step| {
            let track = &self.railway.tracks[step.track as usize];
            let start = std::mem::replace(end, *end + track.metres);
            (start <= stretch.end).then_some((*end >= stretch.start).then_some(track.depth))
        });
        tracks.flatten().max().unwrap_or(0)
    }

    /// Where to point at a train: its middle, or where it was last heard of.
    pub(crate) fn position(&self, train: u32, progress: f64) -> Option<Mercator> {
        let mut at = self.summary(train).at;
        if let Some(near) = self.visible_train(train) {
            let middle = near.front_at(progress) - near.length / 2.0;
            self.along(near, middle..middle, &mut |curve| at = Some(curve.0[0]));
        }
        at
    }
}

impl VisibleTrain {
    pub(crate) fn front_at(&self, progress: f64) -> f64 {
        self.front - self.moved * (1.0 - progress)
    }
}
