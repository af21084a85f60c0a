//! The part of answer set programming's syntax that bias files use.

use hashbrown::HashMap;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while};
use nom::character::complete::{anychar, char, digit1, multispace1, none_of, satisfy};
use nom::combinator::{not, recognize, rest};
use nom::multi::many0_count;
use nom::{IResult, Parser};
use ulearn_syntax::{Span, Term};

/// The name given to tuples, which no predicate can have.
pub(super) const TUPLE: &str = "()";
/// The binary operators, loosest first.
const OPERATORS: [&[&str]; 7] =
    [&[".."], &["^"], &["?"], &["&"], &["+", "-"], &["*", "/", "\\"], &["**"]];
const RELATIONS: &[&str] = &["=", "==", "!=", "<>", "<", ">", "<=", ">="];
/// How deeply terms may nest.
const DEEPEST: usize = 100;
/// The most bodies that a rule's pools stand for, and the most constants replaced in one rule.
const MOST_VARIANTS: usize = 10_000;

/// The text up to a full stop.
pub(super) struct Statement<'a> {
    pub tokens: Vec<&'a str>,
    pub span: Span,
    pub is_closed: bool,
}

fn line_comment(text: &str) -> IResult<&str, &str> {
    recognize((char('%'), not(char('*')), take_till(|c| c == '\n' || c == '\r'))).parse(text)
}

/// Block comments nest, and may hold line comments. One that is not closed is left for the parser to refuse.
fn block_comment(text: &str) -> IResult<&str, &str> {
    let (mut rest, _) = tag("%*").parse(text)?;
    let mut depth = 1_usize;
    while depth > 0 {
        let part;
        (rest, part) = alt((tag("%*"), tag("*%"), line_comment, recognize(anychar))).parse(rest)?;
        depth = depth + usize::from(part == "%*") - usize::from(part == "*%");
    }
    Ok((rest, ""))
}

fn layout(text: &str) -> IResult<&str, usize> {
    many0_count(alt((multispace1, block_comment, line_comment))).parse(text)
}

fn token(text: &str) -> IResult<&str, &str> {
    let unclosed_comment = recognize((tag("%*"), rest));
    let start = satisfy(|c| c.is_alphabetic() || c == '_' || c == '#');
    let word =
        recognize((start, take_while(|c: char| c.is_alphanumeric() || c == '_' || c == '\'')));
    let inside = alt((recognize((char('\\'), anychar)), recognize(none_of("\"\n"))));
    let string = recognize((char('"'), many0_count(inside), char('"')));
    let relation = alt((tag("!="), tag("<>"), tag("<="), tag(">="), tag("==")));
    let pair = alt((tag(":-"), tag(":~"), tag(".."), tag("**"), relation));
    alt((unclosed_comment, word, digit1, string, pair, recognize(anychar))).parse(text)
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

/// Conditions that must all hold.
pub(super) type Body = Vec<Condition>;

/// One condition of a rule. Its atoms hold nothing to evaluate: an equation beside them does that.
#[derive(Clone)]
pub(super) enum Condition {
    Holds(Term),
    Not(Body),
    Compare(Term, String, Term),
    /// The term is the `#count`, `#sum`, `#min` or `#max` of the tuples whose bodies hold.
    Aggregate(Term, String, Vec<(Term, Body)>),
}

/// A fact, or a rule with one head.
pub(super) struct Rule {
    pub head: Term,
    /// The head follows from each. There are several if the rule has pools.
    pub bodies: Vec<Body>,
    /// The names of the variables, by number.
    pub names: Vec<String>,
}

/// The tokens that each `#const` stands for.
pub(super) type Constants<'a> = HashMap<&'a str, &'a [&'a str]>;

pub(super) fn is_variable(token: &str) -> bool {
    token.trim_start_matches('_').chars().next().is_none_or(char::is_uppercase)
}

/// Whether a term is arithmetic, a range or a pool.
pub(super) fn is_evaluable(term: &Term) -> bool {
    let is_operator = |name| OPERATORS.iter().any(|level| level.contains(&name));
    matches!(term, Term::Compound(it) if matches!(it.name().as_str(), ";" | "|") || is_operator(it.name().as_str()))
}

struct Cursor<'a> {
    tokens: &'a [&'a str],
    constants: &'a Constants<'a>,
    names: Vec<&'a str>,
    depth: usize,
    replaced: usize,
}

/// The rule that the tokens spell, or else the first token that does not fit, if any is left.
pub(super) fn rule<'a>(
    tokens: &'a [&'a str],
    constants: &'a Constants<'a>,
) -> Result<Rule, Option<&'a str>> {
    let mut cursor = Cursor { tokens, constants, names: Vec::new(), depth: 0, replaced: 0 };
    cursor.rule().ok_or_else(|| cursor.tokens.first().copied())
}

fn compare(left: Term, relation: &str, right: Term) -> Condition {
    Condition::Compare(left, relation.to_owned(), right)
}

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        let (first, rest) =
            self.tokens.split_first().filter(|(first, _)| wanted.contains(first))?;
        self.tokens = rest;
        Some(first)
    }

    fn is_at(&self, wanted: &[&str]) -> bool {
        self.tokens.first().is_some_and(|first| wanted.contains(first))
    }

    fn variable(&mut self, name: &'a str) -> Term {
        let known = self.names.iter().position(|&other| other == name && name != "_");
        Term::var(known.unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        }) as u32)
    }

    fn rule(&mut self) -> Option<Rule> {
        let head = self.term(0).filter(|head| head.name().is_some())?;
        let bodies = match self.take(&[":-"]) {
            Some(_) if !self.tokens.is_empty() => self.bodies(&[",", ";"], true)?,
            _ => vec![Vec::new()],
        };
        let names = self.names.iter().map(|&name| name.to_owned()).collect();
        self.tokens.is_empty().then_some(Rule { head, bodies, names })
    }

    /// The alternatives that a sequence of literals stands for. Only an `outer` one has aggregates
    /// and conditional literals.
    fn bodies(&mut self, separators: &[&str], outer: bool) -> Option<Vec<Body>> {
        let mut bodies = vec![Vec::new()];
        loop {
            let mut alternatives = self.literal(outer)?;
            if outer && self.take(&[":"]).is_some() {
                // `a : b` holds unless `b` does and `a` does not.
                let unless = |mut body: Body| {
                    body.extend(alternatives.iter().cloned().map(Condition::Not));
                    Condition::Not(body)
                };
                alternatives = vec![self.bodies(&[","], false)?.into_iter().map(unless).collect()];
            }
            (bodies.len() * alternatives.len() <= MOST_VARIANTS).then_some(())?;
            if let [only] = &alternatives[..] {
                bodies.iter_mut().for_each(|body| body.extend(only.iter().cloned()));
            } else {
                let longer = |body: &Body| {
                    Vec::from_iter(alternatives.iter().map(|it| [&body[..], it].concat()))
                };
                bodies = bodies.iter().flat_map(longer).collect();
            }
            if self.take(separators).is_none() {
                return Some(bodies);
            }
        }
    }

    fn literal(&mut self, outer: bool) -> Option<Vec<Body>> {
        const FUNCTIONS: &[&str] = &["#count", "#sum", "#min", "#max"];
        let negations = (0..2).take_while(|_| self.take(&["not"]).is_some()).count();
        let signed = |mut given: Body, tested: Body| {
            given.extend((0..negations).fold(tested, |tested, _| vec![Condition::Not(tested)]));
            given
        };
        if let Some(truth) = self.take(&["#true", "#false"]) {
            let tested = Vec::from_iter((truth == "#false").then(|| Condition::Not(Vec::new())));
            return Some(vec![signed(Vec::new(), tested)]);
        }
        let left = if self.is_at(FUNCTIONS) { None } else { Some(self.term(0)?) };
        let relation = self.take(RELATIONS);
        if let Some(function) = self.take(FUNCTIONS).filter(|_| outer) {
            let (value, elements) = (self.variable("_"), self.elements()?);
            let mut guards =
                Vec::from_iter(left.map(|it| compare(it, relation.unwrap_or("<="), value.clone())));
            if !self.tokens.is_empty() && !self.is_at(&[",", ";"]) {
                let relation = self.take(RELATIONS).unwrap_or("<=");
                guards.push(compare(value.clone(), relation, self.term(0)?));
            }
            let aggregate = Condition::Aggregate(value, function.to_owned(), elements);
            return Some(vec![signed(vec![aggregate], guards)]);
        }
        let (mut left, mut relation, mut chain) = (left?, relation, Vec::new());
        while let Some(between) = relation {
            let right = self.term(0)?;
            chain.push(compare(std::mem::replace(&mut left, right.clone()), between, right));
            relation = self.take(RELATIONS);
        }
        if !chain.is_empty() {
            return Some(vec![signed(Vec::new(), chain)]);
        }
        let atoms =
            if let Some((";", pool)) = left.parts() { pool } else { std::slice::from_ref(&left) };
        let alternative = |atom: &Term| {
            (atom.name().is_some() && !is_evaluable(atom)).then_some(())?;
            let mut equations = Vec::new();
            let atom = atom.rewrite(|term| {
                let value = is_evaluable(term).then(|| self.variable("_"))?;
                equations.push(compare(value.clone(), "=", term.clone()));
                Some(value)
            });
            Some(signed(equations, vec![Condition::Holds(atom)]))
        };
        atoms.iter().map(alternative).collect()
    }

    fn elements(&mut self) -> Option<Vec<(Term, Body)>> {
        let mut elements = Vec::new();
        self.take(&["{"])?;
        while self.take(&["}"]).is_none() {
            let mut items = vec![self.term(0)?];
            while self.take(&[","]).is_some() {
                items.push(self.term(0)?);
            }
            let bodies = match self.take(&[":"]) {
                Some(_) => self.bodies(&[","], false)?,
                None => vec![Vec::new()],
            };
            let tuple = Term::compound(TUPLE, items);
            elements.extend(bodies.into_iter().map(|body| (tuple.clone(), body)));
            (self.take(&[";"]).is_some() || self.is_at(&["}"])).then_some(())?;
        }
        Some(elements)
    }

    fn term(&mut self, level: usize) -> Option<Term> {
        let (mut left, depth) = (self.primary()?, self.depth);
        while let Some(own) = (level..OPERATORS.len()).find(|&own| self.is_at(OPERATORS[own])) {
            let operator = self.take(OPERATORS[own])?;
            self.descend()?;
            let right = self.term(if operator == "**" { own } else { own + 1 })?;
            left = Term::compound(operator, [left, right]);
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
            '-' | '|' => {
                self.tokens = rest;
                self.descend()?;
                let term = match initial {
                    '-' => Term::compound("-", [Term::Int(0), self.primary()?]),
                    _ => {
                        Term::compound("|", [self.term(0).filter(|_| self.take(&["|"]).is_some())?])
                    }
                };
                self.depth -= 1;
                return Some(term);
            }
            '"' if first.len() > 1 => Term::Str(first[1..first.len() - 1].into()),
            '0'..='9' => Term::Int(first.parse().ok()?),
            _ if !initial.is_alphabetic() && initial != '_' => return None,
            _ if is_variable(first) => self.variable(first),
            _ if rest.first() == Some(&"(") => {
                self.tokens = rest;
                return self.arguments(Some(first));
            }
            _ if let Some(&meaning) = self.constants.get(first) => {
                self.replaced += 1;
                self.descend().filter(|()| self.replaced <= MOST_VARIANTS)?;
                self.tokens = meaning;
                let term = self.term(0).filter(|_| self.tokens.is_empty())?;
                self.depth -= 1;
                term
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
