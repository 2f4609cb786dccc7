//! Doing what the start screen asks for.

use std::path::PathBuf;

use basemap::Layers;
use client::{Feed, Launcher, Start, Viewer, Writer};
use game_loop::{Home, Pace, Unfinished, Watcher};
use gtfs_import::{Date, Import};
use sim_deterministic::World;
use sim_deterministic::units::Tick;

use super::home_region;
use super::origin::Origin;
use super::render::is_recording;
use super::sessions::{self, AS_IT_IS};
use crate::commands::game::Entry;
use crate::commands::window::{address, title};
use crate::report::{Failure, say};
use crate::{files, time};

/// Few railways run at midnight, which is when a new world starts.
const BREAKFAST: Pace = Pace { from: Tick(7 * 360_000), ..AS_IT_IS };

const UNSAVED: &str = "Unsaved world";

pub(super) struct StartScreen;

fn import(
    path: PathBuf,
    date: Date,
    save: Option<PathBuf>,
    feed: &mut Feed,
) -> Result<World, Failure> {
    if let Some(save) = &save {
        atomic_file::create(save).map_err(|error| Failure::file("write", save, error))?;
    }
    let imported = gtfs_import::import(
        &path,
        (date, 1),
        (gtfs_import::Signalling::ByMode, None),
        &mut |done, total| feed.progress("importing", done, total),
    );
    let Import { mut world, dropped, .. } =
        imported.map_err(|error| Failure::input(format!("cannot import {path:?}: {error}")))?;
    dropped
        .iter()
        .take(20)
        .for_each(|entry| feed.notice(&format!("Left out {}: {}", entry.what, entry.why)));
    save.map(|save| files::write(&mut world, &save)).transpose()?;
    Ok(world)
}

impl Launcher for StartScreen {
    fn start(&mut self, start: Start) -> Result<Viewer, String> {
        let (session, _) = match start {
            Start::BuiltIn => sessions::built_in(),
            Start::Empty => {
                let make =
                    |feed: &mut Feed| home_region::world(feed).map(|_| generators::greenfield());
                sessions::alone(Origin::in_region(UNSAVED), BREAKFAST, make)
            }
            Start::Alone(world) => {
                sessions::alone(Origin::titled(UNSAVED), AS_IT_IS, |_| Ok(*world))
            }
            Start::Continue(unfinished) => {
                let (origin, pace) =
                    (Origin::unfinished(*unfinished.clone()), Pace { is_paused: true, ..AS_IT_IS });
                sessions::alone(origin, pace, move |feed| {
                    let progress = &mut |done, total| feed.progress("recovering", done, total);
                    unfinished.world(progress).map_err(Failure::input)
                })
            }
            Start::Open(path) if is_recording(&path) => sessions::playback(&path, AS_IT_IS),
            Start::Open(path) => {
                sessions::alone(Origin::file(&path), AS_IT_IS, move |_| files::open(&path))
            }
            Start::Import { feed: path, date, save } => {
                let date = time::date(&date)?;
                let origin = Origin { file: save.clone(), ..Origin::titled(&title(&path)) };
                sessions::alone(origin, BREAKFAST, move |feed| import(path, date, save, feed))
            }
            Start::HostFile(path, hosting) => {
                sessions::game(Origin::file(&path), Entry::HostFile(path, hosting).into())
            }
            Start::Host(world, hosting) => {
                let origin = Origin { is_edited: true, ..Origin::titled(UNSAVED) };
                sessions::game(origin, Entry::Host(world, hosting).into())
            }
            Start::Join(joining) => {
                sessions::game(Origin::titled(&address(&joining.host)), Entry::Join(joining).into())
            }
        };
        Ok(session)
    }

    fn unfinished(&self) -> Vec<Unfinished> {
        Home::find().map(|home| home.unfinished()).unwrap_or_default()
    }

    fn layers_under(&self, world: &World) -> Layers {
        home_region::layers_under(world)
    }

    fn writer(&self) -> Writer {
        |world, path| files::write(world, path).map_err(|failure| failure.message)
    }

    fn warn(&mut self, text: &str) {
        say(&format!("warning: {text}"));
    }
}
