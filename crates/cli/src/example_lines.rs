//! Examples read a line at a time, so that each can be answered before the next has been written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read as _};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ulearn_syntax::{Cancel, Operators, Reader, Span, Term};
use ulearn_task::{Diagnostic, Example, Location};

/// The most bytes in a line.
const LONGEST: u64 = 64 << 20;
/// How many characters of a line are shown on each side of an error.
const CONTEXT: usize = 60;

/// A file or pipe of `pos(Atom).` and `neg(Atom).` lines.
pub struct ExampleLines {
    name: Arc<str>,
    /// A thread of its own waits for input, so that a timeout or Ctrl-C can end the wait.
    lines: Receiver<io::Result<String>>,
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
        let encoding = encoding.and_then(|label| Encoding::for_label(label.as_bytes()));
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.or(Some(UTF_8))).bom_override(true).strip_bom(true);
        let mut source = BufReader::new(decoder.build(source));
        let (sender, lines) = mpsc::sync_channel(1024);
        std::thread::spawn(move || {
            loop {
                let mut line = String::new();
                let line = match source.by_ref().take(LONGEST).read_line(&mut line) {
                    Ok(0) => break,
                    Ok(bytes) if bytes as u64 == LONGEST => {
                        Err(io::Error::other(format!("a line is over {} MB long", LONGEST >> 20)))
                    }
                    read => read.map(|_| line),
                };
                if sender.send(line).is_err() {
                    break;
                }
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
        let line = loop {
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
        if let Some(start) = line.find(char::REPLACEMENT_CHARACTER) {
            let help = "save the file as UTF-8, or name its encoding, as in `--encoding latin1`";
            return Err(error(
                Span { start, end: start },
                "the bytes here are not valid text",
                help,
            ));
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
