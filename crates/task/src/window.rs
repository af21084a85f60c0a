//! Reads a source clause by clause through a sliding window, so that no file is ever held whole.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use ulearn_syntax::{Read, Span, Term};

use crate::dialect::Syntax;
use crate::source::{Decoding, Source};
use crate::{Diagnostic, Location};

/// How much is decoded at a time.
const PIECE: usize = 1 << 17;
/// A clause or an error this near the window's end may be an effect of the cut, and is read again.
const MARGIN: usize = 1 << 12;
/// The longest clause or comment.
const LONGEST: usize = 256 << 20;
/// How many characters of a long line are shown on each side of a place.
const CONTEXT: usize = 60;

/// Takes the clauses of a source, and may change its syntax between them.
pub(crate) trait Visitor {
    fn syntax(&self) -> &Syntax;
    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()>;
    fn error(&mut self, error: Diagnostic) -> ControlFlow<()>;
}

/// The line and column of an offset into the window.
#[derive(Clone, Copy, Default)]
struct Position {
    offset: usize,
    line: usize,
    column: usize,
}

impl Position {
    fn advance(&mut self, text: &str, offset: usize) {
        let passed = &text[self.offset..offset];
        match passed.rfind('\n') {
            Some(newline) => {
                self.line += passed.bytes().filter(|byte| *byte == b'\n').count();
                self.column = passed[newline + 1..].chars().count();
            }
            None => self.column += passed.chars().count(),
        }
        self.offset = offset;
    }
}

/// The text around the clause being visited, to which its span refers.
pub(crate) struct Page<'a> {
    name: &'a Arc<str>,
    window: &'a str,
    /// Where the spans count from, in the window and in the whole decoded source.
    origin: (usize, u64),
    /// Only moves forward, to the start of a clause, so that locating costs one pass in all.
    position: &'a mut Position,
}

impl Page<'_> {
    pub fn text(&self, span: Span) -> &str {
        &self.window[self.origin.0..][span.start..span.end]
    }

    /// The span as offsets into the whole decoded source.
    pub fn range(&self, span: Span) -> Range<u64> {
        self.origin.1 + span.start as u64..self.origin.1 + span.end as u64
    }

    pub fn locate(&mut self, span: Span) -> Location {
        self.locate_within(span, 0..span.end - span.start)
    }

    /// The place of `word` in the clause, or of the whole clause if it is not spelt so there.
    pub fn locate_word(&mut self, clause: Span, word: &str, skip: usize) -> Location {
        let text = self.text(clause);
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let found = text.match_indices(word).map(|(at, _)| at).find(|&at| {
            at >= skip
                && !text[..at].ends_with(in_word)
                && !text[at + word.len()..].starts_with(in_word)
        });
        let part = found.map_or(0..text.len(), |at| at..at + word.len());
        self.locate_within(clause, part)
    }

    fn locate_within(&mut self, span: Span, part: Range<usize>) -> Location {
        let base = self.origin.0 + span.start;
        self.position.advance(self.window, base.max(self.position.offset));
        let start = (base + part.start).max(self.position.offset);
        let mut position = *self.position;
        position.advance(self.window, start);

        // Tabs and control characters would misplace the marks, or drive the terminal.
        let tame = |c: char| if c.is_control() { ' ' } else { c };
        let before = self.window[..start].chars().rev().take(position.column.min(CONTEXT));
        let mut shown: Vec<char> = before.map(tame).collect();
        if shown.len() < position.column {
            shown.push('…');
        }
        shown.reverse();
        let first = shown.len();
        let mut after = self.window[start..].chars().take_while(|c| !matches!(c, '\n' | '\r'));
        shown.extend(after.by_ref().take(2 * CONTEXT).map(tame));
        let marked = self.window[start..].char_indices().take(shown.len() - first);
        let marked = marked.take_while(|(at, _)| *at < part.len()).count();
        if shown.len() - first == 2 * CONTEXT && after.next().is_some() {
            shown.push('…');
        }
        Location {
            file: self.name.clone(),
            line: position.line + 1,
            column: position.column + 1,
            excerpt: shown.into_iter().collect::<String>().trim_end().to_owned(),
            marked: first..first + marked,
        }
    }
}

/// The part of a source that is in memory.
pub(crate) struct Window {
    name: Arc<str>,
    decoding: Decoding,
    text: String,
    /// How much of the decoded source lies before `text`.
    passed: u64,
    /// How much of `text` has been read.
    consumed: usize,
    position: Position,
    complete: bool,
}

impl Window {
    pub fn open(source: &Source) -> Result<Window, Diagnostic> {
        let (mut decoding, mut text) = (source.open()?, String::new());
        let complete = decoding.append_to(&mut text, PIECE.min(source.length() as usize + 1))?;
        if text.as_bytes()[..text.len().min(MARGIN)].contains(&0) {
            let help = "if it is UTF-16 without a byte-order mark, pass `--encoding utf-16le`";
            let message = format!("`{}` is not a text file: it has zero bytes", source.name);
            return Err(Diagnostic::error(message).help(help.to_owned()));
        }
        // SWI-Prolog takes a first line that begins with `#` for a script's, and skips it.
        let consumed = if text.starts_with('#') { text.find('\n').unwrap_or(0) } else { 0 };
        let (name, position) = (source.name.clone(), Position::default());
        Ok(Window { name, decoding, text, passed: 0, consumed, position, complete })
    }

    /// Drops what has been read, but for enough to show the current line, and decodes more.
    fn slide(&mut self) -> Result<(), Diagnostic> {
        self.position.advance(&self.text, self.consumed);
        let unread = self.text.len() - self.consumed;
        if unread > LONGEST {
            let (name, line, limit) = (&self.name, self.position.line + 1, LONGEST >> 20);
            let message = format!("`{name}`: the clause after line {line} is over {limit} MB long");
            return Err(Diagnostic::error(message));
        }
        let dropped = self.text.floor_char_boundary(self.consumed.saturating_sub(4 * CONTEXT));
        self.text.drain(..dropped);
        self.passed += dropped as u64;
        self.consumed -= dropped;
        self.position.offset = self.consumed;
        self.complete = self.decoding.append_to(&mut self.text, PIECE.max(unread))?;
        Ok(())
    }

    /// Passes over the text before `offset`, which must lie between two clauses.
    pub fn skip_to(&mut self, offset: u64) -> Result<(), Diagnostic> {
        while offset > self.passed + self.text.len() as u64 && !self.complete {
            self.consumed = self.text.len();
            self.slide()?;
        }
        self.consumed = self.text.floor_char_boundary((offset - self.passed) as usize);
        Ok(())
    }

    /// Shows the remaining clauses to `visitor`, until it breaks off. The error is for a source
    /// that cannot be read on.
    pub fn visit(&mut self, visitor: &mut impl Visitor) -> Result<(), Diagnostic> {
        loop {
            let start = self.consumed;
            let text = &self.text[start..];
            let trusted =
                if self.complete { usize::MAX } else { text.len().saturating_sub(MARGIN) };
            let origin = (start, self.passed + start as u64);
            let mut page =
                Page { name: &self.name, window: &self.text, origin, position: &mut self.position };
            let mut reader = ulearn_syntax::Reader::new(text);
            while let Some(item) = visitor.syntax().read(&mut reader) {
                if reader.offset() >= trusted {
                    break;
                }
                let whole = Span { start: self.consumed - start, end: reader.offset() };
                self.consumed = start + reader.offset();
                let damaged = self.decoding.damaged;
                let flow = match item {
                    Ok(read) if damaged && is_damaged(&read) => {
                        visitor.error(undecodable(&mut page, read.span, self.decoding.encoding()))
                    }
                    Ok(read) => visitor.clause(read, &mut page),
                    Err(error) => {
                        let near =
                            Span { start: error.span.start, end: whole.end.max(error.span.end) };
                        let first_line = page.text(near).lines().next().unwrap_or("");
                        visitor.error(if damaged && first_line.contains(DAMAGE) {
                            undecodable(&mut page, near, self.decoding.encoding())
                        } else {
                            Diagnostic::error(error.message).at(page.locate(error.span))
                        })
                    }
                };
                if flow.is_break() {
                    return Ok(());
                }
            }
            drop(reader);
            if self.complete {
                return Ok(());
            }
            self.slide()?;
        }
    }
}

const DAMAGE: char = char::REPLACEMENT_CHARACTER;

fn is_damaged(read: &Read) -> bool {
    read.names.iter().any(|name| name.as_str().contains(DAMAGE))
        || read.term.subterms().any(|term| match term {
            Term::Str(text) => text.contains(DAMAGE),
            _ => term.name().is_some_and(|name| name.as_str().contains(DAMAGE)),
        })
}

fn undecodable(page: &mut Page, span: Span, encoding: &str) -> Diagnostic {
    let at = page.text(span).find(DAMAGE).unwrap_or(0);
    Diagnostic::error(format!("the bytes here are not valid {encoding}"))
        .at(page.locate_within(span, at..at + 1))
        .help("save the file as UTF-8, or name its encoding, as in `--encoding latin1`".to_owned())
}

/// The errors of one reading, up to a number past which more would not help.
#[derive(Default)]
pub(crate) struct Errors(Vec<Diagnostic>);

impl Errors {
    const MOST: usize = 100;

    /// Keeps the error, and breaks once there are enough.
    pub fn push(&mut self, error: Diagnostic) -> ControlFlow<()> {
        if !self.is_full() {
            self.0.push(error);
        }
        if self.0.len() == Errors::MOST {
            self.0.push(Diagnostic::error(format!("stopped after {} errors", Errors::MOST)));
        }
        if self.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Errors::MOST
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails with the errors so far, if there are any.
    pub fn take(&mut self) -> Result<(), crate::Diagnostics> {
        if self.is_empty() { Ok(()) } else { Err(crate::Diagnostics(std::mem::take(&mut self.0))) }
    }
}
