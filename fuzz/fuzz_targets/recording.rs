//! Recordings.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| replay::fuzzing::recording(input));
