//! Seeded properties of random worlds under random commands.

mod determinism;
mod passengers;
mod safety;
mod state;
mod stuck;
mod undo;
mod worlds;
