//! Packets from a member, who has the keys to seal them.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| net_lockstep::hostile_member(input));
