//! Where a task's text comes from.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_8};

use crate::{Decoding, Diagnostic};

/// A file or a string, which can be read any number of times.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: Arc<str>,
    content: Content,
    /// Nothing for a string, which is text already.
    encoding: Option<&'static Encoding>,
}

#[derive(Clone, Debug)]
enum Content {
    File { path: PathBuf, length: u64, modified: Option<SystemTime> },
    Bytes(Arc<[u8]>),
}

impl Source {
    /// The file at `path`. A pipe can be read only once, so it is taken into memory.
    pub fn file(path: &Path, encoding: &'static Encoding) -> Result<Source, Diagnostic> {
        let name: Arc<str> = path.to_string_lossy().into();
        let content = fs::metadata(path).and_then(|about| {
            if about.is_file() {
                let modified = about.modified().ok();
                return Ok(Content::File { path: path.to_owned(), length: about.len(), modified });
            }
            let mut bytes = Vec::new();
            File::open(path)?.take(PIPE_LIMIT + 1).read_to_end(&mut bytes)?;
            if bytes.len() as u64 > PIPE_LIMIT {
                let limit = PIPE_LIMIT >> 20;
                return Err(io::Error::other(format!(
                    "it gives over {limit} MB; save it to a file"
                )));
            }
            Ok(Content::Bytes(bytes.into()))
        });
        let content = content.map_err(|error| unreadable(&name, &error))?;
        Ok(Source { name, content, encoding: Some(encoding) })
    }

    pub fn text(name: &str, text: &str) -> Source {
        Source {
            name: name.into(),
            content: Content::Bytes(text.as_bytes().into()),
            encoding: None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.content {
            Content::File { path, .. } => Some(path),
            Content::Bytes(_) => None,
        }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.path().is_some_and(|own| own.canonicalize().ok() == path.canonicalize().ok())
    }

    /// Whether it would read differently in this encoding, but for a byte-order mark.
    pub fn would_change(&self, encoding: &'static Encoding) -> bool {
        self.encoding.is_some_and(|own| own != encoding)
    }

    pub fn recoded(&self, encoding: &'static Encoding) -> Source {
        Source { encoding: Some(encoding), ..self.clone() }
    }

    /// Another file, which this one names, in the same encoding.
    pub fn beside(&self, name: &str) -> Result<Source, Diagnostic> {
        let folder = self.path().and_then(Path::parent).unwrap_or(Path::new(""));
        let path =
            Some(folder.join(name)).filter(|path| path.exists() || !Path::new(name).exists());
        Source::file(&path.unwrap_or(name.into()), self.encoding.unwrap_or(UTF_8))
    }

    /// The length in bytes, before decoding.
    pub fn length(&self) -> u64 {
        match &self.content {
            Content::File { length, .. } => *length,
            Content::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub fn open(&self) -> Result<Decoding, Diagnostic> {
        let bytes: Box<dyn Read + Send> = match &self.content {
            Content::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
            Content::File { path, length, modified } => {
                let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
                let (about, file) = opened.map_err(|error| unreadable(&self.name, &error))?;
                if (about.len(), about.modified().ok()) != (*length, *modified) {
                    let message = format!("`{}` changed while it was in use", self.name);
                    return Err(Diagnostic::error(message));
                }
                Box::new(file)
            }
        };
        Ok(Decoding::of(bytes, self.encoding.unwrap_or(UTF_8)))
    }

    /// Decodes at least `count` more bytes onto `text`, or all if that says true.
    pub fn decode(
        &self,
        decoding: &mut Decoding,
        text: &mut String,
        mut count: usize,
    ) -> Result<bool, Diagnostic> {
        while count > 0 {
            match decoding.next_piece(text).map_err(|error| unreadable(&self.name, &error))? {
                0 => return Ok(true),
                read => count = count.saturating_sub(read),
            }
        }
        Ok(false)
    }

    /// The text of its first bytes, of which there are about so many.
    pub fn start(&self, count: usize) -> Result<String, Diagnostic> {
        let mut text = String::new();
        self.decode(&mut self.open()?, &mut text, count)?;
        Ok(text)
    }

    /// The start of the text, for telling what a file is for.
    pub fn opening(&self) -> Result<String, Diagnostic> {
        self.start(1 << 16)
    }
}

const PIPE_LIMIT: u64 = 512 << 20;

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read `{name}`: there is no such file"),
        _ => format!("cannot read `{name}`: {error}"),
    })
}
