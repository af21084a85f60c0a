//! Where a task's text comes from, and its decoding piece by piece.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::Diagnostic;

/// A file or a string, which can be read any number of times.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: Arc<str>,
    content: Content,
    encoding: &'static Encoding,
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
        Ok(Source { name, content, encoding })
    }

    pub fn text(name: &str, text: &str) -> Source {
        Source {
            name: name.into(),
            content: Content::Bytes(text.as_bytes().into()),
            encoding: UTF_8,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.content {
            Content::File { path, .. } => Some(path),
            Content::Bytes(_) => None,
        }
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
        let decoder = self.encoding.new_decoder();
        Ok(Decoding { name: self.name.clone(), bytes, decoder, buffer: Vec::new(), damaged: false })
    }

    /// The start of the text, for telling what a file in a folder is for.
    pub fn opening(&self) -> Result<String, Diagnostic> {
        let mut text = String::new();
        self.open()?.append_to(&mut text, 1 << 16)?;
        Ok(text)
    }
}

const PIPE_LIMIT: u64 = 512 << 20;

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read `{name}`: there is no such file"),
        _ => format!("cannot read `{name}`: {error}"),
    })
}

/// An open source.
pub(crate) struct Decoding {
    name: Arc<str>,
    bytes: Box<dyn Read + Send>,
    decoder: Decoder,
    buffer: Vec<u8>,
    /// Whether some bytes so far were undecodable, and became U+FFFD.
    pub damaged: bool,
}

impl Decoding {
    /// Decodes up to `count` more bytes onto `text`, and says whether they were the last.
    pub fn append_to(&mut self, text: &mut String, count: usize) -> Result<bool, Diagnostic> {
        self.buffer.clear();
        self.buffer.reserve(count);
        let read = self.bytes.by_ref().take(count as u64).read_to_end(&mut self.buffer);
        let last = read.map_err(|error| unreadable(&self.name, &error))? < count;
        let room = self.decoder.max_utf8_buffer_length(self.buffer.len());
        text.reserve(room.expect("a piece is far smaller than the address space"));
        self.damaged |= self.decoder.decode_to_string(&self.buffer, text, last).2;
        Ok(last)
    }

    pub fn encoding(&self) -> &'static str {
        self.decoder.encoding().name()
    }
}
