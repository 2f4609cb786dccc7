//! The `interlock` binary, used from outside.

mod bad_input;
mod co_op;
mod feeds;
mod inspect;
mod physics;
mod running;
mod sandbox;
mod scenarios;
mod scripts;
