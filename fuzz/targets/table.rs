//! Any bytes are read or refused, as a table and as a model.

#![no_main]

#[path = "../../crates/cli/tests/all/tables/fuzzed.rs"]
mod fuzzed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzzed::check(bytes);
});
