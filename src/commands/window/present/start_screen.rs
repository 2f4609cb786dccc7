//! Doing what the start screen asks for.

use std::path::PathBuf;

use basemap::Layers;
use client::{Feed, GameSearch, Launched, Launcher, Past, Start};
use game_loop::session::LocalGames;
use game_loop::{Home, Pace, Watcher};
use gtfs_import::{Date, Signalling};
use sim_deterministic::World;

use super::origin::Origin;
use super::render::is_recording;
use super::sessions::{self, AS_IT_IS, BREAKFAST};
use super::{home_city, home_region, new_game};
use crate::commands::game::Entry;
use crate::commands::import::{Imported, MapOptions};
use crate::commands::window::{address, title};
use crate::report::{Failure, say};
use crate::{files, time};

const UNSAVED: &str = "Unsaved world";

pub(super) struct StartScreen;

fn import(
    (timetable, track): (Option<(PathBuf, Date)>, Option<PathBuf>),
    save: Option<PathBuf>,
    feed: &mut Feed,
) -> Result<World, Failure> {
    if let Some(save) = &save {
        atomic_file::create(save).map_err(|error| Failure::file("write", save, error))?;
    }
    let (options, reading) =
        (MapOptions::default(), &mut |done, all| feed.progress("reading the map", done, all));
    let Imported { mut world, inferred, dropped } = match (timetable, track) {
        (Some((path, date)), track) => {
            let railway = track.map(|track| options.railway(&track, reading)).transpose()?;
            let importing = &mut |done, all| feed.progress("importing", done, all);
            Imported::of_feed(&path, (date, 1), (Signalling::ByMode, railway), importing)?
        }
        (None, track) => options.track(&track.unwrap_or_default(), reading)?,
    };
    if !inferred.is_empty() || !dropped.is_empty() {
        feed.imported(inferred, dropped);
    }
    save.map(|save| files::write(&mut world, &save)).transpose()?;
    Ok(world)
}

impl Launcher for StartScreen {
    fn blueprints(&self) -> Option<PathBuf> {
        Home::find().ok().map(|home| home.blueprints())
    }

    fn start(&mut self, start: Start) -> Result<Launched, String> {
        let (launched, _) = match start {
            Start::Region { seed, has_railway, difficulty } => {
                new_game::in_region(seed, has_railway, difficulty)
            }
            Start::Goal(goal) => new_game::for_goal(goal)?,
            Start::Tutorial(world) => new_game::tutorial(*world),
            Start::Alone(world) => {
                sessions::alone(Origin::titled(UNSAVED), AS_IT_IS, |_| Ok(*world))
            }
            Start::Continue(unfinished) => {
                let (origin, pace) =
                    (Origin::continuing(*unfinished.clone()), Pace { is_paused: true, ..AS_IT_IS });
                sessions::alone(origin, pace, move |feed| {
                    let progress = &mut |done, total| feed.progress("recovering", done, total);
                    unfinished.world(progress).map_err(Failure::input)
                })
            }
            Start::Rejoin(unfinished, password) => {
                let origin = Origin::continuing(*unfinished.clone());
                sessions::game(origin, Entry::Rejoin(unfinished, password).into())
            }
            Start::Open(path) if is_recording(&path) => sessions::playback(&path, AS_IT_IS),
            Start::Open(path) => {
                sessions::alone(Origin::file(&path, Layers::default()), AS_IT_IS, move |_| {
                    files::open(&path)
                })
            }
            Start::Import { feed, track, date, save } => {
                let name =
                    feed.as_ref().or(track.as_ref()).map(|path| title(path)).unwrap_or_default();
                let timetable =
                    feed.map(|path| time::date(&date).map(|date| (path, date))).transpose()?;
                let origin = Origin { file: save.clone(), ..Origin::titled(&name) };
                sessions::alone(origin, BREAKFAST, move |feed| {
                    import((timetable, track), save, feed)
                })
            }
            Start::City { extract, has_track, timetable, difficulty } => {
                home_city::start(extract, (has_track, timetable), difficulty)?
            }
            Start::HostFile(path, hosting) => sessions::game(
                Origin::file(&path, Layers::default()),
                Entry::HostFile(path, hosting).into(),
            ),
            Start::Host(world, hosting) => {
                let origin = Origin { is_edited: true, ..Origin::titled(UNSAVED) };
                sessions::game(origin, Entry::Host(world, hosting).into())
            }
            Start::Join(joining) => {
                sessions::game(Origin::titled(&address(&joining.host)), Entry::Join(joining).into())
            }
        };
        Ok(launched)
    }

    fn past(&self) -> Past {
        let Ok(home) = Home::find() else { return Past::default() };
        let unfinished = home.unfinished();
        let last_game = home
            .last_game()
            .filter(|last| unfinished.iter().all(|it| it.folder() != last.folder()));
        Past { unfinished, last_game, files: home.recent_worlds() }
    }

    fn search_for_games(&self) -> Result<GameSearch, String> {
        let search = LocalGames::search().map_err(|error| error.to_string())?;
        Ok(Box::new(move || search.list()))
    }

    fn layers_under(&self, world: &World) -> Layers {
        home_region::layers_under(world)
    }

    fn warn(&mut self, text: &str) {
        say(&format!("warning: {text}"));
    }
}
