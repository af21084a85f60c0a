//! From a span in the text being read to a line, a column and an excerpt.

use std::ops::Range;
use std::sync::Arc;

use ulearn_syntax::Span;

use crate::Location;

/// How many characters of a long line are shown on each side of a place.
pub(crate) const CONTEXT: usize = 60;

/// The line and column of an offset into the window.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub offset: usize,
    pub line: usize,
    column: usize,
}

impl Position {
    pub fn advance(&mut self, text: &str, offset: usize) {
        let passed = &text[self.offset..offset];
        match passed.rfind('\n') {
            Some(newline) => {
                self.line += newlines(passed);
                self.column = passed[newline + 1..].chars().count();
            }
            None => self.column += passed.chars().count(),
        }
        self.offset = offset;
    }
}

/// The text around the clause being visited, to which its span refers.
pub(crate) struct Page<'a> {
    pub name: &'a Arc<str>,
    pub window: &'a str,
    /// Where the spans count from, in the window and in the whole decoded source.
    pub origin: (usize, u64),
    /// Only moves forward, to the start of a clause, so that locating costs one pass in all.
    pub position: &'a mut Position,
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
        // Each search takes time in proportion to the clause.
        const LONGEST_SEARCHED: usize = 1 << 14;
        let text = self.text(clause);
        let text = &text[..text.floor_char_boundary(LONGEST_SEARCHED)];
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let found = text.match_indices(word).map(|(at, _)| at).find(|&at| {
            at >= skip
                && !text[..at].ends_with(in_word)
                && !text[at + word.len()..].starts_with(in_word)
        });
        let part = found.map_or(0..text.len(), |at| at..at + word.len());
        self.locate_within(clause, part)
    }

    pub fn locate_within(&mut self, span: Span, part: Range<usize>) -> Location {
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

/// Counts in blocks whose sums fit a byte, which the compiler vectorises well.
fn newlines(text: &str) -> usize {
    let in_block = |block: &[u8]| block.iter().map(|byte| u8::from(*byte == b'\n')).sum::<u8>();
    text.as_bytes().chunks(128).map(|block| usize::from(in_block(block))).sum()
}
