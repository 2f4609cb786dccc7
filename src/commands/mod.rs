//! One module for each group of commands.

pub(crate) mod demo;
pub(crate) mod game;
pub(crate) mod inspect;
pub(crate) mod run;
mod session;
pub(crate) mod stock;
pub(crate) mod verify;
pub(crate) mod worlds;
