//! Directives, which are goals that run on the program read so far.

use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::{Outcome, Proof};
use ulearn_syntax::{Clause, Predicate, Read, Term};

use super::builtins::{self, Action, action, advice, is_declaration, qualified};
use super::questions::QUESTIONS;
use super::reading::{Kind, Reading, Stop};
use crate::dialect::library;
use crate::goals::leaves;
use crate::page::Page;
use crate::{Diagnostic, Location};

/// The steps that each directive may take.
pub(super) const DIRECTIVE_BUDGET: u64 = 100_000_000;
/// What a directive pays each time that it waits for the loader, which limits how often it can.
const WAIT_STEPS: u64 = 10_000;

/// An `if` directive whose `endif` is still to come.
pub(super) struct Branch {
    pub place: Location,
    /// Whether the clauses now being read count.
    live: bool,
    /// Whether no later alternative can count.
    settled: bool,
}

/// The predicates in which a proof of `builtins.pl` keeps its notes.
const NOTES: [(&str, usize); 5] =
    [("$request", 1), ("$asked", 1), ("$late", 1), ("$due", 0), ("$set", 2)];

fn fact(head: Term) -> Clause {
    Clause { head, body: Vec::new() }
}

/// The predicates that a body calls, in order, as in `p(X)` or `maplist(p, Xs)`.
fn callees(body: &Term) -> impl Iterator<Item = Predicate> {
    leaves(body).filter_map(|goal| match goal.parts()? {
        ("maplist" | "call", [Term::Atom(name), rest @ ..]) => {
            Some(Predicate::new(name.clone(), rest.len()))
        }
        _ => qualified(goal).1.predicate(),
    })
}

fn has_cut(body: &Term) -> bool {
    leaves(body).any(|goal| goal.parts() == Some(("!", &[])))
}

/// The built-ins after which a proof waits for the loader.
fn loaders() -> Vec<Predicate> {
    builtins::all().filter(|(_, action)| action.changes_program()).map(|it| it.0).collect()
}

fn exhausted() -> Diagnostic {
    Diagnostic::error(format!("this directive did not end within {DIRECTIVE_BUDGET} steps"))
}

impl Reading {
    pub(super) fn is_skipping(&self) -> bool {
        self.open.last().and_then(|open| open.branches.last()).is_some_and(|branch| !branch.live)
    }

    /// Acts on `if`, `elif`, `else` or `endif`. Gives nothing for any other goal.
    pub(super) fn conditional(
        &mut self,
        goal: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Option<Result<(), Diagnostic>> {
        let never = Term::atom("fail");
        let (name, test) = match goal.parts()? {
            (name @ ("if" | "elif"), [test]) => (name, Some(test)),
            (name @ ("else" | "endif"), []) => (name, None),
            // Unit tests are no part of the program around them.
            ("begin_tests", [_] | [_, _]) => ("if", Some(&never)),
            ("end_tests", [_]) => ("endif", None),
            _ => return None,
        };
        self.reform();
        let place = page.locate(read.span);
        let branch = match name {
            "if" => Some(Branch { place: place.clone(), live: false, settled: self.is_skipping() }),
            _ => self.current().branches.pop(),
        };
        let Some(mut branch) = branch else {
            return Some(Err(Diagnostic::error(format!("this `{name}` has no `if`")).at(place)));
        };
        if name == "endif" {
            return Some(Ok(()));
        }
        let holds = match test {
            Some(test) if !branch.settled => self.holds(test, &place),
            _ => Ok(!branch.settled),
        };
        branch.live = holds == Ok(true);
        branch.settled |= branch.live;
        self.current().branches.push(branch);
        Some(holds.map(drop).map_err(|error| error.or_at(place)))
    }

    fn holds(&mut self, test: &Term, place: &Location) -> Result<bool, Diagnostic> {
        let proof = self.run(test, place)?;
        if let Some(fault) = proof.fault {
            let message = format!("this condition counts as false: {fault}");
            self.declared.fails(|| Diagnostic::warning(message).at(place.clone()));
        }
        Ok(proof.outcome == Outcome::Proved)
    }

    pub(super) fn directive(
        &mut self,
        goal: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Result<(), Diagnostic> {
        let asked = page.text(read.span).ends_with('?');
        self.progol |= asked;
        let goals = goal.conjuncts();
        if !asked && !goals.iter().any(|goal| is_declaration(goal)) {
            let mentions = |goal: &&Term| matches!(goal.parts(), Some(("hypothesis", [_, _, _])));
            let of_target = |goal: &&Term| self.progol && self.declared.is_target(goal);
            if goals.iter().any(mentions) || goals.iter().any(of_target) {
                return self.constraint(goal, read, page);
            }
        }
        if !asked && self.kind() == Kind::Mixed && self.may_be_a_negative(goal) {
            return Ok(());
        }
        let place = page.locate(read.span);
        let done = self.execute(goal, &place);
        self.reform();
        done.map_err(|error| error.or_at(place))
    }

    /// Whether to pass over a directive that may be one of Progol's negatives, read before its head
    /// mode. Looking up facts has no effect, and between additions it would rebuild an index.
    fn may_be_a_negative(&mut self, goal: &Term) -> bool {
        let Some(predicate) = goal.predicate().filter(|_| !is_declaration(goal)) else {
            return false;
        };
        let only_facts =
            self.builder.has_clauses(&predicate) && !self.landmarks.rules.contains_key(&predicate);
        !self.denied.insert(predicate) && only_facts || self.declared.is_target(goal)
    }

    /// Runs a goal for its effects, and warns if it does not succeed.
    pub(super) fn execute(&mut self, goal: &Term, place: &Location) -> Result<(), Diagnostic> {
        let plain = qualified(goal).1;
        // A background may have its own `set/2` or `mode/2`, and still declare its bias.
        let is_ours = action(plain).is_some_and(|action| {
            matches!(action, Action::Mode { .. } | Action::Set | Action::Determination)
                || !plain.predicate().is_some_and(|it| self.builder.has_clauses(&it))
        });
        if is_ours {
            return self.act(plain, place);
        }
        let proof = self.run(goal, place)?;
        let warning = match (proof.outcome, proof.fault) {
            (Outcome::Proved, _) => return Ok(()),
            _ if matches!(self.stop, Some(Stop::Halt(_))) => return Ok(()),
            (Outcome::Error, Some(fault)) => {
                let name = goal.name().filter(|_| fault.predicate == goal.predicate());
                let help = name.and_then(|name| advice(name.as_str(), goal.args().len()));
                Diagnostic::warning(format!("this directive did not finish: {fault}")).help(help)
            }
            _ => Diagnostic::warning("this directive failed"),
        };
        self.declared.fails(|| warning.at(place.clone()));
        Ok(())
    }

    /// Proves a goal, and carries out what it declares. It does not end as exhausted.
    fn run(&mut self, goal: &Term, place: &Location) -> Result<Proof, Diagnostic> {
        self.computed.note_directive(goal);
        let goal = self.modules.goal(&self.module(), goal, || place.clone());
        let reads_labels = self.reads_labels(&goal);
        let mut loading = loaders();
        loading.extend(self.rules_that_call(&loading));
        let may_load = callees(&goal).any(|callee| loading.contains(&callee));
        let mut goal = match (may_load, has_cut(&goal)) {
            (true, false) => Term::compound("$steps", [Term::list([goal])]),
            (true, true) => Term::compound("$whole", [goal]),
            (false, _) => goal,
        };
        let mut budget = DIRECTIVE_BUDGET;
        loop {
            self.computed.reader = reads_labels.then(|| place.clone());
            let proved = self.prove(&goal, &mut budget);
            self.computed.reader = None;
            let (proof, mut requests) = proved?;
            let rest =
                requests.pop_if(|last| last.name().is_some_and(|it| it.as_str() == "$steps"));
            let loads = requests.iter().filter_map(action).any(Action::changes_program);
            let late = if loads { self.called_after_loading() } else { Vec::new() };
            let counts = |this: &Self| {
                Vec::from_iter(late.iter().map(|it| this.builder.clauses(it).count()))
            };
            let before = counts(self);
            requests.iter().try_for_each(|request| self.act(request, place))?;
            if let Some(at) = counts(self).iter().zip(before).position(|(now, then)| *now != then) {
                let message =
                    format!("`{}` is called before the file that defines it is read", late[at]);
                let help = "load the file in a directive of its own".to_owned();
                return Err(Diagnostic::error(message).help(help));
            }
            match rest {
                Some(rest) => goal = rest,
                None => return Ok(proof),
            }
        }
    }

    /// What the last proof may have called after it asked for a file, within a goal that it could
    /// not break off. Those calls saw none of the file's clauses.
    fn called_after_loading(&self) -> Vec<Predicate> {
        let mut loaders = loaders();
        loaders.push(Predicate::new("$loaded", 0));
        loaders.extend(self.rules_that_call(&loaders));
        let bodies = |it: &Predicate| {
            let rules = self.landmarks.rules.contains_key(it).then(|| self.builder.clauses(it));
            rules.into_iter().flatten().map(|clause| Term::conjunction(clause.body))
        };
        let mut pending: Vec<(Term, bool)> =
            self.unbroken.iter().map(|it| (it.clone(), false)).collect();
        let mut seen = IndexSet::new();
        while let Some((body, mut is_after)) = pending.pop() {
            if let (Some((";", [left, right])), false) = (body.parts(), is_after) {
                pending.extend([(left.clone(), false), (right.clone(), false)]);
                continue;
            }
            for called in callees(&body) {
                if seen.insert((called.clone(), is_after)) {
                    pending.extend(bodies(&called).map(|body| (body, is_after)));
                }
                is_after |= loaders.contains(&called);
            }
        }
        seen.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    /// Proves a goal with the built-ins of the load phase, and gives what it requests of the loader.
    pub(super) fn prove(
        &mut self,
        goal: &Term,
        budget: &mut u64,
    ) -> Result<(Proof, Vec<Term>), Diagnostic> {
        self.lend_builtins();
        let notes = NOTES.map(|(name, arity)| Predicate::new(name, arity));
        let indicators = NOTES
            .map(|(name, arity)| Term::compound("/", [Term::atom(name), Term::Int(arity as i64)]));
        let declaration = Term::compound("dynamic", [Term::list(indicators)]);
        let goal = Term::conjunction([declaration, goal.clone()]);
        let (written, mut answers) = (self.output.len(), Vec::new());
        loop {
            self.builder.lend(&Predicate::new("$answers", 2), answers.clone());
            let (mut proof, mut effects) = self.builder.attempt(&goal, *budget, &self.cancel);
            if proof.outcome == Outcome::Exhausted {
                return Err(exhausted());
            }
            *budget = budget.saturating_sub(proof.steps + WAIT_STEPS);
            let [requests, asked, late, ..] = notes.each_ref().map(|note| effects.take(note));
            self.unbroken = late.iter().map(|late| late.args()[0].clone()).collect();
            if let Some(question) = asked.first().map(|asked| &asked.args()[0]) {
                self.output.truncate(written);
                let known = [question.clone(), Term::list(self.answers(question)?)];
                answers.push(fact(Term::compound("$answers", known)));
                continue;
            }
            let is_mixed = self.kind() == Kind::Mixed;
            effects.predicates().for_each(|changed| self.computed.note_changed(changed, is_mixed));
            if let Some(fault) = &mut proof.fault {
                fault.predicate.take_if(|at| at.name.as_str().starts_with('$'));
            }
            let requests = requests.iter().map(|request| request.args()[0].clone()).collect();
            return Ok((self.builder.keep(proof, effects), requests));
        }
    }

    /// Each instance of `template` for which `goal` holds.
    pub(super) fn solutions(
        &mut self,
        template: &Term,
        goal: &Term,
    ) -> Result<(Proof, Vec<Term>), Diagnostic> {
        let request = Term::compound("$request", [template.clone()]);
        let each = Term::compound("forall", [goal.clone(), Term::compound("assertz", [request])]);
        self.prove(&each, &mut { DIRECTIVE_BUDGET })
    }

    /// Most tasks have only directives that need no proof, so this waits for the first that does.
    fn lend_builtins(&mut self) {
        let loaders = loaders();
        let open = |name: &str, predicates: &[Predicate]| {
            predicates.iter().map(|it| fact(Term::compound(name, [it.open_goal()]))).collect()
        };
        let mut unfolded = self.rules_that_call(&loaders);
        unfolded.retain(|it| {
            let mut goals = self.builder.clauses(it).flat_map(|clause| clause.body);
            !self.builder.is_tabled(it) && !goals.any(|goal| has_cut(&goal))
        });
        self.builder.lend(&Predicate::new("$unfolds", 1), open("$unfolds", &unfolded));
        if std::mem::replace(&mut self.lent, true) {
            return;
        }
        self.builder.lend(&Predicate::new("$loader", 1), open("$loader", &loaders));
        let calling = |name: &str, times, predicate: Predicate| {
            let head = predicate.open_goal();
            Clause { body: vec![Term::compound(name, vec![head.clone(); times])], head }
        };
        // The resolver's own `dynamic/1` takes effect within the proof.
        let declarations = builtins::all().filter(|it| it.0 != Predicate::new("dynamic", 1));
        let declarations = declarations.map(|(predicate, _)| calling("$declare", 1, predicate));
        let questions = QUESTIONS.iter().map(|it| calling("$ask", 2, Predicate::new(it.0, it.1)));
        let written = library(include_str!("builtins.pl")).flat_map(|it| Clause::from_term(&it));
        let mut definitions: IndexMap<Predicate, Vec<Clause>> = IndexMap::new();
        let subgoals = super::expand::subgoal_facts().map(fact);
        for clause in declarations.chain(questions).chain(written).chain(subgoals) {
            definitions.entry(clause.predicate()).or_default().push(clause);
        }
        for (predicate, clauses) in definitions {
            self.builder.lend(&predicate, clauses);
        }
    }

    /// The predicates that lead to a call of one of these.
    pub(super) fn rules_that_call(&self, callees: &[Predicate]) -> Vec<Predicate> {
        let mut reaching: HashSet<Predicate> = callees.iter().cloned().collect();
        let (mut found, mut fresh) = (Vec::new(), callees.to_vec());
        while fresh.iter().any(|callee| self.landmarks.calls.contains_key(callee)) {
            let reaches = |goal: &Term| goal.predicate().is_some_and(|it| reaching.contains(&it));
            let callers = self.landmarks.rules.keys().filter(|caller| {
                let goals = || self.builder.clauses(caller).flat_map(|clause| clause.body);
                !reaching.contains(*caller) && goals().any(|goal| leaves(&goal).any(reaches))
            });
            fresh = callers.cloned().collect();
            reaching.extend(fresh.iter().cloned());
            found.extend(fresh.iter().cloned());
        }
        found
    }
}
