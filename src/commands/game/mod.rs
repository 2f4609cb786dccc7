//! `host` and `join`, from the terminal or with a window.
//!
//! A [`Game`] is what to host or to join. With no window, `console` gives it orders from standard
//! input and Ctrl-C, and `builder` can play it.

mod builder;
mod console;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use game_loop::session::{
    self, Frontend, HostOptions, JoinOptions, Options, Outcome, Password, Session,
};
use game_loop::{Desync, Order, Unfinished};
use sim_deterministic::World;

use self::builder::Builder;
pub(crate) use self::builder::BuilderArea;
use super::outcome;
use crate::arguments::{Host, Join};
use crate::calls::CallsFile;
use crate::report::{Exit, Failure, Report};
use crate::terminal::Terminal;
use crate::time::clock;

/// How a player comes by a game.
pub(crate) enum Entry {
    HostFile(PathBuf, HostOptions),
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    Host(Box<World>, HostOptions),
    Join(JoinOptions),
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    Rejoin(Box<Unfinished>, Option<Password>),
}

pub(crate) struct Game {
    entry: Entry,
    options: Options,
    calls: Option<CallsFile>,
}

#[cfg(feature = "gui")]
impl From<Entry> for Game {
    fn from(entry: Entry) -> Self {
        Self { entry, options: Options::default(), calls: None }
    }
}

impl Game {
    pub(crate) fn hosted(arguments: &Host) -> Result<Self, Failure> {
        let (options, calls) = arguments.player.stepping.options(Some(&arguments.world))?;
        let entry = Entry::HostFile(arguments.world.clone(), arguments.options());
        Ok(Self { entry, options, calls })
    }

    pub(crate) fn joined(arguments: &Join) -> Result<Self, Failure> {
        let (options, calls) = arguments.player.stepping.options(None)?;
        Ok(Self { entry: Entry::Join(arguments.options()), options, calls })
    }

    /// Plays it with the terminal looking on too.
    fn outcome(
        self,
        orders: &Receiver<Order>,
        frontend: Frontend<'_>,
    ) -> Result<(Outcome, Option<CallsFile>), Failure> {
        let Self { entry, options, mut calls } = self;
        // A joiner who has not chosen a port cannot have opened one to others.
        let prints_invites =
            !matches!(entry, Entry::Join(JoinOptions { listen: None, .. }) | Entry::Rejoin(..));
        let watcher = &mut ((Terminal::of_game(prints_invites), &mut calls), frontend.watcher);
        let frontend = Frontend { watcher, ..frontend };
        let outcome = match entry {
            Entry::HostFile(path, hosting) => {
                Session::new(crate::files::open(&path)?, options)?.host(&hosting, orders, frontend)
            }
            Entry::Host(world, hosting) => {
                Session::new(*world, options)?.host(&hosting, orders, frontend)
            }
            Entry::Join(joining) => session::join((options, &joining), orders, frontend),
            Entry::Rejoin(unfinished, password) => {
                session::rejoin((options, *unfinished, password), orders, frontend)
            }
        };
        Ok((outcome?, calls))
    }

    #[cfg(feature = "gui")]
    pub(crate) fn play(
        self,
        orders: &Receiver<Order>,
        window: Frontend<'_>,
    ) -> Result<Report, Failure> {
        self.outcome(orders, window).map(|(outcome, calls)| outcome::report(outcome, calls))
    }

    /// Here a desync is a failure, although it was mended, since a script must learn of it.
    pub(crate) fn play_headless(
        self,
        reads_input: bool,
        area: Option<BuilderArea>,
    ) -> Result<Report, Failure> {
        let (sender, orders) = mpsc::channel();
        let builder = area.map(|it| Builder::start(it, sender.clone()));
        let watcher = &mut (console::listen(reads_input, sender)?, builder);
        let frontend = Frontend { watcher, interruption: Default::default(), label: None };
        let (outcome, calls) = self.outcome(&orders, frontend)?;
        let desync = outcome.game.as_ref().and_then(|game| game.desyncs.first()).map(failure);
        Ok(outcome::report(outcome, calls).failing_first(desync))
    }
}

fn failure(Desync { tick, peers, .. }: &Desync) -> Failure {
    let message =
        format!("desync at tick {} ({}): outvoted: {}", tick.0, clock(*tick), peers.join(", "));
    Failure { exit: Exit::Difference, message }
}
