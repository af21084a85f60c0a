//! The search over clauses where bindings are too many to hold. Each example keeps one solution of
//! the body as a witness, and the body is solved afresh only if a new literal rejects that.

use smallvec::SmallVec;

use super::inherited::Inherited;
use super::lane::Collector;
use super::level::{Level, Side};
use super::refine::Refiner;
use crate::Rule;
use crate::bits::{self, Bits};
use crate::bodies::{Draft, Literal, VarSet};
use crate::relational::{Id, Join, Probe};

/// An example that the body may cover.
#[derive(Clone)]
struct Witness {
    example: u32,
    /// Whether `row` is a solution. Otherwise only the head's variables mean anything.
    solves: bool,
    row: SmallVec<[Id; 8]>,
}

/// The examples that a body covers. Without noise, the negatives are examined only until one is
/// found that it covers.
struct Trail {
    positives: Vec<Witness>,
    negatives: Vec<Witness>,
}

/// A literal that may be added.
#[derive(Clone, Copy)]
struct Step<'a> {
    literal: Literal,
    probe: &'a Probe,
}

impl<C: Collector> Refiner<'_, C> {
    /// Goes on from a draft whose last literal has not been applied to these rows of `level`, though
    /// it is known to hold in them.
    pub(super) fn start_roaming(
        &mut self,
        draft: &mut Draft,
        level: &Level,
        subsets: (&[u64], &[u64]),
        (fresh, probe): (VarSet, &Probe),
        inherited: Inherited,
    ) {
        let mut witnesses = |side: &Side, subset: &[u64]| {
            let mut witnesses: Vec<Witness> = Vec::new();
            for (example, known) in bits::members(subset).map(|row| side.rows.get(row)) {
                if witnesses.last().is_none_or(|last| last.example as usize != example) {
                    let mut row = widen(known);
                    let solves = probe.first(self.database, &mut row);
                    witnesses.push(Witness {
                        example: example as u32,
                        solves,
                        row: row[..draft.kinds().len()].into(),
                    });
                }
            }
            witnesses
        };
        let trail = Trail {
            positives: witnesses(&level.positives, subsets.0),
            negatives: witnesses(&level.negatives, subsets.1),
        };
        let body = draft.body().iter().map(|literal| (literal.relation(), literal.args()));
        let mut join = Join::new(self.database, self.head_vars, body);
        self.roam_level(draft, &mut join, trail, fresh, inherited);
    }

    fn roam_level(
        &mut self,
        draft: &mut Draft,
        join: &mut Join,
        trail: Trail,
        fresh: VarSet,
        mut inherited: Inherited,
    ) {
        if self.pruning.has(Rule::Twins) {
            let twins = forced_equal(draft, join);
            let are_equal = |early, late| twins.contains(&(early, late));
            if !inherited.note_twins(self.vocabulary, self.pruning, draft, are_equal) {
                return;
            }
        }
        let plan = self.plans.get(self.database, draft, Some(fresh));
        let steps = plan
            .probed(self.database, draft.kinds().len())
            .map(|(literal, probe)| Step { literal, probe });
        let is_last = draft.length() + 1 == inherited.limit.min(self.depth);
        // A last literal is nearly always refuted by a witness, which is quicker than ordering it.
        let in_order = |step: &Step| {
            is_last && !self.noisy
                || !self.pruning.has(Rule::Symmetry)
                || draft.may_follow(&step.literal)
        };
        let steps: Vec<Step> =
            steps.filter(|step| inherited.allows(&step.literal) && in_order(step)).collect();
        self.in_turn(draft, |this, draft| this.roam(draft, join, trail, &steps, &inherited));
    }

    fn roam(
        &mut self,
        draft: &mut Draft,
        join: &mut Join,
        mut trail: Trail,
        steps: &[Step],
        inherited: &Inherited,
    ) {
        if draft.open() != 0 && (self.noisy || trail.negatives.is_empty()) {
            self.close(draft, join, &mut trail, inherited.limit);
        }
        let mut kept: Vec<(Step, Option<(Trail, Inherited)>)> = Vec::new();
        for step in steps {
            if !self.effort.spend(1) {
                return;
            }
            if !draft.body().contains(&step.literal) {
                let mut inherited = inherited.after(&step.literal);
                draft.push(step.literal);
                join.push(step.probe);
                let child = self.try_step(draft, join, &mut trail, step, &mut inherited);
                if inherited.limit >= draft.length() {
                    kept.push((*step, child.map(|child| (child, inherited))));
                }
                join.pop();
                draft.pop();
            }
        }
        let steps: Vec<Step> = kept.iter().map(|kept| kept.0).collect();
        for (at, (step, child)) in kept.into_iter().enumerate() {
            let Some((child, mut inherited)) = child else { continue };
            let fresh = step.literal.vars() & !draft.bound();
            draft.push(step.literal);
            join.push(step.probe);
            if !self.pruning.has(Rule::Symmetry) || draft.is_canonical() {
                match fresh {
                    0 => self.in_turn(draft, |this, draft| {
                        this.roam(draft, join, child, &steps[at + 1..], &inherited)
                    }),
                    _ => {
                        self.confine(draft, fresh, inherited.anchor, &mut inherited.limit);
                        if inherited.limit > draft.length() {
                            self.roam_level(draft, join, child, fresh, inherited);
                        }
                    }
                }
            }
            join.pop();
            draft.pop();
        }
    }

    /// Judges a draft that has just taken `step`, and gives its trail if it should be extended.
    fn try_step(
        &mut self,
        draft: &Draft,
        join: &Join,
        parent: &mut Trail,
        step: &Step,
        inherited: &mut Inherited,
    ) -> Option<Trail> {
        let room = inherited.limit.min(self.depth);
        let least = draft.length() + draft.owed().max(usize::from(inherited.is_idle()));
        if least > room {
            self.longer |= least <= inherited.limit;
            return None;
        }
        let is_last = draft.length() == room;
        if is_last && !self.noisy {
            let mut witnesses = parent.negatives.iter().take_while(|witness| witness.solves);
            if witnesses.any(|witness| step.probe.holds(self.database, &witness.row))
                || self.refutes(draft, join, parent)
            {
                self.longer |= inherited.limit > self.depth;
                return None;
            }
        }
        let (mut covered, mut positives) =
            (examples(self.examples.0, &parent.positives), Vec::new());
        for witness in &parent.positives {
            match self.follow(draft, join, step, witness) {
                Some(witness) => positives.push(witness),
                None => {
                    bits::remove(&mut covered, witness.example as usize);
                    inherited.limit = inherited.limit.min(self.limit(&covered));
                    if inherited.limit < draft.length() {
                        return None;
                    }
                }
            }
        }
        let mut negatives: Vec<Witness> = Vec::new();
        let unexamined = if is_last && !self.noisy { &[] } else { &parent.negatives[..] };
        for witness in unexamined {
            match negatives.is_empty() || self.noisy {
                true => negatives.extend(self.follow(draft, join, step, witness)),
                false => negatives.push(Witness { solves: false, ..witness.clone() }),
            }
        }
        if draft.is_valid() && !inherited.is_idle() && (self.noisy || negatives.is_empty()) {
            let wrong = examples(if self.noisy { self.examples.1 } else { 0 }, &negatives);
            self.lane.take(draft, &covered, &wrong, self.effort);
            if self.pruning.has(Rule::NoNegatives) && negatives.is_empty() {
                return None;
            } else if self.pruning.has(Rule::NoNegatives) {
                inherited.limit = inherited.limit.min(draft.length() + negatives.len() - 1);
            }
        }
        self.longer |= is_last && inherited.limit > self.depth;
        (draft.length() < inherited.limit.min(self.depth)).then_some(Trail { positives, negatives })
    }

    /// Whether the draft covers a negative. Its solution is one of the parent's too, and is kept.
    fn refutes(&mut self, draft: &Draft, join: &Join, parent: &mut Trail) -> bool {
        for at in 0..parent.negatives.len() {
            let mut row = widen(&parent.negatives[at].row);
            self.effort.spend(1);
            if join.solve(self.database, &mut row) {
                let witness = &mut parent.negatives[at];
                if !witness.solves {
                    (witness.solves, witness.row) = (true, row[..draft.kinds().len()].into());
                    parent.negatives[..=at].rotate_right(1);
                }
                return true;
            }
        }
        false
    }

    /// The witness for the same example after `step`, if it is still covered.
    fn follow(
        &mut self,
        draft: &Draft,
        join: &Join,
        step: &Step,
        witness: &Witness,
    ) -> Option<Witness> {
        let mut row = widen(&witness.row);
        let solves = witness.solves && step.probe.first(self.database, &mut row) || {
            self.effort.spend(1);
            join.solve(self.database, &mut row)
        };
        solves.then(|| Witness {
            example: witness.example,
            solves,
            row: row[..draft.kinds().len()].into(),
        })
    }

    /// Tries the tests that close open variables, since some were skipped as changing nothing.
    fn close(&mut self, draft: &mut Draft, join: &mut Join, trail: &mut Trail, limit: usize) {
        let first = draft.open() & draft.open().wrapping_neg();
        let plan = self.plans.get(self.database, draft, Some(first));
        for (literal, probe) in
            plan.probed(self.database, draft.kinds().len()).take(plan.test_count)
        {
            if !draft.body().contains(&literal) {
                draft.push(literal);
                join.push(probe);
                let mut inherited = Inherited::new(limit);
                let child =
                    self.try_step(draft, join, trail, &Step { literal, probe }, &mut inherited);
                if let Some(mut child) = child.filter(|_| draft.open() != 0) {
                    self.close(draft, join, &mut child, inherited.limit);
                }
                join.pop();
                draft.pop();
            }
        }
    }
}

fn widen(values: &[Id]) -> [Id; 32] {
    let mut row = [0; 32];
    row[..values.len()].copy_from_slice(values);
    row
}

fn examples(count: usize, witnesses: &[Witness]) -> Bits {
    bits::of(count, witnesses.iter().map(|witness| witness.example as usize))
}

/// The pairs of an old and a new variable that are equal because the last literal asks a table a
/// question that has one answer, and that the body has asked before.
fn forced_equal(draft: &Draft, join: &Join) -> SmallVec<[(usize, usize); 4]> {
    let Some((last, earlier)) = draft.body().split_last() else { return SmallVec::new() };
    let Some(added) = join.determined() else { return SmallVec::new() };
    let pairs = |other: &Literal| {
        other
            .args()
            .iter()
            .zip(last.args())
            .map(|(&a, &b)| (a as usize, b as usize))
            .collect::<SmallVec<[_; 4]>>()
    };
    let same_question = |pairs: &SmallVec<[(usize, usize); 4]>| {
        pairs.iter().all(|&(old, new)| old == new || added >> new & 1 != 0)
    };
    earlier
        .iter()
        .filter(|other| other.relation() == last.relation())
        .map(pairs)
        .find(same_question)
        .unwrap_or_default()
}
