//! Trial calls of the body modes, as saturation would make them, to find background predicates
//! that loop or raise errors.

use std::ops::ControlFlow;

use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::{Machine, Outcome, Proof};
use ulearn_syntax::{Clause, Predicate, Term, Var};

use super::Checker;
use crate::dialect::show;
use crate::{Diagnostic, Location, Mention, Mode, Role};

/// How hard to try.
struct Effort {
    examples: usize,
    /// The calls of each mode, for each example.
    calls: usize,
    /// The answers taken from each call.
    answers: usize,
}

const QUICK: Effort = Effort { examples: 1, calls: 2, answers: 8 };
const THOROUGH: Effort = Effort { examples: 8, calls: 12, answers: 1000 };

/// The terms found so far, by type.
type Known<'a> = IndexMap<&'a Term, IndexSet<Term>>;

/// The `turn`th way of calling `mode` on known terms, if there are that many.
fn instance(mode: &Mode, known: &Known, mut turn: usize) -> Option<Term> {
    let mut fillers = Vec::with_capacity(mode.places.len());
    for (index, place) in mode.places.iter().enumerate() {
        fillers.push(match place.role {
            Role::Input => {
                let terms = known.get(&place.kind)?;
                let term = terms[turn % terms.len()].clone();
                turn /= terms.len();
                term
            }
            _ => Term::var(index as u32),
        });
    }
    (turn == 0).then(|| mode.template.substitute(|var| fillers[var.index()].clone()))
}

/// Whether the goal compares a number with a constant to be learned, as under `+x >= #x`. The
/// learner supplies that constant itself, so it is no fault that the goal needs it bound.
fn is_threshold(mode: &Mode, goal: &Term) -> bool {
    let has = |role| mode.places.iter().any(|place| place.role == role);
    let is_number = |term: &Term| matches!(term, Term::Int(_) | Term::Big(_) | Term::Float(_));
    mode.places.len() == 2
        && has(Role::Input)
        && has(Role::Constant)
        && goal.args().iter().any(is_number)
}

impl Checker<'_> {
    pub(super) fn probe(&mut self, thorough: bool) {
        let (task, effort) = (self.task, if thorough { THOROUGH } else { QUICK });
        let targets = task.bias.targets();
        let skipped = |mode: &Mode| {
            let (hooks, callee) = (&task.bias.hooks, mode.callee());
            targets.contains(&callee)
                || hooks.lazy.contains(&callee)
                || hooks.models.contains(&callee)
        };
        let is_table = |mode: &Mode| {
            self.defined.contains(&mode.callee()) && task.background.facts(&mode.callee()).is_some()
        };
        if task
            .bias
            .bodies
            .iter()
            .all(|mode| skipped(mode) || is_table(mode) || !self.exists(&mode.callee()))
        {
            return;
        }
        let mut machine = Machine::new(task.cancel.clone());
        let mut faults: IndexMap<Predicate, Option<Diagnostic>> = IndexMap::new();
        let positives = task.examples.held().filter(|example| example.positive);
        let stride = (positives.clone().count() / effort.examples).max(1);
        for example in positives.step_by(stride).take(effort.examples) {
            let Some(head) = task.bias.heads.iter().find(|head| head.matches(&example.atom)) else {
                continue;
            };
            let mut known = Known::new();
            for (place, term) in
                head.places.iter().zip(head.fillers(&example.atom).unwrap_or_default())
            {
                if place.role == Role::Input && term.is_ground() {
                    known.entry(&place.kind).or_default().insert(term.clone());
                }
            }
            let mut modes = task.bias.bodies_for(&head.predicate());
            modes.retain(|mode| !skipped(mode));
            let budget = task.settings.bound.budget(example.atom.size());
            for _ in 0..task.settings.i.min(modes.len()) {
                let inputs = known.clone();
                for mode in modes.extract_if(.., |mode| instance(mode, &inputs, 0).is_some()) {
                    for goal in (0..effort.calls).map_while(|turn| instance(mode, &inputs, turn)) {
                        if faults.contains_key(&mode.callee()) {
                            break;
                        }
                        let mut left = mode.recall.limit().min(effort.answers);
                        let budget = budget.max(task.settings.bound.budget(goal.size()));
                        let proof = machine.solve(&task.background, &goal, budget, |answer| {
                            for (index, place) in mode.places.iter().enumerate() {
                                if place.role == Role::Output
                                    && let Some(term) =
                                        answer.term(Var(index as u32)).filter(Term::is_ground)
                                {
                                    known.entry(&place.kind).or_default().insert(term);
                                }
                            }
                            left -= 1;
                            if left == 0 {
                                ControlFlow::Break(())
                            } else {
                                ControlFlow::Continue(())
                            }
                        });
                        if task.cancel.is_requested() {
                            return;
                        }
                        if matches!(proof.outcome, Outcome::Exhausted | Outcome::Error) {
                            faults.insert(mode.callee(), self.fault(mode, &goal, budget, &proof));
                        }
                    }
                }
            }
        }
        let found =
            faults.into_iter().filter_map(|(callee, found)| Some((callee.to_string(), found?)));
        self.fold(found.collect(), "calls also go wrong for");
    }

    /// The rule of a predicate that has many ground facts and then one rule that does not recurse.
    /// Data sets ship such tables beside the slow rules that made them.
    fn rule_after_table(&self, predicate: &Predicate) -> Option<&Location> {
        const MANY: usize = 5;
        let program = &self.task.background;
        let facts = program
            .clauses(predicate)
            .take_while(|c| c.body.is_empty() && c.head.is_ground())
            .count();
        let rest: Vec<Clause> = program.clauses(predicate).skip(facts).take(2).collect();
        let [rule] = &rest[..] else { return None };
        let recurses = program.reach(&rule.body_goal()).predicates.contains(predicate);
        self.task.landmarks.rules.get(predicate).filter(|_| facts >= MANY && !recurses)
    }

    /// The warning for a trial call that went wrong, unless its cause has one already.
    fn fault(&self, mode: &Mode, goal: &Term, budget: u64, proof: &Proof) -> Option<Diagnostic> {
        let landmarks = &self.task.landmarks;
        let culprit = proof.fault.as_ref().and_then(|fault| fault.predicate.as_ref());
        if culprit
            .is_some_and(|culprit| !self.exists(culprit) && landmarks.calls.contains_key(culprit))
        {
            return None;
        }
        if proof.outcome == Outcome::Error && is_threshold(mode, goal) {
            return None;
        }
        let rule = culprit.and_then(|culprit| landmarks.rules.get(culprit));
        let rule = rule.or_else(|| landmarks.rules.get(&mode.callee()));
        let place = rule.or(mode.origin.as_ref()).cloned();
        let goal = show(goal);
        let endless = match proof.fault.as_ref().is_some_and(|fault| fault.ball.is_some()) {
            true => format!("the call `{goal}` runs out of memory"),
            false => format!("the call `{goal}` does not end within {budget} steps"),
        };
        let (message, help) = match &proof.fault {
            Some(fault) if proof.outcome == Outcome::Error => {
                let help = match mode.places.iter().any(|place| place.role != Role::Input) {
                    true => format!(
                        "under the mode `{mode}`, each `-` and `#` argument is unbound at the call"
                    ),
                    false => {
                        format!("the mode `{mode}` allows this call; such calls count as failures")
                    }
                };
                (format!("the call `{goal}` raises an error: {fault}"), help)
            }
            _ if let Some(rule) = self.rule_after_table(&mode.callee()) => {
                let (callee, file) = (mode.callee(), &rule.file);
                let help = format!(
                    "`{callee}` has both facts and a rule; if `{file}` only computed the facts, leave that file out"
                );
                (endless, help)
            }
            _ => {
                let looping = culprit.filter(|culprit| landmarks.rules.contains_key(*culprit));
                let looping = looping.cloned().unwrap_or_else(|| mode.callee());
                let help = format!(
                    "if `{looping}` loops, put its recursive call last or declare `:- table {looping}.`; if it is only slow, raise `{}`",
                    Mention::Bound
                );
                (endless, help)
            }
        };
        Some(Diagnostic::warning(message).at(place).help(help))
    }
}
