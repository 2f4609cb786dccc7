//! Choosing what to draw: where and when a world changed, or else where it is busiest.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Line, Station};
use sim_deterministic::units::{Tick, Ticks};

use super::{Subject, extent};
use crate::Options;
use crate::changes::Group;
use crate::corridor::Corridor;
use crate::describe::{HOUR, MINUTE};
use crate::outcome::{Outcome, Working};

/// A stay at a platform is short, so its chart shows only this long on each side of a change.
const CLOSE_UP: Ticks = Ticks(12 * MINUTE.0);

pub(super) struct View<'a> {
    pub(super) line: &'a Line,
    pub(super) corridor: Corridor,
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
        for working in &self.now.workings {
            let line = working.live.and_then(|live| self.design.get(live.line?));
            if let Some(line) = line.filter(|line| name.is_none_or(|name| name == line.name)) {
                by_hour
                    .entry((&line.name, working.departure().0 / HOUR.0))
                    .or_default()
                    .push(working);
            }
        }
        let calls = |all: &Vec<&Working>| all.iter().map(|it| it.calls.len()).sum::<usize>();
        let busiest = by_hour.into_values().rev().max_by_key(calls)?;
        busiest
            .into_iter()
            .min_by_key(|working| (std::cmp::Reverse(working.calls.len()), working.departure()))
    }

    /// Of the lines that cover most of a run, the one with most stations, so that an express is
    /// seen among the stoppers.
    fn line_of(
        &self,
        run: (&Outcome, &Working),
        name: Option<&str>,
    ) -> Option<(&'a Line, Corridor)> {
        let (stations, own) = (stations(run), run.1.live.and_then(|live| live.line));
        let lines =
            self.design.iter::<Line>().filter(|(_, line)| name.is_none_or(|it| it == line.name));
        let corridors = lines.map(|(key, line)| (key, line, Corridor::along(line, self.design)));
        let (_, line, corridor) = corridors.max_by_key(|(key, _, corridor)| {
            let shared = corridor.mileposts().iter().filter(|it| stations.contains(&it.station));
            (shared.count(), corridor.mileposts().len(), Some(*key) == own)
        })?;
        Some((line, corridor))
    }

    /// The view of one run, which is the first cause of `group` if there is one.
    pub(super) fn view(
        &self,
        run @ (outcome, working): (&Outcome, &Working),
        group: Option<&'a Group>,
        options: &Options,
    ) -> Option<View<'a>> {
        let (line, mut corridor) = self.line_of(run, options.line.as_deref())?;
        let [from, end] = extent(working);
        let length = end.since(from).max(Ticks(20 * MINUTE.0));
        let Some(group) = group else {
            let from = options.at.unwrap_or(from - Ticks(5 * MINUTE.0)).max(self.now.period()[0]);
            let (window, close_up) = ([from, from + length + HOUR], [from, from + HOUR]);
            return Some(View { line, corridor, window, station: None, close_up, group });
        };
        let runs = || group.changes().filter_map(|change| self.latest(change));
        corridor.narrow_to(&runs().flat_map(stations).collect());
        // Knock-on delays stretch the window, but not so far that the cause is lost in it.
        let to = runs().map(|(_, it)| extent(it)[1]).fold(end, Tick::max).min(end + length);
        let delta = group.first.delta.clamp(Ticks(-HOUR.0), HOUR);
        let with_before = |[from, to]: [Tick; 2], margin: Ticks| {
            [from.min(from - delta) - margin, to.max(to - delta) + margin]
        };
        // A dropped stop is shown at a call that the run no longer has.
        let call = working.calls.get(group.first.call).unwrap_or(&working.calls[0]);
        let stay = [0, 1].map(|side| call.actual[side].unwrap_or(call.planned[side]));
        Some(View {
            line,
            corridor,
            window: with_before([from, to], Ticks(length.0 / 12 + 3 * MINUTE.0)),
            station: outcome.places[call.place].station,
            close_up: with_before(stay, CLOSE_UP),
            group: Some(group),
        })
    }
}
