//! Popper's `bias.pl`, which is an answer set program rather than Prolog.

mod declarations;
mod ground;
mod syntax;

use std::sync::Arc;

use indexmap::IndexSet;
use ulearn_syntax::{Predicate, Span, Term};

use self::syntax::{Rule, Statement, is_variable};
use crate::source::Source;
use crate::suggest::nearest;
use crate::{Diagnostic, Location, Role, Severity};

/// A predicate that a Popper bias allows, with what it says of its places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The predicate.
    pub predicate: Predicate,
    /// The type of each place, if they are declared.
    pub types: Option<Vec<Term>>,
    /// Whether each place is an input or an output, if they are declared.
    pub directions: Option<Vec<Role>>,
}

/// The literals that a Popper bias allows. Its limits and switches become settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PopperBias {
    /// The predicates named by `head_pred`.
    pub heads: Vec<Signature>,
    /// The predicates named by `body_pred`.
    pub bodies: Vec<Signature>,
    /// The types of which every clause has exactly one variable.
    pub unique_types: Vec<Term>,
}

/// All that a bias file says.
#[derive(Default)]
pub(crate) struct BiasFile {
    pub bias: PopperBias,
    /// Each setting's name and value, and where it is given.
    pub settings: Vec<(String, String, Location)>,
    /// Warnings and errors.
    pub diagnostics: Vec<Diagnostic>,
}

/// The predicates whose facts mean something.
const MEANINGFUL: [(&str, usize); 11] = [
    ("head_pred", 2),
    ("body_pred", 2),
    ("type", 2),
    ("direction", 2),
    ("max_vars", 1),
    ("max_body", 1),
    ("max_clauses", 1),
    ("enable_recursion", 0),
    ("enable_pi", 0),
    ("allow_singletons", 0),
    ("non_datalog", 0),
];

/// The longest bias file, and how much of a line or a statement is quoted.
const LONGEST_FILE: usize = 16 << 20;
const QUOTED: usize = 100;
/// Past this many diagnostics, the rest are dropped.
const MOST_DIAGNOSTICS: usize = 50;

/// Whether the source is named as Popper's bias is, and declares predicates as it does.
pub(crate) fn is_bias(source: &Source) -> bool {
    let name = std::path::Path::new(&*source.name).file_name().unwrap_or_default();
    let declares = |text: String| text.contains("head_pred") || text.contains("body_pred");
    name.to_string_lossy().to_lowercase().contains("bias") && source.opening().is_ok_and(declares)
}

struct Reader<'a> {
    name: &'a Arc<str>,
    text: &'a str,
    statements: &'a [Statement<'a>],
    file: BiasFile,
}

pub(crate) fn read(source: &Source) -> Result<BiasFile, Diagnostic> {
    let mut text = String::new();
    if !source.open()?.append_to(&mut text, LONGEST_FILE)? {
        let message =
            format!("`{}` is over {} MB, the limit for a bias", source.name, LONGEST_FILE >> 20);
        return Err(Diagnostic::error(message));
    }
    let statements = syntax::statements(&text);
    let mut reader = Reader {
        name: &source.name,
        text: &text,
        statements: &statements,
        file: BiasFile::default(),
    };
    let rules: Vec<(usize, Rule)> =
        (0..statements.len()).filter_map(|at| Some((at, reader.statement(at)?))).collect();
    let needed = reader.needed(&rules);
    match ground::model(&needed) {
        Ok(facts) => reader.declarations(&facts),
        Err((at, why)) => {
            reader.report(at, Diagnostic::error(format!("this rule cannot be used: {why}")))
        }
    }
    let mut file = reader.file;
    if file.bias.heads.is_empty() && file.diagnostics.iter().all(|d| d.severity != Severity::Error)
    {
        let help = "name the predicate to learn, as in `head_pred(grandparent,2).`".to_owned();
        file.diagnostics
            .push(Diagnostic::error(format!("`{}` has no `head_pred`", source.name)).help(help));
    }
    Ok(file)
}

impl Reader<'_> {
    fn locate(&self, statement: usize) -> Location {
        let Span { start, end } = self.statements[statement].span;
        let position = Span { start, end }.position(self.text);
        let skipped = (position.column - 1).saturating_sub(QUOTED / 2);
        let tame = |c: char| if c.is_control() { ' ' } else { c };
        let excerpt: String =
            position.source_line.chars().skip(skipped).take(2 * QUOTED).map(tame).collect();
        let first = position.column - 1 - skipped;
        let last =
            excerpt.trim_end().chars().count().min(first + self.text[start..end].chars().count());
        Location {
            file: self.name.clone(),
            line: position.line,
            column: position.column,
            excerpt,
            marked: first..last,
        }
    }

    fn report(&mut self, statement: usize, diagnostic: Diagnostic) {
        if self.file.diagnostics.len() < MOST_DIAGNOSTICS
            || diagnostic.severity == Severity::Error
                && self.file.diagnostics.len() < 2 * MOST_DIAGNOSTICS
        {
            self.file.diagnostics.push(diagnostic.at(self.locate(statement)));
        }
    }

    fn ignore(&mut self, statement: usize, what: &str, help: Option<String>) {
        let Span { start, end } = self.statements[statement].span;
        let words: Vec<&str> = self.text[start..end]
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        let mut quoted = words.join(" ");
        if let Some((cut, _)) = quoted.char_indices().nth(QUOTED) {
            quoted.replace_range(cut.., "…");
        }
        self.report(
            statement,
            Diagnostic::warning(format!("the {what} `{quoted}` is ignored")).help(help),
        );
    }

    /// The statement as a rule, unless it is something else, which is dealt with here.
    fn statement(&mut self, at: usize) -> Option<Rule> {
        let Statement { tokens, is_closed, .. } = &self.statements[at];
        let is_beyond =
            |token: &&str| token.starts_with('#') || matches!(*token, "{" | ":" | ":~" | "|");
        if !is_closed {
            self.report(at, Diagnostic::error("this statement has no full stop"));
        } else if let [":-", body @ ..] = &tokens[..] {
            match unique_type(body) {
                Some(label) => self.file.bias.unique_types.push(Term::atom(label)),
                None => self.ignore(at, "constraint", None),
            }
        } else if tokens.iter().any(is_beyond) {
            if !matches!(tokens.first(), Some(&"#show" | &"#defined")) {
                self.ignore(at, "statement", Some("only facts and plain rules are read".into()));
            }
        } else {
            match syntax::rule(tokens) {
                Ok(rule) => return Some(rule),
                Err(token) => {
                    let found =
                        token.map_or("the full stop".into(), |t| format!("`{}`", t.escape_debug()));
                    self.report(
                        at,
                        Diagnostic::error(format!("syntax error: {found} was not expected")),
                    );
                }
            }
        }
        None
    }

    /// The rules on which the declarations depend. The others are named in warnings, unless an
    /// ignored statement accounts for them.
    fn needed<'r>(&mut self, rules: &'r [(usize, Rule)]) -> Vec<(usize, &'r Rule)> {
        let mut wanted: IndexSet<Predicate> =
            MEANINGFUL.iter().map(|&(name, arity)| Predicate::new(name, arity)).collect();
        let defines = |rule: &Rule, wanted: &IndexSet<Predicate>| {
            ground::predicates(&rule.head).iter().any(|p| wanted.contains(p))
        };
        let mut before = 0;
        while std::mem::replace(&mut before, wanted.len()) < wanted.len() {
            let used =
                rules.iter().filter(|r| defines(&r.1, &wanted)).flat_map(|r| ground::uses(&r.1));
            wanted.extend(used.map(|used| used.0).collect::<Vec<_>>());
        }
        let bodies = self
            .statements
            .iter()
            .flat_map(|s| s.tokens.iter().skip_while(|&&token| token != ":-"));
        let mut excused: IndexSet<String> = bodies.map(|&token| token.to_owned()).collect();
        for (at, rule) in rules.iter().filter(|rule| !defines(&rule.1, &wanted)) {
            let name = rule.head.name().map_or("", |name| name.as_str());
            if !rule.body.is_empty() {
                self.ignore(*at, "rule", None);
            } else if excused.insert(name.to_owned()) {
                let help = match MEANINGFUL.iter().find(|known| known.0 == name) {
                    Some((_, arity)) => Some(format!("`{name}` takes {arity} arguments")),
                    None => nearest(name, MEANINGFUL.map(|known| known.0))
                        .map(|near| format!("did you mean `{near}`?")),
                };
                self.ignore(*at, "fact", help);
            }
        }
        rules
            .iter()
            .filter(|rule| defines(&rule.1, &wanted))
            .map(|(at, rule)| (*at, rule))
            .collect()
    }
}

/// The type in `clause(C), #count{V : var_type(C,V,type)} != 1`, where the count may also ask for
/// `clause_var(C,V)`, and `clause(C)` may come last.
fn unique_type<'a>(body: &[&'a str]) -> Option<&'a str> {
    let (clause, count) = match body {
        ["clause", "(", clause, ")", ",", count @ ..]
        | [count @ .., ",", "clause", "(", clause, ")"] => (clause, count),
        _ => return None,
    };
    let ["#count", "{", var, ":", conditions @ .., "}", "!=", "1"] = count else { return None };
    let membership = ["clause_var", "(", clause, ",", var, ")"];
    let before = conditions.strip_prefix(&membership).and_then(|rest| rest.strip_prefix(&[","]));
    let after = conditions.strip_suffix(&membership).and_then(|rest| rest.strip_suffix(&[","]));
    let ["var_type", "(", of, ",", counted, ",", label, ")"] =
        before.or(after).unwrap_or(conditions)
    else {
        return None;
    };
    let fits =
        (of, counted) == (clause, var) && is_variable(clause) && is_variable(var) && clause != var;
    (fits && !is_variable(label)).then_some(*label)
}
