//! The tools under a pointer, with no window.

mod builder;
mod checks;
mod country;
mod imports;
mod latency;
mod layers;
mod names;
mod platforms;
mod player;
mod properties;
mod ramps;
mod signals;
mod templates;
mod tools;
mod traffic;
mod waiting;
