//! The enumerator's tests.

mod brute_force;
mod programs;
