//! Writing terms and text. It all goes to the machine's one sink, and costs the same with none.

use std::fmt::Write;

use ulearn_syntax::{Atom, Term, WriteOptions};

use super::arguments::TextForm;
use super::{Builtin, det};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, atom};

/// How a term is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    quoted: bool,
    ignore_ops: bool,
    number_vars: bool,
    /// Whether variables are `A`, `B` and so on, rather than `_G0`, `_G1`.
    letters: bool,
}

impl Style {
    pub const PLAIN: Style =
        Style { quoted: false, ignore_ops: false, number_vars: true, letters: false };
    pub const QUOTED: Style = Style { quoted: true, ..Style::PLAIN };
    pub const CANONICAL: Style =
        Style { quoted: true, ignore_ops: true, number_vars: false, letters: true };
}

pub(super) const BUILTINS: &[Builtin] = &[
    det("write", 1, |e, a| write(e, a[0], Style::PLAIN, "")),
    det("writeln", 1, |e, a| write(e, a[0], Style::PLAIN, "\n")),
    det("print", 1, |e, a| write(e, a[0], Style::QUOTED, "")),
    det("writeq", 1, |e, a| write(e, a[0], Style::QUOTED, "")),
    det("portray_clause", 1, |e, a| {
        write(e, a[0], Style { letters: true, ..Style::QUOTED }, ".\n")
    }),
    det("write_canonical", 1, |e, a| write(e, a[0], Style::CANONICAL, "")),
    det("display", 1, |e, a| write(e, a[0], Style { quoted: false, ..Style::CANONICAL }, "")),
    det("write_term", 2, write_term),
    det("nl", 0, |e, _| e.emit("\n")),
    det("put_char", 1, |e, a| {
        let char = e.char_of(a[0]).ok_or_else(|| e.expected("character", a[0]))?;
        e.emit(char.encode_utf8(&mut [0; 4]))
    }),
    det("tab", 1, |e, a| {
        let count = e.evaluate(a[0])?;
        let count = e.number_cell(count);
        let count = e.integer(count)?.max(0) as usize;
        e.allot(count)?;
        e.emit(&" ".repeat(count))
    }),
    det("flush_output", 0, |_, _| Ok(true)),
    det("$stream", 1, |e, a| e.check_stream(a[0]).map(|()| true)),
    det("$divert", 1, |e, a| {
        e.side().captures.push(String::new());
        e.side().bytes += size_of::<String>();
        let number = e.side().captures.len() - 1;
        Ok(e.unify_count(a[0], number))
    }),
    det("$restore", 2, |e, a| {
        let captures = e.side().captures.split_off(a[0].as_int() as usize);
        e.side().bytes -=
            captures.iter().map(|text| size_of::<String>() + text.len()).sum::<usize>();
        if a[1] == atom("none") { Ok(true) } else { e.deliver(a[1], &captures[0]) }
    }),
];

/// Text that refuses to grow past a limit.
struct Limited(String, usize);

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if self.0.len() + text.len() > self.1 {
            return Err(std::fmt::Error);
        }
        self.0.write_str(text)
    }
}

impl Engine<'_> {
    /// A term outside the machine, with its variables by number, at one unit of work an argument.
    pub(super) fn paid_export(&mut self, term: Cell) -> Result<(Term, Vec<Cell>), Halt> {
        let vars = self.term_vars(term)?;
        let number = |var| vars.get_index_of(&var).expect("the variable is in the term");
        Ok((self.export_with(term, number).ok_or(Halt::Memory)?, vars.into_iter().collect()))
    }

    /// A term's text. Its variables are numbered from the left.
    pub(super) fn written(&mut self, term: Cell, style: Style) -> Result<String, Halt> {
        let (term, vars) = self.paid_export(term)?;
        for part in term.subterms() {
            let words = crate::machine::words(part);
            self.work(if let Term::Big(_) = part { words.saturating_pow(2) } else { words })?;
        }
        let named = if style.letters { 0 } else { vars.len() };
        let names: Vec<Atom> = (0..named).map(|at| Atom::new(&format!("_G{at}"))).collect();
        let Style { quoted, ignore_ops, number_vars, .. } = style;
        let (operators, rest) = (self.operators(), WriteOptions::default());
        let options =
            WriteOptions { operators, quoted, ignore_ops, number_vars, names: &names, ..rest };
        let mut text = Limited(String::new(), crate::MEMORY_CAP / 8);
        write!(text, "{}", term.display(&options)).map_err(|_| Halt::Memory)?;
        self.work(text.0.len())?;
        Ok(text.0)
    }

    pub(super) fn emit(&mut self, text: &str) -> Solved {
        self.note_side_effect();
        if let Some(side) = &mut self.scratch.side
            && let Some(capture) = side.captures.last_mut()
        {
            capture.push_str(text);
            side.bytes += text.len();
            self.ensure_room(0)?;
        } else if let Some(sink) = &mut self.scratch.sink {
            // The outcome of a proof must not depend on whether anyone listens.
            sink.write_all(text.as_bytes()).ok();
        }
        Ok(true)
    }

    pub(super) fn check_stream(&mut self, stream: Cell) -> Result<(), Halt> {
        match stream.is_atom().then(|| self.name(stream)).as_ref().map(Atom::as_str) {
            Some("user_output" | "user_error" | "user" | "current_output") => Ok(()),
            _ if stream.is_ref() => Err(self.instantiation_error()),
            _ => Err(self.error("existence_error", &["stream"], Some(stream))),
        }
    }

    /// Sends text to a stream, or to `atom(A)`, `string(S)`, `codes(Cs)` or `chars(Cs)`.
    pub(super) fn deliver(&mut self, destination: Cell, text: &str) -> Solved {
        let forms = [
            ("atom", TextForm::Atom),
            ("string", TextForm::String),
            ("codes", TextForm::Codes),
            ("chars", TextForm::Chars),
        ];
        for (name, form) in forms {
            if let Some([result]) = self.heap.matching(destination, atom(name)) {
                return self.unify_text(result, text, form);
            }
        }
        self.check_stream(destination)?;
        self.emit(text)
    }
}

fn write(e: &mut Engine, term: Cell, style: Style, end: &str) -> Solved {
    let text = e.written(term, style)?;
    e.emit(&(text + end))
}

fn write_term(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut style = Style::default();
    for option in e.items(a[1])? {
        if !option.is_compound() || option.arity() != 1 {
            return Err(if option.is_ref() {
                e.instantiation_error()
            } else {
                e.domain_error("write_option", option)
            });
        }
        let on = e.heap.arg(option, 0) == atom("true");
        match e.name(e.heap.name(option)).as_str() {
            "quoted" => style.quoted = on,
            "ignore_ops" => style.ignore_ops = on,
            "numbervars" => style.number_vars = on,
            _ => {}
        }
    }
    write(e, a[0], style, "")
}
