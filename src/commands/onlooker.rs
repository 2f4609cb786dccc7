//! The terminal's side of a world that runs: progress and calls as it goes, and a report at the end.

use std::io;
use std::path::Path;

use game_loop::{Totals, Watcher};
use serde_json::json;
use sim_deterministic::design::Kind;
use sim_deterministic::units::Tick;
use sim_deterministic::{Headcount, Kernel, MadeCall, World};

use crate::calls::CallsFile;
use crate::progress::Progress;
use crate::report::{Failure, Report};
use crate::time::clock;
use crate::words;

/// Shows progress and notices, and writes down calls.
pub(super) struct Onlooker {
    progress: Progress,
    calls: Option<CallsFile>,
    start: Tick,
    until: Option<Tick>,
}

impl Watcher for Onlooker {
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> io::Result<()> {
        let from_start = |tick: Tick| tick.since(self.start).0.unsigned_abs();
        self.progress
            .show(from_start(world.tick()), self.until.map(from_start), || clock(world.tick()));
        let Some(file) = &mut self.calls else {
            return Ok(());
        };
        let written = calls.iter().try_for_each(|call| file.add(call, world.design()));
        written.map_err(|error| io::Error::other(format!("cannot write the calls: {error}")))
    }

    fn notice(&mut self, text: &str) {
        self.progress.say(text);
    }
}

impl Onlooker {
    /// `calls` is where the calls are to be written.
    pub(super) fn new(
        world: &World,
        until: Option<Tick>,
        calls: Option<&Path>,
    ) -> Result<Self, Failure> {
        let calls = calls.map(CallsFile::create).transpose()?;
        Ok(Self { progress: Progress::new("running"), calls, start: world.tick(), until })
    }

    /// Writes the calls, and says how the world ended.
    pub(super) fn report(
        self,
        world: &mut World,
        (totals, kernel): (Totals, Kernel),
        failures: Vec<Failure>,
    ) -> Report {
        let unwritten = self.calls.and_then(|calls| calls.finish().err());
        let stuck = world.stuck();
        let report = Report::default()
            .with("tick", world.tick().0)
            .with("frames", totals.frames)
            .with("hash", world.hash().to_string())
            .with("outcome_hash", world.outcome_hash().to_string())
            .with("kernel", kernel.name())
            .with("trains", world.design().count(Kind::Train))
            .with("calls", totals.calls)
            .with("calls_missed", world.calls_missed(self.start, &stuck))
            .with("commands", totals.commands)
            .with("rejected", totals.rejected)
            .with("deadlocks", words::deadlocks(world))
            .with("stuck", words::stuck(&stuck, world));
        with_business(report, world).failing(failures).failing(unwritten)
    }
}

/// Adds the passengers and the money, for a world that has them or has had them.
fn with_business(report: Report, world: &World) -> Report {
    let Headcount { spawned, delivered, gave_up, travelling } = world.headcount();
    if world.design().company().passengers.is_none() && spawned == 0 {
        return report;
    }
    let passengers = json!({
        "spawned": spawned, "delivered": delivered, "gave_up": gave_up, "travelling": travelling
    });
    let [balance, fares, costs] = [world.balance(), world.figures().fares, world.figures().costs]
        .map(|money| money.0 as f64 / 100.0);
    let money = json!({ "balance": balance, "fares": fares, "costs": costs });
    report.with("passengers", passengers).with("money", money)
}
