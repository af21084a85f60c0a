//! The depth-first search over the clauses of one head.
//!
//! A body alternates between a literal that binds variables and tests on them. Each binding
//! literal opens a [`Level`], in which adding a test is one intersection of bitsets.

use smallvec::SmallVec;

use super::anchor::Anchor;
use super::inherited::Inherited;
use super::lane::{Collector, Lane, Turn};
use super::level::{Level, Plans, Side, Sides};
use super::padding;
use crate::bits::{self, Bits};
use crate::bodies::{Draft, Literal, VarSet, Vocabulary};
use crate::effort::Effort;
use crate::relational::{Bindings, Database};
use crate::{Pruning, Rule};

/// The most rows in one table of bindings.
const MOST_ROWS: usize = 1 << 20;
/// The rows for each example that a table is worth, if one, two or more literals may follow.
const ROWS_EACH: [usize; 3] = [8, 48, 400];
/// Larger tables than this are not kept for comparison with their siblings.
const COMPARED_ROWS: usize = 1 << 13;

/// A search of all clauses of up to `depth` literals.
pub(super) struct Refiner<'a, C> {
    pub database: &'a mut Database,
    pub plans: &'a mut Plans,
    pub lane: Lane<'a, C>,
    pub effort: &'a mut Effort,
    pub vocabulary: &'a Vocabulary,
    pub pruning: Pruning,
    /// Whether clauses that cover negatives are wanted too, at a cost of one literal for each.
    pub noisy: bool,
    pub depth: usize,
    /// The number of positives and of negatives.
    pub examples: (usize, usize),
    pub head_vars: usize,
    /// If given, bodies with more bindings than this for each example are passed over.
    pub narrow: Option<usize>,
    /// Whether clauses longer than the depth could have been wanted.
    pub longer: bool,
}

/// A body within a level.
struct Node<'a> {
    positives: Bits,
    negatives: Bits,
    /// The negative rows that just one of `tests` rejects.
    narrowly: Bits,
    /// The tests that were added in this level.
    tests: SmallVec<[u32; 8]>,
    inherited: Inherited<'a>,
}

/// A literal that may still be added, and the limit that its cover sets.
#[derive(Clone, Copy)]
struct Choice {
    literal: u32,
    limit: u32,
}

/// The levels that the binding literals after one body have opened, each with that literal's
/// variables and its rank.
type Siblings = Vec<(VarSet, (u8, usize), Level)>;

/// How the search goes on after a literal.
enum Next<'a> {
    /// It is a test, and these choices remain.
    Narrow(&'a [Choice]),
    Widen(Widening<'a>),
}

/// A literal that binds `fresh`. A sibling that has the variables in `duty` could stand in for it.
struct Widening<'a> {
    fresh: VarSet,
    duty: VarSet,
    siblings: &'a mut Siblings,
}

/// A table would have had more rows than it is worth.
struct TooMany;

impl<C: Collector> Refiner<'_, C> {
    /// Searches beneath a head whose variables have these values in the examples.
    pub fn run(&mut self, mut draft: Draft, positives: Bindings, negatives: Bindings) {
        let (all_positives, all_negatives) = (positives.all(), negatives.all());
        let covered = self.cover(&positives, &all_positives, &all_positives);
        let limit = self.limit(&covered).min(self.vocabulary.longest());
        let mut inherited = Inherited::new(limit);
        let sides = ((&positives, &all_positives[..]), (&negatives, &all_negatives[..]));
        if limit > 0 && self.offer(&draft, sides, &mut inherited) {
            // The head's own bindings are given, so they cannot be too many.
            let _ = self.open(&mut draft, None, positives, |_| Some(negatives), inherited);
        }
    }

    fn cover(&self, rows: &Bindings, subset: &[u64], kept: &[u64]) -> Bits {
        let mut covered = bits::empty(self.examples.0);
        rows.mark_examples(subset.iter().zip(kept).map(|(s, k)| s & k), &mut covered);
        covered
    }

    pub(super) fn limit(&mut self, covered: &[u64]) -> usize {
        match bits::is_empty(covered) {
            true if self.pruning.has(Rule::NoPositives) => 0,
            true => u32::MAX as usize,
            false => self.lane.longest_useful(covered),
        }
    }

    /// Hands over the draft if it is a clause that is wanted, and says whether to extend it.
    fn offer(&mut self, draft: &Draft, sides: Sides, inherited: &mut Inherited) -> bool {
        let consistent = bits::is_empty(sides.1.1);
        if (consistent || self.noisy) && draft.is_valid() && inherited.idle.is_empty() {
            let mistakes = self.take(draft, sides);
            if self.pruning.has(Rule::NoNegatives) {
                inherited.limit = inherited.limit.min(draft.length() + mistakes - 1);
            }
        }
        if draft.room() == 0 {
            return false;
        }
        self.longer |= inherited.limit > self.depth && draft.length() == self.depth;
        draft.length() < inherited.limit.min(self.depth)
    }

    /// Returns the number of negatives covered.
    fn take(&mut self, draft: &Draft, (positives, negatives): Sides) -> usize {
        let covered = self.cover(positives.0, positives.1, positives.1);
        let mut wrong = bits::empty(if self.noisy { self.examples.1 } else { 0 });
        negatives.0.mark_examples(negatives.1.iter().copied(), &mut wrong);
        self.lane.take(draft, &covered, &wrong, self.effort);
        bits::count(&wrong)
    }

    /// Searches the level after a literal that bound `fresh`. The negatives' bindings are made only
    /// if some literal is of use on the positives.
    fn open(
        &mut self,
        draft: &mut Draft,
        fresh: Option<VarSet>,
        positives: Bindings,
        negatives: impl FnOnce(&mut Database) -> Option<Bindings>,
        mut inherited: Inherited,
    ) -> Result<Option<Level>, TooMany> {
        let plan = self.plans.get(self.database, draft, fresh);
        let is_last = draft.length() + 1 == inherited.limit.min(self.depth);
        let must_use = |l: &Literal| inherited.idle.iter().all(|&vars| l.vars() & vars != 0);
        let mut wanted: Vec<bool> = plan.literals.iter().map(|l| !is_last || must_use(l)).collect();
        self.longer |= inherited.limit > self.depth && wanted.contains(&false);
        let symmetry = self.pruning.has(Rule::Symmetry);
        for (literal, wanted) in plan.literals.iter().zip(&mut wanted).skip(plan.test_count) {
            *wanted = *wanted && (!symmetry || draft.may_follow(literal));
        }
        let positives = Side::new(self.database, positives, &plan, &wanted);
        let all = positives.rows.all();
        let mut choices = Vec::new();
        for (number, literal) in plan.literals.iter().enumerate() {
            let kept = positives.kept(number);
            let possible = !bits::is_empty(kept) || !self.pruning.has(Rule::NoPositives);
            let is_late = || number < plan.test_count && symmetry && !draft.may_follow(literal);
            if wanted[number] && possible && !is_late() && !draft.body().contains(literal) {
                let limit = match kept == all {
                    true => inherited.limit,
                    false => self.limit(&self.cover(&positives.rows, &all, kept)),
                };
                if limit > draft.length() {
                    choices.push(Choice { literal: number as u32, limit: limit as u32 });
                }
            }
        }
        self.effort.spend(1 + (positives.rows.len() * plan.literals.len()) as u64 / 256);
        if choices.is_empty() && draft.is_valid() {
            return Ok(None);
        }
        let negatives = negatives(self.database).ok_or(TooMany)?;
        let are_equal = |a, b| positives.rows.always_equal(a, b) && negatives.always_equal(a, b);
        if self.pruning.has(Rule::Twins)
            && !inherited.note_twins(self.vocabulary, self.pruning, draft, are_equal)
        {
            return Ok(None);
        }
        choices.retain(|choice| inherited.allows(&plan.literals[choice.literal as usize]));
        wanted.fill(false);
        choices.iter().for_each(|choice| wanted[choice.literal as usize] = true);
        let negatives = Side::new(self.database, negatives, &plan, &wanted);
        let node = Node {
            positives: all.into(),
            negatives: negatives.rows.all().into(),
            narrowly: bits::empty(negatives.rows.len()),
            tests: SmallVec::new(),
            inherited,
        };
        let level = Level { plan, positives, negatives };
        self.in_turn(draft, |this, draft| this.extend(draft, &level, &node, &choices));
        Ok(Some(level))
    }

    /// Runs a search of the draft's extensions, unless they are another thread's.
    #[inline]
    pub(super) fn in_turn(
        &mut self,
        draft: &mut Draft,
        search: impl FnOnce(&mut Self, &mut Draft),
    ) {
        let turn = self.lane.enter(draft.length(), self.effort);
        if !matches!(turn, Turn::Skip) {
            search(self, draft);
        }
        if matches!(turn, Turn::Search) {
            self.lane.leave(self.effort);
        }
    }

    /// Tries each of `choices` as the next literal.
    fn extend(&mut self, draft: &mut Draft, level: &Level, node: &Node, choices: &[Choice]) {
        if !self.effort.spend(1 + choices.len() as u64 / 8) {
            return;
        }
        self.pad(draft, level, node);
        let choices = self.sift(draft, level, node, choices);
        let tests =
            choices.partition_point(|choice| (choice.literal as usize) < level.plan.test_count);
        let mut viable = choices.len();
        if tests == choices.len() && !self.noisy && self.pruning.has(Rule::Inseparable) {
            let mut left = node.negatives.clone();
            let rids = |choice: &Choice| {
                let kept = level.negatives.kept(choice.literal as usize);
                left.iter_mut().zip(kept).for_each(|(left, kept)| *left &= kept);
                bits::is_empty(&left)
            };
            viable = choices.iter().rposition(rids).map_or(0, |last| last + 1);
        }
        let mut siblings = Siblings::new();
        let anchor = Anchor::new(
            draft,
            level.sides(&node.positives, &node.negatives),
            node.inherited.anchor,
        );
        for (at, choice) in choices[..viable].iter().enumerate() {
            let number = choice.literal as usize;
            let literal = level.plan.literals[number];
            let rejects = !bits::is_subset(&node.negatives, level.negatives.kept(number));
            let consistent = !bits::meet(&node.negatives, level.negatives.kept(number));
            let mut inherited = node.inherited.after(&literal);
            inherited.limit = inherited.limit.min(choice.limit as usize);
            let fresh = literal.vars() & !draft.bound();
            let closes = literal.vars() & draft.open() != 0 || draft.may_need(&literal);
            let duty =
                literal.vars() & if draft.may_need(&literal) { VarSet::MAX } else { draft.open() };
            if at >= tests && !rejects && !closes && self.pruning.has(Rule::Idle) {
                inherited.idle.push(fresh);
            }
            if at >= tests {
                inherited.anchor = Some(&anchor);
            }
            draft.push(literal);
            let unfinished = !inherited.idle.is_empty() || !consistent && !self.noisy;
            let least = draft.length() + draft.owed().max(usize::from(unfinished));
            self.longer |= least > self.depth && least <= inherited.limit;
            if least <= inherited.limit.min(self.depth) {
                let rest = match at < tests {
                    true => Next::Narrow(&choices[at + 1..]),
                    false => Next::Widen(Widening { fresh, duty, siblings: &mut siblings }),
                };
                self.visit(draft, level, node, number, inherited, rest);
            }
            draft.pop();
        }
    }

    /// Goes on from a draft that has just gained the literal with this number: with the choices
    /// that remain after a test, or with a new level.
    fn visit(
        &mut self,
        draft: &mut Draft,
        level: &Level,
        parent: &Node,
        number: usize,
        mut inherited: Inherited,
        rest: Next,
    ) {
        let positives = bits::and(&parent.positives, level.positives.kept(number));
        let negatives = bits::and(&parent.negatives, level.negatives.kept(number));
        if !self.offer(draft, level.sides(&positives, &negatives), &mut inherited)
            || self.pruning.has(Rule::Symmetry) && !draft.is_canonical()
        {
            return;
        }
        match rest {
            Next::Narrow(choices) => {
                let kept = level.negatives.kept(number);
                let words = parent.narrowly.iter().zip(&parent.negatives).zip(kept);
                let narrowly: Bits =
                    words.map(|((near, all), kept)| near & kept | all & !kept).collect();
                let is_needless = |&earlier: &u32| {
                    bits::is_subset(&narrowly, level.negatives.kept(earlier as usize))
                        && draft.can_spare(&level.plan.literals[earlier as usize])
                };
                if self.pruning.has(Rule::Superseded) && parent.tests.iter().any(is_needless) {
                    return;
                }
                let mut tests = parent.tests.clone();
                tests.push(number as u32);
                let node = Node { positives, negatives, narrowly, tests, inherited };
                self.in_turn(draft, |this, draft| this.extend(draft, level, &node, choices));
            }
            Next::Widen(widening) => {
                let (fresh, subsets) = (widening.fresh, (&positives[..], &negatives[..]));
                self.confine(draft, fresh, inherited.anchor, &mut inherited.limit);
                if inherited.limit > draft.length()
                    && self
                        .widen(draft, level, number, subsets, widening, inherited.clone())
                        .is_err()
                    && self.narrow.is_none()
                {
                    let probe = &level.plan.probes[number - level.plan.test_count];
                    self.start_roaming(draft, level, subsets, (fresh, probe), inherited);
                }
            }
        }
    }

    /// Searches the level that the literal with this number opens on these rows.
    fn widen(
        &mut self,
        draft: &mut Draft,
        level: &Level,
        number: usize,
        subsets: (&[u64], &[u64]),
        Widening { fresh, duty, siblings }: Widening,
        inherited: Inherited,
    ) -> Result<(), TooMany> {
        let probe = &level.plan.probes[number - level.plan.test_count];
        let room = (inherited.limit.min(self.depth) - draft.length()).min(ROWS_EACH.len());
        let usual = if self.pruning.has(Rule::Bindings) { ROWS_EACH[room - 1] } else { 0 };
        let most =
            |examples: usize| (self.narrow.unwrap_or(usual) * examples.max(8)).min(MOST_ROWS);
        let most = (most(self.examples.0), most(self.examples.1));
        let rows =
            level.positives.rows.extend(self.database, probe, subsets.0, most.0).ok_or(TooMany)?;
        let others = |database: &mut Database| {
            level.negatives.rows.extend(database, probe, subsets.1, most.1)
        };
        let rank = draft.rank(&level.plan.literals[number], draft.bound() & !fresh);
        for (vars, their_rank, sibling) in siblings.iter() {
            if duty & !vars == 0
                && *their_rank <= rank
                && sibling.positives.rows == rows
                && sibling.plan.is_for(draft, Some(fresh))
                && others(self.database).is_some_and(|rows| sibling.negatives.rows == rows)
            {
                return Ok(());
            }
        }
        let vars = level.plan.literals[number].vars();
        let opened = self.open(draft, Some(fresh), rows, others, inherited)?.filter(|level| {
            let rows = level.positives.rows.len() + level.negatives.rows.len();
            self.pruning.has(Rule::Duplicates) && vars != fresh && rows <= COMPARED_ROWS
        });
        siblings.extend(opened.map(|level| (vars, rank, level)));
        Ok(())
    }

    /// The choices that can still be of use, here or after other tests.
    fn sift(
        &mut self,
        draft: &Draft,
        level: &Level,
        node: &Node,
        choices: &[Choice],
    ) -> Vec<Choice> {
        let mut useful = Vec::with_capacity(choices.len());
        let compares = self.pruning.has(Rule::Duplicates) && draft.length() + 1 < self.depth;
        for &(mut choice) in choices {
            let number = choice.literal as usize;
            let (literal, kept) = (&level.plan.literals[number], level.positives.kept(number));
            let keeps_positives = bits::is_subset(&node.positives, kept);
            if number < level.plan.test_count
                && self.pruning.has(Rule::Implied)
                && bits::is_subset(&node.negatives, level.negatives.kept(number))
                && (keeps_positives || literal.vars() & draft.open() == 0)
                && !draft.may_need(literal)
            {
                continue;
            }
            if !keeps_positives && !node.tests.is_empty() {
                choice.limit =
                    self.limit(&self.cover(&level.positives.rows, &node.positives, kept)) as u32;
            }
            let stands_in = |earlier: &Choice| {
                let earlier = earlier.literal as usize;
                literal.vars() & draft.open() & !level.plan.literals[earlier].vars() == 0
                    && bits::agree(&node.positives, kept, level.positives.kept(earlier))
                    && bits::agree(
                        &node.negatives,
                        level.negatives.kept(number),
                        level.negatives.kept(earlier),
                    )
            };
            let is_duplicate = || {
                compares
                    && number < level.plan.test_count
                    && !draft.may_need(literal)
                    && useful.iter().any(stands_in)
            };
            if choice.limit as usize > draft.length() && !is_duplicate() {
                useful.push(choice);
            }
        }
        useful
    }

    /// Completes a draft whose only fault is open variables, with tests that change nothing.
    fn pad(&mut self, draft: &mut Draft, level: &Level, node: &Node) {
        let skips_tests = self.pruning.has(Rule::Implied) || self.pruning.has(Rule::Twins);
        if draft.open() == 0 || !skips_tests || !self.noisy && !bits::is_empty(&node.negatives) {
            return;
        }
        let sides = level.sides(&node.positives, &node.negatives);
        let plan = self.plans.get(self.database, draft, Some(draft.open()));
        let tests = &plan.literals[..plan.test_count];
        let Some(added) = padding::shortest(self.database, draft, tests, sides) else { return };
        added.iter().for_each(|test| draft.push(*test));
        if draft.is_valid() && draft.length() <= node.inherited.limit {
            self.take(draft, sides);
        }
        added.iter().for_each(|_| draft.pop());
    }
}
