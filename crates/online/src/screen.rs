//! Refutes most programs from their spelling, at a small part of the cost of loading them.
//!
//! Each rule shows that a program is inconsistent under every bound, so the screen never changes an
//! answer. The rules hold for pure programs that call nothing but themselves; in any other language
//! the screen is given no examples, and refutes nothing.
//!
//! - Without a fact, no positive is proved.
//! - A positive that matches no head fails.
//! - A negative whose first matching clause is a fact is proved at the first step.
//! - A positive whose first matching clause [diverges](Screen::diverges) is never proved.

use hashbrown::HashMap;
use indexmap::IndexSet;
use ulearn_enumerator::{Function, Symbol};
use ulearn_syntax::Term;

use super::Space;

/// Unifying with a larger atom may be charged extra steps, so that a fact need not prove it.
const LARGEST_ATOM: u64 = 32;

pub(super) struct Screen {
    closed: bool,
    numbers: HashMap<Symbol, u32>,
    letters: Vec<Letter>,
    /// The last to refute a program comes first.
    examples: Vec<Flat>,
    has_positive: bool,
    clauses: Vec<Span>,
    /// What each variable of a head is matched to.
    bindings: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Letter {
    kind: Kind,
    /// The same for a predicate's head and goal. For a variable, its number.
    name: u32,
    arity: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Head,
    Goal,
    Function,
    Variable,
}

/// A ground atom in written order.
struct Flat {
    positive: bool,
    cells: Vec<Cell>,
}

struct Cell {
    /// `u32::MAX` for a symbol outside the language.
    letter: u32,
    /// The position after this subterm.
    end: usize,
    /// Equal for equal subterms.
    identity: usize,
}

/// Where a clause's head starts, and where its body does.
#[derive(Clone, Copy)]
struct Span {
    head: usize,
    body: Option<usize>,
}

impl Screen {
    pub fn new(space: &Space) -> Screen {
        let symbols = space.enumeration.language.symbols();
        let numbers: HashMap<Symbol, u32> = symbols.iter().cloned().zip(0..).collect();
        let letter = |symbol: &Symbol| {
            let (kind, name) = match symbol {
                Symbol::Head(_) => (Kind::Head, numbers[symbol]),
                Symbol::Goal(p) => {
                    (Kind::Goal, *numbers.get(&Symbol::Head(p.clone())).unwrap_or(&numbers[symbol]))
                }
                Symbol::Inner(_) | Symbol::Function(_) => (Kind::Function, numbers[symbol]),
                Symbol::Variable(var) => (Kind::Variable, var.0),
            };
            Letter { kind, name, arity: symbol.arity() }
        };
        let letters = symbols.iter().map(letter).collect();
        let (examples, clauses, bindings) = Default::default();
        let closed = space.is_closed();
        Screen { closed, numbers, letters, examples, has_positive: false, clauses, bindings }
    }

    pub fn add(&mut self, atom: &Term, positive: bool) {
        let head = atom.predicate().and_then(|p| self.numbers.get(&Symbol::Head(p)));
        let usable = self.closed && atom.size() <= LARGEST_ATOM && atom.is_ground();
        let Some(&head) = head.filter(|_| usable) else { return };
        let mut distinct = IndexSet::new();
        let cell = |(at, term): (usize, _)| {
            let letter = Function::of(term).and_then(|f| self.numbers.get(&Symbol::Function(f)));
            Cell {
                letter: if at == 0 { head } else { *letter.unwrap_or(&u32::MAX) },
                end: at + term.size() as usize,
                identity: distinct.insert_full(term).0,
            }
        };
        let cells = atom.subterms().enumerate().map(cell).collect();
        self.examples.push(Flat { positive, cells });
        self.has_positive |= positive;
    }

    pub fn refutes(&mut self, program: &[u32]) -> bool {
        self.clauses.clear();
        for (at, &letter) in program.iter().enumerate() {
            match (self.letters[letter as usize].kind, self.clauses.last_mut()) {
                (Kind::Head, _) => self.clauses.push(Span { head: at, body: None }),
                (Kind::Goal, Some(Span { body: body @ None, .. })) => *body = Some(at),
                _ => {}
            }
        }
        if self.has_positive && self.clauses.iter().all(|clause| clause.body.is_some()) {
            return true;
        }
        let Some(turn) = (0..self.examples.len()).find(|&e| self.is_refuted_by(program, e)) else {
            return false;
        };
        self.examples[..=turn].rotate_right(1);
        true
    }

    fn is_refuted_by(&mut self, program: &[u32], example: usize) -> bool {
        let positive = self.examples[example].positive;
        let first = (0..self.clauses.len())
            .find(|&clause| self.matches(&program[self.clauses[clause].head..], example));
        match first {
            None => positive,
            Some(clause) if self.clauses[clause].body.is_none() => !positive,
            Some(clause) => positive && self.diverges(program, clause),
        }
    }

    /// Whether the example is an instance of the literal that `head` begins with.
    fn matches(&mut self, head: &[u32], example: usize) -> bool {
        let (cells, mut at) = (&self.examples[example].cells, 0);
        self.bindings.clear();
        for &number in head {
            let Some(cell) = cells.get(at) else { break };
            let letter = self.letters[number as usize];
            if letter.kind == Kind::Variable {
                match self.bindings.get(letter.name as usize) {
                    Some(&bound) if bound != cell.identity => return false,
                    Some(_) => {}
                    None => self.bindings.push(cell.identity),
                }
                at = cell.end;
            } else if number == cell.letter {
                at += 1;
            } else {
                return false;
            }
        }
        true
    }

    /// Whether a call that enters this clause enters it again and again: its first goal is an
    /// instance of its head, and unifies with no earlier head.
    fn diverges(&mut self, program: &[u32], clause: usize) -> bool {
        let Span { head, body: Some(body) } = self.clauses[clause] else { return false };
        let goal = self.term(&program[body..]);
        let mut earlier = self.clauses[..clause].iter();
        earlier.all(|other| self.clash(self.term(&program[other.head..]), goal))
            && self.subsumes(&program[head..body], goal)
    }

    fn subsumes(&mut self, general: &[u32], special: &[u32]) -> bool {
        let mut at = 0;
        self.bindings.clear();
        for &number in general {
            let (letter, other) =
                (self.letters[number as usize], self.letters[special[at] as usize]);
            if letter.kind == Kind::Variable {
                let term = self.term(&special[at..]);
                match self.bindings.get(letter.name as usize) {
                    Some(&bound) if !special[bound..].starts_with(term) => return false,
                    Some(_) => {}
                    None => self.bindings.push(at),
                }
                at += term.len();
            } else if other.kind != Kind::Variable && letter.name == other.name {
                at += 1;
            } else {
                return false;
            }
        }
        true
    }

    /// Whether two literals have different symbols in one place, and so cannot unify.
    fn clash(&self, mut left: &[u32], mut right: &[u32]) -> bool {
        while let ([a, ..], [b, ..]) = (left, right) {
            let (a, b) = (self.letters[*a as usize], self.letters[*b as usize]);
            if a.kind == Kind::Variable || b.kind == Kind::Variable {
                (left, right) = (&left[self.term(left).len()..], &right[self.term(right).len()..]);
            } else if a.name == b.name {
                (left, right) = (&left[1..], &right[1..]);
            } else {
                return true;
            }
        }
        false
    }

    /// The term or literal that `text` begins with.
    fn term<'p>(&self, text: &'p [u32]) -> &'p [u32] {
        let (mut holes, mut end) = (1, 0);
        while holes > 0 {
            holes = holes + self.letters[text[end] as usize].arity - 1;
            end += 1;
        }
        &text[..end]
    }
}
