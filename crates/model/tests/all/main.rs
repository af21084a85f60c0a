//! Theories, through the crate's public interface.

mod export;
mod theory;

use ulearn_model::Theory;
use ulearn_task::{ClauseFile, Diagnostics, Task};

fn parse(task: &Task, name: &str, text: &str) -> Result<Theory, Diagnostics> {
    Theory::read(&ClauseFile::text(name, text)?, task)
}
