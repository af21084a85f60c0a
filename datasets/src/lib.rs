//! The data on which ulearn is measured. This crate is internal to ulearn.

mod fetch;
mod manifest;

pub use fetch::{GITHUB, Source, sha256};
pub use manifest::{Dataset, Manifest, Task};

/// Where fetched data sets go unless told otherwise. Git ignores it.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data");
