//! `play`, `render`, and the window of `host`, `join` and `interlock` alone.

#[cfg(not(feature = "gui"))]
mod absent;
mod arguments;
#[cfg(feature = "gui")]
mod present;

use basemap::{Archive, Layers, Mercator, Population, Style, Theme};
use editor_predictor::Land;

#[cfg(not(feature = "gui"))]
pub(crate) use self::absent::*;
pub(crate) use self::arguments::{Play, Render, Scenery, Windowed};
#[cfg(feature = "gui")]
pub(crate) use self::present::*;
use super::game::{self, Commission, Front};
use super::regions;
use crate::arguments::{Host, Join, Player};
use crate::report::{Failure, Report};

/// Hosts or joins a game, with a window's side of it or without.
trait Game: FnOnce(Option<Front>) -> Result<Report, Failure> + Send + 'static {}

impl<T: FnOnce(Option<Front>) -> Result<Report, Failure> + Send + 'static> Game for T {}

/// Opens a headless player's archives, so that a wrong one is refused, and gives them to the
/// builder if there is one. `found` are those that lie beside the world.
fn equip(player: &mut Player, scenery: &Scenery, found: Layers) -> Result<(), Failure> {
    let layers = scenery.layers().or(if player.builder { found } else { Layers::default() });
    let heights = layers.open_heights().map_err(Failure::input)?;
    let people = layers.population.map(Population::open).transpose().map_err(Failure::input)?;
    if !player.builder {
        return Ok(());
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
    player.commission =
        Some(Commission::new(Land::of(Some((map, style)), heights, people), centre)?);
    Ok(())
}

pub(crate) fn host(Windowed { mut game, scenery }: Windowed<Host>) -> Result<Report, Failure> {
    let found = regions::beside(&game.world);
    if game.player.headless || game.player.builder {
        equip(&mut game.player, &scenery, found)?;
        return game::host(&game, None);
    }
    in_window(&title(&game.world), (&scenery, found), move |front| game::host(&game, front))
}

pub(crate) fn join(Windowed { mut game, scenery }: Windowed<Join>) -> Result<Report, Failure> {
    let found = Layers::default();
    if game.player.headless || game.player.builder {
        equip(&mut game.player, &scenery, found)?;
        return game::join(&game, None);
    }
    in_window(&address(&game.host), (&scenery, found), move |front| game::join(&game, front))
}

fn title(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// An invite without its key.
fn address(invite: &str) -> String {
    invite.split('/').next().unwrap_or_default().to_owned()
}
