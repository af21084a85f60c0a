//! The resolver, tested through its public interface.

mod interface;
mod steps;
mod support;
