//! Any text is read to its end, and what is read is written so that it reads back the same.

#![no_main]

#[path = "../../crates/syntax/tests/all/fuzzed.rs"]
mod fuzzed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzzed::check(&String::from_utf8_lossy(bytes)));
