//! One module for each group of commands.
//!
//! Each takes its parsed arguments and returns a report or a failure, which `main` prints.
//! `outcome` is the report that every session ends with.

pub(crate) mod analysis;
mod business;
pub(crate) mod check;
pub(crate) mod cities;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod export;
pub(crate) mod game;
pub(crate) mod games;
pub(crate) mod import;
pub(crate) mod inspect;
pub(crate) mod maps;
mod outcome;
pub(crate) mod recordings;
pub(crate) mod regions;
pub(crate) mod run;
pub(crate) mod stock;
pub(crate) mod window;
pub(crate) mod worlds;
