//! Brackets and spaces. What is still to be written waits on an explicit stack, so depth is free.

use std::fmt::{Result, Write};

use smallvec::SmallVec;
use smol_str::format_smolstr;

use super::{WriteOptions, tokens};
use crate::chars::{is_alphanumeric, is_symbol, needs_quotes};
use crate::operators::Roles;
use crate::{Atom, MAX_PRIORITY, Operator, Term, Var};

pub const ARGUMENT_PRIORITY: u16 = 999;
/// Operators from this priority up, that of `=`, are the ones that `spaced` sets apart.
const SPACED_PRIORITY: u16 = 700;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Between punctuation, where an operator may stand as an atom.
    Alone,
    Left,
    Right,
}

enum Job<'t> {
    Term(&'t Term, u16, Place),
    Token(&'t str),
    Infix(&'t Atom, Operator),
    Postfix(&'t Atom),
    /// The arguments that follow the first.
    Arguments(&'t [Term]),
    /// What follows an element of a list.
    Tail(&'t Term),
}

type Jobs<'t> = SmallVec<[Job<'t>; 16]>;

pub struct Writer<'a> {
    out: &'a mut dyn Write,
    options: &'a WriteOptions<'a>,
    last: char,
    after_prefix: bool,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, options: &'a WriteOptions<'a>) -> Self {
        Writer { out, options, last: ' ', after_prefix: false }
    }

    pub fn term(&mut self, term: &Term, priority: u16) -> Result {
        self.run(Job::Term(term, priority, Place::Alone))
    }

    /// Writes a term that will stand beside an operator.
    pub fn operand(&mut self, term: &Term, priority: u16) -> Result {
        self.run(Job::Term(term, priority, Place::Left))
    }

    /// Writes the text, after a space if it would otherwise run into the token before.
    pub fn token(&mut self, text: &str) -> Result {
        let Some(first) = text.chars().next() else { return Ok(()) };
        let joins = is_alphanumeric(self.last) && is_alphanumeric(first)
            || is_symbol(self.last) && is_symbol(first)
            || self.options.quoted
                && first == '\''
                && (self.last == '\'' || self.last.is_ascii_digit())
            || self.after_prefix && matches!(first, '(' | '{')
            || self.after_prefix && self.last == '-' && first.is_ascii_digit();
        if joins {
            self.out.write_char(' ')?;
        }
        self.last = text.chars().next_back().unwrap_or(first);
        self.after_prefix = false;
        self.out.write_str(text)
    }

    fn run(&mut self, first: Job) -> Result {
        let mut jobs = Jobs::new();
        jobs.push(first);
        let argument = |term| Job::Term(term, ARGUMENT_PRIORITY, Place::Alone);
        while let Some(job) = jobs.pop() {
            match job {
                Job::Term(term, priority, place) => self.start(term, priority, place, &mut jobs)?,
                Job::Token(text) => self.token(text)?,
                Job::Infix(name, operator) => self.infix(name, operator)?,
                Job::Postfix(name) => self.atom(name)?,
                Job::Arguments([]) => self.token(")")?,
                Job::Arguments([next, rest @ ..]) => {
                    jobs.extend([Job::Arguments(rest), argument(next), Job::Token(",")]);
                }
                Job::Tail(tail) => match tail.parts() {
                    Some(("[]", [])) => self.token("]")?,
                    Some(("[|]", [item, rest])) => {
                        jobs.extend([Job::Tail(rest), argument(item), Job::Token(",")]);
                    }
                    _ => jobs.extend([Job::Token("]"), argument(tail), Job::Token("|")]),
                },
            }
        }
        Ok(())
    }

    /// Writes the start of a term, and leaves jobs for the rest of it.
    fn start<'t>(
        &mut self,
        term: &'t Term,
        priority: u16,
        place: Place,
        jobs: &mut Jobs<'t>,
    ) -> Result {
        match term {
            Term::Var(var) => match self.options.names.get(var.index()) {
                Some(name) => self.token(name.as_str()),
                None if self.options.names.is_empty() => self.token(&format_smolstr!("{var}")),
                None => self.token(&format_smolstr!("_G{}", var.0)),
            },
            Term::Int(int) => self.token(&format_smolstr!("{int}")),
            Term::Big(big) => self.token(&big.to_string()),
            Term::Float(float) => self.token(&tokens::float(*float)),
            Term::Str(text) if self.options.quoted => self.token(&tokens::quote(text, '"')),
            Term::Str(text) => self.token(text),
            Term::Atom(name) => {
                if place != Place::Alone && self.options.operators.roles(name.as_str()).any() {
                    self.bracket(jobs)?;
                }
                self.atom(name)
            }
            Term::Compound(compound) => {
                self.compound(compound.name(), compound.args(), priority, place, jobs)
            }
        }
    }

    fn compound<'t>(
        &mut self,
        name: &'t Atom,
        args: &'t [Term],
        priority: u16,
        place: Place,
        jobs: &mut Jobs<'t>,
    ) -> Result {
        let text = name.as_str();
        match (text, args) {
            ("[|]", [item, tail]) => {
                jobs.extend([Job::Tail(tail), Job::Term(item, ARGUMENT_PRIORITY, Place::Alone)]);
                return self.token("[");
            }
            ("{}", [inside]) if !self.options.ignore_ops => {
                jobs.extend([Job::Token("}"), Job::Term(inside, MAX_PRIORITY, Place::Alone)]);
                return self.token("{");
            }
            ("$VAR", [Term::Int(number)]) if self.options.number_vars => {
                if let Ok(number) = u32::try_from(*number) {
                    return self.token(&format_smolstr!("{}", Var(number)));
                }
            }
            _ => {}
        }
        let roles = self.roles(text);
        let operator = match args {
            [_, _] => roles.infix,
            [_] => roles.prefix.or(roles.postfix.filter(|_| roles.infix.is_none())),
            _ => None,
        };
        let Some(operator) = operator else {
            let first = Job::Term(&args[0], ARGUMENT_PRIORITY, Place::Alone);
            jobs.extend([Job::Arguments(&args[1..]), first]);
            self.atom(name)?;
            return self.token("(");
        };
        // On the right of an operator of equal priority, `yfx` would take that one as its operand.
        let captures = place == Place::Right && operator.left() == priority;
        if operator.priority > priority || captures {
            self.bracket(jobs)?;
        }
        let left = Job::Term(&args[0], operator.left(), Place::Left);
        let right = Job::Term(&args[args.len() - 1], operator.right(), Place::Right);
        if args.len() == 2 {
            jobs.extend([right, Job::Infix(name, operator), left]);
        } else if roles.prefix.is_none() {
            jobs.extend([Job::Postfix(name), left]);
        } else {
            jobs.push(right);
            self.atom(name)?;
            self.after_prefix = true;
            if self.options.spaced && operator.priority >= SPACED_PRIORITY {
                self.token(" ")?;
            }
        }
        Ok(())
    }

    /// The roles in which this name may be written. Prologs disagree on whether a name beyond ASCII
    /// needs quotes, and so on whether it is still an operator between them.
    fn roles(&self, name: &str) -> Roles {
        if self.options.ignore_ops || self.options.quoted && !name.is_ascii() && needs_quotes(name)
        {
            return Roles::default();
        }
        self.options.operators.roles(name)
    }

    fn infix(&mut self, name: &Atom, operator: Operator) -> Result {
        let text = name.as_str();
        let is_punctuation = matches!(text, "," | "|");
        let spaced = text.starts_with(is_alphanumeric)
            || !is_punctuation && needs_quotes(text)
            || self.options.spaced && operator.priority >= SPACED_PRIORITY;
        if spaced && text != "," {
            self.token(" ")?;
        }
        if is_punctuation { self.token(text) } else { self.atom(name) }?;
        self.token(if spaced { " " } else { "" })
    }

    fn atom(&mut self, name: &Atom) -> Result {
        if self.options.quoted {
            self.token(&tokens::atom(name.as_str()))
        } else {
            self.token(name.as_str())
        }
    }

    fn bracket(&mut self, jobs: &mut Jobs) -> Result {
        jobs.push(Job::Token(")"));
        self.token("(")
    }
}
