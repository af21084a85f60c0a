//! Reads a source clause by clause through a sliding window, so that no file is ever held whole.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use ulearn_syntax::{Read, Reader, Span, SyntaxError};

use crate::dialect::Syntax;
use crate::page::{CONTEXT, Page, Position};
use crate::source::Source;
use crate::{Decoding, Diagnostic, advice};

/// How much is decoded at a time.
const PIECE: usize = 1 << 17;
/// A clause or an error this near the window's end may be an effect of the cut, and is read again.
const MARGIN: usize = 1 << 12;
/// The longest clause or comment.
const LONGEST: usize = 256 << 20;
/// Text shorter than this is not worth sharing with a second thread.
const SHARED: usize = 1 << 14;
/// That thread hands over this many clauses at a time.
const BATCH: usize = 128;

/// Takes the clauses of a source, and may change its syntax between them.
pub(crate) trait Visitor {
    fn syntax(&self) -> &Arc<Syntax>;
    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()>;
    fn error(&mut self, error: Diagnostic) -> ControlFlow<()>;
}

/// The part of a source that is in memory.
pub(crate) struct Window {
    source: Source,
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
        let complete = source.decode(&mut decoding, &mut text, PIECE)?;
        if text.as_bytes()[..text.len().min(MARGIN)].contains(&0) {
            let help = advice!(
                "if it is UTF-16 without a byte-order mark, pass `",
                Encoding = "utf-16le",
                "`"
            );
            let message = format!("`{}` is not a text file: it has zero bytes", source.name);
            return Err(Diagnostic::error(message).help(help.to_owned()));
        }
        // SWI-Prolog takes a first line that begins with `#` for a script's, and skips it.
        let consumed = if text.starts_with('#') { text.find('\n').unwrap_or(0) } else { 0 };
        let (source, position) = (source.clone(), Position::default());
        Ok(Window { source, decoding, text, passed: 0, consumed, position, complete })
    }

    /// Drops what has been read, but for enough to show the current line, and decodes more.
    fn slide(&mut self) -> Result<(), Diagnostic> {
        self.position.advance(&self.text, self.consumed);
        let unread = self.text.len() - self.consumed;
        if unread > LONGEST {
            let (name, line, limit) = (&self.source.name, self.position.line + 1, LONGEST >> 20);
            let message = format!("`{name}`: the clause after line {line} is over {limit} MB long");
            return Err(Diagnostic::error(message));
        }
        let dropped = self.text.floor_char_boundary(self.consumed.saturating_sub(4 * CONTEXT));
        self.text.drain(..dropped);
        self.passed += dropped as u64;
        self.consumed -= dropped;
        self.position.offset = self.consumed;
        self.decoding.forget_before(self.passed);
        self.complete =
            self.source.decode(&mut self.decoding, &mut self.text, PIECE.max(unread))?;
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
            let page = Page {
                name: &self.source.name,
                window: &self.text,
                origin,
                position: &mut self.position,
            };
            let damaged = self.decoding.has_faults().then_some(&self.decoding);
            let mut pass = Pass { text, page, trusted, damaged, consumed: 0 };
            let flow = pass.run(visitor);
            self.consumed += pass.consumed;
            match flow {
                ControlFlow::Continue(()) => {}
                ControlFlow::Break(Halt::Dry) if !self.complete => self.slide()?,
                ControlFlow::Break(_) => return Ok(()),
            }
        }
    }
}

/// Why a pass cannot be followed by another over the same window.
enum Halt {
    /// The window has no more whole clauses.
    Dry,
    /// The visitor broke off.
    Asked,
}

/// One go at the unread text of a window.
struct Pass<'a> {
    text: &'a str,
    page: Page<'a>,
    /// A clause counts only if it ends before this.
    trusted: usize,
    /// The decoding, if it met bytes that are not valid.
    damaged: Option<&'a Decoding>,
    consumed: usize,
}

impl Pass<'_> {
    /// Reading is most of the cost of loading, so another thread reads the later part on a guess:
    /// that a full stop at a line's end is a clause's end, and that the syntax stays as it is.
    /// Its clauses are used only as far as that proves true.
    fn run(&mut self, visitor: &mut impl Visitor) -> ControlFlow<Halt> {
        let (text, trusted) = (self.text, self.trusted);
        let Some(cut) = likely_clause_end(text) else { return self.read_to(usize::MAX, visitor) };
        let syntax = visitor.syntax().clone();
        let (sender, batches) = mpsc::channel();
        let is_begun = AtomicBool::new(false);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                let (sender, mut reader) = (sender, Reader::new(&text[cut..]));
                let reads =
                    std::iter::from_fn(|| syntax.read(&mut reader)?.ok()).map(|read| Read {
                        span: Span { start: cut + read.span.start, end: cut + read.span.end },
                        ..read
                    });
                let mut reads = reads.take_while(|read| read.span.end < trusted);
                let mut goes_on = !is_begun.swap(true, Ordering::Relaxed);
                while goes_on {
                    let batch = Vec::from_iter(reads.by_ref().take(BATCH));
                    goes_on = (batch.len() == BATCH) & sender.send(batch).is_ok();
                }
            });
            let (flow, batches) = (self.read_to(cut, visitor), batches);
            // If no thread has been free to begin, waiting for one might never end.
            let is_read = is_begun.swap(true, Ordering::Relaxed) && self.consumed == cut;
            flow?;
            for read in is_read.then_some(batches).into_iter().flatten().flatten() {
                if !Arc::ptr_eq(&syntax, visitor.syntax()) {
                    break;
                }
                let end = read.span.end;
                self.deliver(Ok(read), end, visitor)?;
            }
            ControlFlow::Continue(())
        })
    }

    fn read_to(&mut self, offset: usize, visitor: &mut impl Visitor) -> ControlFlow<Halt> {
        let mut reader = Reader::new(self.text);
        while self.consumed < offset {
            match visitor.syntax().read(&mut reader) {
                Some(item) if reader.offset() < self.trusted => {
                    self.deliver(item, reader.offset(), visitor)?
                }
                _ => return ControlFlow::Break(Halt::Dry),
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn deliver(
        &mut self,
        item: Result<Read, SyntaxError>,
        end: usize,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<Halt> {
        let start = std::mem::replace(&mut self.consumed, end);
        let (page, span) = (&mut self.page, Span { start, end });
        let fault =
            self.damaged.and_then(|it| it.fault_in(page.text(span), page.range(span).start));
        let flow = match (item, fault) {
            (_, Some((at, error))) => visitor.error(error.at(page.locate_within(span, at..at + 1))),
            (Ok(read), None) => visitor.clause(read, page),
            (Err(error), None) => {
                visitor.error(Diagnostic::error(error.message).at(page.locate(error.span)))
            }
        };
        flow.map_break(|()| Halt::Asked)
    }
}

/// Where to divide the text between two threads, if it is worth dividing. The first part is the
/// smaller, since its thread also stores the clauses.
fn likely_clause_end(text: &str) -> Option<usize> {
    if text.len() < SHARED || rayon::current_num_threads() < 2 {
        return None;
    }
    let from = text.len() / 5;
    let near = &text.as_bytes()[from..from + MARGIN];
    near.windows(2).position(|pair| matches!(pair, b".\n" | b".\r")).map(|at| from + at + 1)
}
