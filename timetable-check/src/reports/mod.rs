//! Verdicts as text, JSON, JUnit, Markdown, HTML and SVG, and `studies` as the same kind of `page`.
//!
//! There is one module for each form. This one groups the changes that read alike, for all of them.

mod html;
mod json;
mod junit;
mod markdown;
mod page;
mod studies;
mod text;

pub use html::html;
pub use json::json;
pub use junit::junit;
pub use markdown::markdown;
pub use studies::{capacity_page, comparison_page, conflicts_page};
pub use text::text;

use crate::Verdict;
use crate::changes::Group;
use crate::describe::counted;

/// The first diagram of the first world that has changed, or else of the first that has one.
pub fn svg(verdicts: &[Verdict]) -> Option<String> {
    let drawn = verdicts.iter().filter_map(|it| Some((it, it.charts.scenes.first()?)));
    let (_, scene) = drawn.min_by_key(|(verdict, _)| verdict.groups.is_empty())?;
    Some(scene.diagram.svg(true))
}

/// As in `3 worlds: 2 passed, 1 failed`.
fn tally(verdicts: &[Verdict]) -> String {
    let count = |word| verdicts.iter().filter(|it| it.standing().name() == word).count();
    let counts = [
        ("passed", "passed"),
        ("blessed", "blessed"),
        ("failed", "failed"),
        ("error", "could not be checked"),
    ];
    let counts = counts.into_iter().filter(|&(name, _)| count(name) > 0);
    let counts: Vec<String> =
        counts.map(|(name, words)| format!("{} {words}", count(name))).collect();
    match verdicts.len() {
        0 => "this shard has no work".to_owned(),
        worlds => format!("{}: {}", counted(worlds, "world"), counts.join(", ")),
    }
}

/// A first cause, standing for those of the same line that read alike.
struct Entry<'a> {
    index: usize,
    group: &'a Group,
    alike: Vec<&'a Group>,
}

impl Entry<'_> {
    /// Words for the runs that it stands for, if there are any.
    fn likewise(&self, verdict: &Verdict) -> Option<String> {
        let last = self.alike.iter().map(|group| group.first.departure).max()?;
        let (count, last) = (counted(self.alike.len(), "more run"), verdict.calendar.moment(last));
        let knock_ons = match self.alike.iter().map(|group| group.knock_ons.len()).sum() {
            0 => String::new(),
            count => format!(", with {}", counted(count, "knock-on change")),
        };
        Some(format!("likewise {count} of {}, up to {last}{knock_ons}", self.group.first.trip))
    }
}

/// One edit to a line changes each of its runs in the same way, which is said once.
fn entries(verdict: &Verdict) -> Vec<Entry<'_>> {
    let (mut entries, mut places) = (Vec::<Entry<'_>>::new(), std::collections::BTreeMap::new());
    for (index, group) in verdict.groups.iter().enumerate() {
        let first = &group.first;
        let place = *places
            .entry((&first.trip, first.kind, &first.stop, first.delta))
            .or_insert(entries.len());
        match entries.get_mut(place) {
            Some(entry) => entry.alike.push(group),
            None => entries.push(Entry { index, group, alike: Vec::new() }),
        }
    }
    entries
}
