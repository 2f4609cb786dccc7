//! Sessions: all that it takes to open a world, run it, play it, host it or join it.
//!
//! The command line and the window both call this, with plain [`Options`], and differ only in their
//! [`Frontend`]. A [`Session`] is a world that has passed every check that can refuse it. It is then
//! [run](Session::run), [played](Session::play) or [hosted](Session::host), and [`join`] gets its
//! world from a host. Each way ends in an [`Outcome`], with every output written.
//!
//! `files` opens and saves worlds. `network` hosts and joins, with `addresses` and `password` for
//! what people type. `reach` makes a member reachable from outside, and `discovery` lists games on
//! the local network. `rejoining` goes back to a game after a crash.

mod addresses;
mod discovery;
mod error;
mod files;
mod network;
mod password;
mod reach;
mod rejoining;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use scenario::{Script, ScriptFile};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Describer, Engine, World, limits};

pub use self::discovery::{LocalGame, LocalGames, Needs};
pub use self::error::SessionError;
pub use self::files::{has_extension, open_world, save_world};
pub use self::network::{GameReport, HostOptions, JoinOptions, LISTENING, PlayerOptions, join};
pub use self::password::Password;
pub use self::reach::Reach;
pub(crate) use self::reach::Reachability;
pub use self::rejoining::rejoin;
use crate::home::{FolderOptions, NoticeLog};
use crate::{Bot, FIRST_PLAYER, Home, LoopError, Order, Pace, Stepper, Totals};
use crate::{SharedLabel, Unfinished, Watcher};

/// The real time between autosaves, by default.
pub const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(120);

/// What any session can be asked for.
#[derive(Default)]
pub struct Options {
    /// How the world is computed.
    pub engine: Engine,
    /// Whether to run the twin test at every frame.
    pub is_paranoid: bool,
    /// Where to record.
    pub record: Option<PathBuf>,
    /// Where to save at the end.
    pub save: Option<PathBuf>,
    /// Commands to issue for this player, each at its time.
    pub script: Option<ScriptFile>,
    /// What makes random edits for this player.
    pub bot: Option<Bot>,
    /// When to simulate a desync.
    pub drill_desync: Option<Tick>,
    /// Where desync reports go, if not to the game's own folder.
    pub reports: Option<PathBuf>,
}

/// The terminal's or the window's side of a session.
pub struct Frontend<'a> {
    /// What is told of all that happens.
    pub watcher: &'a mut dyn Watcher,
    /// Set when something other than the player's wish ends the session.
    pub interruption: Arc<AtomicBool>,
    /// What to offer the world as, to be continued. Play with no window is never offered.
    pub label: Option<SharedLabel>,
}

/// How a session ended.
pub struct Outcome {
    /// The world as it was left.
    pub world: World,
    /// The tick that it began at.
    pub start: Tick,
    /// What was stepped.
    pub totals: Totals,
    /// Where it was autosaved, if it was.
    pub folder: Option<PathBuf>,
    /// How the game went, if it was shared.
    pub game: Option<GameReport>,
    /// What stopped the frames early, and then what could not be written.
    pub errors: Vec<SessionError>,
}

/// A world that is ready to run.
pub struct Session {
    world: World,
    options: Options,
    script: Option<Script>,
    author: Author,
}

/// A session whose frames are under way.
struct Running {
    stepper: Stepper,
    start: Tick,
    save: Option<PathBuf>,
    folder: Option<PathBuf>,
    label: SharedLabel,
}

/// The tick at which `length` from a world's present ends.
pub fn end_after(world: &World, length: Ticks) -> Result<Tick, SessionError> {
    let until = Some(world.tick() + length).filter(|&until| until <= limits::LAST_TICK);
    until.ok_or_else(|| SessionError::Input("a world lasts at most 100 years".to_owned()))
}

impl Session {
    /// Checks the options' script against the world.
    pub fn new(world: World, options: Options) -> Result<Self, SessionError> {
        Self::for_author(world, options, FIRST_PLAYER)
    }

    fn for_author(world: World, options: Options, author: Author) -> Result<Self, SessionError> {
        let script =
            options.script.as_ref().map(|file| file.prepare(&world, author)).transpose()?;
        Ok(Self { world, options, script, author })
    }

    /// Runs the world to `until` as fast as it can, or until it is interrupted.
    pub fn run(
        self,
        until: Tick,
        frame_ticks: Ticks,
        Frontend { watcher, interruption, .. }: Frontend<'_>,
    ) -> Result<Outcome, SessionError> {
        let bot = self.options.bot;
        let mut running = self.start(Some(until), interruption, watcher)?;
        let ran = crate::run(&mut running.stepper, until, frame_ticks, bot, watcher);
        Ok(running.finish(ran.err(), watcher))
    }

    /// Plays the world alone at the pace of a clock, with autosaves. `continues` is the play that it
    /// goes on from. A message with no order in it only has the world shown again.
    pub fn play(
        self,
        (pace, continues): (Pace, Option<Unfinished>),
        orders: &Receiver<Option<Order>>,
        Frontend { watcher, interruption, label }: Frontend<'_>,
    ) -> Result<Outcome, SessionError> {
        let watcher = &mut (watcher, NoticeLog);
        let mut running = self.start(pace.until, interruption, watcher)?;
        let (name, autosave) = ("solo".to_owned(), AUTOSAVE_INTERVAL);
        let folder_options = FolderOptions { name, autosave, records: true, label, continues };
        match Home::find().and_then(|home| home.keep(folder_options)) {
            Ok(game_folder) => running.keep_with(game_folder),
            Err(error) => watcher.notice(&format!("this world is not being autosaved: {error}")),
        }
        let played = crate::play_alone(&mut running.stepper, pace, orders, watcher);
        Ok(running.finish(played.err(), watcher))
    }

    fn start(
        self,
        until: Option<Tick>,
        interruption: Arc<AtomicBool>,
        watcher: &mut dyn Watcher,
    ) -> Result<Running, SessionError> {
        let Self { world, options, script, author } = self;
        let (start, kernel) = (world.tick(), options.engine.kernel.name());
        let (version, threads) = (env!("CARGO_PKG_VERSION"), options.engine.threads);
        let (system, architecture) = (std::env::consts::OS, std::env::consts::ARCH);
        tracing::info!(version, system, architecture, kernel, threads, tick = start.0, "starting");
        let mut stepper = Stepper::new(world);
        stepper.set_engine(options.engine);
        stepper.set_interruption(interruption);
        if let Some(script) = script {
            if let skipped @ 1.. = script.skipped {
                let now = Describer::clock(start);
                watcher.notice(&format!(
                    "skipping {skipped} of the script's commands, which were due before {now}"
                ));
            }
            stepper.follow(script, author);
        }
        if options.is_paranoid {
            stepper.be_paranoid()?;
        }
        options.record.as_deref().map(|path| stepper.record(path)).transpose()?;
        options.drill_desync.into_iter().for_each(|tick| stepper.drill_desync(tick));
        watcher.started(start, until);
        Ok(Running {
            stepper,
            start,
            save: options.save,
            folder: None,
            label: SharedLabel::default(),
        })
    }
}

impl Running {
    fn keep_with(&mut self, game_folder: crate::home::GameFolder) {
        self.folder = Some(game_folder.folder().to_owned());
        self.label = game_folder.label.clone();
        self.stepper.keep_with(game_folder);
    }

    /// Writes every output, however the frames ended, so that nothing played is lost.
    fn finish(self, error: Option<LoopError>, watcher: &mut dyn Watcher) -> Outcome {
        let Self { stepper, start, save, folder, label } = self;
        let (totals, tick) = (stepper.totals(), stepper.world().tick().0);
        let why = error.as_ref().map(ToString::to_string);
        tracing::info!(tick, frames = totals.frames, error = why, "ended");
        let (mut world, recorded) = stepper.finish();
        let scenery = label.scenery();
        let saved =
            save.and_then(|path| save_world(&mut world, scenery.as_ref(), &path, watcher).err());
        let errors = error.into_iter().chain(recorded.err()).map(SessionError::Loop).chain(saved);
        Outcome { world, start, totals, folder, game: None, errors: errors.collect() }
    }
}
