//! `play`, `render`, and the window of `host`, `join` and `interlock` alone.

#[cfg(not(feature = "gui"))]
mod absent;
mod arguments;
#[cfg(feature = "gui")]
mod present;

#[cfg(not(feature = "gui"))]
pub(crate) use self::absent::*;
pub(crate) use self::arguments::{Play, Render, Scenery, Windowed};
#[cfg(feature = "gui")]
pub(crate) use self::present::*;
use super::game::{self, Front};
use crate::arguments::{Host, Join};
use crate::report::{Failure, Report};

/// Hosts or joins a game, with a window's side of it or without.
trait Game: FnOnce(Option<Front>) -> Result<Report, Failure> + Send + 'static {}

impl<T: FnOnce(Option<Front>) -> Result<Report, Failure> + Send + 'static> Game for T {}

pub(crate) fn host(Windowed { game, scenery }: Windowed<Host>) -> Result<Report, Failure> {
    if game.player.headless {
        return game::host(&game, None);
    }
    in_window(&title(&game.world), &scenery, move |front| game::host(&game, front))
}

pub(crate) fn join(Windowed { game, scenery }: Windowed<Join>) -> Result<Report, Failure> {
    if game.player.headless {
        return game::join(&game, None);
    }
    in_window(&address(&game.host), &scenery, move |front| game::join(&game, front))
}

fn title(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// An invite without its key.
fn address(invite: &str) -> String {
    invite.split('/').next().unwrap_or_default().to_owned()
}
