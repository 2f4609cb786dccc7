//! Choosing what to draw of a world: where and when it changed, or else where it is busiest.

mod canvas;
mod delays;
mod platforms;
mod time_distance;

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Design, Line, Station};
use sim_deterministic::units::{Tick, Ticks};

pub(crate) use self::canvas::{Figure, STYLE};
use crate::changes::{Change, Group};
use crate::outcome::{Outcome, Working};
use crate::words::{Calendar, HOUR, MINUTE};
use crate::{Corridor, Options};

/// The most first causes of one world that are drawn.
const MOST_SCENES: usize = 4;

#[derive(Default)]
pub(crate) struct Charts {
    pub(crate) scenes: Vec<Scene>,
    /// Over the whole period.
    pub(crate) lateness: Option<Figure>,
}

/// One line for a while.
pub(crate) struct Scene {
    /// The index of the group of changes that it is drawn for.
    pub(crate) group: Option<usize>,
    pub(crate) diagram: Figure,
    pub(crate) occupation: Figure,
    pub(crate) spread: Option<Figure>,
}

struct Subject<'a> {
    design: &'a Design,
    calendar: Calendar,
    /// Before, if there is a ledger, and after.
    outcomes: [Option<&'a Outcome>; 2],
    now: &'a Outcome,
    groups: &'a [Group],
    /// The class of each changed working, by its side and index.
    classes: BTreeMap<(usize, usize), &'static str>,
}

struct View<'a> {
    line: &'a Line,
    corridor: Corridor,
    window: [Tick; 2],
    /// The station that matters most.
    station: Option<Key<Station>>,
    group: Option<&'a Group>,
}

/// A working as it is to be drawn.
struct Drawn<'a> {
    outcome: &'a Outcome,
    working: &'a Working,
    class: String,
    is_before: bool,
    tip: String,
}

/// Each arrival and departure that happened.
fn events<'a>(
    outcome: &'a Outcome,
    working: &'a Working,
) -> impl Iterator<Item = (Key<Station>, Tick)> + 'a {
    working.calls.iter().flat_map(|call| {
        let station = outcome.places[call.place].station;
        call.actual.into_iter().filter_map(move |time| station.zip(time))
    })
}

fn extent(working: &Working) -> [Tick; 2] {
    let times =
        working.calls.iter().flat_map(|call| call.actual.into_iter().flatten().chain(call.planned));
    let start = working.departure();
    [start, times.max().unwrap_or(start)]
}

impl<'a> Subject<'a> {
    /// The run as it is, or as it was if it is gone.
    fn latest(&self, change: &Change) -> Option<(&'a Outcome, &'a Working)> {
        [1, 0].into_iter().find_map(|side| {
            let outcome = self.outcomes[side]?;
            Some((outcome, &outcome.workings[change.workings[side]?]))
        })
    }

    /// Every working of today, and as it was if it has changed, with the changed ones on top.
    fn drawn(&self, window: [Tick; 2]) -> Vec<Drawn<'a>> {
        let mut all = Vec::new();
        for (side, outcome) in (0..2).filter_map(|side| Some((side, self.outcomes[side]?))) {
            for (index, working) in outcome.workings.iter().enumerate() {
                let (class, [from, to]) = (self.classes.get(&(side, index)), extent(working));
                if (side == 0 && class.is_none()) || from > window[1] + HOUR || to < window[0] {
                    continue;
                }
                let plain = if self.groups.is_empty() { "run" } else { "same" };
                let (mark, words) =
                    if side == 0 { (" before", ", in the ledger") } else { ("", "") };
                let tip = format!("{} ({}){words}", working.name, self.calendar.moment(from));
                let layer = class.map(|&class| class == "first");
                let class = format!("{}{mark}", class.unwrap_or(&plain));
                all.push((layer, Drawn { outcome, working, class, is_before: side == 0, tip }));
            }
        }
        all.sort_by_key(|&(layer, _)| layer);
        all.into_iter().map(|(_, drawn)| drawn).collect()
    }

    fn legend(&self) -> Vec<(&'static str, &'static str)> {
        let has_knock_ons = self.groups.iter().any(|group| !group.knock_ons.is_empty());
        let entries = [
            ("first", "first cause"),
            ("knock", "knock-on"),
            ("plain before", "as in the ledger"),
            ("same", "unchanged"),
        ];
        entries
            .into_iter()
            .filter(|&(class, _)| !self.groups.is_empty() && (has_knock_ons || class != "knock"))
            .collect()
    }

    /// A run of the busiest line in its busiest hour.
    fn typical(&self, name: Option<&str>) -> Option<&'a Working> {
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

    /// The view of one run. Of the lines that cover most of it the one with most stations is
    /// taken, so that an express is seen among the stoppers.
    fn view(
        &self,
        (outcome, working): (&Outcome, &Working),
        group: Option<&'a Group>,
        options: &Options,
    ) -> Option<View<'a>> {
        let station = |call: usize| outcome.places[working.calls[call].place].station;
        let stations: BTreeSet<_> = (0..working.calls.len()).filter_map(station).collect();
        let own = working.live.and_then(|live| live.line);
        let lines = self
            .design
            .iter::<Line>()
            .filter(|(_, line)| options.line.as_ref().is_none_or(|name| *name == line.name));
        let corridors = lines.map(|(key, line)| (key, line, Corridor::along(line, self.design)));
        let (_, line, corridor) = corridors.max_by_key(|(key, _, corridor)| {
            let shared = corridor.mileposts().iter().filter(|it| stations.contains(&it.station));
            (shared.count(), corridor.mileposts().len(), Some(*key) == own)
        })?;
        let others =
            group.iter().flat_map(|group| &group.knock_ons).filter_map(|it| self.latest(it));
        let [from, own_end] = extent(working);
        let length = own_end.since(from).max(Ticks(20 * MINUTE.0));
        // Knock-on delays stretch the window, but not so far that the cause is lost in it.
        let to = others.map(|(_, it)| extent(it)[1]).fold(own_end, Tick::max).min(own_end + length);
        let margin =
            Ticks(length.0 / 8 + if group.is_some() { 5 * MINUTE.0 } else { 15 * MINUTE.0 });
        let window = [(from - margin).max(self.now.period()[0]), to + margin];
        let window = options.at.map_or(window, |at| [at, at + window[1].since(window[0])]);
        let station = group.and_then(|group| {
            let (outcome, working) = self.latest(&group.first)?;
            outcome.places[working.calls.get(group.first.call)?.place].station
        });
        Some(View { line, corridor, window, station, group })
    }

    fn scene(&self, view: &View<'_>, group: Option<usize>) -> Scene {
        let drawn = self.drawn(view.window);
        Scene {
            group,
            diagram: self.time_distance(view, &drawn),
            occupation: self.occupation(view, &drawn),
            spread: view.group.and_then(|group| self.spread(group)),
        }
    }
}

pub(crate) fn draw(
    design: &Design,
    (before, now): (Option<&Outcome>, &Outcome),
    groups: &[Group],
    options: &Options,
) -> Charts {
    let mut classes = BTreeMap::new();
    for (place, change) in groups.iter().flat_map(|group| group.changes().enumerate()) {
        let workings = (0..2).filter_map(|side| Some((side, change.workings[side]?)));
        classes
            .extend(workings.map(|working| (working, if place == 0 { "first" } else { "knock" })));
    }
    let calendar = Calendar { first_weekday: design.company().first_weekday };
    let subject = Subject { design, calendar, outcomes: [before, Some(now)], now, groups, classes };
    let (mut scenes, mut shown) = (Vec::new(), BTreeSet::new());
    let is_chosen = options.line.is_some() || options.at.is_some();
    for (index, group) in groups.iter().enumerate().filter(|_| !is_chosen) {
        // A line's runs are much alike, so each kind of change to it is drawn once.
        if scenes.len() < MOST_SCENES && shown.insert((&group.first.trip, group.first.kind)) {
            let view = subject
                .latest(&group.first)
                .and_then(|run| subject.view(run, Some(group), options));
            scenes.extend(view.map(|view| subject.scene(&view, Some(index))));
        }
    }
    if scenes.is_empty() {
        let view = subject
            .typical(options.line.as_deref())
            .and_then(|run| subject.view((now, run), None, options));
        scenes.extend(view.map(|view| subject.scene(&view, None)));
    }
    Charts { scenes, lateness: subject.lateness() }
}
