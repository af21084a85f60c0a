//! An operator-precedence parser. Operands, operators and open brackets wait on explicit stacks,
//! so no input can overflow the machine's stack.

use hashbrown::HashMap;

use super::lexer::{Lexed, Lexer, Token};
use super::number::negate;
use super::{DoubleQuotes, MAX_NESTING, Read};
use crate::chars::needs_quotes;
use crate::operators::Roles;
use crate::{Atom, Operator, Operators, Span, SyntaxError, Term};

mod errors;

/// An operator that waits for its right operand.
struct Pending {
    name: Atom,
    operator: Operator,
    arity: usize,
}

enum Bracket {
    Round,
    Curly,
    Arguments(Atom),
    List,
    /// A list, after its `|`.
    Tail,
}

impl Bracket {
    fn closer(&self) -> u8 {
        match self {
            Bracket::Round | Bracket::Arguments(_) => b')',
            Bracket::Curly => b'}',
            Bracket::List | Bracket::Tail => b']',
        }
    }
}

/// An open bracket, and the heights that the stacks had outside it.
struct Frame {
    bracket: Bracket,
    operands: usize,
    pending: usize,
}

/// What the grammar allows next.
#[derive(PartialEq)]
enum Expect {
    Operand,
    Operator,
    Nothing,
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub double_quotes: DoubleQuotes,
    pub question_ends: bool,
    pub tight_stops: bool,
    pub stop_is_optional: bool,
    operands: Vec<Term>,
    pending: Vec<Pending>,
    frames: Vec<Frame>,
    /// The priority of the newest operand.
    priority: u16,
    names: Vec<Atom>,
    numbers: HashMap<&'a str, u32>,
}

impl<'a> Parser<'a> {
    pub fn new(lexer: Lexer<'a>) -> Self {
        Parser {
            lexer,
            double_quotes: DoubleQuotes::default(),
            question_ends: false,
            tight_stops: false,
            stop_is_optional: false,
            operands: Vec::new(),
            pending: Vec::new(),
            frames: Vec::new(),
            priority: 0,
            names: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    /// Reads up to the next full stop. After an error, call [`Parser::recover`].
    pub fn clause(&mut self, operators: &Operators) -> Lexed<Option<Read>> {
        self.lexer.open_quote = None;
        let (mut expect, mut start) = (Expect::Operand, None);
        while expect != Expect::Nothing {
            let token = self.lexer.next()?;
            if start.is_none() {
                if matches!(token, Token::EndOfText) {
                    return Ok(None);
                }
                start = Some(self.lexer.span().start);
            }
            expect = match expect {
                Expect::Operand => self.operand(token, operators)?,
                _ => self.operator(token, operators)?,
            };
        }
        if !self.numbers.is_empty() {
            self.numbers = HashMap::new();
        }
        let span = Span { start: start.unwrap_or(0), end: self.lexer.offset() };
        let names = std::mem::take(&mut self.names);
        Ok(self.operands.pop().map(|term| Read { term, names, span }))
    }

    #[inline(always)]
    fn operand(&mut self, token: Token<'a>, operators: &Operators) -> Lexed<Expect> {
        let term = match token {
            Token::Name(name) => match self.lexer.adjacent() {
                Some(b'(' | b',' | b')') => return self.atom_or_functor(Atom::new(name)),
                Some(b'0'..=b'9') if name == "-" => negate(self.lexer.number()?),
                _ => return self.atom_or_prefix(name, operators),
            },
            Token::Number(number) => number,
            Token::Variable(name) => self.variable(name),
            Token::Quoted(b'\'', text)
                if self.lexer.adjacent() != Some(b'(') && needs_quotes(&text) =>
            {
                return self.atom_or_prefix(&text, operators);
            }
            Token::Quoted(b'\'', text) => return self.atom_or_functor(Atom::new(&text)),
            Token::Quoted(b'"', text) => text_term(&text, self.double_quotes),
            Token::Quoted(_, text) => text_term(&text, DoubleQuotes::Codes),
            Token::Punctuation(b'(') => return self.open(Bracket::Round),
            Token::Punctuation(b'[') => return self.open_unless_empty(Bracket::List, "[]"),
            Token::Punctuation(b'{') => return self.open_unless_empty(Bracket::Curly, "{}"),
            _ => return Err(self.missing_operand(&token)),
        };
        Ok(self.push(term))
    }

    #[inline(always)]
    fn operator(&mut self, token: Token<'a>, operators: &Operators) -> Lexed<Expect> {
        let bracket = self.frames.last().map(|frame| &frame.bracket);
        let name = match (&token, bracket) {
            (Token::Punctuation(b','), Some(Bracket::Arguments(_) | Bracket::List)) => {
                self.reduce(u16::MAX);
                return Ok(Expect::Operand);
            }
            (Token::Punctuation(byte), Some(bracket)) if *byte == bracket.closer() => {
                return Ok(self.close());
            }
            (Token::Punctuation(b'|'), Some(Bracket::List)) => {
                self.reduce(u16::MAX);
                self.frames.last_mut().expect("a list is open").bracket = Bracket::Tail;
                return Ok(Expect::Operand);
            }
            (_, None) if self.ends_clause(&token) => {
                self.reduce(u16::MAX);
                return Ok(Expect::Nothing);
            }
            (Token::Punctuation(_), Some(Bracket::Tail)) => None,
            (Token::Punctuation(b','), _) => Some(","),
            (Token::Punctuation(b'|'), _) => Some("|"),
            _ => token.operator_name(),
        };
        let Some(name) = name else { return Err(self.missing_operator(&token)) };
        match operators.roles(name) {
            Roles { infix: Some(infix), postfix, .. }
                if postfix.is_none() || !self.ends_operand(&mut self.lexer.clone()) =>
            {
                self.take_left_operand(name, infix)?;
                self.wait(name, infix, 2)
            }
            Roles { postfix: Some(postfix), .. } => {
                self.take_left_operand(name, postfix)?;
                self.wait(name, postfix, 1)?;
                self.apply_newest();
                Ok(Expect::Operator)
            }
            _ => Err(self.missing_operator(&token)),
        }
    }

    #[inline]
    fn ends_clause(&self, token: &Token) -> bool {
        match token {
            Token::FullStop => true,
            Token::EndOfText => self.stop_is_optional,
            Token::Name(name) => {
                self.question_ends && *name == "?" || self.tight_stops && *name == "."
            }
            _ => false,
        }
    }

    /// Whether the next token is one that cannot start a term.
    fn ends_operand(&self, ahead: &mut Lexer<'a>) -> bool {
        ahead.next().is_ok_and(|token| match token {
            Token::Punctuation(byte) => !b"([{".contains(&byte),
            Token::EndOfText => true,
            _ => {
                self.frames.is_empty() && self.ends_clause(&token)
                    || matches!(token, Token::FullStop)
            }
        })
    }

    /// The roles of the next token, if it is an operator that needs an operand on its left.
    fn continuation(ahead: &mut Lexer<'a>, operators: &Operators) -> Option<Roles> {
        let roles = operators.roles(ahead.next().ok()?.operator_name()?);
        (roles.any() && roles.prefix.is_none() && ahead.adjacent() != Some(b'(')).then_some(roles)
    }

    /// Whether the prefix operator just read applies to what follows, as in `dynamic mod/2`, or
    /// is an atom itself, as in `[-]` and `- = X`.
    fn has_operand(&self, prefix: Operator, operators: &Operators) -> bool {
        if self.ends_operand(&mut self.lexer.clone()) {
            return false;
        }
        let mut ahead = self.lexer;
        match Self::continuation(&mut ahead, operators) {
            Some(Roles { infix: Some(infix), .. }) => {
                self.ends_operand(&mut ahead.clone())
                    || prefix.priority >= infix.left()
                        && Self::continuation(&mut ahead, operators).is_some()
            }
            Some(Roles { postfix: Some(postfix), .. }) => prefix.priority >= postfix.left(),
            _ => true,
        }
    }

    #[inline(always)]
    fn push(&mut self, term: Term) -> Expect {
        self.operands.push(term);
        self.priority = 0;
        Expect::Operator
    }

    #[inline(always)]
    fn atom_or_functor(&mut self, name: Atom) -> Lexed<Expect> {
        if self.lexer.take_adjacent(b'(') {
            self.open(Bracket::Arguments(name))
        } else {
            Ok(self.push(Term::Atom(name)))
        }
    }

    fn atom_or_prefix(&mut self, name: &str, operators: &Operators) -> Lexed<Expect> {
        match operators.roles(name).prefix {
            Some(prefix) if self.has_operand(prefix, operators) => self.wait(name, prefix, 1),
            _ => Ok(self.push(Term::atom(name))),
        }
    }

    fn variable(&mut self, name: &'a str) -> Term {
        let fresh = self.names.len() as u32;
        let number = if name == "_" { fresh } else { *self.numbers.entry(name).or_insert(fresh) };
        if number == fresh {
            self.names.push(Atom::new(name));
        }
        Term::var(number)
    }

    #[inline]
    fn open(&mut self, bracket: Bracket) -> Lexed<Expect> {
        if self.frames.len() == MAX_NESTING {
            let message = format!("brackets are nested more than {MAX_NESTING} deep");
            return Err(SyntaxError::at(self.lexer.span(), message));
        }
        let (operands, pending) = (self.operands.len(), self.pending.len());
        self.frames.push(Frame { bracket, operands, pending });
        Ok(Expect::Operand)
    }

    fn open_unless_empty(&mut self, bracket: Bracket, empty: &str) -> Lexed<Expect> {
        let mut ahead = self.lexer;
        if matches!(ahead.next(), Ok(Token::Punctuation(byte)) if byte == bracket.closer()) {
            self.lexer = ahead;
            return self.atom_or_functor(Atom::new(empty));
        }
        self.open(bracket)
    }

    #[inline]
    fn close(&mut self) -> Expect {
        self.reduce(u16::MAX);
        let frame = self.frames.pop().expect("a bracket is open");
        let mut inside = self.operands.drain(frame.operands..);
        let term = match frame.bracket {
            Bracket::Arguments(name) => Term::compound(name, inside),
            Bracket::Curly => Term::compound("{}", inside),
            Bracket::List => Term::list(inside),
            Bracket::Round | Bracket::Tail => {
                let last = inside.next_back().expect("a bracket closes after an operand");
                Term::list_with_tail(inside, last)
            }
        };
        self.push(term)
    }

    /// The newest waiting operator inside the current bracket.
    #[inline]
    fn newest(&self) -> Option<&Pending> {
        self.pending[self.frames.last().map_or(0, |frame| frame.pending)..].last()
    }

    /// Applies the waiting operators whose priority is at most this.
    #[inline(always)]
    fn reduce(&mut self, priority: u16) {
        while !self.pending.is_empty()
            && self.newest().is_some_and(|pending| pending.operator.priority <= priority)
        {
            self.apply_newest();
        }
    }

    fn apply_newest(&mut self) {
        let Pending { name, operator, arity } = self.pending.pop().expect("an operator waits");
        let term = Term::compound(name, self.operands.drain(self.operands.len() - arity..));
        self.operands.push(term);
        self.priority = operator.priority;
    }

    fn take_left_operand(&mut self, name: &str, operator: Operator) -> Lexed<()> {
        self.reduce(operator.left());
        match self.operands.last().and_then(Term::name) {
            Some(other) if self.priority > operator.left() => Err(self.clash(name, other)),
            _ => Ok(()),
        }
    }

    fn wait(&mut self, name: &str, operator: Operator, arity: usize) -> Lexed<Expect> {
        if let Some(outer) = self.newest()
            && outer.operator.right() < operator.priority
        {
            return Err(self.clash(name, &outer.name));
        }
        self.pending.push(Pending { name: Atom::new(name), operator, arity });
        Ok(Expect::Operand)
    }
}

fn text_term(text: &str, meaning: DoubleQuotes) -> Term {
    match meaning {
        DoubleQuotes::String => Term::Str(text.into()),
        DoubleQuotes::Atom => Term::atom(text),
        DoubleQuotes::Codes => Term::list(text.chars().map(|c| Term::Int(u32::from(c).into()))),
        DoubleQuotes::Chars => {
            Term::list(text.chars().map(|c| Term::atom(c.encode_utf8(&mut [0; 4]))))
        }
    }
}
