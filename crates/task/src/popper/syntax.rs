//! The part of answer set programming's syntax that bias files use.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while};
use nom::character::complete::{anychar, char, digit1, multispace1, satisfy};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};
use ulearn_syntax::{Span, Term};

/// The name given to tuples, which no predicate can have.
pub(super) const TUPLE: &str = "()";
/// How deeply terms may nest.
const DEEPEST: usize = 100;

/// The text up to a full stop.
pub(super) struct Statement<'a> {
    pub tokens: Vec<&'a str>,
    pub span: Span,
    pub is_closed: bool,
}

fn layout(text: &str) -> IResult<&str, usize> {
    let block = recognize((tag("%*"), take_until("*%"), tag("*%")));
    let line = recognize((char('%'), take_till(|c| c == '\n')));
    many0_count(alt((multispace1, block, line))).parse(text)
}

fn token(text: &str) -> IResult<&str, &str> {
    let start = satisfy(|c| c.is_alphabetic() || c == '_' || c == '#');
    let word =
        recognize((start, take_while(|c: char| c.is_alphanumeric() || c == '_' || c == '\'')));
    let string = recognize((char('"'), take_till(|c| c == '"' || c == '\n'), char('"')));
    let pair = alt((tag(":-"), tag(":~"), tag(".."), tag("!="), tag("<="), tag(">="), tag("==")));
    alt((word, digit1, string, pair, recognize(anychar))).parse(text)
}

pub(super) fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut rest) = (Vec::<Statement>::new(), text);
    while let Ok((after, (_, token))) = (layout, token).parse(rest) {
        let end = text.len() - after.len();
        if statements.last().is_none_or(|last| last.is_closed) {
            let span = Span { start: end - token.len(), end };
            statements.push(Statement { tokens: Vec::new(), span, is_closed: false });
        }
        if let Some(open) = statements.last_mut() {
            (open.span.end, open.is_closed) = (end, token == ".");
            open.tokens.extend((token != ".").then_some(token));
        }
        rest = after;
    }
    statements
}

/// One condition of a rule.
pub(super) enum Condition {
    Holds(Term),
    Not(Term),
    Compare(Term, String, Term),
}

/// A fact, or a rule with one head and no aggregates.
pub(super) struct Rule {
    pub head: Term,
    pub body: Vec<Condition>,
    pub variables: usize,
}

pub(super) fn is_variable(token: &str) -> bool {
    token.trim_start_matches('_').chars().next().is_none_or(char::is_uppercase)
}

struct Cursor<'a> {
    tokens: &'a [&'a str],
    names: Vec<&'a str>,
    depth: usize,
}

/// The rule that the tokens spell, or else the first token that does not fit, if any is left.
pub(super) fn rule<'a>(tokens: &'a [&'a str]) -> Result<Rule, Option<&'a str>> {
    let mut cursor = Cursor { tokens, names: Vec::new(), depth: 0 };
    cursor.rule().ok_or_else(|| cursor.tokens.first().copied())
}

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        let (first, rest) =
            self.tokens.split_first().filter(|(first, _)| wanted.contains(first))?;
        self.tokens = rest;
        Some(first)
    }

    fn rule(&mut self) -> Option<Rule> {
        let (head, mut body) = (self.term(0).filter(|head| head.name().is_some())?, Vec::new());
        let mut more = self.take(&[":-"]);
        while more.is_some() {
            body.push(self.condition()?);
            more = self.take(&[",", ";"]);
        }
        self.tokens.is_empty().then_some(Rule { head, body, variables: self.names.len() })
    }

    fn condition(&mut self) -> Option<Condition> {
        if self.take(&["not"]).is_some() {
            return Some(Condition::Not(self.term(0)?));
        }
        let left = self.term(0)?;
        Some(match self.take(&["=", "==", "!=", "<", ">", "<=", ">="]) {
            Some(relation) => Condition::Compare(left, relation.to_owned(), self.term(0)?),
            None => Condition::Holds(left),
        })
    }

    fn term(&mut self, level: usize) -> Option<Term> {
        const OPERATORS: [&[&str]; 3] = [&[".."], &["+", "-"], &["*", "/"]];
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let (mut left, depth) = (self.term(level + 1)?, self.depth);
        while let Some(operator) = self.take(operators) {
            self.descend()?;
            left = Term::compound(operator, [left, self.term(level + 1)?]);
        }
        self.depth = depth;
        Some(left)
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEEPEST).then_some(())
    }

    fn primary(&mut self) -> Option<Term> {
        let (&first, rest) = self.tokens.split_first()?;
        let initial = first.chars().next()?;
        let term = match initial {
            '(' => return self.arguments(None),
            '-' => {
                self.tokens = rest;
                self.descend()?;
                let negated = Term::compound("-", [Term::Int(0), self.primary()?]);
                self.depth -= 1;
                return Some(negated);
            }
            '"' if first.len() > 1 => Term::atom(first.trim_matches('"')),
            '0'..='9' => Term::Int(first.parse().ok()?),
            _ if !initial.is_alphabetic() && initial != '_' => return None,
            _ if is_variable(first) => {
                let known = self.names.iter().position(|&name| name == first && name != "_");
                Term::var(known.unwrap_or_else(|| {
                    self.names.push(first);
                    self.names.len() - 1
                }) as u32)
            }
            _ if rest.first() == Some(&"(") => {
                self.tokens = rest;
                return self.arguments(Some(first));
            }
            _ => Term::atom(first),
        };
        self.tokens = rest;
        Some(term)
    }

    /// A bracketed list: the arguments of `name`, or else a tuple, which has a comma unless it is
    /// empty. Lists separated by `;` are alternatives.
    fn arguments(&mut self, name: Option<&str>) -> Option<Term> {
        self.take(&["("])?;
        self.descend()?;
        let mut alternatives = Vec::new();
        loop {
            let (mut items, mut has_comma) = (Vec::new(), false);
            while !matches!(self.tokens.first(), Some(&")" | &";")) {
                items.push(self.term(0)?);
                if self.take(&[","]).is_none() {
                    break;
                }
                has_comma = true;
            }
            alternatives.push(match name {
                None if items.len() == 1 && !has_comma => items.remove(0),
                _ => Term::compound(name.unwrap_or(TUPLE), items),
            });
            if self.take(&[")", ";"])? == ")" {
                self.depth -= 1;
                let is_pool = alternatives.len() > 1;
                return if is_pool {
                    Some(Term::compound(";", alternatives))
                } else {
                    alternatives.pop()
                };
            }
        }
    }
}
