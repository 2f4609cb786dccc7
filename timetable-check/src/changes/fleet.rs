//! Whether a feed needs more trains than it did.

use std::collections::BTreeMap;

use sim_deterministic::units::{Tick, Ticks};

use super::{Change, Group, Kind};
use crate::describe::counted;
use crate::ledger::Fleet;

/// A change for each type of train that there must be more of. Those that there need be fewer of get a note.
pub(crate) fn compare_fleets([before, after]: [&Fleet; 2], notes: &mut Vec<String>) -> Vec<Group> {
    let mut totals: BTreeMap<&str, [u32; 2]> = BTreeMap::new();
    for (side, fleet) in [before, after].into_iter().enumerate() {
        for ((_, stock), count) in fleet {
            let total = &mut totals.entry(stock).or_default()[side];
            *total = total.saturating_add(*count);
        }
    }
    let group = |(stock, [was, is]): (&str, [u32; 2])| {
        let words = |more: &str| {
            format!(
                "needs {}: {is} of the type {stock}, where it needed {was}",
                counted(is.abs_diff(was) as usize, more)
            )
        };
        notes.extend((is < was).then(|| format!("the timetable {}", words("fewer train"))));
        let growth = |(key, &count): (&(String, String), &u32)| {
            count.saturating_sub(*before.get(key).unwrap_or(&0))
        };
        let ((line, _), _) =
            after.iter().filter(|it| it.0.1 == stock && is > was).max_by_key(|&it| growth(it))?;
        let first = Change {
            kind: Kind::Fleet,
            workings: [None; 2],
            trip: line.clone(),
            run: "the timetable".to_owned(),
            departure: Tick(0),
            stop: String::new(),
            station: String::new(),
            call: 0,
            delta: Ticks(0),
            late: None,
            effect: words("more train"),
            cause: "more trains are needed".to_owned(),
            culprit: [None; 2],
            onset: [Tick(0); 2],
        };
        Some(Group { first, knock_ons: Vec::new() })
    };
    totals.into_iter().filter_map(group).collect()
}

/// Today's totals, shared among the lines as nearly as can be as they were. Lines that pool their trains pass them
/// to and fro with any edit, which is no change to keep.
pub(crate) fn settled([before, after]: [&Fleet; 2]) -> Fleet {
    let mut fleet = before.clone();
    after.keys().for_each(|key| _ = fleet.entry(key.clone()).or_default());
    let mut lacking: BTreeMap<&str, i64> = BTreeMap::new();
    for (sign, counts) in [(-1, before), (1, after)] {
        counts.iter().for_each(|((_, stock), &count)| {
            *lacking.entry(stock).or_default() += sign * i64::from(count)
        });
    }
    for (key, count) in &mut fleet {
        let Some(lacking) = lacking.get_mut(&*key.1) else { continue };
        let own = i64::from(after.get(key).copied().unwrap_or(0)) - i64::from(*count);
        let change = own.clamp((*lacking).min(0), (*lacking).max(0));
        (*count, *lacking) = ((i64::from(*count) + change) as u32, *lacking - change);
    }
    fleet.retain(|_, count| *count > 0);
    fleet
}
