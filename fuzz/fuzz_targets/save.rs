//! Saves, which are also what a joiner is sent.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| replay::fuzzing::save(input));
