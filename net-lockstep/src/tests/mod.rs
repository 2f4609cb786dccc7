//! Scenarios for the protocol core, in virtual time over a seeded network.

mod bad_input;
mod desyncs;
mod lobby;
mod losing_a_peer;
mod network;
mod play;
mod table;
