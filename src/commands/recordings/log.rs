//! `replay log`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use replay::{Entry, EntryKind};
use serde_json::{Value, json};
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Tick, Ticks};

use super::{Lines, open_checked};
use crate::report::{Failure, Report, say};
use crate::time::{self, clock};

#[derive(Args)]
pub(crate) struct Log {
    /// The recording
    recording: PathBuf,
    /// Only from this time on, counted from tick 0
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    from: Option<Ticks>,
    /// Only up to this time
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    to: Option<Ticks>,
    /// Only what this player did. It may be given several times
    #[arg(long, value_name = "NAME")]
    player: Vec<String>,
    /// Only entries of these kinds
    #[arg(long, value_delimiter = ',')]
    kind: Vec<KindName>,
    /// Only commands that were refused
    #[arg(long)]
    refused: bool,
    /// Only entries that hold this text, such as a train's name, in any case
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum KindName {
    /// Edits, applied or refused
    Command,
    /// Coming, going, and running the game
    Session,
    /// What was said
    Chat,
    /// Desyncs, and going on from another peer's world
    Desync,
}

fn kind_of(entry: &Entry) -> KindName {
    match entry.kind {
        EntryKind::Command => KindName::Command,
        EntryKind::Chat => KindName::Chat,
        EntryKind::Desync => KindName::Desync,
        _ => KindName::Session,
    }
}

impl Log {
    fn wants(&self, entry: &Entry) -> bool {
        let is_by = |name: &String| name.to_lowercase() == entry.who.to_lowercase();
        let holds = |text: &String| in_words(entry).to_lowercase().contains(&text.to_lowercase());
        (self.player.is_empty() || self.player.iter().any(is_by))
            && (self.kind.is_empty() || self.kind.contains(&kind_of(entry)))
            && (!self.refused || entry.refused.is_some())
            && self.find.as_ref().is_none_or(holds)
    }
}

pub(super) fn in_words(entry @ Entry { tick, who, what, .. }: &Entry) -> String {
    let action = match (&entry.refused, entry.kind) {
        (Some(why), _) => format!("{who} would have {what}, but {why}"),
        (None, EntryKind::Chat) => format!("<{who}> {what}"),
        (None, _) => format!("{who} {what}"),
    };
    format!("{}  {action}", clock(*tick))
}

pub(super) fn in_json(entry: &Entry) -> Value {
    json!({
        "tick": entry.tick.0,
        "time": clock(entry.tick),
        "kind": kind_of(entry).to_possible_value().map(|kind| kind.get_name().to_owned()),
        "who": entry.who,
        "what": entry.what,
        "refused": entry.refused,
    })
}

pub(super) fn log(arguments: &Log, json: bool) -> Result<Report, Failure> {
    let from = Tick(0) + arguments.from.unwrap_or_default();
    let to = arguments.to.map_or(LAST_TICK, |to| Tick(0) + to);
    if from > to {
        return Err(Failure::input("--from is later than --to"));
    }
    let recording = open_checked(&arguments.recording)?;
    let (mut entries, mut lines, mut is_empty) = (Vec::new(), Lines::default(), true);
    let logged = recording.log(from..=to, &mut |entry| {
        if arguments.wants(&entry) {
            is_empty = false;
            if json { entries.push(in_json(&entry)) } else { lines.print(&in_words(&entry)) }
        }
    });
    logged.map_err(|error| Failure::file("read", &arguments.recording, error))?;
    if json {
        return Ok(Report::default()
            .with("entries", entries)
            .with("truncated", recording.is_truncated()));
    }
    if is_empty {
        say("there are no such entries");
    }
    lines.finish()
}
