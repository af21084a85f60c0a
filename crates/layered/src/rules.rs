//! A layered theory as a tree of rules, and the Prolog program that it stands for.
//!
//! A rule *fires* if its clause matches and none of its exceptions fires. Exceptions are rules too.
//! So every correction is the same act, adding a rule at a *site*: among a target's own rules, or
//! among the exceptions to one rule.

use indexmap::IndexSet;
use ulearn_learner::Problem;
use ulearn_model::Theory;
use ulearn_resolver::ClauseError;
use ulearn_syntax::{Atom, Clause, Predicate, Term};

use super::names::Names;
use super::rename::{freeze, renamed};

/// A place where rules stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Site {
    /// The definition of the target with this number.
    Target(usize),
    /// The exceptions to the rule with this number.
    Exception(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub site: Site,
    /// Its head has the target's name, wherever it stands.
    pub clause: Clause,
    /// The definitions of any invented predicates that it calls.
    pub helpers: Vec<Clause>,
}

/// A rule that might be added, at each of some sites.
pub(super) struct Candidate {
    pub sites: Vec<Site>,
    pub clause: Clause,
    pub helpers: Vec<Clause>,
    /// Whether it goes before the rules that are there.
    pub leads: bool,
}

#[derive(Clone)]
pub(super) struct Rules {
    pub targets: IndexSet<Predicate>,
    pub all: Vec<Rule>,
    /// For each target, the numbers of its rules in the order in which they are tried.
    tops: Vec<Vec<usize>>,
    /// For each rule, the same for its exceptions.
    exceptions: Vec<Vec<usize>>,
    /// What the first layer's rules call, other than the background.
    pub support: Vec<Clause>,
}

impl Rules {
    /// The first layer. A target that it leaves undefined keeps the background's clauses.
    pub fn new(
        problem: &Problem,
        targets: &IndexSet<Predicate>,
        first: &Theory,
        names: &mut Names,
    ) -> Result<Rules, ClauseError> {
        let (program, defined) =
            (problem.background.with_theory(&first.clauses)?, first.predicates());
        let given = targets.difference(&defined).flat_map(|target| program.clauses(target));
        let clauses: Vec<Clause> = first.clauses.iter().cloned().chain(given).collect();
        let (renaming, copies) = freeze(&program, &clauses, targets, names);
        let mut rules = Rules {
            targets: targets.clone(),
            all: Vec::new(),
            tops: vec![Vec::new(); targets.len()],
            exceptions: Vec::new(),
            support: copies,
        };
        for clause in clauses.iter().map(|clause| renaming.body(clause)) {
            match targets.get_index_of(&clause.predicate()).map(Site::Target) {
                Some(site) => rules.insert(Rule { site, clause, helpers: Vec::new() }, false),
                None => rules.support.push(clause),
            }
        }
        Ok(rules)
    }

    /// The numbers of the rules at a site.
    pub fn at(&self, site: Site) -> &[usize] {
        match site {
            Site::Target(target) => &self.tops[target],
            Site::Exception(rule) => &self.exceptions[rule],
        }
    }

    fn at_mut(&mut self, site: Site) -> &mut Vec<usize> {
        match site {
            Site::Target(target) => &mut self.tops[target],
            Site::Exception(rule) => &mut self.exceptions[rule],
        }
    }

    /// The number of the target under which a site lies, and the label that its rules argue for.
    pub fn purpose(&self, mut site: Site) -> (usize, bool) {
        let mut label = true;
        loop {
            match site {
                Site::Target(target) => return (target, label),
                Site::Exception(rule) => (site, label) = (self.all[rule].site, !label),
            }
        }
    }

    fn insert(&mut self, rule: Rule, leads: bool) {
        let number = self.all.len();
        let order = self.at_mut(rule.site);
        order.insert(if leads { 0 } else { order.len() }, number);
        self.all.push(rule);
        self.exceptions.push(Vec::new());
    }

    pub fn adopt(&mut self, Candidate { sites, clause, helpers, leads }: &Candidate) {
        for &site in sites {
            self.add(Rule { site, clause: clause.clone(), helpers: helpers.clone() }, *leads);
        }
    }

    /// An exception that always holds removes its rule instead, unless that would leave a target
    /// with no definition.
    fn add(&mut self, rule: Rule, leads: bool) {
        let Clause { head, body } = &rule.clause;
        let variables: IndexSet<&Term> =
            head.args().iter().filter(|arg| matches!(arg, Term::Var(_))).collect();
        if let Site::Exception(parent) = rule.site
            && body.is_empty()
            && variables.len() == head.args().len()
            && let site = self.all[parent].site
            && (matches!(site, Site::Exception(_)) || self.at(site).len() > 1)
        {
            return self.at_mut(site).retain(|&other| other != parent);
        }
        self.insert(rule, leads);
    }

    /// The program: the targets, then each exception before the exceptions to it, then helpers.
    pub fn clauses(&self, names: &Names) -> Vec<Clause> {
        let (mut names, mut clauses, mut helpers) = (names.clone(), Vec::new(), IndexSet::new());
        let top = |(number, target): (usize, &Predicate)| {
            (
                Site::Target(number),
                target.name.clone(),
                format!("{}_exception", target.name.as_str()),
            )
        };
        let mut pending: Vec<(Site, Atom, String)> =
            self.targets.iter().enumerate().map(top).rev().collect();
        while let Some((site, name, stem)) = pending.pop() {
            let mut below = Vec::new();
            for &number in self.at(site) {
                let Clause { head, body } = &self.all[number].clause;
                let mut clause = Clause { head: renamed(head, &name), body: body.clone() };
                if !self.exceptions[number].is_empty() {
                    let stem = format!("{stem}_{}", below.len() + 1);
                    let exception = names.fresh(&stem, head.args().len());
                    // Last, where the head's outputs are bound.
                    clause.body.push(Term::compound("\\+", [renamed(head, &exception)]));
                    below.push((Site::Exception(number), exception, stem));
                }
                clauses.push(clause);
                helpers.extend(self.all[number].helpers.iter().cloned());
            }
            pending.extend(below.into_iter().rev());
        }
        clauses.into_iter().chain(helpers).chain(self.support.iter().cloned()).collect()
    }
}
