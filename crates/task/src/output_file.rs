//! Files that appear whole or not at all, and never replace an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Why a file was not written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// It is one of the inputs.
    #[error("{} is an input, and will not be replaced", .0.display())]
    IsInput(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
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
    ) -> Result<OutputFile, OutputError> {
        let resolved = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let resolved = resolved.unwrap_or_else(|_| path.to_owned());
        if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|it| it == resolved)) {
            return Err(OutputError::IsInput(path.to_owned()));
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
    ) -> Result<(), OutputError> {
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

    fn failure(&self, error: io::Error) -> OutputError {
        OutputError::Io(self.given.clone(), error)
    }
}

fn buffered(
    destination: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = BufWriter::new(destination);
    write(&mut buffer)?;
    buffer.flush()
}
