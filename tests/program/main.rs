//! The `interlock` binary, used from outside.
//!
//! Each test runs it in a `sandbox`, and waits for it no longer than `patience` allows. Those that
//! need something from outside the repository are ignored, and `scripts/test` runs all that it can.
//! One that needs published data has `published` in its path.

mod analysis;
mod bad_input;
#[cfg(unix)]
mod browser;
mod business;
mod check;
mod cities;
mod co_op;
mod corpus;
mod exports;
mod getting_in;
#[cfg(unix)]
mod healing;
mod inspect;
mod logs;
mod maps;
mod minimise;
#[cfg(target_os = "linux")]
mod namespace;
mod outputs;
mod patience;
mod physics;
mod published_feeds;
mod railway;
#[cfg(target_os = "linux")]
mod reaching;
mod real_track;
mod recordings;
mod regions;
mod running;
mod sandbox;
mod scenarios;
mod scripts;
mod timetables;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod window;
