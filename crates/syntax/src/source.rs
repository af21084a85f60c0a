//! Places in a text. Reading tracks byte offsets alone; lines are counted when one is shown.

use nom::Input;
use nom_locate::LocatedSpan;

/// A stretch of text, as byte offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

/// A place as an editor shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The whole line, without its ending.
    pub source_line: &'a str,
}

impl Span {
    /// Where the span starts in the text that it came from. Takes time in proportion to the offset.
    pub fn position(self, text: &str) -> Position<'_> {
        let start = text.floor_char_boundary(self.start);
        let place = LocatedSpan::new(text).take_from(start);
        let from_line_start = &text[start + 1 - place.get_column()..];
        Position {
            line: place.location_line() as usize,
            column: place.get_utf8_column(),
            source_line: from_line_start.lines().next().unwrap_or(""),
        }
    }
}

/// Text that is not Prolog.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The text at fault.
    pub span: Span,
    /// What is wrong with it.
    pub message: String,
}

impl SyntaxError {
    /// Boxed, so that the results on the reader's hot path stay small.
    #[cold]
    pub(crate) fn at(span: Span, message: impl Into<String>) -> Box<SyntaxError> {
        Box::new(SyntaxError { span, message: message.into() })
    }
}
