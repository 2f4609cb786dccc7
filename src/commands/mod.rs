//! One module for each group of commands.

pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod game;
pub(crate) mod inspect;
pub(crate) mod maps;
mod outcome;
pub(crate) mod recordings;
pub(crate) mod regions;
pub(crate) mod run;
pub(crate) mod stock;
pub(crate) mod window;
pub(crate) mod worlds;
