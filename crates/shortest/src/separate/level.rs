//! The literals that can follow a body, each with the bindings that it keeps.

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use crate::bodies::{Draft, Literal, Menu, VarSet};
use crate::relational::{Bindings, Database, Probe, Tests};

/// The tests on the variables that were bound last, then every literal that binds more.
pub(super) struct Plan {
    key: Vec<u32>,
    pub literals: Vec<Literal>,
    /// How many of the literals are tests.
    pub test_count: usize,
    pub tests: Tests,
    /// One for each literal that is not a test.
    pub probes: Vec<Probe>,
    test_probes: OnceLock<Vec<Probe>>,
}

/// All that decides a plan.
fn key(draft: &Draft, fresh: Option<VarSet>) -> impl Iterator<Item = u32> {
    draft.kinds().iter().copied().chain([draft.bound(), fresh.unwrap_or(0)])
}

impl Plan {
    /// Whether [`Plans::get`] would give this plan.
    pub fn is_for(&self, draft: &Draft, fresh: Option<VarSet>) -> bool {
        self.key.iter().copied().eq(key(draft, fresh))
    }

    /// Each literal with its probe, given the number of variables before it.
    pub fn probed(
        &self,
        database: &mut Database,
        known: usize,
    ) -> impl Iterator<Item = (Literal, &Probe)> + use<'_> {
        let probe = |test: &Literal| Probe::new(database, test.relation(), test.args(), known);
        let tests = self
            .test_probes
            .get_or_init(|| self.literals[..self.test_count].iter().map(probe).collect());
        self.literals.iter().copied().zip(tests.iter().chain(&self.probes))
    }
}

/// The plans of one head, each made once.
#[derive(Default)]
pub(super) struct Plans {
    known: HashMap<Vec<u32>, Arc<Plan>>,
    key: Vec<u32>,
    literals: usize,
}

impl Plans {
    /// How many literals are remembered at most.
    const CAPACITY: usize = 1 << 20;

    /// The plan for `draft`, with the tests on `fresh` variables, or all tests if that is `None`.
    pub fn get(
        &mut self,
        database: &mut Database,
        draft: &Draft,
        fresh: Option<VarSet>,
    ) -> Arc<Plan> {
        self.key.clear();
        self.key.extend(key(draft, fresh));
        if let Some(plan) = self.known.get(&self.key) {
            return plan.clone();
        }
        let Menu { tests: mut literals, binders } = Menu::new(draft);
        literals.retain(|test| fresh.is_none_or(|fresh| test.vars() & fresh != 0));
        let tests = Tests::new(database, literals.iter().map(|l| (l.relation(), l.args())));
        let probe = |l: &Literal| Probe::new(database, l.relation(), l.args(), draft.kinds().len());
        let (probes, test_count) = (binders.iter().map(probe).collect(), literals.len());
        literals.extend(binders);
        self.literals += literals.len();
        if self.literals > Plans::CAPACITY {
            self.known.clear();
            self.literals = 0;
        }
        let (key, test_probes) = (self.key.clone(), OnceLock::new());
        let plan = Arc::new(Plan { key, literals, test_count, tests, probes, test_probes });
        self.known.insert(self.key.clone(), plan.clone());
        plan
    }
}

/// The bindings of the positives, or of the negatives, and the rows that each literal keeps.
#[derive(Default)]
pub(super) struct Side {
    pub rows: Bindings,
    kept: Vec<u64>,
}

impl Side {
    /// Evaluates the plan's `wanted` literals on `rows`.
    pub fn new(database: &mut Database, rows: Bindings, plan: &Plan, wanted: &[bool]) -> Side {
        let mut kept = rows.test(database, (&plan.tests, plan.probes.len()), |test| wanted[test]);
        for (probe, &wanted) in plan.probes.iter().zip(&wanted[plan.test_count..]) {
            if wanted && !database.is_cancelled() {
                rows.support(database, probe, &mut kept);
            } else {
                kept.resize(kept.len() + rows.words(), 0);
            }
        }
        Side { rows, kept }
    }

    /// The rows in which the plan's literal with this number has an answer.
    #[inline]
    pub fn kept(&self, literal: usize) -> &[u64] {
        &self.kept[literal * self.rows.words()..][..self.rows.words()]
    }
}

/// All that is needed to add tests to a body, or the next literal that binds.
pub(super) struct Level {
    pub plan: Arc<Plan>,
    pub positives: Side,
    pub negatives: Side,
}

impl Level {
    /// Its bindings, with these rows of each left.
    pub fn sides<'a>(&'a self, positives: &'a [u64], negatives: &'a [u64]) -> Sides<'a> {
        ((&self.positives.rows, positives), (&self.negatives.rows, negatives))
    }
}

/// The bindings of the positives and of the negatives, each with the rows that are left.
pub(super) type Sides<'a> = ((&'a Bindings, &'a [u64]), (&'a Bindings, &'a [u64]));
