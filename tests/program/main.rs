//! The `interlock` binary, used from outside.

mod bad_input;
mod check;
mod co_op;
mod corpus;
mod feeds;
mod getting_in;
mod inspect;
mod maps;
#[cfg(target_os = "linux")]
mod namespace;
mod outputs;
mod physics;
mod recordings;
mod regions;
mod running;
mod sandbox;
mod scenarios;
mod scripts;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod window;
