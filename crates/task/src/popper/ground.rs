//! The facts that the rules of a bias file derive.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Predicate, Term};

use super::syntax::{Condition, Rule, is_evaluable};

/// The most matches tried and values made, and the largest fact derived.
const MOST_WORK: usize = 5_000_000;
const LARGEST_FACT: u64 = 1_000;

/// The facts of each predicate, each with the number of the rule that gave it.
pub(super) type Facts = IndexMap<Predicate, IndexMap<Term, usize>>;

/// Why the rule with some number cannot be evaluated.
pub(super) type Trouble = (usize, &'static str);

type Bindings = Vec<Option<Term>>;

const UNSAFE: &str = "one of its variables gets no value";

fn is_known(term: &Term, row: &Bindings) -> bool {
    term.vars().all(|var| row[var.index()].is_some())
}

/// The predicates of an atom, which has several if it is a pool.
pub(super) fn predicates(atom: &Term) -> Vec<Predicate> {
    match atom.parts() {
        Some((";", alternatives)) => alternatives.iter().filter_map(Term::predicate).collect(),
        _ => atom.predicate().into_iter().collect(),
    }
}

/// The predicates in a rule's body, each with whether all its facts must be known first.
pub(super) fn uses(rule: &Rule) -> impl Iterator<Item = (Predicate, bool)> {
    let mut pending: Vec<_> = rule.bodies.iter().flatten().map(|it| (it, false)).collect();
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                (Condition::Holds(atom), inner) => return Some((atom.predicate()?, inner)),
                (Condition::Not(body), _) => pending.extend(body.iter().map(|it| (it, true))),
                (Condition::Aggregate(_, _, elements), _) => {
                    pending.extend(elements.iter().flat_map(|it| &it.1).map(|it| (it, true)))
                }
                (Condition::Compare(..), _) => {}
            }
        }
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
    // A string differs from a name while rules run, but in a declaration it can only be one.
    let named =
        |term: &Term| if let Term::Str(text) = term { Some(Term::atom(text)) } else { None };
    for facts in grounder.facts.values_mut() {
        *facts = facts.drain(..).map(|(fact, at)| (fact.rewrite(named), at)).collect();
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
                return Err((number, "it depends on its own negation or aggregate"));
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
        let mut facts = Vec::new();
        for body in &rule.bodies {
            facts.extend(self.instances(&rule.head, body, vec![None; rule.names.len()])?);
        }
        if facts.iter().any(|fact| fact.size() > LARGEST_FACT) {
            Err("it derives too much")
        } else {
            Ok(facts)
        }
    }

    /// The values of `term` wherever the body holds.
    fn instances(
        &mut self,
        term: &Term,
        body: &[Condition],
        row: Bindings,
    ) -> Result<Vec<Term>, &'static str> {
        let mut instances = Vec::new();
        for row in self.solve(body, row)? {
            if !is_known(term, &row) {
                return Err(UNSAFE);
            }
            instances.extend(self.values(term, &row)?);
        }
        Ok(instances)
    }

    /// The ways to extend `row` so that the body holds. Aggregates and negations come last, when
    /// the variables that they share with the rest are bound.
    fn solve(&mut self, body: &[Condition], row: Bindings) -> Result<Vec<Bindings>, &'static str> {
        let (mut rows, mut waiting) = (vec![row], Vec::from_iter(body));
        while !waiting.is_empty() {
            let Some(row) = rows.first() else { break };
            let assigns = |value: &Term| {
                waiting.iter().any(|other| match other {
                    Condition::Compare(a, relation, b) if relation.starts_with('=') => {
                        a == value && !is_known(b, row) || b == value && !is_known(a, row)
                    }
                    _ => false,
                })
            };
            let rank = |condition: &Condition| match condition {
                Condition::Compare(a, _, b) if is_known(a, row) && is_known(b, row) => Some(0),
                Condition::Compare(a, relation, b) => {
                    let gives = |known, other| is_known(known, row) && is_solvable(other, row);
                    (relation.starts_with('=') && (gives(a, b) || gives(b, a))).then_some(2)
                }
                Condition::Holds(_) => Some(1),
                Condition::Aggregate(value, ..) => Some(if assigns(value) { 3 } else { 4 }),
                Condition::Not(_) => Some(5),
            };
            let ranked = waiting.iter().enumerate().filter_map(|(at, it)| Some((rank(it)?, at)));
            let (_, next) = ranked.min().ok_or(UNSAFE)?;
            self.spend(waiting.len())?;
            let (condition, mut extended) = (waiting.remove(next), Vec::new());
            for row in &rows {
                extended.extend(self.satisfy(condition, row)?);
            }
            rows = extended;
        }
        Ok(rows)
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
        let only_if = |holds: bool| Vec::from_iter(holds.then(|| row.clone()));
        Ok(match condition {
            Condition::Holds(atom) => {
                let facts = atom.predicate().and_then(|predicate| self.facts.get(&predicate));
                let count = facts.map_or(0, IndexMap::len);
                let facts = facts.into_iter().flat_map(IndexMap::keys);
                let rows = facts.filter_map(|fact| extend(atom, fact)).collect();
                self.spend(1 + count)?;
                rows
            }
            Condition::Not(body) => only_if(self.solve(body, row.clone())?.is_empty()),
            Condition::Aggregate(value, function, elements) => {
                let mut tuples = IndexSet::new();
                for (tuple, body) in elements {
                    tuples.extend(self.instances(tuple, body, row.clone())?);
                }
                Vec::from_iter(extend(value, &aggregate(function, &tuples)))
            }
            Condition::Compare(left, _, right) if !is_known(left, row) || !is_known(right, row) => {
                let (pattern, value) =
                    if is_known(left, row) { (right, left) } else { (left, right) };
                let mut rows = Vec::new();
                for value in self.values(value, row)? {
                    let solved = self.undo_arithmetic(pattern, value, row)?;
                    rows.extend(solved.and_then(|(pattern, value)| extend(pattern, &value)));
                }
                rows
            }
            Condition::Compare(left, relation, right) => {
                let (lefts, rights) = (self.values(left, row)?, self.values(right, row)?);
                self.spend(lefts.len().saturating_mul(rights.len()))?;
                let holds = |left: &Term, right: &Term| match relation.as_str() {
                    "!=" | "<>" => left != right,
                    "<" => left < right,
                    ">" => left > right,
                    "<=" => left <= right,
                    ">=" => left >= right,
                    _ => left == right,
                };
                only_if(lefts.iter().any(|left| rights.iter().any(|right| holds(left, right))))
            }
        })
    }

    /// Turns an equation such as `X + 1 = 3` into `X = 2`. Gives nothing if it has no solution.
    fn undo_arithmetic<'t>(
        &mut self,
        mut pattern: &'t Term,
        mut value: Term,
        row: &Bindings,
    ) -> Result<Option<(&'t Term, Term)>, &'static str> {
        while let Some((operator @ ("+" | "-" | "*"), [a, b])) = pattern.parts() {
            let is_left = !is_known(a, row);
            let other = self.values(if is_left { b } else { a }, row)?;
            let (&Term::Int(whole), &[Term::Int(other)]) = (&value, &other[..]) else {
                return Ok(None);
            };
            let unknown = match operator {
                "+" => whole.checked_sub(other),
                "-" if is_left => whole.checked_add(other),
                "-" => other.checked_sub(whole),
                _ => whole.checked_div(other).filter(|it| it * other == whole),
            };
            let Some(unknown) = unknown else { return Ok(None) };
            (pattern, value) = (if is_left { a } else { b }, Term::Int(unknown));
        }
        Ok(Some((pattern, value)))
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
                (_, &[Term::Int(a), Term::Int(b)]) if is_evaluable(term) => {
                    values.extend(arithmetic(name, a, b).map(Term::Int))
                }
                ("|", &[Term::Int(a)]) => values.extend(a.checked_abs().map(Term::Int)),
                _ if is_evaluable(term) => {}
                _ => values.push(Term::compound(name, tuple)),
            }
        }
        Ok(values)
    }
}

/// Whether matching a value can bind all of a term's variables.
fn is_solvable(term: &Term, row: &Bindings) -> bool {
    let is_plain = |term: &Term| !term.subterms().any(is_evaluable);
    match term.parts() {
        Some(("+" | "-" | "*", [a, b])) => {
            is_known(a, row) && is_solvable(b, row) || is_known(b, row) && is_solvable(a, row)
        }
        _ => is_plain(term),
    }
}

fn arithmetic(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "\\" => a.checked_rem(b),
        "**" => a.checked_pow(b.try_into().ok()?),
        "&" => Some(a & b),
        "?" => Some(a | b),
        _ => Some(a ^ b),
    }
}

fn aggregate(function: &str, tuples: &IndexSet<Term>) -> Term {
    let firsts = tuples.iter().map(|tuple| &tuple.args()[0]);
    let weight = |first: &Term| if let Term::Int(weight) = first { *weight } else { 0 };
    match function {
        "#count" => Term::Int(tuples.len() as i64),
        "#sum" => Term::Int(firsts.map(weight).fold(0, i64::saturating_add)),
        "#min" => firsts.min().cloned().unwrap_or(Term::Int(i64::MAX)),
        _ => firsts.max().cloned().unwrap_or(Term::Int(i64::MIN)),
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
