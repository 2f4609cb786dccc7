//! A diff, as text and as JSON.

use replay::{Diff, Entry, Machine};
use serde_json::{Value, json};

use crate::commands::recordings::{Lines, log, moment};
use crate::report::{Failure, Report};

/// How many differences the text form shows.
const LISTED: usize = 40;
const LETTERS: [&str; 2] = ["a", "b"];

/// A diff, and whom it is between.
pub(super) struct Compared {
    pub(super) diff: Diff,
    /// Peers or files.
    pub(super) names: [String; 2],
    /// Only a report has these, and it may lack the second.
    pub(super) machines: [Option<Machine>; 2],
}

impl Compared {
    /// Both sides' commands as one list, each with the letter of its side if only one has it.
    fn commands(&self) -> Vec<(&Entry, Option<&'static str>)> {
        let [a, b] = &self.diff.commands;
        let (mut merged, mut only_b) = (Vec::new(), b.iter().collect::<Vec<_>>());
        for entry in a {
            let twin = only_b
                .iter()
                .position(|other| (other.tick, &other.what) == (entry.tick, &entry.what));
            merged.push((entry, twin.map(|twin| only_b.remove(twin)).is_none().then_some("a")));
        }
        merged.extend(only_b.into_iter().map(|entry| (entry, Some("b"))));
        merged.sort_by_key(|(entry, _)| entry.tick);
        // A full list has lost its oldest, so the other's may lack a twin for that reason alone.
        let shared = merged.iter().position(|(_, side)| side.is_none());
        merged.split_off(shared.filter(|_| a.len().max(b.len()) == Diff::COMMANDS).unwrap_or(0))
    }

    /// Which side a clean re-run agrees with, as a word and as a sentence.
    fn verdict(&self) -> Option<(&'static str, String)> {
        let [a, b] = &self.names;
        let (side, words) = match self.diff.rerun_agrees {
            [None, None] => return None,
            [Some(true), Some(true)] => {
                ("both", "agrees with each, so they had other commands or another start".into())
            }
            [Some(false), Some(false)] => {
                ("neither", "agrees with neither, so suspect this machine or this build too".into())
            }
            [Some(true), Some(false)] => ("a", format!("agrees with {a}, and not with {b}")),
            [Some(false), Some(true)] => ("b", format!("agrees with {b}, and not with {a}")),
            [Some(true), None] => ("a", format!("agrees with {a}")),
            [None, Some(true)] => ("b", format!("agrees with {b}")),
            [Some(false), None] => ("not a", format!("does not agree with {a}")),
            [None, Some(false)] => ("not b", format!("does not agree with {b}")),
        };
        Some((side, format!("A clean re-run {words}.")))
    }

    pub(super) fn text(&self) -> Result<Report, Failure> {
        let (mut lines, diff) = (Lines::default(), &self.diff);
        for (side, letter) in LETTERS.iter().enumerate() {
            let machine = self.machines[side].as_ref().map(
                |Machine { version, system, cpu, kernel, .. }| {
                    let role = ["outvoted", "standing"][side];
                    format!(" ({role}): Interlock {version}, {system}, {cpu}, {kernel} kernel")
                },
            );
            lines.print(&format!("{letter}: {}{}", self.names[side], machine.unwrap_or_default()));
        }
        lines.print("");
        lines.print(&match diff.tick {
            None => format!("They are the same at {}.", moment(diff.compared_at)),
            // Two worlds have no history, which also leaves nothing to run again.
            Some(tick) if diff.rerun_agrees == [None, None] && tick == diff.compared_at => {
                format!("They differ at {}.", moment(tick))
            }
            Some(tick) if tick == diff.compared_at => {
                format!("They first differ at {}.", moment(tick))
            }
            Some(tick) => {
                format!("They first differ at {}. At {}:", moment(tick), moment(diff.compared_at))
            }
        });
        let listed = &diff.differences[..diff.differences.len().min(LISTED)];
        for object in
            listed.chunk_by(|one, next| (&one.id, &one.object) == (&next.id, &next.object))
        {
            lines.print(&format!("  {}", object[0].object));
            for difference in object {
                let [a, b] = &difference.values;
                lines.print(&format!("    {}: {a} in a, {b} in b", difference.field));
            }
        }
        if let more @ 1.. = (diff.differences.len() - listed.len()) as u64 + diff.unlisted {
            lines.print(&format!("  and {more} more, which --json lists"));
        }
        if let commands @ [_, ..] = &self.commands()[..] {
            lines.print("");
            lines.print("The commands just before:");
            for (entry, side) in commands {
                let side = side.map(|side| format!(" (only in {side})")).unwrap_or_default();
                lines.print(&format!("  {}{side}", log::in_words(entry)));
            }
        }
        let verdict = self.verdict().map(|(_, sentence)| sentence);
        for (place, sentence) in verdict.iter().chain(&diff.remarks).enumerate() {
            if place == 0 {
                lines.print("");
            }
            lines.print(sentence);
        }
        lines.finish()
    }

    pub(super) fn json(&self) -> Report {
        let diff = &self.diff;
        let differences = diff.differences.iter().map(|found| {
            let [a, b] = &found.values;
            json!({ "object": found.object, "field": found.field, "a": a, "b": b, "id": found.id })
        });
        let commands = self.commands().into_iter().map(|(entry, side)| {
            let mut entry = log::in_json(entry);
            entry["side"] = side.unwrap_or("both").into();
            entry
        });
        let machines = self.names.iter().zip(&self.machines).filter_map(|(peer, machine)| {
            let Machine { version, system, cpu, kernel, .. } = machine.as_ref()?;
            Some(json!({ "peer": peer, "version": version, "system": system, "cpu": cpu, "kernel": kernel }))
        });
        let outvoted = self.machines[0].iter().map(|_| self.names[0].as_str());
        Report::default()
            .with("a", self.names[0].as_str())
            .with("b", self.names[1].as_str())
            .with("tick", diff.tick.map(|tick| tick.0))
            .with("compared_at", diff.compared_at.0)
            .with("differences", differences.collect::<Value>())
            .with("unlisted", diff.unlisted)
            .with("commands", commands.collect::<Value>())
            .with("rerun_agrees_with", self.verdict().map(|(side, _)| side))
            .with("peers", outvoted.collect::<Value>())
            .with("machines", machines.collect::<Value>())
            .with("remarks", diff.remarks.as_slice())
    }
}
