//! A check's time-distance diagram, with the ledger's runs laid over today's.

use std::collections::BTreeMap;

use sim_deterministic::design::Station;
use sim_deterministic::units::Tick;
use sim_deterministic::{Key, Trace};

use super::canvas::Figure;
use super::diagram::{Diagram, ROW};
use super::studies::plain;
use super::{Drawn, Role, Subject, View, legend};

/// The most changes that are named in one diagram.
const LABELLED: usize = 6;

/// Each arrival and departure that a ledger has, from the end of the cycle before if it came round from one.
fn events(Drawn { outcome, working, .. }: &Drawn<'_>) -> Vec<(Option<Key<Station>>, Tick)> {
    let before = working.after.filter(|it| working.is_of_line && it.service == working.id.service);
    let before = before.and_then(|it| outcome.workings[outcome.find(it)?].calls.last());
    let times = |call: &crate::outcome::Call| {
        let station = outcome.places[call.place].station;
        call.actual.into_iter().flatten().map(move |time| (station, time))
    };
    before.into_iter().chain(&working.calls).flat_map(times).collect()
}

impl Subject<'_> {
    pub(super) fn time_distance(&self, view: &View<'_>, drawn: &[Drawn<'_>]) -> Figure {
        let (corridor, world) = (&view.corridor, &view.part.world);
        let mut legend = legend(drawn.iter().map(|run| run.role));
        if drawn.iter().any(|run| run.is_before) {
            legend.push(("plain before", "the ledger, call to call"));
        }
        let live =
            drawn.iter().filter_map(|it| Some((it.working.live.filter(|_| !it.is_before)?, it)));
        let runs: BTreeMap<_, &Drawn<'_>> =
            live.map(|(live, it)| ((live.train, Some((live.service, live.start))), it)).collect();
        let run = |trace: &Trace| runs.get(&(trace.train, trace.work));
        let mut traces = view.traces.clone();
        traces.sort_by_key(|it| run(it).map(|it| it.role));
        let dress = |trace: usize| {
            run(&traces[trace])
                .map_or_else(|| plain(&traces[trace], world), |it| (it.class(), it.tip.clone()))
        };
        let (range, window, calendar, station) =
            (view.range, view.window, self.calendar, view.station);
        let diagram = Diagram { world, corridor, range, window, calendar, station };
        let (mut canvas, y) = (
            diagram.draw((&format!("Time and distance, {}", view.line), &legend), &traces, &dress),
            diagram.levels(),
        );
        for run in drawn.iter().filter(|it| it.is_before) {
            let place = |(station, at): (Option<Key<Station>>, Tick)| {
                Some((at, y(corridor.station(station?)?)))
            };
            let points: Vec<Option<(Tick, f64)>> = events(run).into_iter().map(place).collect();
            for stroke in points.split(Option::is_none).filter(|it| it.len() > 2) {
                canvas.stroke(&run.class(), stroke.iter().flatten().copied(), &run.tip);
            }
        }
        let mut taken: Vec<[f64; 2]> = Vec::new();
        for (place, change) in
            view.group.iter().flat_map(|group| group.changes()).take(LABELLED).enumerate()
        {
            let point = self.latest(change).and_then(|(outcome, working)| {
                let call = working.calls.get(change.call)?;
                let metres = corridor.station(outcome.places[call.place].station?)?;
                Some((call.actual[1].or(call.actual[0]).unwrap_or(call.planned[0]), y(metres)))
            });
            let Some((at, level)) = point.filter(|&(at, _)| canvas.overlaps([at, at])) else {
                continue;
            };
            let class = Role::of_place_in_group(place).class();
            canvas.dot(class, (at, level), &change.sentence());
            let spot = [canvas.x(at), level];
            if taken
                .iter()
                .all(|it| (it[1] - spot[1]).abs() > 2.0 * ROW || (it[0] - spot[0]).abs() > 330.0)
            {
                taken.push(spot);
                canvas.label(class, (at, level - 6.0), &change.run);
            }
        }
        canvas.finish()
    }
}
