//! The destinations of output: the two standard streams, and files that appear whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::exit::Failure;

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn to_stderr(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Gives `write` a buffer on standard output, and flushes it.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    buffered(io::stdout(), write).map_err(|error| Failure::Output("standard output".into(), error))
}

fn buffered(
    destination: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = BufWriter::new(destination);
    write(&mut buffer)?;
    buffer.flush()
}

/// A file that the user asked for. Make it before long work starts, so that a bad path costs nothing.
pub struct OutputFile {
    given: PathBuf,
    /// Symbolic links are written through, not replaced.
    resolved: PathBuf,
}

impl OutputFile {
    /// Checks that the path can be written, and is none of the inputs.
    pub fn new(
        path: &Path,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<OutputFile, Failure> {
        let resolved = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let resolved = resolved.unwrap_or_else(|_| path.to_owned());
        if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|it| it == resolved)) {
            let message = format!("{} is an input, and will not be replaced", path.display());
            return Err(Failure::usage(message));
        }
        let file = OutputFile { given: path.to_owned(), resolved };
        if file.resolved.is_dir() {
            return Err(file.failure(io::ErrorKind::IsADirectory.into()));
        }
        if !file.is_device() {
            file.draft().map_err(|error| file.failure(error))?;
        }
        Ok(file)
    }

    /// Whether writing one would replace the other.
    pub fn clashes_with(&self, other: &OutputFile) -> bool {
        self.resolved == other.resolved && !self.is_device()
    }

    /// The path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.given
    }

    /// Writes a draft beside the file, then moves it into place.
    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let attempt = || {
            if self.is_device() {
                return buffered(File::create(&self.resolved)?, write);
            }
            let draft = self.draft()?;
            buffered(draft.as_file(), write)?;
            if let Ok(old) = fs::metadata(&self.resolved) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&self.resolved)?;
            Ok(())
        };
        attempt().map_err(|error| self.failure(error))
    }

    /// Whether this is a pipe or the like of `/dev/null`, which must stay what it is.
    fn is_device(&self) -> bool {
        fs::metadata(&self.resolved).is_ok_and(|metadata| !metadata.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.resolved.parent().unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".ulearn-").make_in(folder, |path| File::create_new(path))
    }

    fn failure(&self, error: io::Error) -> Failure {
        Failure::Output(self.given.display().to_string(), error)
    }
}
