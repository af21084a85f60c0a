//! Examples read a line at a time, so that each can be answered before the next has been written.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use ulearn_syntax::{Cancel, Operators, Reader, Span, Term};
use ulearn_task::{Decoding, Diagnostic, Example, Location};

/// The most bytes in a line.
const LONGEST: usize = 64 << 20;
/// How many characters of a line are shown on each side of an error.
const CONTEXT: usize = 60;

/// A line's text, and its first invalid bytes.
type Line = (String, Option<(usize, Diagnostic)>);

/// Hands over each line as soon as it has arrived, until `send` says that nobody waits for it.
fn read_lines(mut decoding: Decoding, send: impl Fn(Line) -> bool) -> io::Result<()> {
    let (mut text, mut start) = (String::new(), 0);
    loop {
        let searched = text.len();
        let is_last = decoding.next_piece(&mut text)? == 0;
        let whole = text[searched..].rfind('\n').map_or(0, |at| searched + at + 1);
        let whole = if is_last { text.len() } else { whole };
        for line in text[..whole].split_inclusive('\n') {
            if !send((line.to_owned(), decoding.fault_in(line, start))) {
                return Ok(());
            }
            start += line.len() as u64;
        }
        text.drain(..whole);
        decoding.forget_before(start);
        if is_last {
            return Ok(());
        } else if text.len() > LONGEST {
            return Err(io::Error::other(format!("a line is over {} MB long", LONGEST >> 20)));
        }
    }
}

/// A file or pipe of `pos(Atom).` and `neg(Atom).` lines.
pub struct ExampleLines {
    name: Arc<str>,
    /// A thread of its own waits for input, so that a timeout or Ctrl-C can end the wait.
    lines: Receiver<io::Result<Line>>,
    number: usize,
}

impl ExampleLines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<ExampleLines, Diagnostic> {
        let piped = path == "-";
        let name: Arc<str> =
            if piped { "standard input".into() } else { path.to_string_lossy().into() };
        let source: Box<dyn io::Read + Send> = match piped {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path).map_err(|error| unreadable(&name, error))?),
        };
        let decoding = Decoding::new(source, encoding)?;
        let (sender, lines) = mpsc::sync_channel(1024);
        std::thread::spawn(move || {
            if let Err(error) = read_lines(decoding, |line| sender.send(Ok(line)).is_ok()) {
                let _ = sender.send(Err(error));
            }
        });
        Ok(ExampleLines { name, lines, number: 0 })
    }

    /// The examples on the next line. Nothing at the end of the input, or once cancelled.
    pub fn next(
        &mut self,
        operators: &Operators,
        cancel: &Cancel,
    ) -> Result<Option<Vec<Example>>, Diagnostic> {
        let (line, fault) = loop {
            match self.lines.recv_timeout(Duration::from_millis(50)) {
                _ if cancel.is_requested() => return Ok(None),
                Ok(line) => break line.map_err(|error| unreadable(&self.name, error))?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        };
        self.number += 1;
        let line = line.trim_end();
        let error = |span, message: &str, help: &str| {
            Diagnostic::error(message).at(self.place(line, span)).help(help.to_owned())
        };
        if let Some((start, fault)) = fault {
            return Err(fault.at(self.place(line, Span { start, end: start })));
        }
        let help = "each line of a stream is pos(Atom). or neg(Atom).";
        let (mut reader, mut examples) = (Reader::new(line), Vec::new());
        while let Some(read) = reader.next(operators) {
            let read = read.map_err(|syntax| error(syntax.span, &syntax.message, help))?;
            examples.push(example(&read.term).map_err(|cause| error(read.span, cause, help))?);
        }
        Ok(Some(examples))
    }

    fn place(&self, line: &str, span: Span) -> Location {
        let column = line[..span.start].chars().count();
        let skipped = column.saturating_sub(CONTEXT);
        let shown = line.chars().skip(skipped).take(2 * CONTEXT);
        let excerpt = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let width = line[span.start..span.end].chars().count().min(CONTEXT);
        let marked = column - skipped..column - skipped + width;
        Location { file: self.name.clone(), line: self.number, column: column + 1, excerpt, marked }
    }
}

fn unreadable(name: &str, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {name}: {error}"))
}

fn example(term: &Term) -> Result<Example, &'static str> {
    match term.parts() {
        Some(("pos" | "neg", [atom])) if !atom.is_ground() => {
            Err("an example cannot have variables")
        }
        Some(("pos" | "neg", [atom])) if atom.name().is_none() => Err("an example must be a goal"),
        Some((label @ ("pos" | "neg"), [atom])) => {
            Ok(Example { atom: atom.clone(), positive: label == "pos" })
        }
        _ => Err("this is not a labelled example"),
    }
}
