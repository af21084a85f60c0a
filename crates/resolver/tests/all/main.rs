//! The resolver, tested through its public interface.

mod builtins;
mod conformance;
mod database;
mod fuzzed;
mod generator;
mod hard_inputs;
mod interface;
mod listing;
mod manual;
mod oracle;
mod properties;
mod repeats;
mod steps;
mod support;
mod swi;
