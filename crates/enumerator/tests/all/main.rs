//! The enumerator's tests.

mod brute_force;
mod modes;
mod programs;
