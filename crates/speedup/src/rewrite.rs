//! The programs that are one step away from a draft.

use hashbrown::HashSet;
use indexmap::IndexSet;
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Term, Var};

use super::draft::{Copies, Draft, Edit, Rewrite};
use super::goals::Direction;
use super::order::{Analysis, Body, Nature, guard_length};
use super::teacher::Sameness;
use crate::logic::{Mismatch, Unifier, subsumes, without_goal};

/// The longest body that is rearranged, and the most whole orders tried for one.
const LONGEST_BODY: usize = 24;
const MOST_JOINS: usize = 120;
/// The most symbols in a clause that is rewritten or unfolded. Each variant is a copy of it.
const LARGEST_CLAUSE: usize = 10_000;
/// The most clauses that one call is unfolded into, and that are put in other orders.
const MOST_UNFOLDED: usize = 4;
const MOST_REORDERED: usize = 16;
/// The most predicates of the background that are tried in place of one call.
const MOST_SUBSTITUTES: usize = 48;
/// What people write slow versions of.
const LIBRARY: [(&str, usize); 14] = [
    ("reverse", 2),
    ("last", 2),
    ("msort", 2),
    ("sort", 2),
    ("length", 2),
    ("member", 2),
    ("sum_list", 2),
    ("max_list", 2),
    ("min_list", 2),
    ("flatten", 2),
    ("list_to_set", 2),
    ("append", 3),
    ("nth0", 3),
    ("nth1", 3),
];

/// Which rewrites may be tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Licence {
    /// Those that keep the logical meaning.
    Exact,
    /// Dropping goals and clauses as well.
    Drop,
    /// Calling other predicates as well.
    Substitute,
}

/// The clause resolved with `callee` on the goal at `position`, and the variables of its own that
/// this binds.
pub(crate) fn resolve(
    clause: &Clause,
    position: usize,
    callee: &Clause,
) -> Result<(Clause, Vec<Var>), Mismatch> {
    let limit = clause.var_limit();
    let callee = callee.map_literals(|term| term.shifted(limit));
    let unifier = Unifier::new(&clause.body[position], &callee.head)?;
    let mut joined = clause.clone();
    joined.body.splice(position..=position, callee.body);
    let bound = unifier.domain().filter(|var| var.0 < limit).collect();
    Ok((joined.map_literals(|term| unifier.apply(term)), bound))
}

/// A goal that runs `moved` if the call is ground, when all its answers are alike, or else `written`.
fn when_ground(head: &Term, moved: Vec<Term>, written: Vec<Term>) -> Term {
    let vars: IndexSet<Var> = head.vars().collect();
    let test =
        Term::compound("ground", [Term::list(Vec::from_iter(vars.into_iter().map(Term::Var)))]);
    let then = Term::compound("->", [test, Term::conjunction(moved)]);
    Term::compound(";", [then, Term::conjunction(written)])
}

fn is_too_large(clause: &Clause) -> bool {
    clause.literals().flat_map(Term::subterms).nth(LARGEST_CLAUSE).is_some()
}

pub(crate) struct Rewriter<'a> {
    draft: &'a Draft,
    copies: &'a Copies<'a>,
    analysis: Analysis<'a>,
    licence: Licence,
    /// Whether answers must come in the same order, and as often.
    keeps_order: bool,
    /// The directions of the samples.
    directions: IndexSet<&'a Direction>,
}

impl<'a> Rewriter<'a> {
    /// `program` is the background with the draft laid over it.
    pub fn new(
        draft: &'a Draft,
        copies: &'a Copies<'a>,
        program: &'a Program,
        directions: &'a [Direction],
        licence: Licence,
        sameness: Sameness,
    ) -> Self {
        let (analysis, directions) = (Analysis::new(program), directions.iter().collect());
        let keeps_order = sameness == Sameness::Sequence;
        Rewriter { draft, copies, analysis, licence, keeps_order, directions }
    }

    /// Every edit. Unfolding gains little by itself, so each is also offered with a second step.
    pub fn edits(&mut self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (predicate, clauses) in &self.draft.definitions {
            if clauses.iter().any(is_too_large) {
                continue;
            }
            let mut seen = HashSet::new();
            let mut offer = |replaced: std::ops::Range<usize>, new: Vec<Clause>, rewrites| {
                let new: Vec<Clause> = new.iter().map(Clause::renumbered).collect();
                let is_empty = new.is_empty() && replaced.len() == clauses.len();
                let is_new = new != clauses[replaced.clone()];
                if is_new && !is_empty && seen.insert((replaced.clone(), new.clone())) {
                    edits.push(Edit {
                        predicate: predicate.clone(),
                        replaced,
                        clauses: new,
                        rewrites,
                    });
                }
            };
            for (at, clause) in clauses.iter().enumerate() {
                for (variant, rewrite) in self.variants(clause) {
                    offer(at..at + 1, vec![variant], vec![rewrite]);
                }
                for unfolded in self.unfoldings(clause) {
                    offer(at..at + 1, unfolded.clone(), vec![Rewrite::Unfold]);
                    for (which, resolvent) in unfolded.iter().enumerate() {
                        for (variant, rewrite) in self.variants(resolvent) {
                            let mut new = unfolded.clone();
                            new[which] = variant;
                            offer(at..at + 1, new, vec![Rewrite::Unfold, rewrite]);
                        }
                    }
                }
            }
            // With a cut, each clause depends on those before it.
            if clauses.len() <= MOST_REORDERED && clauses.iter().all(|it| guard_length(it) == 0) {
                let mut goals = clauses.iter().flat_map(|clause| &clause.body);
                let is_free = !self.keeps_order && !goals.any(|it| self.analysis.may_raise(it));
                for (at, clause) in clauses.iter().enumerate() {
                    if let Some(rewrite) = self.reason_to_drop(clauses, at, is_free) {
                        offer(at..at + 1, Vec::new(), vec![rewrite]);
                    }
                    for to in (0..clauses.len()).filter(|_| is_free) {
                        let mut new = clauses.clone();
                        new.remove(at);
                        new.insert(to, clause.clone());
                        offer(0..clauses.len(), new, vec![Rewrite::ReorderClauses]);
                    }
                }
            }
            if self.licence == Licence::Substitute {
                let head = predicate.open_goal();
                for goal in self.substitutes(&head) {
                    let clause = Clause { head: head.clone(), body: vec![goal] };
                    offer(0..clauses.len(), vec![clause], vec![Rewrite::Substitute]);
                }
            }
        }
        edits
    }

    /// `is_free` is whether neither the order of the answers nor an error can show a change.
    fn reason_to_drop(&mut self, clauses: &[Clause], at: usize, is_free: bool) -> Option<Rewrite> {
        let mut is_logical = |clause: &Clause| {
            clause.body.iter().all(|goal| self.analysis.nature(goal) != Nature::Sensitive)
        };
        let mut others = clauses.iter().enumerate().filter(|(other, _)| *other != at);
        if is_free && others.any(|(_, other)| subsumes(other, &clauses[at]) && is_logical(other)) {
            return Some(Rewrite::DropSubsumed);
        }
        (self.licence > Licence::Exact && is_logical(&clauses[at])).then_some(Rewrite::DropClause)
    }

    /// The sets of head variables that calls may bind.
    fn inputs(&self, clause: &Clause) -> Vec<HashSet<Var>> {
        let args = clause.head.args();
        if clause.predicate() != *self.copies.target {
            let first = args.iter().take(1).flat_map(Term::vars).collect();
            return vec![clause.head.vars().collect(), first];
        }
        let given = |direction: &&Direction| {
            let given = args.iter().zip(*direction).filter(|(_, open)| !**open);
            given.flat_map(|(arg, _)| arg.vars()).collect()
        };
        self.directions.iter().take(4).map(given).collect()
    }

    /// The clause with its goals rearranged, or one of them dropped or replaced.
    fn variants(&mut self, clause: &Clause) -> Vec<(Clause, Rewrite)> {
        let length = clause.body.len();
        if length > LONGEST_BODY {
            return Vec::new();
        }
        let body = Body::new(clause, &mut self.analysis);
        let with_body = |body| Clause { head: clause.head.clone(), body };
        let may_raise = body.may_raise(body.guard..length);
        let joins = self.inputs(clause).into_iter().flat_map(|it| body.joins(&it, MOST_JOINS));
        let reordered = joins.chain(body.moves()).filter_map(|order| {
            let mut goals = Vec::from_iter(order.iter().map(|&at| clause.body[at].clone()));
            // The order of the answers decides whether a later goal raises before or after one.
            if (self.keeps_order || may_raise) && !body.keeps_order(&order) {
                if may_raise {
                    return None;
                }
                let moved = goals.split_off(body.guard);
                goals.push(when_ground(&clause.head, moved, clause.body[body.guard..].to_vec()));
            }
            Some((with_body(goals), Rewrite::ReorderGoals))
        });
        let mut variants: Vec<_> = reordered.collect();

        let program = self.analysis.program();
        for at in body.guard..length {
            let shorter = without_goal(clause, at);
            // What a later goal of this kind sees may have been bound by the one that is dropped.
            let is_watched = (at..length).any(|later| body.nature(later) == Nature::Sensitive);
            let is_test = clause.body[at].predicate().is_some_and(|it| program.is_builtin(&it))
                && body.nature(at) != Nature::Pure;
            let repeats = clause.body[..at].contains(&clause.body[at]);
            if body.nature(at) == Nature::Sensitive {
                continue;
            } else if !self.keeps_order
                && (repeats || !is_watched && !may_raise && subsumes(clause, &shorter))
            {
                variants.push((shorter, Rewrite::DropSubsumed));
            } else if self.licence > Licence::Exact && !is_test {
                variants.push((shorter, Rewrite::DropGoal));
            }
        }
        for start in (body.guard..length).filter(|_| !self.keeps_order) {
            let is_test =
                |&end: &usize| body.is_mere_test(start..end) && !body.may_raise(start..end);
            for end in (start + 1..=length).filter(is_test) {
                let mut goals = clause.body.clone();
                let part = Term::conjunction(goals.drain(start..end));
                goals.insert(start, Term::compound("once", [part]));
                variants.push((with_body(goals), Rewrite::Once));
            }
        }
        for at in (body.guard..length).filter(|_| self.licence == Licence::Substitute) {
            for goal in self.substitutes(&clause.body[at]) {
                let mut variant = clause.clone();
                variant.body[at] = goal;
                variants.push((variant, Rewrite::Substitute));
            }
        }
        variants
    }

    /// Calls of other predicates on the arguments of a call of one of the draft's.
    fn substitutes(&self, goal: &Term) -> Vec<Term> {
        let Some(called) = goal.predicate().filter(|it| self.draft.definitions.contains_key(it))
        else {
            return Vec::new();
        };
        let (program, target) = (self.copies.program, self.copies.target);
        let is_usable = |other: &Predicate| {
            let reach = program.reach(&other.open_goal());
            !reach.predicates.contains(target) && super::effect(program, &reach).is_none()
        };
        let own = program.predicates().filter(|it| it.arity == called.arity && is_usable(it));
        let library = LIBRARY.iter().map(|&(name, arity)| Predicate::new(name, arity));
        let library = library.filter(|it| it.arity == called.arity && program.is_builtin(it));
        let mut goals = Vec::new();
        for other in own.take(MOST_SUBSTITUTES).chain(library) {
            goals.push(Term::compound(other.name.clone(), goal.args().iter().cloned()));
            if let [first, second, rest @ ..] = goal.args() {
                let swapped = [second, first].into_iter().chain(rest).cloned();
                goals.push(Term::compound(other.name, swapped));
            }
        }
        goals
    }

    /// The clause with one call unfolded, for each call, and with all that have one clause.
    fn unfoldings(&mut self, clause: &Clause) -> Vec<Vec<Clause>> {
        let mut all: Vec<_> =
            (0..clause.body.len()).filter_map(|at| self.unfold(clause, at)).collect();
        let (mut flat, mut at) = (clause.clone(), 0);
        while at < flat.body.len() && flat.body.len() <= LONGEST_BODY {
            match self.unfold(&flat, at).as_deref() {
                Some([resolvent]) => flat = resolvent.clone(),
                _ => at += 1,
            }
        }
        if flat != *clause && !all.iter().any(|one| one[..] == [flat.clone()]) {
            all.push(vec![flat]);
        }
        all
    }

    fn unfold(&mut self, clause: &Clause, position: usize) -> Option<Vec<Clause>> {
        let predicate = clause.body[position].predicate()?;
        let identity = [Term::var(0), Term::var(0)];
        let identity = [Clause { head: Term::compound("=", identity), body: Vec::new() }];
        let callees = match self.draft.definitions.get(&predicate) {
            Some(callees) if !self.draft.reached_from(callees).contains(&predicate) => &callees[..],
            None if predicate == identity[0].predicate() => &identity,
            _ => return None,
        };
        let guard = guard_length(clause);
        let cuts = callees.iter().any(|callee| guard_length(callee) > 0);
        if cuts
            || callees.iter().any(is_too_large)
            || position < guard
            || callees.len() > if guard > 0 { 1 } else { MOST_UNFOLDED }
        {
            return None;
        }
        // Unfolding binds variables from the start of the clause, where such goals would see it.
        let earlier = &clause.body[..position];
        let may_raise = earlier.iter().any(|goal| self.analysis.may_raise(goal));
        let is_watched =
            may_raise || earlier.iter().any(|goal| self.analysis.nature(goal) == Nature::Sensitive);
        // Each resolvent runs the earlier goals afresh, so the answers come in another order.
        if callees.len() > 1
            && position > 0
            && (self.keeps_order || clause.body.iter().any(|goal| self.analysis.may_raise(goal)))
        {
            return None;
        }
        let seen: HashSet<Var> =
            clause.literals().take(1 + position).flat_map(Term::vars).collect();
        let mut resolvents = Vec::new();
        for callee in callees {
            match resolve(clause, position, callee) {
                Ok((_, bound)) if is_watched && bound.iter().any(|v| seen.contains(v)) => {
                    return None;
                }
                Ok((resolvent, _)) => resolvents.push(resolvent),
                Err(Mismatch::Clash) if guard == 0 && !may_raise => {}
                Err(_) => return None,
            }
        }
        Some(resolvents)
    }
}
