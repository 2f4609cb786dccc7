//! What runs on the simulation's thread.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use clap::{Args, Command, FromArgMatches};
use client::{Feed, Session};
use game_loop::{FIRST_PLAYER, GameSpeed, Home, Keeping, Order, Pace, Status, Watcher};
use sim_deterministic::units::Tick;
use sim_deterministic::{Frozen, MadeCall, Refusal, World};

use super::Started;
use super::home_region;
use super::origin::Origin;
use super::render::{destination, is_recording};
use crate::arguments::{AUTOSAVE_SECONDS, Stepping};
use crate::commands::game::Front;
use crate::commands::recordings::seek;
use crate::commands::regions;
use crate::commands::session::end_after;
use crate::commands::window::{Game, Play, title};
use crate::files;
use crate::report::{Failure, Report};
use crate::script::{self, Prepared};

const BUILT_IN: &str = "The region";
/// The built-in world opens in the morning peak, at a speed at which it is seen to move.
const MORNING: Pace =
    Pace { from: Tick(8 * 360_000), until: None, speed: GameSpeed::Times(10), is_paused: false };
pub(super) const AS_IT_IS: Pace = Pace { from: Tick(0), speed: GameSpeed::Times(1), ..MORNING };

/// The window and the terminal, both looking on.
struct Both<'a>(&'a mut Feed, &'a mut dyn Watcher);

impl Watcher for Both<'_> {
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> io::Result<()> {
        self.0.stepped(world, calls).and(self.1.stepped(world, calls))
    }

    fn asker(&mut self) -> Option<Sender<Frozen>> {
        self.0.asker()
    }

    fn notice(&mut self, text: &str) {
        self.0.notice(text);
        self.1.notice(text);
    }

    fn tried(&mut self, command: &sim_deterministic::Command, refusal: Option<&Refusal>) {
        self.0.tried(command, refusal);
        self.1.tried(command, refusal);
    }

    fn status(&mut self, status: &Status) {
        self.0.status(status);
    }

    fn ended(&mut self, world: Frozen) {
        self.0.ended(world);
    }
}

/// Arguments as if these words had been typed, so that the rest have their defaults.
pub(super) fn parsed<T: Args + FromArgMatches>(words: &[&str]) -> Result<T, String> {
    let matches =
        T::augment_args(Command::new("interlock").no_binary_name(true)).try_get_matches_from(words);
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| error.to_string())
}

/// Sends a result to the terminal's side, and tells the window if it is a failure.
fn deliver(
    result: Result<Report, Failure>,
    sender: &Sender<Result<Report, Failure>>,
) -> Result<(), String> {
    let failure =
        result.as_ref().map_or_else(Some, Report::failure).map(|failure| failure.message.clone());
    let _ = sender.send(result);
    failure.map_or(Ok(()), Err)
}

/// A world that is ready to be played.
type Ready = (World, Pace, Option<Prepared>);

fn step(
    (world, pace, script): Ready,
    (stepping, keeping): (&Stepping, Keeping),
    (feed, orders): (&mut Feed, &Receiver<Option<Order>>),
) -> Result<Report, Failure> {
    let (mut stepper, mut onlooker) = stepping.start(world, pace.until, script)?;
    stepper.set_interruption(feed.interruption());
    let (mut both, mut folder) = (Both(feed, &mut onlooker), None);
    match Home::find().and_then(|home| home.keep(keeping)) {
        Ok(keeper) => {
            folder = Some(keeper.folder().to_string_lossy().into_owned());
            stepper.keep_with(keeper);
        }
        Err(error) => both.notice(&format!("this world is not being autosaved: {error}")),
    }
    let played = game_loop::play_alone(&mut stepper, pace, orders, &mut both);
    let failures = played.err().into_iter().map(Failure::from).collect();
    Ok(stepping.finish(stepper, onlooker, failures).with("folder", folder))
}

/// Plays the world that `make` gives, which may be slow.
fn alone_with(
    origin: Origin,
    stepping: Stepping,
    make: impl FnOnce(&mut Feed) -> Result<Ready, Failure> + Send + 'static,
) -> Started {
    let keeping = Keeping {
        name: "solo".to_owned(),
        autosave: Duration::from_secs(AUTOSAVE_SECONDS),
        records: true,
        label: Some(origin.label()),
        continues: origin.continues.clone(),
    };
    let (sender, result) = mpsc::channel();
    let session = Session::alone(&origin.title, move |mut feed, orders| {
        let played = make(&mut feed)
            .and_then(|ready| step(ready, (&stepping, keeping), (&mut feed, &orders)));
        deliver(played, &sender)
    });
    (origin.describe(session), result)
}

/// The same, with no flags.
pub(super) fn alone(
    origin: Origin,
    pace: Pace,
    make: impl FnOnce(&mut Feed) -> Result<World, Failure> + Send + 'static,
) -> Started {
    let stepping = parsed(&[]).expect("every flag has a default");
    alone_with(origin, stepping, move |feed| Ok((make(feed)?, pace, None)))
}

pub(super) fn built_in() -> Started {
    alone(Origin::in_region(BUILT_IN), MORNING, home_region::world)
}

/// In a game each player saves a copy of their own, so the host's file is not written over.
pub(super) fn game(origin: Origin, game: impl Game) -> Started {
    let ((sender, result), label) = (mpsc::channel(), origin.label());
    let play = move |feed: Feed, orders| {
        let interruption = feed.interruption();
        deliver(game(Some(Front { watcher: Box::new(feed), orders, interruption, label })), &sender)
    };
    (Session::game(&origin.title, play).on(origin.layers), result)
}

pub(super) fn playback(path: &Path, pace: Pace) -> Started {
    let ((sender, result), own) = (mpsc::channel(), path.to_owned());
    let session = Session::playback(&title(path), (own.clone(), pace), move |world| {
        let report = |mut world: World| {
            Report::default().with("tick", world.tick().0).with("hash", world.hash().to_string())
        };
        deliver(world.map(report).map_err(|error| Failure::file("read", &own, error)), &sender)
    });
    (session.on(regions::beside(path)), result)
}

/// Does all of `play` that can be refused, so that no window opens only to close again.
pub(super) fn prepare(arguments: Play) -> Result<Box<dyn FnOnce() -> Started>, Failure> {
    let Play { world: path, at, length, speed, paused: is_paused, stepping, scenery } = arguments;
    if stepping.bot.is_some() {
        return Err(Failure::input(
            "`play` takes no --bot; `host` does, with no other player needed",
        ));
    }
    if let Some(path) = path.clone().filter(|path| is_recording(path)) {
        if [&stepping.record, &stepping.save, &stepping.calls, &stepping.script]
            .iter()
            .any(|it| it.is_some())
        {
            return Err(Failure::input(format!(
                "{path:?} is played back as it was, with no --record, --save, --calls or --script; `replay seek` makes a world of it"
            )));
        }
        let recording = seek::open(&path)?;
        let from = at.map_or(recording.first_tick(), |at| Tick(0) + at);
        seek::world_at(&recording, &path, from)?;
        let pace = Pace { from, until: length.map(|length| from + length), speed, is_paused };
        return Ok(Box::new(move || playback(&path, pace)));
    }
    stepping.check_outputs(path.as_deref())?;
    let file = stepping.open_script()?;
    let schedule = move |world: World, first: Tick| {
        let from = at.map_or(Ok(first.max(world.tick())), |at| destination(&world, at))?;
        let until = length
            .map(|length| end_after(&world, from.since(world.tick()) + length))
            .transpose()?;
        let script = script::prepare(file.as_ref(), &world, FIRST_PLAYER)?;
        Ok((world, Pace { from, until, speed, is_paused }, script))
    };
    // The built-in region may have to be generated, which the window is not to wait for.
    let ready = path.as_deref().map(|path| schedule(files::open(path)?, Tick(0))).transpose()?;
    let origin = path.as_deref().map_or_else(|| Origin::in_region(BUILT_IN), Origin::file);
    let origin = Origin { layers: scenery.layers().or(origin.layers), ..origin };
    let make = move |feed: &mut Feed| {
        ready.map_or_else(|| schedule(home_region::world(feed)?, MORNING.from), Ok)
    };
    Ok(Box::new(move || alone_with(origin, stepping, make)))
}
