//! Reading the arguments of built-ins, and making their results.

use std::sync::Arc;

use ulearn_syntax::Term;

use crate::machine::{Engine, Halt};
use crate::store::{Cell, Kind, Tag};

/// The forms that a text can take.
#[derive(Clone, Copy)]
pub(super) enum TextForm {
    Atom,
    String,
    Chars,
    Codes,
}

impl Engine<'_> {
    /// Visits the items of a list, and gives what follows them: `[]`, a variable or anything else.
    /// Each item is a unit of work, so a cyclic list exhausts the budget.
    pub(super) fn walk_list(
        &mut self,
        list: Cell,
        mut visit: impl FnMut(Cell),
    ) -> Result<Cell, Halt> {
        let (mut rest, mut length) = (self.heap.deref(list), 0);
        while rest.tag() == Tag::List {
            self.work(1)?;
            length += 1;
            if length > self.heap.cells.len() {
                self.ensure_room(length * size_of::<Cell>())?;
            }
            visit(self.heap.arg(rest, 0));
            rest = self.heap.arg(rest, 1);
        }
        Ok(rest)
    }

    /// The items of a proper list.
    pub(super) fn items(&mut self, list: Cell) -> Result<Vec<Cell>, Halt> {
        let mut items = Vec::new();
        match self.walk_list(list, |item| items.push(item))? {
            Cell::NIL => Ok(items),
            end => Err(self.expected("list", if end.is_ref() { end } else { list })),
        }
    }

    /// Refuses an output argument that no list could match.
    pub(super) fn check_list_or_partial(&mut self, list: Cell) -> Result<(), Halt> {
        let end = self.walk_list(list, |_| ())?;
        if end == Cell::NIL || end.is_ref() { Ok(()) } else { Err(self.expected("list", list)) }
    }

    pub(super) fn unify_list(&mut self, term: Cell, items: Vec<Cell>) -> Result<bool, Halt> {
        self.allot(items.len())?;
        let list = self.heap.list(items, Cell::NIL);
        self.unify(term, list)
    }

    /// An integer, clamped to 64 bits.
    pub(super) fn integer(&mut self, cell: Cell) -> Result<i64, Halt> {
        if cell.is_int() {
            return Ok(cell.as_int());
        }
        match self.number(cell).filter(|_| cell.kind() == Kind::Integer).map(|n| n.into_term()) {
            Some(Term::Int(value)) => Ok(value),
            Some(big) => Ok(if big < Term::Int(0) { i64::MIN } else { i64::MAX }),
            None => Err(self.expected("integer", cell)),
        }
    }

    /// An integer, or nothing for a variable.
    pub(super) fn optional_integer(&mut self, cell: Cell) -> Result<Option<i64>, Halt> {
        if cell.is_ref() { Ok(None) } else { self.integer(cell).map(Some) }
    }

    pub(super) fn natural(&mut self, cell: Cell) -> Result<usize, Halt> {
        usize::try_from(self.integer(cell)?).map_err(|_| self.expected("not_less_than_zero", cell))
    }

    pub(super) fn code(&mut self, cell: Cell) -> Result<char, Halt> {
        let code = u32::try_from(self.integer(cell)?).ok().and_then(char::from_u32);
        code.ok_or_else(|| self.representation_error("character_code"))
    }

    /// The character of a one-character atom.
    pub(super) fn char_of(&self, cell: Cell) -> Option<char> {
        let name = (cell.tag() == Tag::Short).then(|| self.name(cell))?;
        let mut chars = name.as_str().chars();
        chars.next().filter(|_| chars.next().is_none())
    }

    /// The text of an atomic term, at one unit of work a byte.
    pub(super) fn atomic_text(&mut self, cell: Cell) -> Result<String, Halt> {
        if cell.is_ref() || cell.is_compound() {
            return Err(self.expected("atom", cell));
        }
        if let Some(number) = self.number(cell) {
            self.work(number.words().saturating_pow(2))?;
        }
        let text = match self.atomic_term(cell) {
            Term::Atom(name) => name.as_str().to_owned(),
            Term::Str(text) => text.to_string(),
            number => number.to_string(),
        };
        self.work(text.len())?;
        Ok(text)
    }

    /// The text of an atomic term, or of a list of characters or codes. `[]` is the empty text.
    pub(crate) fn text(&mut self, cell: Cell) -> Result<String, Halt> {
        if cell != Cell::NIL && !cell.is_compound() {
            return self.atomic_text(cell);
        }
        let items = self.items(cell)?;
        let codes = items.first().is_some_and(|first| first.is_int());
        let char = |item: Cell| match codes {
            true => self.code(item),
            false => self.char_of(item).ok_or_else(|| self.expected("character", item)),
        };
        items.into_iter().map(char).collect()
    }

    /// A text as a term, at one unit of work a byte.
    pub(super) fn text_cell(&mut self, text: &str, form: TextForm) -> Result<Cell, Halt> {
        self.work(text.len())?;
        let is_list = matches!(form, TextForm::Chars | TextForm::Codes);
        self.ensure_room(text.len() * if is_list { 16 } else { 3 })?;
        let short =
            |c: char| Cell::short(c.encode_utf8(&mut [0; 4])).expect("a character is short");
        Ok(match form {
            TextForm::Atom => self.atom(text),
            TextForm::String => self.atomic(&Term::Str(Arc::from(text))),
            TextForm::Chars => self.heap.list(text.chars().map(short), Cell::NIL),
            TextForm::Codes => {
                self.heap.list(text.chars().map(|c| Cell::count(c as usize)), Cell::NIL)
            }
        })
    }

    pub(super) fn unify_text(
        &mut self,
        term: Cell,
        text: &str,
        form: TextForm,
    ) -> Result<bool, Halt> {
        let cell = self.text_cell(text, form)?;
        self.unify(term, cell)
    }

    pub(super) fn unify_count(&mut self, term: Cell, count: usize) -> bool {
        self.unify_atomic(term, Cell::count(count))
    }
}
