//! The commands that open a window or draw a picture.
//!
//! `start_screen` turns a player's choice into a world and its `origin`, and `sessions` runs that
//! behind the window. Its `keeper` saves it.

mod home_city;
mod home_region;
mod keeper;
mod new_game;
mod origin;
mod render;
mod sessions;
mod start_screen;

use std::path::Path;
use std::sync::mpsc::Receiver;

use client::{Closing, Ground, Launched, Look, Opening, SettingsFile, Viewpoint, Window};
use game_loop::Home;
use serde_json::json;

use self::origin::Origin;
pub(crate) use self::render::render;
use self::start_screen::StartScreen;
use super::arguments::{MapArguments, Theme};
use super::{Game, Play};
use crate::commands::demo;
use crate::report::{Exit, Failure, Report, say};

/// A session, and where its result comes once it has ended.
type Started = (Launched, Receiver<Result<Report, Failure>>);

impl MapArguments {
    fn ground(&self) -> Result<Ground, Failure> {
        let look = Look {
            layers: self.layers(),
            shows_population: self.population.is_some(),
            style: self.style.clone(),
            is_dark: self.theme.map(|theme| theme == Theme::Dark),
            tracks_on_top: self.tracks_on_top,
        };
        Ground::open(look).map_err(Failure::input)
    }

    fn aim(&self) -> Viewpoint {
        Viewpoint { center: self.center, zoom: self.zoom }
    }
}

fn rounded(zoom: f64) -> f64 {
    (zoom * 1000.0).round() / 1000.0
}

fn place((latitude, longitude): (f64, f64)) -> String {
    format!("{latitude:.7},{longitude:.7}")
}

fn open_window() -> Result<Window, client::Error> {
    #[cfg(windows)]
    crate::windows_console::leave_if_own();
    Window::open(SettingsFile::open(Home::find().ok().map(|home| home.settings())))
}

/// Shows a session until the window is closed, and reports on both.
fn show(
    window: Window,
    (mut launched, result): Started,
    (ground, aim): (Ground, Viewpoint),
    shows_start_screen: bool,
) -> Result<Report, Failure> {
    // Flags come before what a save remembers.
    launched.aim = match aim.center {
        Some(_) => aim,
        None => Viewpoint { zoom: aim.zoom.or(launched.aim.zoom), ..launched.aim },
    };
    let closed = window.run(Opening { launched, ground, shows_start_screen }, &mut StartScreen);
    // A session that was closed before it had a world has nothing to say.
    let report = result.try_recv().unwrap_or_else(|_| Ok(Report::default()))?;
    let Closing { center, zoom, size: [width, height], selected, frames, frame_times, .. } =
        match closed {
            Ok(closing) => closing,
            Err(error) => {
                let exit = if matches!(error, client::Error::Crashed) {
                    Exit::Crashed
                } else {
                    Exit::BadInput
                };
                return Ok(report.failing([Failure { exit, message: error.to_string() }]));
            }
        };
    let milliseconds = |percentile: usize| {
        let time = frame_times.get(frame_times.len() * percentile / 100);
        time.map(|time| time.as_micros() as f64 / 1000.0)
    };
    let window = json!({
        "size": format!("{width}x{height}"),
        "center": place(center),
        "zoom": rounded(zoom),
        "selected": selected,
        "frames": frames,
        "median_ms": milliseconds(50),
        "p95_ms": milliseconds(95),
    });
    Ok(report.with("window", window))
}

pub(crate) fn play(arguments: Play) -> Result<Report, Failure> {
    let scenery = (arguments.scenery.ground()?, arguments.scenery.aim());
    let shows_start_screen = arguments.world.is_none();
    let start = sessions::prepare(arguments)?;
    let window = open_window().map_err(|error| match error {
        client::Error::NoDisplay(_) => {
            Failure::input(format!("{error}; `run` and `render` need none"))
        }
        error => Failure::input(error),
    })?;
    show(window, start(), scenery, shows_start_screen)
}

pub(super) fn in_window(
    title: &str,
    (scenery, world): (&MapArguments, Option<&Path>),
    game: Game,
) -> Result<Report, Failure> {
    let origin = match world {
        Some(world) => Origin::file(world, scenery.layers()),
        None => Origin { layers: scenery.layers(), ..Origin::titled(title) },
    };
    let scenery = (scenery.ground()?, scenery.aim());
    match open_window() {
        Ok(window) => show(window, sessions::game(origin, game), scenery, false),
        Err(error @ client::Error::NoDisplay(_)) => {
            say(&format!("{error}, so the game is played headless"));
            game.play_headless(false, None)
        }
        Err(error) => Err(Failure::input(format!("{error}. With --headless, none is needed"))),
    }
}

/// `interlock` alone: the welcome, over the built-in region.
pub(crate) fn built_in(scenery: &MapArguments) -> Result<Report, Failure> {
    let scenery = (scenery.ground()?, scenery.aim());
    match open_window() {
        Ok(window) => show(window, sessions::backdrop(), scenery, true),
        Err(error @ client::Error::NoDisplay(_)) => {
            say(&format!("{error}, so here is the headless demonstration"));
            demo::demo()
        }
        Err(error) => Err(Failure::input(error)),
    }
}
