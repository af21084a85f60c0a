//! Tasks as users write them, through the crate's public interface.

mod checks;
mod dialects;
mod export;
mod files;
mod popper;
mod prior;
mod published;
mod settings;
mod streaming;
mod support;
mod theory;
