//! The destinations of output: the two standard streams, and files.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

pub use ulearn_task::OutputFile;

use crate::exit::Failure;

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn to_stderr(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Gives `write` a buffer on standard output, and flushes it.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut buffer = BufWriter::new(io::stdout());
    let written = write(&mut buffer).and_then(|()| buffer.flush());
    written.map_err(|error| Failure::Output("standard output".into(), error))
}

/// The files that two flags name, if they do. Neither may replace an input, or the other.
pub fn two_files(
    paths: [&Option<PathBuf>; 2],
    inputs: &[PathBuf],
) -> Result<[Option<OutputFile>; 2], Failure> {
    let [one, other] = paths.map(|path| path.as_ref().map(|path| OutputFile::new(path, inputs)));
    match [one.transpose()?, other.transpose()?] {
        [Some(one), Some(other)] if one.clashes_with(&other) => {
            Err(Failure::usage(format!("{} is named for two outputs", other.path().display())))
        }
        files => Ok(files),
    }
}
