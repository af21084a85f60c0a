//! The tests of the analyses.

mod teacher;
