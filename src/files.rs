//! Opening and writing worlds, with progress and notices on the terminal.

use std::path::Path;

pub(crate) use game_loop::session::has_extension;
use game_loop::session::{open_world, save_world};
use sim_deterministic::World;

use crate::report::Failure;
use crate::terminal::Terminal;

pub(crate) fn open(path: &Path) -> Result<World, Failure> {
    Ok(open_world(path, &mut Terminal::default())?)
}

pub(crate) fn write(world: &mut World, path: &Path) -> Result<(), Failure> {
    Ok(save_world(world, None, path, &mut Terminal::default())?)
}
