//! Learning on small tasks written out in full.

mod brute_force;
mod effort;
mod negated_invention;
mod programs;
mod wider;
