//! `replay info`.

use std::path::Path;

use replay::Marked;
use serde_json::json;

use super::open_checked;
use crate::report::{Failure, Report};
use crate::time::clock;

pub(super) fn info(path: &Path) -> Result<Report, Failure> {
    let recording = open_checked(path)?;
    let marked = |what: Marked| -> Vec<_> {
        let marks = recording.marks().iter().filter(|mark| mark.what == what);
        marks.map(|mark| json!({ "time": clock(mark.tick), "tick": mark.tick.0 })).collect()
    };
    Ok(Report::default()
        .with("format_version", recording.versions().format)
        .with("rules_version", recording.versions().rules)
        .with("from", clock(recording.first_tick()))
        .with("to", clock(recording.last_tick()))
        .with("first_tick", recording.first_tick().0)
        .with("tick", recording.last_tick().0)
        .with("truncated", recording.is_truncated())
        .with("frames", recording.frames())
        .with("commands", recording.commands())
        .with("keyframes", recording.keyframes().len())
        .with("bytes", recording.bytes())
        .with("keyframe_bytes", recording.keyframes().map(|(_, bytes)| bytes).sum::<u64>())
        .with("players", recording.players())
        .with("desyncs", marked(Marked::Desync))
        .with("resumptions", marked(Marked::Resumed)))
}
