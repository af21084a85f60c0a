//! The few places that are noted while reading, so that the checks can point at them. Ground
//! facts, which are the bulk of a task, leave none.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Atom, Clause, Predicate, Read, Term};

use crate::Location;
use crate::goals::leaves;
use crate::page::Page;

/// More suspects than this are not kept.
const MOST_SUSPECTS: usize = 200;

/// A named variable that occurs once, as an argument: it may be a capitalised constant.
pub(crate) struct Suspect {
    pub name: Atom,
    pub predicate: Predicate,
    pub position: usize,
    pub in_fact: bool,
    pub place: Location,
}

#[derive(Default)]
pub(crate) struct Landmarks {
    /// Each predicate that a rule calls, and its first call.
    pub calls: IndexMap<Predicate, Location>,
    /// Each predicate that has a rule, and its first.
    pub rules: IndexMap<Predicate, Location>,
    /// The predicates that are meant to have no clauses at first.
    pub declared: IndexSet<Predicate>,
    /// The predicates that rules add clauses to.
    pub asserted: IndexSet<Predicate>,
    /// Each predicate that is given a cost, and where.
    pub costs: IndexMap<Predicate, Location>,
    pub suspects: Vec<Suspect>,
}

impl Landmarks {
    pub fn rule(&mut self, read: &Read, page: &mut Page) {
        let Some((neck, [head, body])) = read.term.parts() else { return };
        let Some(mut defined) = head.predicate() else { return };
        let is_grammar = neck == "-->";
        defined.arity += if is_grammar { 2 } else { 0 };
        self.rules.entry(defined).or_insert_with(|| page.locate(read.span));
        if is_grammar {
            return;
        }
        let neck = page.text(read.span).find(":-").unwrap_or(0);
        for goal in leaves(body) {
            if let Some(("assert" | "asserta" | "assertz" | "retractall", [clause])) = goal.parts()
            {
                self.asserted.extend(Clause::from_term(clause).map(|clause| clause.predicate()));
            }
            let Some(called) = goal.predicate().filter(|called| !self.calls.contains_key(called))
            else {
                continue;
            };
            let place = page.locate_word(read.span, called.name.as_str(), neck);
            self.calls.insert(called, place);
        }
        self.suspect(leaves(body), false, read, page);
    }

    /// Notes a fact that has variables.
    pub fn open_fact(&mut self, read: &Read, page: &mut Page) {
        self.suspect([&read.term].into_iter(), true, read, page);
    }

    fn suspect<'a>(
        &mut self,
        literals: impl Iterator<Item = &'a Term>,
        in_fact: bool,
        read: &Read,
        page: &mut Page,
    ) {
        let is_wordlike =
            |name: &Atom| !name.as_str().starts_with('_') && (in_fact || name.as_str().len() > 1);
        if self.suspects.len() >= MOST_SUSPECTS || !read.names.iter().any(is_wordlike) {
            return;
        }
        let mut occurrences = vec![0_usize; read.names.len()];
        read.term.vars().for_each(|var| occurrences[var.index()] += 1);
        for literal in literals {
            for (position, argument) in literal.args().iter().enumerate() {
                if let Term::Var(var) = argument
                    && let name = &read.names[var.index()]
                    && occurrences[var.index()] == 1
                    && is_wordlike(name)
                    && self.suspects.len() < MOST_SUSPECTS
                    && let Some(predicate) = literal.predicate()
                {
                    let place = page.locate_word(read.span, name.as_str(), 0);
                    self.suspects.push(Suspect {
                        name: name.clone(),
                        predicate,
                        position,
                        in_fact,
                        place,
                    });
                }
            }
        }
    }
}
