//! Programs put to the plain resolver, under the task's bound.

use ulearn_learner::cycles;
use ulearn_resolver::{Bound, Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::Example;

/// How a program did on all the examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Score {
    pub mistakes: usize,
    /// Whether some negative is rejected only by the bound or by an error.
    pub unfinished: bool,
    /// The steps of all the proofs that were tried.
    pub steps: u64,
}

/// What a trial showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Passed(Score),
    /// It makes too many mistakes under the bound.
    Failed,
    /// It would pass if some positives that ran out of a smaller budget can be proved.
    Undecided,
}

/// Less than the bound: no positive gets more than `cap` steps, and the trial ends undecided once
/// `patience` of them have needed more.
#[derive(Clone, Copy)]
pub(super) struct Ration {
    pub cap: u64,
    pub patience: usize,
}

impl Ration {
    /// The bound itself.
    pub const WHOLE: Ration = Ration { cap: u64::MAX, patience: usize::MAX };
}

pub(super) struct Prover<'a> {
    program: &'a Program,
    /// The clauses that the background already has for the targets. They come first in any theory.
    pub given: Vec<Clause>,
    bound: Bound,
    examples: &'a [Example],
    /// The positives from the smallest up, since the cost of running out grows with size, then the
    /// negatives.
    order: Vec<usize>,
    machine: Machine,
    cancel: Cancel,
    /// Whether a program fails its trial unless every negative's proof ends by itself.
    pub must_end: bool,
    /// The steps taken so far.
    pub steps: u64,
}

impl<'a> Prover<'a> {
    pub fn new(
        program: &'a Program,
        given: Vec<Clause>,
        bound: Bound,
        examples: &'a [Example],
        cancel: &Cancel,
    ) -> Prover<'a> {
        let (mut order, negatives): (Vec<_>, Vec<_>) =
            (0..examples.len()).partition(|&at| examples[at].positive);
        order.sort_by_cached_key(|&at| examples[at].atom.size());
        order.extend(negatives);
        let mut machine = Machine::new(cancel.clone());
        machine.set_repeat_detection(true);
        Prover {
            program,
            given,
            bound,
            examples,
            order,
            machine,
            cancel: cancel.clone(),
            must_end: false,
            steps: 0,
        }
    }

    /// The whole theory of which `clauses` are the learned part.
    pub fn theory(&self, clauses: &[Clause]) -> Vec<Clause> {
        let mut theory: Vec<Clause> = self.given.iter().chain(clauses).cloned().collect();
        let predicates: indexmap::IndexSet<_> = theory.iter().map(Clause::predicate).collect();
        theory.sort_by_cached_key(|clause| predicates.get_index_of(&clause.predicate()));
        theory
    }

    fn load(&self, clauses: &[Clause]) -> Option<Program> {
        self.program.with_theory(&self.theory(clauses)).ok()
    }

    pub fn background(&self) -> &Program {
        self.program
    }

    /// Whether more than `allowed` of the goals that `ask` makes of positives fail within `cap` steps.
    pub fn refutes(
        &mut self,
        clauses: &[Clause],
        ask: impl Fn(&Term) -> Option<Term>,
        allowed: usize,
        cap: u64,
    ) -> bool {
        let Some(program) = self.load(clauses) else { return false };
        let positives = self.order.iter().map(|&at| &self.examples[at]).filter(|it| it.positive);
        let fails = |goal: &Term| {
            let proof = self.machine.prove(&program, goal, cap);
            self.steps += proof.steps;
            proof.outcome == Outcome::Failed
        };
        positives.filter_map(|it| ask(&it.atom)).filter(fails).nth(allowed).is_some()
    }

    /// Whether the background alone proves the example.
    pub fn is_given(&mut self, example: usize) -> bool {
        let atom = &self.examples[example].atom;
        let proof = self.machine.prove(self.program, atom, self.bound.budget(atom.size()));
        proof.outcome == Outcome::Proved
    }

    /// Whether `clauses` would make no more than `allowed` mistakes if no cycle made them loop.
    pub fn fits_if_tabled(&mut self, clauses: &[Clause], allowed: usize) -> bool {
        let Ok(program) = self.program.with_theory(&cycles::guarded(&self.theory(clauses))) else {
            return false;
        };
        let is_wrong = |Example { atom, positive }: &&Example| {
            let wanted = if *positive { Outcome::Proved } else { Outcome::Failed };
            self.machine.prove(&program, atom, self.bound.budget(atom.size())).outcome != wanted
        };
        self.examples.iter().filter(is_wrong).nth(allowed).is_none()
    }

    /// Runs `clauses` on all examples, unless they make more than `allowed` mistakes first.
    pub fn trial(
        &mut self,
        clauses: &[Clause],
        allowed: usize,
        Ration { cap, patience }: Ration,
    ) -> Verdict {
        let Some(program) = self.load(clauses) else { return Verdict::Failed };
        let (mut score, mut undecided) = (Score::default(), 0);
        for &at in &self.order {
            let Example { atom, positive } = &self.examples[at];
            let full = self.bound.budget(atom.size());
            let budget = if *positive || undecided > 0 { full.min(cap) } else { full };
            let proof = self.machine.prove(&program, atom, budget);
            let repeats = proof.fault.as_ref().is_some_and(|fault| fault.repeats);
            self.steps += if repeats { 100 } else { proof.steps };
            score.steps += proof.steps;
            match proof.outcome {
                _ if self.cancel.is_requested() => return Verdict::Undecided,
                Outcome::Exhausted if budget < full && !repeats => undecided += 1,
                Outcome::Proved => score.mistakes += usize::from(!positive),
                _ if *positive => score.mistakes += 1,
                outcome => score.unfinished |= outcome != Outcome::Failed,
            }
            if score.mistakes > allowed || self.must_end && score.unfinished {
                return Verdict::Failed;
            } else if undecided >= patience {
                break;
            }
        }
        if undecided > 0 { Verdict::Undecided } else { Verdict::Passed(score) }
    }

    /// The steps that `clauses` take on these examples, counting the whole budget for an error. The
    /// count stops once it is past `enough`.
    pub fn steps_on(&mut self, clauses: &[Clause], examples: &[usize], enough: u64) -> u64 {
        let Some(program) = self.load(clauses) else { return u64::MAX };
        let mut steps = 0u64;
        for &at in examples {
            let atom = &self.examples[at].atom;
            let budget = self.bound.budget(atom.size()).min((enough - steps).saturating_add(1));
            let proof = self.machine.prove(&program, atom, budget);
            let ended = matches!(proof.outcome, Outcome::Proved | Outcome::Failed);
            steps = steps.saturating_add(if ended { proof.steps } else { budget });
            if steps > enough || self.cancel.is_requested() {
                break;
            }
        }
        steps
    }
}

/// The most orders of a program's clauses that are tried.
pub(super) const MOST_ORDERS: usize = 24;

/// The orders of `count` items, starting with the one they have and changing the last ones first.
pub(super) fn orders(count: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors(Some((0..count).collect::<Vec<_>>()), |order| {
        let mut next = order.clone();
        let pivot = next.windows(2).rposition(|pair| pair[0] < pair[1])?;
        let larger = next.iter().rposition(|&item| item > next[pivot])?;
        next.swap(pivot, larger);
        next[pivot + 1..].reverse();
        Some(next)
    })
}
