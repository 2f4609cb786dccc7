//! What `run`, `host` and `join` do before and after their frames.

use std::io;
use std::path::Path;

use game_loop::{Stepper, Watcher};
use scenario::text::ScriptFile;
use serde_json::json;
use sim_deterministic::design::Kind;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Engine, Headcount, Kernel, MadeCall, World, limits};

use crate::arguments::{KernelName, Stepping};
use crate::calls::CallsFile;
use crate::files;
use crate::progress::Progress;
use crate::report::{Failure, Report};
use crate::script::Prepared;
use crate::time::clock;
use crate::words::deadlocks;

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

/// The tick at which `length` from now ends.
pub(super) fn end_after(world: &World, length: Ticks) -> Result<Tick, Failure> {
    let until = Some(world.tick() + length).filter(|&until| until <= limits::LAST_TICK);
    until.ok_or_else(|| Failure::input("a world lasts at most 100 years"))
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

impl Stepping {
    fn kernel(&self) -> Kernel {
        match self.kernel {
            KernelName::Auto => Kernel::Auto,
            KernelName::Portable => Kernel::Portable,
            KernelName::Reference => Kernel::Reference,
        }
    }

    /// Fails now if an output could not be written later. Only a save may replace the input.
    pub(super) fn check_outputs(&self, input: Option<&Path>) -> Result<(), Failure> {
        let others: Vec<&Path> =
            [&self.record, &self.calls].into_iter().filter_map(Option::as_deref).collect();
        let script = self.script.as_deref();
        files::check_outputs(&others, &[input.as_slice(), script.as_slice()].concat())?;
        files::check_outputs(
            self.save.as_deref().as_slice(),
            &[&others, script.as_slice()].concat(),
        )
    }

    pub(super) fn open_script(&self) -> Result<Option<ScriptFile>, Failure> {
        self.script.as_deref().map(ScriptFile::open).transpose().map_err(Failure::input)
    }

    pub(super) fn start(
        &self,
        world: World,
        until: Option<Tick>,
        script: Option<Prepared>,
    ) -> Result<(Stepper, Onlooker), Failure> {
        let (start, calls) =
            (world.tick(), self.calls.as_deref().map(CallsFile::create).transpose()?);
        let mut stepper = Stepper::new(world);
        stepper.set_engine(Engine { kernel: self.kernel(), threads: self.threads });
        if let Some(script) = script {
            let author = script.author;
            stepper.follow(Box::new(script), author);
        }
        if self.paranoid {
            stepper.be_paranoid()?;
        }
        if let Some(path) = &self.record {
            stepper.record(path)?;
        }
        if let Some(time) = self.drill_desync {
            stepper.drill_desync(Tick(0) + time);
        }
        Ok((stepper, Onlooker { progress: Progress::new("running"), calls, start, until }))
    }

    /// Writes every output, however the frames ended, so that nothing played is lost.
    pub(super) fn finish(
        &self,
        stepper: Stepper,
        onlooker: Onlooker,
        failures: Vec<Failure>,
    ) -> Report {
        let totals = stepper.totals();
        let (mut world, recorded) = stepper.finish();
        let saved = self.save.as_deref().map(|path| files::write(&mut world, path));
        let written =
            [Some(recorded.map_err(Failure::from)), saved, onlooker.calls.map(CallsFile::finish)];
        let report = Report::default()
            .with("tick", world.tick().0)
            .with("frames", totals.frames)
            .with("hash", world.hash().to_string())
            .with("outcome_hash", world.outcome_hash().to_string())
            .with("kernel", self.kernel().name())
            .with("trains", world.design().count(Kind::Train))
            .with("calls", totals.calls)
            .with("commands", totals.commands)
            .with("rejected", totals.rejected)
            .with("deadlocks", deadlocks(&world));
        with_business(report, &world)
            .failing(failures)
            .failing(written.into_iter().flatten().filter_map(Result::err))
    }
}
