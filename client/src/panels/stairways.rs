//! The blocking times and conflicts that lie ahead on a route, worked out off the window's thread.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use analysis::{Conflict, Corridor};
use sim_deterministic::design::{Line, Station, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, World};

use super::PanelContext;
use crate::background_task::BackgroundTask;
use crate::railway::Railway;

/// A time, and a stretch of the diagram's axis.
pub(super) type Area = ([Tick; 2], [f32; 2]);

/// What `conflicts` finds, on the axis of a diagram.
#[derive(Default)]
pub(super) struct Stairways {
    /// Each with its train, and whether it is on the track of the axis and not one beside it.
    pub(super) stairs: Vec<(Area, Key<Train>, bool)>,
    pub(super) trajectories: Vec<super::diagram::Trace>,
    /// Each with its words.
    pub(super) conflicts: Vec<(Vec<Area>, String)>,
    pub(super) single_track: Vec<[f32; 2]>,
    /// Why there are none, if that is so.
    pub(super) fault: Option<String>,
}

#[derive(Default)]
pub(super) struct Forecast {
    found: Option<Stairways>,
    /// What has been found or is being looked for.
    asked: Option<(Key<Line>, [Tick; 2], Weak<Railway>)>,
    task: BackgroundTask<(Stairways, (Tick, World))>,
    /// The world as planned from a tick, as far on as it has been needed.
    world: Option<(Tick, World)>,
}

fn stairways(world: &World, window: [Tick; 2], axis: &BTreeMap<Key<Station>, f32>) -> Stairways {
    let found = match analysis::conflicts(world, window, &mut |_, _| {}) {
        Ok(found) => found,
        Err(error) => return Stairways { fault: Some(error.to_string()), ..Stairways::default() },
    };
    let stations: BTreeSet<Key<Station>> = axis.keys().copied().collect();
    let Some(corridor) = Corridor::through(&found.traces, &stations, world) else {
        return Stairways::default();
    };
    let posts: Vec<(f64, f32)> = corridor
        .mileposts
        .iter()
        .filter_map(|it| Some((it.metres, *axis.get(&it.station)?)))
        .collect();
    if posts.len() < 2 {
        return Stairways::default();
    }
    let place = |metres: f64| {
        let next = posts.partition_point(|it| it.0 < metres).clamp(1, posts.len() - 1);
        let (from, to) = (posts[next - 1], posts[next]);
        from.1 + (to.1 - from.1) * ((metres - from.0) / (to.0 - from.0).max(1.0)) as f32
    };
    let (plot, mut stairways) = (corridor.plot(&found.traces), Stairways::default());
    for trajectory in plot.trajectories {
        let train = found.traces[trajectory.trace].train;
        stairways.stairs.extend(
            trajectory
                .stairs
                .iter()
                .map(|it| ((it.times, it.metres.map(place)), train, it.is_on_track)),
        );
        stairways.trajectories.push((
            train,
            trajectory.points.iter().map(|&(tick, metres)| (tick, place(metres))).collect(),
        ));
    }
    for conflict @ Conflict { trips: [first, second], kind, place: words, overlap, .. } in
        &found.conflicts
    {
        let areas: Vec<Area> = corridor
            .overlaps(conflict, &found.traces)
            .into_iter()
            .map(|it| (it.times, it.metres.map(place)))
            .collect();
        let words =
            format!("{first} and {second}: {}, {} s ({words})", kind.name(), overlap.0 / 100);
        stairways.conflicts.extend((!areas.is_empty()).then_some((areas, words)));
    }
    Stairways {
        single_track: plot.single_track.into_iter().map(|it| it.map(place)).collect(),
        ..stairways
    }
}

impl Forecast {
    /// Those of a route up to the end of a time, once they are known. They begin no earlier
    /// than they were first asked for since the last edit.
    pub(super) fn of(
        &mut self,
        (cx, line): (&PanelContext<'_>, Key<Line>),
        ([from, to], axis): ([Tick; 2], &BTreeMap<Key<Station>, f32>),
        context: &egui::Context,
    ) -> Option<&Stairways> {
        let railway = &cx.snapshot.railway;
        if let Some((found, world)) = self.task.answer(context) {
            (self.found, self.world) = (Some(found), Some(world));
        }
        let asked = self.asked.as_ref().filter(|it| it.2.ptr_eq(&Arc::downgrade(railway)));
        let is_covered = asked.is_some_and(|it| it.0 == line && it.1[0] <= from && to <= it.1[1]);
        if !is_covered && !self.task.is_out() {
            self.found.take_if(|_| asked.is_none_or(|it| it.0 != line));
            let known = self
                .world
                .take()
                .filter(|(began, it)| asked.is_some() && it.tick() <= from.max(*began));
            let (window, source, axis) =
                ([from, to + Ticks(to.since(from).0 / 2)], cx.session.recent_world(), axis.clone());
            self.asked = Some((line, window, Arc::downgrade(railway)));
            self.task = BackgroundTask::start(move || {
                let (began, mut world) =
                    known.unwrap_or_else(|| (source.tick(), source.query().undisturbed()));
                analysis::run_to(&mut world, window[0]);
                (
                    stairways(&world, [world.tick(), window[1].max(world.tick())], &axis),
                    (began, world),
                )
            });
            context.request_repaint();
        }
        self.found.as_ref()
    }
}
