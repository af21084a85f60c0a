//! Labelling new atoms with a theory.

mod open;

use std::ops::ControlFlow;

use crate::Theory;
use indexmap::IndexSet;
use rayon::prelude::*;
use ulearn_resolver::{ClauseError, Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::Task;

use self::open::Guard;

/// What a theory says of one atom.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Proved if there is an answer, and otherwise how the proof ended.
    pub outcome: Outcome,
    /// The steps that were spent on the answers.
    pub steps: u64,
    /// The distinct instances of the atom that were proved, in the order found.
    pub answers: Vec<Instance>,
    /// What ended the proof, in words, if it could not be finished.
    pub fault: Option<String>,
}

/// An atom as it was proved.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The atom, with its variables filled in.
    pub atom: Term,
    /// The position in the theory of the first clause that proves it. An atom that the background
    /// proves alone has none.
    pub clause: Option<usize>,
}

/// A theory, ready to label atoms.
pub struct Predictor<'a> {
    program: Program,
    theory: &'a Theory,
    guard: Option<Guard<'a>>,
    /// The most answers to give for an atom that has variables.
    most_answers: usize,
}

impl<'a> Predictor<'a> {
    /// Lays the theory over the background. With `all`, an atom with variables gets every answer
    /// that its bound allows, and otherwise the first.
    pub fn new(task: &'a Task, theory: &'a Theory, all: bool) -> Result<Self, ClauseError> {
        let most_answers = if all { usize::MAX } else { 1 };
        let (program, guard) =
            (task.background.with_theory(&theory.clauses)?, Guard::new(task, theory));
        Ok(Predictor { program, theory, guard, most_answers })
    }

    /// A prediction for each atom. They are void if `cancel` is requested meanwhile.
    pub fn predict(&self, atoms: &[Term], cancel: &Cancel) -> Vec<Prediction> {
        let machine = || Machine::new(cancel.clone());
        let one =
            |machine: &mut Machine, atom| (!cancel.is_requested()).then(|| self.one(machine, atom));
        atoms.par_iter().with_min_len(16).map_init(machine, one).flatten_iter().collect()
    }

    fn one(&self, machine: &mut Machine, atom: &Term) -> Prediction {
        let budget = self.theory.bound.budget(atom.size());
        let most = if atom.is_ground() { 1 } else { self.most_answers };
        if let Some(guard) = self.guard.as_ref().filter(|it| it.stops(machine, atom, most)) {
            return self.by_classes(machine, atom, guard);
        }
        let mut found = IndexSet::new();
        let proof = machine.solve(&self.program, atom, budget, |answer| {
            found.insert(atom.substitute(|var| answer.term(var).unwrap_or(Term::Var(var))));
            if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let instance = |(position, instance): (usize, Term)| {
            // Background that tests for variables may prove the atom as given but not its instance.
            let goal = if position == 0 { atom } else { &instance };
            let fires = |clause| fires(machine, &self.program, clause, goal, budget);
            Instance { clause: self.theory.clauses.iter().position(fires), atom: instance }
        };
        let answers: Vec<Instance> = found.into_iter().enumerate().map(instance).collect();
        let outcome = if answers.is_empty() { proof.outcome } else { Outcome::Proved };
        Prediction {
            outcome,
            steps: proof.steps,
            answers,
            fault: proof.fault.map(|it| it.to_string()),
        }
    }

    /// Tries each class in the place of a variable that the theory can test but not fill in.
    fn by_classes(&self, machine: &mut Machine, atom: &Term, guard: &Guard) -> Prediction {
        let mut all =
            Prediction { outcome: Outcome::Failed, steps: 0, answers: Vec::new(), fault: None };
        let instances = guard.instances(atom);
        if instances.is_empty() {
            let fault = "the theory negates or adds up a goal with a variable of this atom in it, so it can test values but not find them; give the atom without variables";
            return Prediction { outcome: Outcome::Error, fault: Some(fault.to_owned()), ..all };
        }
        for instance in instances {
            let Prediction { outcome, steps, answers, fault } = self.one(machine, &instance);
            if outcome == Outcome::Proved || all.outcome == Outcome::Failed {
                all.outcome = outcome;
            }
            all.steps += steps;
            all.answers.extend(answers);
            all.fault = all.fault.or(fault);
            if all.answers.len() >= self.most_answers {
                break;
            }
        }
        all
    }
}

/// Whether the atom has a proof that starts with this clause.
fn fires(
    machine: &mut Machine,
    program: &Program,
    clause: &Clause,
    atom: &Term,
    budget: u64,
) -> bool {
    machine.prove(program, &clause.applied_to(atom), budget).outcome == Outcome::Proved
}
