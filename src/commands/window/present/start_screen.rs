//! Doing what the start screen asks for.

use std::path::PathBuf;

use basemap::Layers;
use client::{Feed, Hosting, Launcher, Seat, Session, Start, Writer};
use game_loop::{Pace, Watcher};
use scenario::gtfs::{self, Import, NaiveDate};
use sim_deterministic::World;
use sim_deterministic::units::Tick;

use super::home_region;
use super::render::is_recording;
use super::sessions::{self, AS_IT_IS, parsed};
use crate::arguments::{Host, Join, Player};
use crate::commands::game::{self, Front};
use crate::commands::regions;
use crate::commands::window::{address, title};
use crate::report::{Failure, Report, say};
use crate::{files, time};

/// Few railways run at midnight, which is when a new world starts.
const BREAKFAST: Pace = Pace { from: Tick(7 * 360_000), ..AS_IT_IS };

const UNSAVED: &str = "Unsaved world";

pub(super) struct StartScreen;

fn import(
    path: PathBuf,
    date: NaiveDate,
    save: Option<PathBuf>,
    feed: &mut Feed,
) -> Result<World, Failure> {
    files::check_outputs(save.as_deref().as_slice(), &[&path])?;
    let imported =
        gtfs::import(&path, date, 1, &mut |done, total| feed.fetching("importing", done, total));
    let Import { mut world, dropped, .. } =
        imported.map_err(|error| Failure::input(format!("cannot import {path:?}: {error}")))?;
    dropped
        .iter()
        .take(20)
        .for_each(|entry| feed.notice(&format!("Left out {}: {}", entry.what, entry.why)));
    save.map(|save| files::write(&mut world, &save)).transpose()?;
    Ok(world)
}

fn player(Seat { name, password }: Seat) -> Result<Player, String> {
    Ok(Player { name, password, ..parsed(&[])? })
}

/// All but the world.
fn host_arguments(Hosting { listen, advertise, seat }: Hosting) -> Result<Host, String> {
    let player = Player { advertise, ..player(seat)? };
    Ok(Host { listen, player, ..parsed(&["-", "--listen", "-"])? })
}

fn host_world(mut world: World, arguments: Host, front: Option<Front>) -> Result<Report, Failure> {
    let folder = tempfile::tempdir().map_err(Failure::input)?;
    let arguments = Host { world: folder.path().join("world.ilk"), ..arguments };
    files::write(&mut world, &arguments.world)?;
    game::host(&arguments, front)
}

impl Launcher for StartScreen {
    fn start(&mut self, start: Start) -> Result<Session, String> {
        let (session, _) = match start {
            Start::BuiltIn => sessions::built_in(),
            Start::Empty => {
                let make =
                    |feed: &mut Feed| home_region::world(feed).map(|_| scenario::greenfield());
                return Ok(sessions::alone(UNSAVED, BREAKFAST, make).0.on(home_region::layers()));
            }
            Start::Alone(world) => sessions::alone(UNSAVED, AS_IT_IS, |_| Ok(*world)),
            Start::Open(path) if is_recording(&path) => sessions::playback(&path, AS_IT_IS),
            Start::Open(path) => {
                let (file, layers) = (Some(path.clone()), regions::beside(&path));
                let (session, _) =
                    sessions::alone(&title(&path), AS_IT_IS, move |_| files::open(&path));
                return Ok(session.opened_from(file).on(layers));
            }
            Start::Import { feed: path, date, save } => {
                let date = time::date(&date)?;
                sessions::alone(&title(&path), BREAKFAST, move |feed| {
                    import(path, date, save, feed)
                })
            }
            Start::HostFile(path, hosting) => {
                let arguments = Host { world: path, ..host_arguments(hosting)? };
                let (name, layers) = (title(&arguments.world), regions::beside(&arguments.world));
                return Ok(sessions::game(&name, move |front| game::host(&arguments, front))
                    .0
                    .on(layers));
            }
            Start::Host(world, hosting) => {
                let arguments = host_arguments(hosting)?;
                sessions::game(UNSAVED, move |front| host_world(*world, arguments, front))
            }
            Start::Join { host, seat, spectates } => {
                let player = player(seat)?;
                let arguments = Join { host, listen: None, spectate: spectates, player };
                sessions::game(&address(&arguments.host), move |front| {
                    game::join(&arguments, front)
                })
            }
        };
        Ok(session)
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
