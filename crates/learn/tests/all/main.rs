//! The learners, on small tasks written out in full.

mod common;
mod layered;
mod planted;
mod progol;
mod progol_hooks;
mod progol_numbers;
mod progol_posonly;
mod progol_recursion;
mod scorecard;
mod select;
mod shortest;
mod shortest_brute_force;
mod soft_bias;
mod stream;
mod tune;
