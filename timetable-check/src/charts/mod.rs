//! The pictures of one world.
//!
//! `view` chooses the line and the time. `time_distance`, `platforms` and `delays` each draw on a
//! `canvas`. `diagram` draws traces, for the first of those and for the `studies` of conflicts and capacity.

mod canvas;
mod delays;
mod diagram;
mod platforms;
mod studies;
mod time_distance;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::units::Tick;

pub(crate) use self::canvas::{Figure, STYLE};
pub(crate) use self::studies::{capacity, conflicts};
use self::view::View;
use crate::Options;
use crate::changes::{Change, Group};
use crate::check::Part;
use crate::describe::{Calendar, HOUR};
use crate::outcome::{Outcome, Working};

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
    parts: &'a [Part],
    calendar: Calendar,
    /// Before, if there is a ledger, and after.
    outcomes: [Option<&'a Outcome>; 2],
    now: &'a Outcome,
    groups: &'a [Group],
}

/// What a run is to a picture. Later roles are drawn over earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// No run has changed.
    Alone,
    Same,
    Other,
    KnockOn,
    First,
}

/// A working as it is to be drawn.
struct Drawn<'a> {
    outcome: &'a Outcome,
    working: &'a Working,
    role: Role,
    is_before: bool,
    tip: String,
}

impl Role {
    fn of_place_in_group(place: usize) -> Self {
        if place == 0 { Self::First } else { Self::KnockOn }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Alone | Self::Other => "run",
            Self::Same => "same",
            Self::KnockOn => "knock",
            Self::First => "first",
        }
    }
}

impl Drawn<'_> {
    fn class(&self) -> String {
        format!("{}{}", self.role.class(), if self.is_before { " before" } else { "" })
    }
}

/// The class and the words of each of these roles that needs explaining.
fn legend(roles: impl Iterator<Item = Role>) -> Vec<(&'static str, &'static str)> {
    let entry = |role: Role| {
        let words = match role {
            Role::Alone => return None,
            Role::Same => "unchanged",
            Role::Other => "other changes",
            Role::KnockOn => "knock-on",
            Role::First => "first cause",
        };
        Some((role.class(), words))
    };
    roles.collect::<BTreeSet<_>>().into_iter().rev().filter_map(entry).collect()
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

    /// Every working of today, and as it was if it has changed, with the view's own on top.
    fn drawn(&self, view: &View<'_>) -> Vec<Drawn<'a>> {
        let mut roles = BTreeMap::new();
        for group in self.groups {
            let is_own = view.group.is_none_or(|own| std::ptr::eq(own, group));
            for (place, change) in group.changes().enumerate() {
                let role = if is_own { Role::of_place_in_group(place) } else { Role::Other };
                roles
                    .extend((0..2).filter_map(|side| Some(((side, change.workings[side]?), role))));
            }
        }
        let plain = if self.groups.is_empty() { Role::Alone } else { Role::Same };
        let mut all = Vec::new();
        for (side, outcome) in (0..2).filter_map(|side| Some((side, self.outcomes[side]?))) {
            for (index, working) in outcome.workings.iter().enumerate() {
                let role = roles.get(&(side, index)).copied().or((side == 1).then_some(plain));
                let [from, to] = extent(working);
                let is_near = from <= view.window[1] + HOUR && to >= view.window[0];
                all.extend(role.filter(|_| is_near).map(|role| {
                    let words = if side == 0 { ", in the ledger" } else { "" };
                    let tip = format!("{} ({}){words}", working.name, self.calendar.moment(from));
                    Drawn { outcome, working, role, is_before: side == 0, tip }
                }));
            }
        }
        all.sort_by_key(|drawn| drawn.role);
        all
    }

    fn scene(&self, view: &View<'_>, group: Option<usize>) -> Scene {
        let drawn = self.drawn(view);
        Scene {
            group,
            diagram: self.time_distance(view, &drawn),
            occupation: self.occupation(view, &drawn),
            spread: self.spread(view),
        }
    }
}

pub(crate) fn draw(
    (parts, calendar): (&[Part], Calendar),
    (before, now): (Option<&Outcome>, &Outcome),
    groups: &[Group],
    options: &Options,
) -> Charts {
    let subject = Subject { parts, calendar, outcomes: [before, Some(now)], now, groups };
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
