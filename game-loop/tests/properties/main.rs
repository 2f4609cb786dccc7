//! Seeded properties of random worlds under random commands.

mod determinism;
mod passengers;
mod safety;
mod state;
mod undo;
mod worlds;
