//! The resolver, tested through its public interface.

mod database;
mod interface;
mod repeats;
mod steps;
mod support;
