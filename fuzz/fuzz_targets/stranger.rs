//! Datagrams from somebody who is not in the game.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| net_lockstep::hostile_stranger(input));
