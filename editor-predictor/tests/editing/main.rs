//! The tools under a pointer, with no window.

mod builder;
mod checks;
mod country;
mod latency;
mod layers;
mod player;
mod properties;
mod tools;
