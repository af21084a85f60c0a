//! Tests that use the library as a program outside the workspace would.

mod learning;
mod own_learner;
mod saved;
mod stopping;
mod support;
mod tasks;
mod threads;
