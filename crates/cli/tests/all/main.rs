//! Tests that run the `ulearn` binary as a user would.

mod frame;
mod query;
mod support;
