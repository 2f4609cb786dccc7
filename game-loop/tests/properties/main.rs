//! Seeded properties of random worlds under random commands.

mod determinism;
mod safety;
mod state;
mod undo;
mod worlds;
