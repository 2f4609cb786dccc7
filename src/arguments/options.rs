//! From the flags of `run`, `play`, `host` and `join` to a session's options.

use std::path::Path;
use std::time::Duration;

use game_loop::Bot;
use game_loop::session::{HostOptions, JoinOptions, Options, Password, PlayerOptions};
use scenario::ScriptFile;
use sim_deterministic::units::Tick;
use sim_deterministic::{Engine, Kernel};

use super::playing::{Host, Join, KernelName, Player, Stepping};
use crate::calls::CallsFile;
use crate::outputs::{self, Content};
use crate::report::Failure;

impl Stepping {
    /// Fails now if an output could not be written later. Only a save may replace the input.
    fn check_outputs(&self, input: Option<&Path>) -> Result<(), Failure> {
        let [record, calls, save, script] =
            [&self.record, &self.calls, &self.save, &self.script].map(Option::as_deref);
        let others =
            [record.map(|it| (Content::Recording, it)), calls.map(|it| (Content::Report, it))];
        let others: Vec<_> = others.into_iter().flatten().collect();
        outputs::check(&others, &[input.as_slice(), script.as_slice()].concat())?;
        let kept: Vec<&Path> = [record, calls, script].into_iter().flatten().collect();
        outputs::check(save.map(|it| (Content::World, it)).as_slice(), &kept)
    }

    /// The options of a session in the world of `input`, and the table of calls that follows it.
    pub(crate) fn options(
        &self,
        input: Option<&Path>,
    ) -> Result<(Options, Option<CallsFile>), Failure> {
        self.check_outputs(input)?;
        let kernel = match self.kernel {
            KernelName::Auto => Kernel::Auto,
            KernelName::Portable => Kernel::Portable,
            KernelName::Reference => Kernel::Reference,
        };
        let script = self.script.as_deref().map(ScriptFile::open).transpose();
        let options = Options {
            engine: Engine { kernel, threads: self.threads },
            is_paranoid: self.paranoid,
            record: self.record.clone(),
            save: self.save.clone(),
            script: script.map_err(Failure::input)?,
            bot: self.bot.map(|seed| Bot { seed }),
            drill_desync: self.drill_desync.map(|time| Tick(0) + time),
            reports: self.reports.clone(),
        };
        Ok((options, self.calls.as_deref().map(CallsFile::create).transpose()?))
    }
}

impl Player {
    fn options(&self) -> PlayerOptions {
        PlayerOptions {
            name: self.name.clone().or(self.builder.then(|| "builder".to_owned())),
            password: self.password_file.clone().map(Password::File),
            advertise: self.advertise.clone(),
            forwards_port: (self.forward_port || self.no_forward_port).then_some(self.forward_port),
            autosave: Duration::from_secs(self.autosave),
        }
    }
}

impl Host {
    pub(crate) fn options(&self) -> HostOptions {
        let Self { open: is_open, wait_for, speed, length, .. } = *self;
        let (listen, player) = (self.listen.clone(), self.player.options());
        let is_announced = !self.no_announce;
        HostOptions { listen, is_open, is_announced, wait_for, speed, length, player }
    }
}

impl Join {
    pub(crate) fn options(&self) -> JoinOptions {
        let (host, listen) = (self.host.clone(), self.listen.clone());
        JoinOptions { host, listen, is_spectator: self.spectate, player: self.player.options() }
    }
}
