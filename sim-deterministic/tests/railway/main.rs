//! Stories on tiny layouts.

mod choosing;
mod commands;
mod disruption;
mod duty;
mod events;
mod goals;
mod journeys;
mod layers;
mod layout;
mod limits;
mod lines;
mod live_edits;
mod money;
mod motion;
mod passengers;
mod shipped_faults;
mod signalling;
mod single_track;
mod stuck;
mod undo;
