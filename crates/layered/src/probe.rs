//! Which rules match an example, and so where it bears on the theory.

use rayon::prelude::*;
use ulearn_resolver::{ClauseError, Machine, Outcome, Program};
use ulearn_syntax::{Atom, Clause, Term};
use ulearn_task::Example;

use super::rules::{Candidate, Rules, Site};
use super::sample::{CARDS_PER_JOB, Classifier};

/// Tries the clause of each rule by itself, under the theory's bound.
pub(super) struct Probe<'a> {
    rules: &'a Rules,
    classifier: &'a Classifier<'a>,
    program: Program,
    /// The predicate that stands for each rule, and then for each candidate.
    entries: Vec<Atom>,
}

impl<'a> Probe<'a> {
    pub fn new(
        classifier: &'a Classifier<'a>,
        rules: &'a Rules,
        candidates: &[Candidate],
    ) -> Result<Self, ClauseError> {
        let (mut entries, mut clauses) = (Vec::new(), Vec::new());
        let standing = rules.all.iter().map(|rule| &rule.clause);
        for (number, clause) in standing.chain(candidates.iter().map(|it| &it.clause)).enumerate() {
            let entry = Atom::new(&format!("$rule{number}"));
            let head = Term::compound(entry.clone(), [clause.head.clone()]);
            clauses.push(Clause { head, body: clause.body.clone() });
            entries.push(entry);
        }
        clauses.extend(rules.support.iter().cloned());
        clauses.extend(candidates.iter().flat_map(|it| it.helpers.iter().cloned()));
        Ok(Probe { rules, classifier, program: classifier.program.with_theory(&clauses)?, entries })
    }

    /// Asks one question about each example, in parallel.
    pub fn map<'e, T: Send>(
        &self,
        examples: impl IndexedParallelIterator<Item = &'e Example>,
        ask: impl Fn(&mut Trace) -> T + Sync,
    ) -> Vec<T> {
        let start = || (Machine::new(self.classifier.cancel.clone()), Vec::new());
        let each = |(machine, known): &mut (Machine, Vec<Option<bool>>), example| {
            known.clear();
            known.resize(self.entries.len(), None);
            ask(&mut Trace { probe: self, machine, known, example })
        };
        examples.with_min_len(CARDS_PER_JOB).map_init(start, each).collect()
    }
}

/// One example's way through the rules. Each clause is tried once at most, and only if need be.
pub(super) struct Trace<'a> {
    probe: &'a Probe<'a>,
    machine: &'a mut Machine,
    known: &'a mut [Option<bool>],
    example: &'a Example,
}

impl Trace<'_> {
    /// Whether the whole program labels the example wrongly.
    pub fn is_missed(&mut self) -> bool {
        let outcome = self.probe.classifier.outcome(self.machine, self.example);
        (outcome == Outcome::Proved) != self.example.positive
    }

    fn matches(&mut self, rule: usize) -> bool {
        let Probe { classifier, program, entries, .. } = self.probe;
        *self.known[rule].get_or_insert_with(|| {
            let goal = Term::compound(entries[rule].clone(), [self.example.atom.clone()]);
            let budget = classifier.bound.budget(self.example.atom.size());
            self.machine.prove(program, &goal, budget).outcome == Outcome::Proved
        })
    }

    pub fn matches_candidate(&mut self, candidate: usize) -> bool {
        self.matches(self.probe.rules.all.len() + candidate)
    }

    fn fires(&mut self, rule: usize) -> bool {
        self.matches(rule) && !self.holds(Site::Exception(rule), &[])
    }

    /// Whether some rule at `site` would fire, if a new rule matched at each site of `added`.
    fn holds(&mut self, site: Site, added: &[Site]) -> bool {
        let mut rules = self.probe.rules.at(site).iter();
        added.contains(&site)
            || rules.any(|&rule| self.matches(rule) && !self.holds(Site::Exception(rule), added))
    }

    fn target(&self) -> Option<usize> {
        self.probe.rules.targets.get_index_of(&self.example.atom.predicate()?)
    }

    /// For an example that is missed, the sites that all need a new rule to match it, in order.
    pub fn remedies(&mut self) -> Vec<Site> {
        let (rules, mut sites) = (self.probe.rules, Vec::new());
        let top = self.target().map(|target| (Site::Target(target), self.example.positive));
        let mut pending = Vec::from_iter(top);
        while let Some((site, should_hold)) = pending.pop() {
            let here = rules.at(site).iter().copied();
            if !should_hold {
                let erring = here.filter(|&rule| self.fires(rule));
                pending.extend(erring.map(|rule| (Site::Exception(rule), true)));
                continue;
            }
            let mut overruled = here.filter(|&rule| self.matches(rule) && !self.fires(rule));
            match overruled.next() {
                Some(rule) => pending.push((Site::Exception(rule), false)),
                None => sites.push(site),
            }
        }
        sites.sort_unstable();
        sites
    }

    /// Whether the example is labelled rightly, and would not be if a new rule at these sites
    /// matched it. For an exception, that is an example which only the rules concerned cover.
    pub fn guards(&mut self, sites: &[Site]) -> bool {
        let (target, label) = self.probe.rules.purpose(sites[0]);
        let is_other = self.example.positive != label && self.target() == Some(target);
        let is_reached = |site: &Site| match *site {
            Site::Target(_) => true,
            Site::Exception(rule) => self.matches(rule),
        };
        is_other
            && sites.iter().any(is_reached)
            && self.holds(Site::Target(target), sites) == label
            && self.holds(Site::Target(target), &[]) != label
    }
}
