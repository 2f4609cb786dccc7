//! Copying trains out: those in view at every frame, and the rest in turns.

use std::collections::HashMap;
use std::sync::Arc;

use analysis::metres;
use sim_deterministic::design::{Kind, Train};
use sim_deterministic::units::{Length, Tick, Ticks};
use sim_deterministic::{Key, MadeCall, TrainView, World};

use super::snapshot::{Step, TURNS, TrainSummary, ViewSnapshot, VisibleTrain, turn_size};
use crate::railway::{Bounds, Railway};

/// Past this many in view, trains are dots that move in turns.
const MOST_NEAR: usize = 4000;
const FIXED_ONE: f64 = (1 << 30) as f64;

/// What puts the trains of one formation in order, from its rear.
fn place_in_formation(view: &TrainView) -> Option<(Option<usize>, Length)> {
    let cover = view.covers.last()?;
    Some((view.holds.iter().position(|way| *way == cover.way), cover.front))
}

/// The world, and the latest railway that has been made of it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) world: &'a World,
    pub(super) railway: &'a Railway,
}

#[derive(Default)]
pub(super) struct Roster {
    pub(super) parts: [Arc<Vec<TrainSummary>>; TURNS],
    /// In each part, the trains that may be in view before their next turn.
    near: [Vec<u32>; TURNS],
    turn: usize,
    /// The start of each train's working at its last call, and how late it left.
    left_late: HashMap<Key<Train>, (Tick, Ticks)>,
}

impl Roster {
    pub(super) fn note(&mut self, call: &MadeCall) {
        self.left_late
            .insert(call.train, (call.start, call.departure.since(call.planned_departure)));
    }

    pub(super) fn forget_lateness(&mut self) {
        self.left_late.clear();
    }

    fn summary(
        &self,
        Source { world, railway }: Source<'_>,
        key: Key<Train>,
        view: &TrainView,
    ) -> TrainSummary {
        let front = view.covers.last().and_then(|cover| {
            let track = railway.track(cover.way.piece)?;
            let share = metres(cover.front) / track.metres;
            Some(track.curve.point(if cover.way.backward { 1.0 - share } else { share }))
        });
        let held = view.holds.iter().filter_map(|way| world.query().piece_length(way.piece));
        let held: f64 = held.map(|length| f64::from(length.0) / 1000.0).sum();
        let assignment = world.query().assignment(key);
        let late = self
            .left_late
            .get(&key)
            .filter(|(start, _)| assignment.is_some_and(|work| work.start == *start));
        let working = assignment.filter(|work| !work.is_positioning);
        TrainSummary {
            at: front.or_else(|| railway.depot_at(view.depot?)),
            reach: front.map_or(0.0, |front| (held / front.metres_per_unit()) as f32),
            km_per_hour: (f64::from(view.speed.bits()) / FIXED_ONE * 360.0) as f32,
            route: working
                .and_then(|work| Some(railway.pattern(railway.line_of(work.service)?)?.route)),
            assignment,
            left_late: late.map_or(Ticks(0), |(_, late)| *late),
            depot: view.depot,
            standstill: view.standstill,
            instruction: view.instruction,
        }
    }

    fn read(&self, source: Source<'_>, key: Key<Train>) -> TrainSummary {
        let view = source.world.query().train(key);
        view.map(|view| self.summary(source, key, &view)).unwrap_or_default()
    }

    /// Moves what is known from an old railway's places and routes to the new one's, and reads only
    /// the trains that are new. Says whether anything moved.
    pub(super) fn carry_over(&mut self, old: &Railway, source: Source<'_>) -> bool {
        let new = source.railway;
        let is_same = |kind| old.design().hash_of(kind) == new.design().hash_of(kind);
        if [Kind::Line, Kind::Run, Kind::Train].into_iter().all(is_same) {
            return false;
        }
        let routes = old.routes.iter().map(|route| Some(new.pattern(route.lines[0])?.route));
        let routes: Vec<_> = routes.collect();
        if old.trains == new.trains && routes.iter().zip(0..).all(|(&is, was)| is == Some(was)) {
            return false;
        }
        let parts = std::mem::take(&mut self.parts);
        let mut known = old.trains.iter().zip(parts.iter().flat_map(|it| it.iter())).peekable();
        for (part, keys) in new.trains.chunks(turn_size(new)).enumerate() {
            let summary = |key: &Key<Train>| {
                while known.next_if(|it| it.0 < key).is_some() {}
                let Some((_, &it)) = known.next_if(|it| it.0 == key) else {
                    return self.read(source, *key);
                };
                TrainSummary { route: it.route.and_then(|was| routes[was as usize]), ..it }
            };
            self.parts[part] = Arc::new(keys.iter().map(summary).collect());
        }
        true
    }

    /// Copies the part whose turn it is.
    pub(super) fn take_turn(&mut self, source: Source<'_>, region: Bounds) {
        self.turn = (self.turn + 1) % TURNS;
        let keys = source.railway.trains.chunks(turn_size(source.railway)).nth(self.turn);
        let summaries = keys.unwrap_or_default().iter().map(|&key| self.read(source, key));
        self.parts[self.turn] = Arc::new(summaries.collect());
        self.sift(self.turn, source.railway, region);
    }

    /// Finds which of a part's trains are in a region.
    pub(super) fn sift(&mut self, part: usize, railway: &Railway, region: Bounds) {
        let is_near = |summary: &TrainSummary| {
            summary.at.is_some_and(|at| Bounds::at(at).grown(summary.reach.into()).meets(region))
        };
        let numbered = ((part * turn_size(railway)) as u32..).zip(self.parts[part].iter());
        self.near[part] =
            numbered.filter(|(_, summary)| is_near(summary)).map(|(train, _)| train).collect();
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.near.iter().map(Vec::len).sum::<usize>() > MOST_NEAR
    }

    /// Copies the trains in view and the one that is `wanted`, with how far each has come.
    pub(super) fn visible_trains(
        &self,
        source: Source<'_>,
        wanted: Option<u32>,
        before: Option<&ViewSnapshot>,
    ) -> (Vec<VisibleTrain>, Vec<Step>) {
        let mut trains = if self.is_crowded() { Vec::new() } else { self.near.concat() };
        if let Some(wanted) = wanted
            && let Err(place) = trains.binary_search(&wanted)
        {
            trains.insert(place, wanted);
        }
        let (mut visible, mut steps, mut coupled) = (Vec::new(), Vec::new(), Vec::new());
        for train in trains {
            let key = source.railway.trains[train as usize];
            let Some(view) = source.world.query().train(key) else { continue };
            if let Some(leader) = view.coupled_to {
                coupled.push((leader, place_in_formation(&view), visible.len()));
            }
            visible.push(self.visible_train(source, (train, &view), before, &mut steps));
        }
        coupled.sort_unstable();
        for formation in coupled.chunk_by(|a, b| a.0 == b.0) {
            let leader = visible.binary_search_by_key(&formation[0].0, |it: &VisibleTrain| {
                source.railway.trains[it.train as usize]
            });
            leader.into_iter().for_each(|leader| visible[leader].is_coupled[1] = true);
            for (from_rear, &(.., place)) in formation.iter().enumerate() {
                visible[place].is_coupled = [true, from_rear > 0];
            }
        }
        (visible, steps)
    }

    fn visible_train(
        &self,
        source: Source<'_>,
        (train, view): (u32, &TrainView),
        before: Option<&ViewSnapshot>,
        steps: &mut Vec<Step>,
    ) -> VisibleTrain {
        let (railway, key) = (source.railway, source.railway.trains[train as usize]);
        let step = |way: &sim_deterministic::design::DirectedTrack| {
            Some(Step { track: railway.tracks.place(way.piece)?, backward: way.backward })
        };
        let held: Vec<Step> = view.holds.iter().map_while(step).collect();
        let length_of = |steps: &[Step]| -> f64 {
            steps.iter().map(|step| railway.tracks[step.track as usize].metres).sum()
        };
        let start = steps.len();
        let (summary, path) = (self.summary(source, key, view), start..start);
        let last = before.and_then(|snapshot| snapshot.visible_train(train));
        // Counting takes time, and between two calls nobody gets on or off.
        let is_between_calls = summary.assignment.is_some_and(|work| !work.is_calling);
        let aboard = last
            .filter(|last| is_between_calls && last.summary.assignment == summary.assignment)
            .map_or_else(|| source.world.query().aboard(key), |last| last.aboard);
        let mut visible_train = VisibleTrain {
            train,
            summary,
            path,
            front: 0.0,
            length: 0.0,
            moved: 0.0,
            aboard,
            is_coupled: [false; 2],
            former_stock: source.world.query().former_stock(key).cloned().map(Box::new),
        };
        let lead = view.covers.last().and_then(|cover| {
            let place = view.holds.iter().position(|way| *way == cover.way)?;
            (place < held.len()).then(|| length_of(&held[..place]) + metres(cover.front))
        });
        let Some(front) = lead else { return visible_train };
        (visible_train.front, visible_train.length) =
            (front, view.covers.iter().map(|cover| metres(cover.front - cover.rear)).sum());

        // Drawing runs up to a frame behind, over track that the train may have given up.
        if let Some((snapshot, last)) = before.zip(last)
            && let mut trail = &snapshot.steps[last.path.clone()]
            && let Some(joint) = trail.iter().position(|step| *step == held[0])
        {
            let mut last_front = last.front;
            trail = &trail[..joint];
            while let Some((first, rest)) = trail.split_at_checked(1)
                && length_of(first) < last_front - last.length
            {
                (trail, last_front) = (rest, last_front - length_of(first));
            }
            steps.extend(trail);
            visible_train.front += length_of(trail);
            // Less than this is only rounding, and would keep the window awake.
            visible_train.moved =
                Some(visible_train.front - last_front).filter(|&moved| moved > 1e-6).unwrap_or(0.0);
        }
        steps.extend(held);
        visible_train.path.end = steps.len();
        visible_train
    }
}
