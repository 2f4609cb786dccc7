//! The tools under a pointer, with no window.

mod checks;
mod latency;
mod player;
mod properties;
mod tools;
