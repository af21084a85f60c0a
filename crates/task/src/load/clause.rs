//! What is done with a clause that is neither an example nor a directive.

use ulearn_resolver::grammar_clause;
use ulearn_syntax::{Atom, Clause, Read, Term};

use super::builtins::{qualified, refusal};
use super::expand::{rewritten, single_sided};
use super::reading::Reading;
use crate::example_files::not_an_example;
use crate::layout::Layout;
use crate::page::Page;
use crate::{Diagnostic, Hooks, Setting};

impl Reading {
    pub(super) fn background(&mut self, read: &Read, page: &mut Page) -> Result<(), Diagnostic> {
        let clause = &read.term;
        if self.lists_examples() {
            return Err(not_an_example(page.locate(read.span)));
        } else if page.text(read.span).ends_with('?') {
            return self.directive(clause, read, page);
        }
        match clause.parts() {
            Some(("set", [Term::Atom(name), _]))
                if name.as_str().len() > 1 && Setting::named(name.as_str()).is_some() =>
            {
                let warning =
                    Diagnostic::warning(format!("this is a fact, so it does not set `{name}`"));
                let help = "put `:-` before it".to_owned();
                self.declared.fails(|| warning.at(page.locate(read.span)).help(help));
            }
            Some((":-", [head, body])) if head.parts() == Some(("false", &[])) => {
                return self.constraint(body, read, page);
            }
            Some(("modeh" | "modeb" | "determination" | "predicate_cost", [_, _]))
                if self.is_bare_declaration(clause) =>
            {
                return self.directive(clause, read, page);
            }
            Some((":", [Term::Atom(label), rest]))
                if let Some(done) = self.labelled_line(label.as_str(), rest, read, page) =>
            {
                return done.map_err(|error| error.or_at(page.locate(read.span)));
            }
            _ => {}
        }
        self.define(read, page, None)
    }

    /// Acts on a line of a BoostSRL background, such as `mode: small(+part).`, if it is one.
    fn labelled_line(
        &mut self,
        label: &str,
        rest: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Option<Result<(), Diagnostic>> {
        let is_true = *rest == Term::atom("true");
        Some(match label {
            "mode" => self.undirected_mode(rest, &page.locate(read.span)),
            "import" if rest.args().is_empty() => {
                let goal = Term::compound("consult", [rest.clone()]);
                self.act(&goal, &page.locate(read.span))
            }
            "useStdLogicVariables" | "useStdLogicNotation" if is_true => {
                Err(refusal(label, "variables in small letters"))
            }
            "useStdLogicVariables"
            | "useStdLogicNotation"
            | "usePrologVariables"
            | "bridger"
            | "okIfUnknown"
            | "queryPred"
            | "precompute" => Ok(()),
            _ => return None,
        })
    }

    /// Adds a constraint under the one name that learners call.
    pub(super) fn constraint(
        &mut self,
        body: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Result<(), Diagnostic> {
        let term = Term::compound(":-", [Term::atom(Hooks::CONSTRAINT), body.clone()]);
        self.define(&Read { term, ..read.clone() }, page, None)
    }

    /// Adds a clause to `module`, or else to the module that is being read.
    fn define(
        &mut self,
        read: &Read,
        page: &mut Page,
        module: Option<&Atom>,
    ) -> Result<(), Diagnostic> {
        let is_renaming = !self.modules.names.is_empty();
        let head = match read.term.parts() {
            Some((":", [Term::Atom(_), _])) => {
                let (module, term) = qualified(&read.term);
                let read = Read { term: term.clone(), ..read.clone() };
                return self.within(module, |this| this.define(&read, page, module));
            }
            Some(("=>", [left, body])) if let Some(term) = single_sided(left, body) => {
                let written = term.args()[0].predicate().expect("a rule's head is callable");
                let module = module.cloned().unwrap_or_else(|| self.module());
                self.single_sided.insert(self.modules.resolved(&module, &written));
                return self.define(&rewritten(read, &term), page, Some(&module));
            }
            Some(("-->", [head, body]))
                if is_renaming && let Ok(term) = grammar_clause(head, body) =>
            {
                return self.define(&rewritten(read, &term), page, module);
            }
            Some((":-" | "-->", [head, _])) => head,
            _ => &read.term,
        };
        if let (Some(owner), _) = qualified(head) {
            return self.within(Some(owner), |this| this.add(read, page, module));
        }
        self.add(read, page, module)
    }

    /// Attributes to `module` the clauses that `adding` adds.
    fn within(
        &mut self,
        module: Option<&Atom>,
        adding: impl FnOnce(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.attribute(&self.module());
        let added = adding(self);
        self.attribute(&module.cloned().unwrap_or_else(|| self.module()));
        added
    }

    fn add(
        &mut self,
        read: &Read,
        page: &mut Page,
        module: Option<&Atom>,
    ) -> Result<(), Diagnostic> {
        let renamed = (!self.modules.names.is_empty()).then(|| {
            let module = module.cloned().unwrap_or_else(|| self.module());
            let term = self.modules.goal(&module, &read.term, || page.locate(read.span));
            Read { term, ..read.clone() }
        });
        let read = renamed.as_ref().unwrap_or(read);
        let head = match read.term.parts() {
            Some((":-" | "-->", [head, _])) => {
                self.landmarks.rule(read, page);
                qualified(head).1
            }
            _ if !read.names.is_empty() => {
                self.landmarks.open_fact(read, page);
                &read.term
            }
            _ => &read.term,
        };
        match head.parts() {
            Some(("pos" | "neg", [_]) | ("example", [_, _] | [_, _, _])) => {
                self.note_wrapper(read, page)
            }
            Some((name, [_, _])) if name.ends_with("_expansion") && !self.expands => {
                self.expands = name.ends_with("term_expansion") || name.ends_with("goal_expansion");
                self.reform();
            }
            _ => {}
        }
        self.builder.add(&read.term).map_err(|error| {
            let joined = matches!(read.term.parts(), Some((",", [_, _])));
            let help = "end each fact with a full stop, not a comma";
            Diagnostic::error(error.to_string())
                .at(page.locate(read.span))
                .help(joined.then(|| help.to_owned()))
        })
    }

    /// Notes a clause of `pos/1` or its kin, which may prove to give examples.
    fn note_wrapper(&mut self, read: &Read, page: &mut Page) {
        let Some(clause) = Clause::from_term(&read.term) else { return };
        if matches!(self.layout, Layout::Background) {
            self.computed.background.insert(clause);
        } else if !clause.body.is_empty() {
            self.computed.is_used = true;
            self.computed.places.insert(clause, page.locate(read.span));
        }
    }
}
