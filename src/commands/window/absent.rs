//! What the window's commands do in a build without the `gui` feature.

use super::{Game, MapArguments, Play, Render};
use crate::commands::demo;
use crate::report::{Failure, Report, say};

const ABSENT: &str = "this build has no window, as it was made without the feature `gui`";

pub(crate) fn render(_: &Render) -> Result<Report, Failure> {
    Err(Failure::input(ABSENT))
}

pub(crate) fn play(_: Play) -> Result<Report, Failure> {
    Err(Failure::input(ABSENT))
}

pub(super) fn in_window(
    _: &str,
    _: (&MapArguments, Option<&std::path::Path>),
    game: Game,
) -> Result<Report, Failure> {
    say(&format!("{ABSENT}, so the game is played headless"));
    game.play_headless(false, None)
}

pub(crate) fn built_in(_: &MapArguments) -> Result<Report, Failure> {
    say(&format!("{ABSENT}, so here is the headless demonstration"));
    demo::demo()
}
