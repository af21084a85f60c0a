//! Tasks as users write them, through the crate's public interface.

mod checks;
mod dialects;
mod files;
mod popper;
mod prior;
mod published;
mod settings;
mod streaming;
mod support;
