//! Desync reports, and the dumps that peers swap.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| replay::fuzzing::report(input));
