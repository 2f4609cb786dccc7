//! Which of a ledger's runs is which of today's.

use std::collections::{BTreeMap, VecDeque};

use sim_deterministic::units::Ticks;

use crate::describe::{DAY, HOUR};
use crate::outcome::{Outcome, Working};

/// A line's run that has moved further than this is one run removed and another added.
const LINE_REACH: Ticks = HOUR;
/// The same for a run with its own times, which may come round again each day.
const RUN_REACH: Ticks = Ticks(DAY.0 - 2 * HOUR.0);

struct Pairing<'a> {
    outcomes: [&'a Outcome; 2],
    /// For each working before, the one that it is after.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// How far a run with its own times may have moved.
    reach: Ticks,
}

impl<'a> Pairing<'a> {
    /// The workings of each outcome that have no partner yet, grouped by `key` and by rising start.
    fn left_over<K: Ord>(
        &self,
        key: impl Fn(&'a Outcome, &'a Working) -> Option<K>,
    ) -> Vec<[VecDeque<usize>; 2]> {
        let mut groups: BTreeMap<K, [VecDeque<usize>; 2]> = BTreeMap::new();
        for (side, outcome) in self.outcomes.into_iter().enumerate() {
            let is_free = |&index: &usize| match side {
                0 => self.partners[index].is_none(),
                _ => !self.is_taken[index],
            };
            let mut free: Vec<usize> = (0..outcome.workings.len()).filter(is_free).collect();
            free.sort_by_key(|&index| outcome.workings[index].id.start);
            for index in free {
                if let Some(key) = key(outcome, &outcome.workings[index]) {
                    groups.entry(key).or_default()[side].push_back(index);
                }
            }
        }
        groups.into_values().collect()
    }

    /// Pairs workings that share `key`, each with the nearest in time that keeps their order.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(&'a Outcome, &'a Working) -> Option<K>) {
        let [before, after] = self.outcomes.map(|outcome| &outcome.workings);
        let gap = |old: usize, new: usize| after[new].id.start.since(before[old].id.start).0;
        for [mut olds, mut news] in self.left_over(key) {
            while let (Some(&old), Some(&new)) = (olds.front(), news.front()) {
                let reach = if before[old].is_of_line { LINE_REACH } else { self.reach };
                let apart = gap(old, new);
                // The earlier of the two may have a nearer rival behind it.
                let (rival, earlier) = match apart > 0 {
                    true => (olds.get(1).map(|&next| gap(next, new)), &mut olds),
                    false => (news.get(1).map(|&next| gap(old, next)), &mut news),
                };
                if apart.abs() > reach.0 || rival.is_some_and(|rival| rival.abs() < apart.abs()) {
                    earlier.pop_front();
                    continue;
                }
                (self.partners[old], self.is_taken[new]) = (Some(new), true);
                olds.pop_front();
                news.pop_front();
            }
        }
    }
}

/// For each working before, its index after, unless it has been removed.
pub(crate) fn partners(before: &Outcome, after: &Outcome) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        outcomes: [before, after],
        partners: vec![None; before.workings.len()],
        is_taken: vec![false; after.workings.len()],
        reach: RUN_REACH,
    };
    let stations = |outcome: &Outcome, working: &Working| -> Vec<_> {
        working.calls.iter().map(|call| outcome.places[call.place].station).collect()
    };
    let times =
        |working: &Working| -> Vec<_> { working.calls.iter().map(|call| call.planned).collect() };
    pairing.pair_by(|outcome, working| Some((working.id, stations(outcome, working))));
    // Ids are often dealt out afresh with each edition of a feed.
    let paired = pairing.partners.iter().flatten().count();
    pairing.pair_by(|outcome, working| Some((times(working), stations(outcome, working))));
    let has_new_ids = pairing.partners.iter().flatten().count() > paired;
    pairing.pair_by(|_, working| Some(working.id));
    pairing.pair_by(|outcome, working| {
        working.is_of_line.then(|| (working.id.start, stations(outcome, working)))
    });
    pairing.pair_by(|_, working| Some(&working.name));
    if has_new_ids {
        pairing.reach = LINE_REACH;
        pairing.pair_by(|outcome, working| Some(stations(outcome, working)));
    }
    pairing.partners
}
