//! Any program gives the same answers and steps however it is run. The bytes steer the generator
//! of the resolver's own tests.

#![no_main]
#![allow(dead_code)]

#[path = "../../crates/resolver/tests/all/fuzzed.rs"]
mod fuzzed;
#[path = "../../crates/resolver/tests/all/generator.rs"]
mod generator;
#[path = "../../crates/resolver/tests/all/listing.rs"]
mod listing;
#[path = "../../crates/resolver/tests/all/oracle.rs"]
mod oracle;
#[path = "../../crates/resolver/tests/all/support.rs"]
mod support;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzzed::check(bytes));
