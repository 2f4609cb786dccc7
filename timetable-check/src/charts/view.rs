//! Choosing what to draw: where and when a world changed, or else where it is busiest.

use std::collections::{BTreeMap, BTreeSet};

use analysis::Corridor;
use sim_deterministic::design::Station;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, Trace};

use super::{Subject, extent};
use crate::Options;
use crate::changes::Group;
use crate::check::Part;
use crate::describe::{DAY, HOUR, MINUTE};
use crate::outcome::{Outcome, Working};

/// A stay at a platform is short, so its chart shows only this long on each side of a change.
const CLOSE_UP: Ticks = Ticks(12 * MINUTE.0);
/// A diagram shows this many metres beyond the stations that matter.
const MARGIN: f64 = 300.0;

pub(super) struct View<'a> {
    pub(super) line: String,
    pub(super) part: &'a Part,
    /// What every train did in the window.
    pub(super) traces: Vec<Trace>,
    pub(super) corridor: Corridor<'a>,
    /// The metres of that which are shown.
    pub(super) range: [f64; 2],
    pub(super) window: [Tick; 2],
    /// The station that matters most, and the time that does there.
    pub(super) station: Option<Key<Station>>,
    pub(super) close_up: [Tick; 2],
    pub(super) group: Option<&'a Group>,
}

fn stations((outcome, working): (&Outcome, &Working)) -> BTreeSet<Key<Station>> {
    working.calls.iter().filter_map(|call| outcome.places[call.place].station).collect()
}

impl<'a> Subject<'a> {
    /// A run of the busiest line in its busiest hour.
    pub(super) fn typical(&self, name: Option<&str>) -> Option<&'a Working> {
        let mut by_hour: BTreeMap<(&str, i64), Vec<&Working>> = BTreeMap::new();
        for working in self.now.workings.iter().filter(|it| name.is_none_or(|name| name == it.line))
        {
            by_hour
                .entry((&working.line, working.departure().0 / HOUR.0))
                .or_default()
                .push(working);
        }
        let calls = |all: &Vec<&Working>| all.iter().map(|it| it.calls.len()).sum::<usize>();
        let busiest = by_hour.into_values().rev().max_by_key(calls)?;
        busiest
            .into_iter()
            .min_by_key(|working| (std::cmp::Reverse(working.calls.len()), working.departure()))
    }

    /// Runs the part that has a time again, and gives its traces in the period's time.
    fn traces(&self, window: [Tick; 2], within: Tick) -> (&'a Part, Vec<Trace>) {
        let part =
            self.parts.iter().rfind(|it| it.day * DAY.0 <= within.0).unwrap_or(&self.parts[0]);
        let (by, end) = (Ticks(part.day * DAY.0), part.world.tick() + part.length);
        let mut traces =
            analysis::traces_as_run(part.world.clone(), window.map(|it| (it - by).min(end)));
        for trace in &mut traces {
            trace.samples.iter_mut().for_each(|it| it.tick += by);
            trace.blocks.iter_mut().for_each(|it| it.times = it.times.map(|time| time + by));
        }
        (part, traces)
    }

    /// The view of one run, which is the first cause of `group` if there is one.
    pub(super) fn view(
        &self,
        run @ (outcome, working): (&Outcome, &Working),
        group: Option<&'a Group>,
        options: &Options,
    ) -> Option<View<'a>> {
        let [from, end] = extent(working);
        let length = end.since(from).max(Ticks(20 * MINUTE.0));
        let runs =
            || group.into_iter().flat_map(Group::changes).filter_map(|change| self.latest(change));
        let (window, station, close_up) = match group {
            None => {
                let from = options.at.unwrap_or(from - Ticks(5 * MINUTE.0)).max(self.now.period[0]);
                ([from, from + length + HOUR], None, [from, from + HOUR])
            }
            Some(group) => {
                // Knock-on delays stretch the window, but not so far that the cause is lost in it.
                let to = runs().map(|(_, it)| extent(it)[1]).fold(end, Tick::max).min(end + length);
                let delta = group.first.delta.clamp(Ticks(-HOUR.0), HOUR);
                let with_before = |[from, to]: [Tick; 2], margin: Ticks| {
                    [from.min(from - delta) - margin, to.max(to - delta) + margin]
                };
                // A dropped stop is shown at a call that the run no longer has.
                let call = working.calls.get(group.first.call).unwrap_or(&working.calls[0]);
                let stay = [0, 1].map(|side| call.actual[side].unwrap_or(call.planned[side]));
                let window = with_before([from, to], Ticks(length.0 / 12 + 3 * MINUTE.0));
                (window, outcome.places[call.place].station, with_before(stay, CLOSE_UP))
            }
        };
        let (part, traces) = self.traces(window, options.at.unwrap_or(Tick(working.day * DAY.0)));
        let corridor = Corridor::through(&traces, &stations(run), &part.world)?;
        let places = runs().flat_map(stations).filter_map(|it| corridor.station(it));
        let range =
            Some(places.fold([f64::MAX, f64::MIN], |all, it| [all[0].min(it), all[1].max(it)]))
                .filter(|it| it[0] < it[1])
                .map_or([0.0, corridor.metres], |it| {
                    [(it[0] - MARGIN).max(0.0), (it[1] + MARGIN).min(corridor.metres)]
                });
        Some(View {
            line: working.line.clone(),
            part,
            traces,
            corridor,
            range,
            window,
            station,
            close_up,
            group,
        })
    }
}
