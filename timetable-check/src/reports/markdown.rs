//! The report for a comment on a pull request.

use sim_deterministic::escape::printable;

use super::tally;
use super::text::details;
use crate::Verdict;

/// Services refuse a comment of much more than this many bytes.
const MOST_BYTES: usize = 60_000;

/// Text that is no markup, link or mention.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        if "\\`*_[]<>&|~#!$".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped.replace('@', "@&#8203;").replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
}

fn section(verdict: &Verdict) -> String {
    let (word, name, summary) =
        (verdict.standing().name(), escaped(&verdict.name()), escaped(&verdict.summary()));
    let mut text = format!("\n**{word}** {name}: {summary}\n\n");
    for line in details(verdict) {
        let words = line.trim_start();
        text += &format!("{}- {}\n", &line[..line.len() - words.len()], escaped(words));
    }
    text.extend(verdict.complaint().map(|it| format!("\n> {}\n", escaped(&it))));
    text
}

/// A heading, and each world that has something to say. Those that need attention come first.
pub fn markdown(verdicts: &[Verdict]) -> String {
    let mut text = format!("### Timetable check\n\n{}\n", tally(verdicts));
    let is_quiet =
        |it: &Verdict| it.standing().is_good() && it.groups.is_empty() && it.findings.is_empty();
    let mut shown: Vec<&Verdict> =
        verdicts.iter().filter(|it| verdicts.len() == 1 || !is_quiet(it)).collect();
    shown.sort_by_key(|it| it.standing().is_good());
    for (place, section) in shown.iter().map(|it| section(it)).enumerate() {
        if text.len() + section.len() > MOST_BYTES {
            return text
                + &format!(
                    "\nThere is no room for the other {}, which `--html` shows.\n",
                    shown.len() - place
                );
        }
        text += &section;
    }
    text
}
