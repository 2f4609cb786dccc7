//! The report for a terminal or a log.

use sim_deterministic::escape::printable;

use super::{entries, tally};
use crate::Verdict;
use crate::describe::counted;
use crate::findings::Finding;
use crate::stuck::StuckTrain;

/// How many first causes or stuck trains, and knock-on changes under each cause, are listed.
const FIRSTS: usize = 20;
const KNOCK_ONS: usize = 8;

/// The changes, with those that follow from another set in under it.
pub(super) fn changes(verdict: &Verdict) -> Vec<String> {
    let (entries, mut lines) = (entries(verdict), Vec::new());
    for entry in entries.iter().take(FIRSTS) {
        let knock_ons = &entry.group.knock_ons;
        lines.push(entry.group.first.sentence());
        lines.extend(knock_ons.iter().take(KNOCK_ONS).map(|it| format!("  so {}", it.sentence())));
        if let Some(more @ 1..) = knock_ons.len().checked_sub(KNOCK_ONS) {
            lines.push(format!("  and {}", counted(more, "more knock-on change")));
        }
        lines.extend(entry.likewise(verdict).map(|words| format!("  {words}")));
    }
    if let Some(rest @ [_, ..]) = entries.get(FIRSTS..) {
        let more = rest.iter().map(|entry| 1 + entry.alike.len()).sum();
        lines.push(format!("and {}, which --json lists", counted(more, "more first cause")));
    }
    lines
}

/// The stuck trains.
pub(super) fn stuck(verdict: &Verdict) -> Vec<String> {
    let listed = verdict.stuck.iter().take(FIRSTS).map(StuckTrain::sentence);
    let more = verdict.stuck.len().checked_sub(FIRSTS).filter(|&more| more > 0);
    let more =
        more.map(|it| format!("and {}, which --json lists", counted(it, "more stuck train")));
    listed.chain(more).collect()
}

/// The findings, the new ones first.
pub(super) fn findings(verdict: &Verdict, most: usize) -> Vec<String> {
    let more = verdict.findings.len().checked_sub(most).filter(|&more| more > 0);
    let more = more.map(|it| format!("and {}, which --json lists", counted(it, "more finding")));
    verdict.findings.iter().take(most).map(Finding::sentence).chain(more).collect()
}

/// A world's stuck trains, changes, findings, expectations and notes.
pub(super) fn details(verdict: &Verdict) -> Vec<String> {
    let judgements = verdict.expectations.iter().map(|judgement| match judgement.is_met() {
        true => format!("met: {}", judgement.sentence()),
        false => format!("MISSED: {} [{}]", judgement.sentence(), judgement.place),
    });
    let notes = verdict.notes.iter().map(|note| format!("note: {note}"));
    [stuck(verdict), changes(verdict), findings(verdict, FIRSTS), judgements.chain(notes).collect()]
        .concat()
}

/// Each world with its details, and then a count.
pub fn text(verdicts: &[Verdict]) -> String {
    let mut lines = Vec::new();
    for verdict in verdicts {
        let (standing, word) = (verdict.standing(), verdict.standing().name());
        let word = if standing.is_good() { word.to_owned() } else { word.to_uppercase() };
        lines.push(format!("{word:7}  {}: {}", verdict.name(), verdict.summary()));
        lines.extend(details(verdict).iter().map(|line| format!("  {line}")));
    }
    lines.push(tally(verdicts));
    lines.iter().map(|line| printable(line) + "\n").collect()
}
