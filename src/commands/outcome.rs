//! The result that `run`, `play`, `host` and `join` print.

use game_loop::session::{GameReport, Outcome};
use game_loop::{Desync, DroppedEdit};
use serde_json::{Value, json};
use sim_deterministic::design::Kind;

use super::business::with_business;
use crate::calls::CallsFile;
use crate::describe;
use crate::report::{Failure, Report};

/// Writes the table of calls, and says how a session ended.
pub(super) fn report(outcome: Outcome, calls: Option<CallsFile>) -> Report {
    let Outcome { mut world, start, totals, folder, game, errors } = outcome;
    let unwritten = calls.and_then(|calls| calls.finish().err());
    let (hash, query) = (world.hash(), world.query());
    let stuck = query.stuck();
    let mut report = Report::default()
        .with("tick", world.tick().0)
        .with("frames", totals.frames)
        .with("hash", hash.to_string())
        .with("outcome_hash", query.outcome_hash().to_string())
        .with("kernel", query.kernel_name())
        .with("trains", world.design().count(Kind::Train))
        .with("calls", totals.calls)
        .with("calls_missed", query.calls_missed(start, &stuck) + totals.cancelled)
        .with("commands", totals.commands)
        .with("rejected", totals.rejected)
        .with("deadlocks", describe::deadlocks(&world))
        .with("stuck", describe::stuck(&stuck, &world));
    report = with_business(report, &world);
    if let Some(game) = game {
        report = with_game(report, game);
    }
    if let Some(folder) = folder {
        report = report.with("folder", folder.to_string_lossy());
    }
    report.failing(errors.into_iter().map(Failure::from)).failing(unwritten)
}

fn with_game(report: Report, game: GameReport) -> Report {
    let described = |Desync { tick, peers, report }: &Desync| {
        let report = report.as_ref().map(|path| path.to_string_lossy());
        json!({ "tick": tick.0, "peers": peers, "report": report })
    };
    let dropped = |DroppedEdit { what, why }| json!({ "what": what, "why": why });
    report
        .with("frames_compared", game.frames_compared)
        .with("bytes_sent", game.bytes_sent)
        .with("longest_pause_ms", game.longest_pause.as_millis() as u64)
        .with("lost", Vec::from_iter(game.lost))
        .with("reconnections", game.reconnections)
        .with("dropped_edits", Vec::from_iter(game.dropped_edits.into_iter().map(dropped)))
        .with("desyncs", game.desyncs.iter().map(described).collect::<Vec<Value>>())
}
