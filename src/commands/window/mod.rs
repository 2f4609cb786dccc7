//! `play`, `render`, and the window of `host`, `join` and `interlock` alone.
//!
//! Their `arguments` are the same in every build. `present` carries them out, or `absent` says that
//! this build has no window. `remembered` finds the map that goes with a world.

#[cfg(not(feature = "gui"))]
mod absent;
mod arguments;
#[cfg(feature = "gui")]
mod present;
mod remembered;

use std::path::Path;

use basemap::{Archive, Mercator, Population, Style, Theme};
use editor_predictor::Land;

#[cfg(not(feature = "gui"))]
pub(crate) use self::absent::*;
pub(crate) use self::arguments::{MapArguments, Play, Render, Windowed};
#[cfg(feature = "gui")]
pub(crate) use self::present::*;
use super::game::{BuilderArea, Game};
use crate::arguments::{Host, Join, Player};
use crate::report::{Failure, Report};

/// Opens a headless player's archives, so that a wrong one is refused, and gives them to the
/// builder if there is one. `world` is the file that others may go with.
fn area(
    player: &Player,
    scenery: &MapArguments,
    world: Option<&Path>,
) -> Result<Option<BuilderArea>, Failure> {
    let layers = match world.filter(|_| player.builder) {
        Some(world) => remembered::layers(world, scenery.layers()).0,
        None => scenery.layers(),
    };
    let heights = layers.open_heights().map_err(Failure::input)?;
    let people = layers.population.map(Population::open).transpose().map_err(Failure::input)?;
    if !player.builder {
        return Ok(None);
    }
    let map =
        layers.map.ok_or_else(|| Failure::input("--builder needs a --map to find towns on"))?;
    let map = Archive::open(map).map_err(Failure::input)?;
    let style = match scenery.style.as_deref().map(|it| (it, it.to_str().and_then(Style::built_in)))
    {
        None => Style::for_archive(&map, Theme::Light),
        Some((_, Some(built_in))) => built_in,
        Some((path, None)) => Style::load(path).map_err(Failure::input)?,
    };
    let centre =
        scenery.center.map_or(map.start().0, |(north, east)| Mercator::from_degrees(north, east));
    BuilderArea::new(Land::of(Some((map, style)), heights, people), centre).map(Some)
}

fn play_game(
    (game, player): (Game, &Player),
    title: &str,
    (scenery, world): (&MapArguments, Option<&Path>),
) -> Result<Report, Failure> {
    match player.headless || player.builder {
        true => game.play_headless(player.console, area(player, scenery, world)?),
        false => in_window(title, (scenery, world), game),
    }
}

pub(crate) fn host(Windowed { game, scenery }: Windowed<Host>) -> Result<Report, Failure> {
    play_game(
        (Game::hosted(&game)?, &game.player),
        &title(&game.world),
        (&scenery, Some(&game.world)),
    )
}

pub(crate) fn join(Windowed { game, scenery }: Windowed<Join>) -> Result<Report, Failure> {
    play_game((Game::joined(&game)?, &game.player), &address(&game.host), (&scenery, None))
}

fn title(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// An invite's first address.
fn address(invite: &str) -> String {
    invite.split(['/', '+']).next().unwrap_or_default().to_owned()
}
