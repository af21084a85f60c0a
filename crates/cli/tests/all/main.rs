//! Tests that run the `ulearn` binary as a user would.

mod check;
mod cv;
mod dependent;
mod explain;
mod frame;
mod hard_inputs;
mod layered;
mod learn;
mod library;
mod list_programs;
mod manual;
mod paper;
mod query;
mod report;
mod speedup;
mod suite;
mod support;
mod tables;
mod tuning;
