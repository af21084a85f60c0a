//! Terms that stand for other clauses: by the task's own expansion, or by single-sided unification.

use std::ops::ControlFlow;
use std::sync::Arc;

use ulearn_resolver::Outcome;
use ulearn_syntax::{Atom, Predicate, Read, Term};

use super::directive::DIRECTIVE_BUDGET;
use super::names::USER;
use super::reading::Reading;
use crate::Diagnostic;
use crate::dialect::Syntax;
use crate::goals::goal_arguments;
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};

/// `'$subgoals'(Name, Arity, Places)` for each construct that goal expansion looks into.
pub(super) fn subgoal_facts() -> impl Iterator<Item = Term> {
    const NAMES: &str =
        r", ; -> *-> \+ ^ not once ignore call forall findall bagof setof aggregate_all catch";
    let constructs = NAMES.split(' ').flat_map(|name| (1..=4).map(move |arity| (name, arity)));
    constructs.filter_map(|(name, arity)| {
        let places = goal_arguments(&Predicate::new(name, arity).open_goal());
        let list = Term::list(places.iter().map(|&at| Term::Int(at as i64)));
        let args = [Term::atom(name), Term::Int(arity as i64), list];
        (!places.is_empty()).then(|| Term::compound("$subgoals", args))
    })
}

/// The clause that does what `Head, Guard => Body` does.
pub(super) fn single_sided(left: &Term, body: &Term) -> Option<Term> {
    let (head, guard) = match left.parts()? {
        (",", [head, guard]) => (head, Some(guard.clone())),
        _ => (left, None),
    };
    let call = head.predicate()?.open_goal().shifted(left.var_limit().max(body.var_limit()));
    let matching =
        ["subsumes_term", "="].map(|it| Term::compound(it, [head.clone(), call.clone()]));
    let goals = matching.into_iter().chain(guard).chain([Term::atom("!"), body.clone()]);
    Some(Term::compound(":-", [call, Term::conjunction(goals.collect::<Vec<_>>())]))
}

/// The last clause of a predicate of single-sided rules: it is an error if none of them applies.
pub(super) fn no_matching_rule(predicate: &Predicate) -> Term {
    let call = predicate.open_goal();
    let formal = Term::compound("existence_error", [Term::atom("matching_rule"), call.clone()]);
    let ball = Term::compound("error", [formal, Term::var(predicate.arity as u32)]);
    Term::compound(":-", [call, Term::compound("throw", [ball])])
}

/// Hands the one term of a made-up source to the expansion.
struct Mark<'a>(&'a mut Reading);

impl Visitor for Mark<'_> {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.0.syntax
    }

    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()> {
        self.0.expand(&read, page)
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.0.errors.push(error)
    }
}

impl Reading {
    /// Offers `begin_of_file` or `end_of_file` for expansion.
    pub(super) fn expand_mark(&mut self, mark: &str) -> Result<(), Diagnostic> {
        if !self.expands || self.current().included || self.lists_examples() {
            return Ok(());
        }
        let source = Source::text(&self.current().source.name, &format!("{mark}."));
        Window::open(&source)?.visit(&mut Mark(self))
    }

    /// The names of the predicates that serve as this hook here, the module's own first.
    fn hooks(&self, name: &str) -> Term {
        let hook = Predicate::new(name, 2);
        let mut hooks =
            [self.module(), Atom::new(USER)].map(|it| self.modules.resolved(&it, &hook)).to_vec();
        hooks.dedup();
        hooks.retain(|hook| self.builder.has_clauses(hook));
        Term::list(hooks.into_iter().map(|hook| Term::Atom(hook.name)))
    }

    pub(super) fn expand(&mut self, read: &Read, page: &mut Page) -> ControlFlow<()> {
        let args = [read.term.clone(), self.hooks("term_expansion"), self.hooks("goal_expansion")];
        let expanded = self.prove(&Term::compound("$expand", args), &mut { DIRECTIVE_BUDGET });
        let requests = match expanded {
            Ok((proof, requests)) if proof.outcome == Outcome::Proved => requests,
            Ok((proof, _)) => {
                let why = proof.fault.map_or("it failed".to_owned(), |fault| fault.to_string());
                let error = Diagnostic::error(format!("cannot expand this clause: {why}"));
                return self.errors.push(error.at(page.locate(read.span)));
            }
            Err(error) => return self.errors.push(error.at(page.locate(read.span))),
        };
        for request in requests {
            match request.parts() {
                Some(("$clause", [term])) if *term == read.term && term.args().is_empty() => {
                    if !matches!(term.parts(), Some(("begin_of_file" | "end_of_file", []))) {
                        self.statement(read, page)?;
                    }
                }
                Some(("$clause", [term])) if term.parts() == Some(("end_of_file", &[])) => {}
                Some(("$clause", [term])) if *term == read.term => self.statement(read, page)?,
                Some(("$clause", [term])) => self.statement(&rewritten(read, term), page)?,
                _ => {
                    let done = self.act(&request, &page.locate(read.span));
                    self.report(done);
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// A term that stands where another was read. Its variables have no names.
pub(super) fn rewritten(read: &Read, term: &Term) -> Read {
    let names = vec![Atom::new("_"); term.var_limit() as usize];
    Read { term: term.clone(), names, span: read.span }
}
