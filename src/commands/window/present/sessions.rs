//! What runs on the simulation's thread.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use clap::{Args, Command, FromArgMatches};
use client::{Feed, Session};
use game_loop::{FIRST_PLAYER, GameSpeed, Order, Pace, Status, Watcher};
use sim_deterministic::units::Tick;
use sim_deterministic::{Frozen, MadeCall, Refusal, World};

use super::Started;
use super::home_region;
use super::render::{destination, is_recording};
use crate::arguments::Stepping;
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

fn step(
    (world, pace, script): (World, Pace, Option<Prepared>),
    stepping: &Stepping,
    (feed, orders): (&mut Feed, &Receiver<Option<Order>>),
) -> Result<Report, Failure> {
    let (mut stepper, mut onlooker) = stepping.start(world, pace.until, script)?;
    let played = game_loop::play_alone(&mut stepper, pace, orders, &mut Both(feed, &mut onlooker));
    Ok(stepping.finish(stepper, onlooker, played.err().into_iter().map(Failure::from).collect()))
}

/// Plays the world that `make` gives, which may be slow, with no flags.
pub(super) fn alone(
    title: &str,
    pace: Pace,
    make: impl FnOnce(&mut Feed) -> Result<World, Failure> + Send + 'static,
) -> Started {
    let (sender, result) = mpsc::channel();
    let session = Session::alone(title, move |mut feed, orders| {
        let stepping = parsed(&[])?;
        let played = make(&mut feed)
            .and_then(|world| step((world, pace, None), &stepping, (&mut feed, &orders)));
        deliver(played, &sender)
    });
    (session, result)
}

pub(super) fn built_in() -> Started {
    let (session, result) = alone(BUILT_IN, MORNING, home_region::world);
    (session.on(home_region::layers()), result)
}

pub(super) fn game(title: &str, game: impl Game) -> Started {
    let (sender, result) = mpsc::channel();
    let play =
        move |feed, orders| deliver(game(Some(Front { watcher: Box::new(feed), orders })), &sender);
    (Session::game(title, play), result)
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
    let Play { world: path, at, length, speed, paused: is_paused, stepping, .. } = arguments;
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
    let (name, layers) = match &path {
        Some(path) => (title(path), regions::beside(path)),
        None => (BUILT_IN.to_owned(), home_region::layers()),
    };
    Ok(Box::new(move || {
        let (sender, result) = mpsc::channel();
        let play = move |mut feed, orders| {
            let start =
                ready.map_or_else(|| schedule(home_region::world(&mut feed)?, MORNING.from), Ok);
            deliver(start.and_then(|start| step(start, &stepping, (&mut feed, &orders))), &sender)
        };
        (Session::alone(&name, play).opened_from(path).on(layers), result)
    }))
}
