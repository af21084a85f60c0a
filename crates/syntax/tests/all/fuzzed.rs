//! What the `reader` target in `fuzz/` checks of any text.

use ulearn_syntax::{DoubleQuotes, OpKind, Operators, Reader, Term, WriteOptions, read_term};

/// Reads the text to its end, obeying its `op/3` facts. Every place must lie within the text, and
/// every term must be written so that it reads back the same.
pub fn check(text: &str) {
    let (mut reader, mut operators) = (Reader::new(text), Operators::default());
    reader.set_question_ends(text.starts_with('%'));
    let mut offset = 0;
    while let Some(result) = reader.next(&operators) {
        assert!(reader.offset() > offset, "reading is stuck at byte {offset}");
        offset = reader.offset();
        let span = result.as_ref().map_or_else(|error| error.span, |read| read.span);
        assert!(text.get(span.start..span.end).is_some() && span.position(text).column > 0);
        let Ok(read) = result else { continue };

        for (spaced, ignore_ops) in [(false, false), (true, false), (false, true)] {
            let operators = &operators;
            let options = WriteOptions { operators, spaced, ignore_ops, ..WriteOptions::default() };
            let written = read.term.display_as_clause(&options).to_string();
            let again = read_term(&written, operators).map(|again| again.term);
            assert!(again.as_ref() == Ok(&read.term), "{written} reads as {again:?}");
        }
        match read.term.parts() {
            Some(("op", [Term::Int(priority), Term::Atom(kind), Term::Atom(name)])) => {
                if let Some(kind) = OpKind::from_name(kind.as_str()) {
                    let _ = operators.define(*priority as _, kind, name.as_str());
                }
            }
            Some((name, [])) if let Some(meaning) = DoubleQuotes::from_name(name) => {
                reader.set_double_quotes(meaning);
            }
            _ => {}
        }
    }
}
