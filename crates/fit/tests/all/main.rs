//! Learning on small tasks written out in full.

mod scorecard;
mod select;
mod tune;
