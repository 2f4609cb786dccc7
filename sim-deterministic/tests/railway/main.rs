//! Stories on tiny layouts.

mod commands;
mod duty;
mod layout;
mod motion;
mod signalling;
