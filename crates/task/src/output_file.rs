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

/// The most symbolic links that are followed from one path.
const MOST_LINKS: usize = 40;

/// What a path stands for, once its symbolic links have been followed.
enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or an open descriptor, which is added to and must stay what it is.
    Stream(PathBuf),
    /// An ordinary file, which need not exist yet.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name), false) =
                (path.parent(), path.file_name(), path.is_dir())
            else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = fs::canonicalize(folder)?;
            let here = folder.join(name);
            // A descriptor is a link too, but its file was opened by someone else, perhaps to append.
            if fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == folder) {
                return Ok(match name.to_str() {
                    Some("1") => Destination::Stdout,
                    Some("2") => Destination::Stderr,
                    _ => fs::metadata(&here).map(|_| Destination::Stream(here))?,
                });
            }
            match fs::read_link(&here) {
                Ok(target) => path = folder.join(target),
                Err(_) if here.exists() && !here.is_file() => return Ok(Destination::Stream(here)),
                Err(_) => return Ok(Destination::File(here)),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }
}

/// A file that the user asked for. Make it before long work starts, so that a bad path costs nothing.
pub struct OutputFile {
    given: PathBuf,
    destination: Destination,
}

impl OutputFile {
    /// Checks that the path can be written, and is none of the inputs.
    pub fn new(
        path: &Path,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<OutputFile, OutputError> {
        if inputs.into_iter().any(|input| is_same_file(input.as_ref(), path)) {
            return Err(OutputError::IsInput(path.to_owned()));
        }
        let failure = |error| OutputError::Io(path.to_owned(), error);
        let destination = Destination::of(path).map_err(failure)?;
        if let Destination::File(file) = &destination {
            draft(file).map_err(failure)?;
        }
        Ok(OutputFile { given: path.to_owned(), destination })
    }

    /// Whether writing one would replace the other.
    pub fn clashes_with(&self, other: &OutputFile) -> bool {
        match (&self.destination, &other.destination) {
            (Destination::File(one), Destination::File(other)) if one == other => true,
            (Destination::File(_), _) | (_, Destination::File(_)) => {
                is_same_file(&self.given, &other.given)
            }
            _ => false,
        }
    }

    /// The path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.given
    }

    /// Writes to the destination. An ordinary file is drafted beside it, then moved into place.
    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        let attempt = || match &self.destination {
            Destination::Stdout => buffered(io::stdout(), write),
            Destination::Stderr => buffered(io::stderr(), write),
            Destination::Stream(path) => buffered(File::options().append(true).open(path)?, write),
            Destination::File(path) => {
                let draft = draft(path)?;
                buffered(draft.as_file(), write)?;
                replace(path, draft)
            }
        };
        attempt().map_err(|error| OutputError::Io(self.given.clone(), error))
    }
}

/// Whether two paths name one ordinary file.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// A file that can take this one's place. Moving asks only for the folder's permission, so the
/// file's own is asked for here.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        File::options().append(true).open(path)?;
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".ulearn-").make_in(folder, |path| File::create_new(path))
}

fn replace(path: &Path, draft: NamedTempFile) -> io::Result<()> {
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let new = draft.as_file().metadata()?;
            // Moving would part the file from its other names, or from its owner.
            if old.nlink() > 1 || (old.uid(), old.gid()) != (new.uid(), new.gid()) {
                return io::copy(&mut draft.reopen()?, &mut File::create(path)?).map(drop);
            }
        }
    }
    draft.persist(path)?;
    Ok(())
}

fn buffered(
    destination: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = BufWriter::new(destination);
    write(&mut buffer)?;
    buffer.flush()
}
