//! Tests of the reader and the writer.

mod fuzzed;
mod reading;
mod round_trip;
mod writing;

use ulearn_syntax::{Operators, Term, read_term};

fn term(text: &str) -> Term {
    read_term(text, Operators::standard()).unwrap_or_else(|error| panic!("{text}: {error}")).term
}
