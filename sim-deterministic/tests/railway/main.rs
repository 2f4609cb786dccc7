//! Stories on tiny layouts.

mod commands;
mod disruption;
mod duty;
mod layout;
mod lines;
mod motion;
mod shipped_faults;
mod signalling;
mod single_track;
mod undo;
