//! The U-learning paper's own commands. The library has no call for them, so they alone work on
//! `enumerator` and `online` directly.

pub mod enumerate;
mod example_lines;
pub mod flags;
pub mod simulate;
pub mod stream;
