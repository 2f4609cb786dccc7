//! What runs on the simulation's thread.

use std::path::Path;
use std::sync::mpsc::{self, Sender};

use basemap::Layers;
use client::{BUILT_IN_SEED, Feed, Viewer};
use game_loop::session::{Frontend, Options, Session, end_after};
use game_loop::{GameSpeed, Pace, SharedLabel};
use sim_deterministic::World;
use sim_deterministic::units::Tick;

use super::Started;
use super::home_region;
use super::origin::Origin;
use super::render::{destination, is_recording};
use crate::calls::CallsFile;
use crate::commands::outcome;
use crate::commands::recordings::seek;
use crate::commands::window::{Game, Play};
use crate::files;
use crate::report::{Failure, Report};
use crate::terminal::Terminal;

/// The built-in world opens in the morning peak, at a speed at which it is seen to move.
pub(super) const MORNING: Pace =
    Pace { from: Tick(8 * 360_000), until: None, speed: GameSpeed::Times(10), is_paused: false };
pub(super) const AS_IT_IS: Pace = Pace { from: Tick(0), speed: GameSpeed::Times(1), ..MORNING };
/// Few railways run at midnight, which is when a new world starts.
pub(super) const BREAKFAST: Pace = Pace { from: Tick(7 * 360_000), ..AS_IT_IS };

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

/// Plays the session that `make` gives, which may be slow.
fn alone_with(
    origin: Origin,
    mut calls: Option<CallsFile>,
    make: impl FnOnce(&mut Feed) -> Result<(Session, Pace), Failure> + Send + 'static,
) -> Started {
    let (shared, continues) = (origin.label(), origin.continues.clone());
    let label = Some(shared.clone());
    let (sender, result) = mpsc::channel();
    let viewer = Viewer::alone(&origin.title, move |mut feed, orders| {
        let played = make(&mut feed).and_then(|(session, pace)| {
            let interruption = feed.interruption();
            let watcher = &mut ((Terminal::default(), &mut calls), feed);
            let frontend = Frontend { watcher, interruption, label };
            Ok(session.play((pace, continues), &orders, frontend)?)
        });
        deliver(played.map(|played| outcome::report(played, calls)), &sender)
    });
    (origin.launch_alone(viewer, shared), result)
}

/// The same, with no flags.
pub(super) fn alone(
    origin: Origin,
    pace: Pace,
    make: impl FnOnce(&mut Feed) -> Result<World, Failure> + Send + 'static,
) -> Started {
    alone_with(origin, None, move |feed| Ok((Session::new(make(feed)?, Options::default())?, pace)))
}

/// The built-in region, to lie behind the welcome.
pub(super) fn backdrop() -> Started {
    let origin = Origin { is_backdrop: true, ..Origin::in_region(BUILT_IN_SEED) };
    alone(origin, MORNING, |feed| home_region::world(BUILT_IN_SEED, feed))
}

/// In a game each player saves a copy of their own, so the host's file is not written over.
pub(super) fn game(origin: Origin, game: Game) -> Started {
    let ((sender, result), shared) = (mpsc::channel(), origin.label());
    let label = Some(shared.clone());
    let viewer = Viewer::game(&origin.title, move |mut feed, orders| {
        let window = Frontend { interruption: feed.interruption(), watcher: &mut feed, label };
        deliver(game.play(&orders, window), &sender)
    });
    (origin.launch(viewer, shared), result)
}

pub(super) fn playback(path: &Path, pace: Pace) -> Started {
    let ((sender, result), own) = (mpsc::channel(), path.to_owned());
    let origin = Origin::file(path, Layers::default());
    let viewer = Viewer::playback(&origin.title, (own.clone(), pace), move |world| {
        let report = |mut world: World| {
            Report::default().with("tick", world.tick().0).with("hash", world.hash().to_string())
        };
        deliver(world.map(report).map_err(|error| Failure::file("read", &own, error)), &sender)
    });
    (origin.launch(viewer, SharedLabel::default()), result)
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
    let (options, calls) = stepping.options(path.as_deref())?;
    let schedule = move |world: World, first: Tick| {
        let from = at.map_or(Ok(first.max(world.tick())), |at| destination(&world, at))?;
        let until = length
            .map(|length| end_after(&world, from.since(world.tick()) + length))
            .transpose()?;
        Ok((Session::new(world, options)?, Pace { from, until, speed, is_paused }))
    };
    let Some(path) = path else {
        let layers = scenery.layers().or(home_region::layers(BUILT_IN_SEED));
        let origin = Origin { layers, is_backdrop: true, ..Origin::in_region(BUILT_IN_SEED) };
        // The built-in region may have to be generated, which the window is not to wait for.
        let make =
            move |feed: &mut Feed| schedule(home_region::world(BUILT_IN_SEED, feed)?, MORNING.from);
        return Ok(Box::new(move || alone_with(origin, calls, make)));
    };
    let ready = schedule(files::open(&path)?, Tick(0))?;
    let origin = Origin::file(&path, scenery.layers());
    Ok(Box::new(move || alone_with(origin, calls, |_| Ok(ready))))
}
