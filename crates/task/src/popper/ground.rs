//! The facts that the plain rules of a bias file derive.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Predicate, Term};

use super::syntax::{Condition, Rule};

/// The most matches tried and values made, and the largest fact derived.
const MOST_WORK: usize = 5_000_000;
const LARGEST_FACT: u64 = 1_000;

/// The facts of each predicate, each with the number of the rule that gave it.
pub(super) type Facts = IndexMap<Predicate, IndexMap<Term, usize>>;

/// Why the rule with some number cannot be evaluated.
pub(super) type Trouble = (usize, &'static str);

type Bindings = Vec<Option<Term>>;

/// The predicates of an atom, which has several if it is a pool.
pub(super) fn predicates(atom: &Term) -> Vec<Predicate> {
    match atom.parts() {
        Some((";", alternatives)) => alternatives.iter().filter_map(Term::predicate).collect(),
        _ => atom.predicate().into_iter().collect(),
    }
}

/// The predicates in a rule's body, each with whether it is negated.
pub(super) fn uses(rule: &Rule) -> impl Iterator<Item = (Predicate, bool)> {
    rule.body.iter().filter_map(|condition| match condition {
        Condition::Holds(atom) => Some((atom.predicate()?, false)),
        Condition::Not(atom) => Some((atom.predicate()?, true)),
        Condition::Compare(..) => None,
    })
}

/// The one model of `rules`, each of which has its number.
pub(super) fn model(rules: &[(usize, &Rule)]) -> Result<Facts, Trouble> {
    let mut grounder = Grounder { facts: Facts::new(), work: 0 };
    let strata = strata(rules)?;
    for stratum in 0..=strata.iter().copied().max().unwrap_or(0) {
        let mut due: Vec<_> =
            rules.iter().zip(&strata).filter(|r| *r.1 == stratum).map(|r| r.0).collect();
        while !due.is_empty() {
            let mut grown = IndexSet::new();
            for &&(number, rule) in &due {
                for fact in grounder.derive(rule).map_err(|why| (number, why))? {
                    let Some(predicate) = fact.predicate() else { continue };
                    let known = grounder.facts.entry(predicate.clone()).or_default();
                    if !known.contains_key(&fact) {
                        known.insert(fact, number);
                        grown.insert(predicate);
                    }
                }
            }
            let own = rules.iter().zip(&strata).filter(|r| *r.1 == stratum).map(|r| r.0);
            due = own.filter(|(_, rule)| uses(rule).any(|used| grown.contains(&used.0))).collect();
        }
    }
    Ok(grounder.facts)
}

/// For each rule, the round in which all that it negates is known.
fn strata(rules: &[(usize, &Rule)]) -> Result<Vec<usize>, Trouble> {
    let negations = rules.iter().flat_map(|rule| uses(rule.1)).filter(|used| used.1).count();
    let mut levels: IndexMap<Predicate, usize> = IndexMap::new();
    let mut strata = vec![0; rules.len()];
    loop {
        let mut rose = false;
        for (&(number, rule), stratum) in rules.iter().zip(&mut strata) {
            let above = |(p, negated)| levels.get(&p).copied().unwrap_or(0) + usize::from(negated);
            *stratum = uses(rule).map(above).max().unwrap_or(0);
            if *stratum > negations {
                return Err((number, "it depends on its own negation"));
            }
            for predicate in predicates(&rule.head) {
                let level = levels.entry(predicate).or_default();
                rose |= *level < *stratum;
                *level = (*level).max(*stratum);
            }
        }
        if !rose {
            return Ok(strata);
        }
    }
}

struct Grounder {
    facts: Facts,
    work: usize,
}

impl Grounder {
    fn spend(&mut self, work: usize) -> Result<(), &'static str> {
        self.work = self.work.saturating_add(work);
        if self.work > MOST_WORK { Err("it derives too much") } else { Ok(()) }
    }

    fn derive(&mut self, rule: &Rule) -> Result<Vec<Term>, &'static str> {
        const UNSAFE: &str = "one of its variables gets no value";
        let mut rows: Vec<Bindings> = vec![vec![None; rule.variables]];
        let mut waiting: Vec<&Condition> = rule.body.iter().collect();
        while !waiting.is_empty() {
            let Some(row) = rows.first() else { return Ok(Vec::new()) };
            let known = |term: &Term| term.vars().all(|var| row[var.index()].is_some());
            let is_ready = |condition: &&Condition| match condition {
                Condition::Holds(_) => true,
                Condition::Not(_) => false,
                Condition::Compare(left, relation, right) if relation == "=" => {
                    known(left) || known(right)
                }
                Condition::Compare(left, _, right) => known(left) && known(right),
            };
            let negation = || waiting.iter().position(|c| matches!(c, Condition::Not(_)));
            let next = waiting.iter().position(is_ready).or_else(negation).ok_or(UNSAFE)?;
            let (condition, mut extended) = (waiting.remove(next), Vec::new());
            for row in &rows {
                extended.extend(self.satisfy(condition, row)?);
            }
            rows = extended;
        }
        let mut facts = Vec::new();
        for row in &rows {
            if rule.head.vars().any(|var| row[var.index()].is_none()) {
                return Err(UNSAFE);
            }
            facts.extend(self.values(&rule.head, row)?);
        }
        if facts.iter().any(|fact| fact.size() > LARGEST_FACT) {
            Err("it derives too much")
        } else {
            Ok(facts)
        }
    }

    fn satisfy(
        &mut self,
        condition: &Condition,
        row: &Bindings,
    ) -> Result<Vec<Bindings>, &'static str> {
        let extend = |pattern: &Term, value: &Term| {
            let mut row = row.clone();
            unify(pattern, value, &mut row).then_some(row)
        };
        match condition {
            Condition::Holds(atom) | Condition::Not(atom) => {
                let facts = atom.predicate().and_then(|predicate| self.facts.get(&predicate));
                let count = facts.map_or(0, IndexMap::len);
                let facts = facts.into_iter().flat_map(IndexMap::keys);
                let rows: Vec<Bindings> = facts.filter_map(|fact| extend(atom, fact)).collect();
                self.spend(1 + count)?;
                Ok(match condition {
                    Condition::Holds(_) => rows,
                    _ => rows.is_empty().then(|| row.clone()).into_iter().collect(),
                })
            }
            Condition::Compare(left, relation, right) => {
                let known = |term: &Term| term.vars().all(|var| row[var.index()].is_some());
                if !known(left) || !known(right) {
                    let (pattern, value) = if known(left) { (right, left) } else { (left, right) };
                    return Ok(self
                        .values(value, row)?
                        .iter()
                        .filter_map(|v| extend(pattern, v))
                        .collect());
                }
                let (lefts, rights) = (self.values(left, row)?, self.values(right, row)?);
                self.spend(lefts.len().saturating_mul(rights.len()))?;
                let holds = |left: &Term, right: &Term| match relation.as_str() {
                    "!=" => left != right,
                    "<" => left < right,
                    ">" => left > right,
                    "<=" => left <= right,
                    ">=" => left >= right,
                    _ => left == right,
                };
                let any = lefts.iter().any(|left| rights.iter().any(|right| holds(left, right)));
                Ok(any.then(|| row.clone()).into_iter().collect())
            }
        }
    }

    /// The ground terms that `term` stands for: several if it has a range or a pool, and none if
    /// its arithmetic is undefined.
    fn values(&mut self, term: &Term, row: &Bindings) -> Result<Vec<Term>, &'static str> {
        let (name, args) = match (term, term.parts()) {
            (Term::Var(var), _) => return Ok(row[var.index()].iter().cloned().collect()),
            (Term::Compound(_), Some(parts)) => parts,
            _ => return Ok(vec![term.clone()]),
        };
        let each: Vec<Vec<Term>> =
            args.iter().map(|arg| self.values(arg, row)).collect::<Result<_, _>>()?;
        if name == ";" {
            return Ok(each.concat());
        }
        let mut tuples: Vec<Vec<Term>> = vec![Vec::new()];
        for choices in &each {
            self.spend(tuples.len().saturating_mul(choices.len()))?;
            let longer = |tuple: &Vec<Term>| {
                choices
                    .iter()
                    .map(|last| tuple.iter().chain([last]).cloned().collect())
                    .collect::<Vec<_>>()
            };
            tuples = tuples.iter().flat_map(longer).collect();
        }
        let mut values = Vec::new();
        for tuple in tuples {
            match (name, &tuple[..]) {
                ("..", &[Term::Int(low), Term::Int(high)]) => {
                    self.spend(high.saturating_sub(low).max(0) as usize)?;
                    values.extend((low..=high).map(Term::Int));
                }
                ("+", &[Term::Int(a), Term::Int(b)]) => {
                    values.extend(a.checked_add(b).map(Term::Int))
                }
                ("-", &[Term::Int(a), Term::Int(b)]) => {
                    values.extend(a.checked_sub(b).map(Term::Int))
                }
                ("*", &[Term::Int(a), Term::Int(b)]) => {
                    values.extend(a.checked_mul(b).map(Term::Int))
                }
                ("/", &[Term::Int(a), Term::Int(b)]) => {
                    values.extend(a.checked_div(b).map(Term::Int))
                }
                (".." | "+" | "-" | "*" | "/", _) => {}
                _ => values.push(Term::compound(name, tuple)),
            }
        }
        Ok(values)
    }
}

fn unify(pattern: &Term, value: &Term, row: &mut Bindings) -> bool {
    match pattern {
        Term::Var(var) => row[var.index()].get_or_insert_with(|| value.clone()) == value,
        Term::Compound(_) => {
            let mut pairs = pattern.args().iter().zip(value.args());
            pattern.predicate() == value.predicate() && pairs.all(|(p, v)| unify(p, v, row))
        }
        _ => pattern == value,
    }
}
