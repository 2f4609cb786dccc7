//! How two outcomes differ: one change for each run, and which changes follow from which.
//!
//! `pairing` matches the runs, `difference` says how each pair differs, and `causes` finds the
//! train that brought that about. `fleet` counts the trains.

mod causes;
mod difference;
mod fleet;
mod pairing;

use std::collections::BTreeMap;

use sim_deterministic::design::Design;
use sim_deterministic::units::{Tick, Ticks};

pub(crate) use self::fleet::{compare_fleets, settled};
pub(crate) use self::pairing::partners;
use crate::describe::{Calendar, SECOND};
use crate::outcome::{Outcome, Working, WorkingId};

/// First causes are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Replanned,
    Added,
    Removed,
    /// It no longer makes a call, or now makes one that it did not.
    Unfinished,
    Retimed,
    Replatformed,
    /// More trains are needed, which is a change to no one run.
    Fleet,
}

pub(crate) struct Change {
    pub(crate) kind: Kind,
    /// The run's index before and after.
    pub(crate) workings: [Option<usize>; 2],
    /// The run's own name, which for an import is its trip id.
    pub(crate) trip: String,
    /// Its name, and its time if others share that.
    pub(crate) run: String,
    pub(crate) departure: Tick,
    /// The call that shows the change best.
    pub(crate) stop: String,
    pub(crate) station: String,
    pub(crate) call: usize,
    pub(crate) delta: Ticks,
    /// The latest that it now arrives anywhere, against its timetable.
    pub(crate) late: Option<Ticks>,
    /// As in `reaches Millbrae 42 s later`.
    pub(crate) effect: String,
    /// As in `held at signal S12 by run 305`.
    pub(crate) cause: String,
    /// The run that the cause names, by its index before and after.
    culprit: [Option<usize>; 2],
    /// The run was as before up to the first of these, and differs by the second.
    onset: [Tick; 2],
}

/// A change that no other brought about, and those that follow from it, in order of time.
pub(crate) struct Group {
    pub(crate) first: Change,
    pub(crate) knock_ons: Vec<Change>,
}

struct Comparison<'a> {
    outcomes: [&'a Outcome; 2],
    design: &'a Design,
    calendar: Calendar,
    /// Times that move by no more than this are as they were.
    tolerance: Ticks,
    /// For each name, the most runs that bear it in either outcome.
    namesakes: BTreeMap<&'a str, usize>,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Replanned => "replanned",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Unfinished => "unfinished",
            Self::Retimed => "retimed",
            Self::Replatformed => "replatformed",
            Self::Fleet => "fleet",
        }
    }

    /// Whether the timetable itself says something else.
    pub(crate) fn is_planned(self) -> bool {
        self <= Self::Removed || self == Self::Fleet
    }
}

impl Change {
    pub(crate) fn sentence(&self) -> String {
        match self.kind.is_planned() {
            true => format!("{} {}", self.run, self.effect),
            false => format!("{} {}, {}", self.run, self.effect, self.cause),
        }
    }
}

/// Takes out the changes of less than a second, and counts them, unless there are no others.
/// A signal that is moved brings dozens, which would bury the one that matters.
pub(crate) fn set_slight_aside(groups: &mut Vec<Group>) -> usize {
    let is_slight = |it: &Change| it.kind == Kind::Retimed && it.delta.0.abs() < SECOND.0;
    let count = |groups: &[Group]| groups.iter().flat_map(Group::changes).count();
    let all = count(groups);
    if !groups.iter().flat_map(Group::changes).all(is_slight) {
        groups.iter_mut().for_each(|group| group.knock_ons.retain(|change| !is_slight(change)));
        groups.retain(|group| !is_slight(&group.first) || !group.knock_ons.is_empty());
    }
    all - count(groups)
}

impl Group {
    pub(crate) fn changes(&self) -> impl Iterator<Item = &Change> {
        [&self.first].into_iter().chain(&self.knock_ons)
    }
}

impl Comparison<'_> {
    fn label(&self, working: &Working) -> String {
        let (name, time) = (&working.name, self.calendar.moment(working.departure()));
        match self.namesakes[name.as_str()] {
            _ if name.is_empty() => format!("the run of {time}"),
            1 if !working.is_of_line => format!("run {name}"),
            _ => format!("run {name} ({time})"),
        }
    }

    /// The words for a run of one outcome, and its index there.
    fn other(&self, side: usize, id: Option<WorkingId>) -> (String, [Option<usize>; 2]) {
        let (outcome, mut indices) = (self.outcomes[side], [None; 2]);
        indices[side] = id.and_then(|id| outcome.find(id));
        let label = indices[side].map(|index| self.label(&outcome.workings[index]));
        (label.unwrap_or_else(|| "an empty train".to_owned()), indices)
    }
}

/// For each change, the first cause that it goes back to.
fn roots(changes: &[Change], outcomes: [&Outcome; 2]) -> Vec<usize> {
    let mut of_working = BTreeMap::new();
    for (index, change) in changes.iter().enumerate() {
        let sides = (0..2).filter_map(|side| Some((side, change.workings[side]?)));
        of_working.extend(sides.map(|working| (working, index)));
    }
    // A train that comes late from its last run is often held as well, by runs that are as they were.
    let last_run = |change: &Change| {
        let [old, new] = [0, 1].map(|side| Some(&outcomes[side].workings[change.workings[side]?]));
        let starts_otherwise = old?.calls[0].actual[0] != new?.calls[0].actual[0];
        let last = new?.after.filter(|_| starts_otherwise && !change.kind.is_planned())?;
        of_working.get(&(1, outcomes[1].find(last)?))
    };
    let parent = |index: usize| {
        let change = &changes[index];
        let culprit = (0..2).find_map(|side| of_working.get(&(side, change.culprit[side]?)));
        let &parent = culprit.or_else(|| last_run(change))?;
        // A run that was still as before cannot have been the cause.
        (changes[parent].onset[0] <= change.onset[1]).then_some(parent)
    };
    let mut roots: Vec<Option<usize>> = vec![None; changes.len()];
    let mut is_seen = vec![false; changes.len()];
    for start in 0..changes.len() {
        let (mut chain, mut at) = (Vec::new(), start);
        let root = loop {
            if let Some(root) = roots[at] {
                break root;
            }
            if std::mem::replace(&mut is_seen[at], true) {
                // Of runs that hold each other up, the first to change started it.
                let ring = chain.iter().copied().skip_while(|&member| member != at);
                break ring.min_by_key(|&member: &usize| changes[member].onset[1]).unwrap_or(at);
            }
            chain.push(at);
            match parent(at) {
                Some(next) => at = next,
                None => break at,
            }
        };
        chain.into_iter().for_each(|member| roots[member] = Some(root));
    }
    roots.into_iter().flatten().collect()
}

/// Every run that differs. `before` must have adopted the places of `after`, whose design this is.
pub(crate) fn compare(
    before: &Outcome,
    after: &Outcome,
    (design, calendar): (&Design, Calendar),
    tolerance: Ticks,
) -> Vec<Group> {
    let mut namesakes: BTreeMap<&str, usize> = BTreeMap::new();
    for outcome in [before, after] {
        let mut names: Vec<&str> = outcome.workings.iter().map(|it| it.name.as_str()).collect();
        names.sort_unstable();
        for same in names.chunk_by(|a, b| a == b) {
            let count = namesakes.entry(same[0]).or_default();
            *count = same.len().max(*count);
        }
    }
    let comparison =
        Comparison { outcomes: [before, after], design, calendar, tolerance, namesakes };
    let mut is_new = vec![true; after.workings.len()];
    let mut changes = Vec::new();
    for (old, new) in pairing::partners(before, after).into_iter().enumerate() {
        new.into_iter().for_each(|new| is_new[new] = false);
        changes.extend(match new {
            Some(new) => comparison.difference([old, new]),
            None => Some(comparison.removed(old)),
        });
    }
    changes.extend((0..is_new.len()).filter(|&new| is_new[new]).map(|new| comparison.added(new)));
    changes.sort_by_cached_key(|it| (it.onset[1], it.trip.clone(), it.departure));

    let roots = roots(&changes, [before, after]);
    let (firsts, knock_ons): (Vec<_>, Vec<_>) =
        changes.into_iter().enumerate().partition(|&(index, _)| roots[index] == index);
    let mut groups: BTreeMap<usize, Group> = (firsts.into_iter())
        .map(|(index, first)| (index, Group { first, knock_ons: Vec::new() }))
        .collect();
    for (index, change) in knock_ons {
        groups.entry(roots[index]).and_modify(|group| group.knock_ons.push(change));
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    // What was planned is listed in order of time, and the rest by its size in whole seconds.
    groups.sort_by_key(|Group { first, .. }| {
        (first.kind, if first.kind == Kind::Retimed { -first.delta.0.abs() / 100 } else { 0 })
    });
    groups
}
