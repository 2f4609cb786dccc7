//! What `run`, `host` and `join` do before and after their frames.

use std::path::Path;

use game_loop::Stepper;
use scenario::text::ScriptFile;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Engine, Kernel, World, limits};

use super::onlooker::Onlooker;
use crate::arguments::{KernelName, Stepping};
use crate::files;
use crate::outputs::{self, Content};
use crate::report::{Failure, Report};
use crate::script::Prepared;

/// The tick at which `length` from now ends.
pub(super) fn end_after(world: &World, length: Ticks) -> Result<Tick, Failure> {
    let until = Some(world.tick() + length).filter(|&until| until <= limits::LAST_TICK);
    until.ok_or_else(|| Failure::input("a world lasts at most 100 years"))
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
        let [record, calls, save, script] =
            [&self.record, &self.calls, &self.save, &self.script].map(Option::as_deref);
        let others =
            [record.map(|it| (Content::Recording, it)), calls.map(|it| (Content::Report, it))];
        let others: Vec<_> = others.into_iter().flatten().collect();
        outputs::check(&others, &[input.as_slice(), script.as_slice()].concat())?;
        let kept: Vec<&Path> = [record, calls, script].into_iter().flatten().collect();
        outputs::check(save.map(|it| (Content::World, it)).as_slice(), &kept)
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
        let onlooker = Onlooker::new(&world, until, self.calls.as_deref())?;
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
        Ok((stepper, onlooker))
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
        let written = [Some(recorded.map_err(Failure::from)), saved].into_iter().flatten();
        let failures = failures.into_iter().chain(written.filter_map(Result::err)).collect();
        onlooker.report(&mut world, (totals, self.kernel()), failures)
    }
}
