//! The clauses that mode declarations allow.
//!
//! Two modes can allow the same literal, and can give its variables different types. So a state of
//! this grammar is the set of all [`Reading`]s of the symbols so far, and a clause with several
//! readings is still one word.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexSet;
use ulearn_syntax::{Term, Var};
use ulearn_task::{Bias, Mode, Role};

use crate::grammar::{Grammar, Move};
use crate::{Function, Symbol};

/// A language declared by modes.
///
/// A `+` place of a body literal takes a variable of its type that is already bound, and a `-`
/// place takes any variable of its type, old or new, and binds it. In a head, `+` binds a variable
/// and `-` asks the body to. Recall has no effect, since it limits only saturation.
#[derive(Clone, Debug)]
pub struct Modes<'a> {
    /// The modes and determinations.
    pub bias: &'a Bias,
    /// For each type, the ground terms that may stand in its `#` places.
    pub constants: BTreeMap<Term, BTreeSet<Term>>,
    /// The most variables in one clause.
    pub variables: usize,
}

#[derive(Debug)]
pub(crate) struct ModeGrammar {
    variables: usize,
    /// The head modes come first.
    schemes: Vec<Scheme>,
    heads: usize,
    /// The schemes that the bodies of each target may use.
    bodies: Vec<Range<usize>>,
    /// A trie of constants for each type, with the type's number as its root. Leaves end a term.
    trie: Vec<Vec<(Range<u32>, usize)>>,
}

/// A mode in written order.
#[derive(Debug)]
struct Scheme {
    target: usize,
    items: Vec<Item>,
}

#[derive(Debug)]
enum Item {
    Letters(Range<u32>),
    Place(Role, usize),
}

/// One way in which the symbols so far follow from the modes.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reading {
    target: usize,
    /// Nothing, between literals.
    at: Option<Position>,
    /// Each variable's type and status.
    variables: Vec<(u32, Status)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Position {
    scheme: usize,
    item: usize,
    /// The trie node reached, inside a compound constant.
    inside: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Status {
    Bound,
    /// Bound once the current literal ends.
    Binding,
    /// An output of the head that the body has yet to bind.
    Owed,
}

/// Gives each symbol a letter. Constants that no mode tells apart get consecutive letters and move
/// together, so a type with a thousand constants costs the graph one edge.
struct Letters(IndexSet<Symbol>);

impl Letters {
    fn of(&mut self, symbol: Symbol) -> Range<u32> {
        let letter = self.0.insert_full(symbol).0 as u32;
        letter..letter + 1
    }

    fn of_term(&mut self, term: &Term) -> Range<u32> {
        self.of(Symbol::Function(Function::of(term).expect("the term is not a variable")))
    }
}

impl ModeGrammar {
    pub fn new(modes: &Modes) -> (ModeGrammar, Vec<Symbol>) {
        let variables = (0..modes.variables as u32).map(|v| Symbol::Variable(Var(v)));
        let mut letters = Letters(variables.collect());
        let mut kinds: IndexSet<&Term> = IndexSet::new();
        let targets = modes.bias.targets();
        let mut declared: Vec<(usize, &Mode)> = Vec::new();
        for mode in &modes.bias.heads {
            declared.extend(targets.get_index_of(&mode.predicate()).map(|target| (target, mode)));
        }
        let (heads, mut bodies) = (declared.len(), Vec::new());
        for (target, predicate) in targets.iter().enumerate() {
            let first = declared.len();
            declared.extend(modes.bias.bodies_for(predicate).into_iter().map(|m| (target, m)));
            bodies.push(first..declared.len());
        }
        let mut schemes = Vec::new();
        for (number, (target, mode)) in declared.into_iter().enumerate() {
            let opener = if number < heads { Symbol::Head } else { Symbol::Goal };
            let mut items = vec![Item::Letters(letters.of(opener(mode.predicate())))];
            items.extend(mode.template.subterms().skip(1).map(|term| match term {
                Term::Var(var) => {
                    let place = &mode.places[var.index()];
                    Item::Place(place.role, kinds.insert_full(&place.kind).0)
                }
                _ if number >= heads
                    && mode.goals().any(|goal| std::ptr::eq(goal, term))
                    && let Some(predicate) = term.predicate() =>
                {
                    Item::Letters(letters.of(Symbol::Inner(predicate)))
                }
                _ => Item::Letters(letters.of_term(term)),
            }));
            schemes.push(Scheme { target, items });
        }
        let trie = constant_tries(modes, &kinds, &mut letters);
        let grammar = ModeGrammar { variables: modes.variables, schemes, heads, bodies, trie };
        (grammar, letters.0.into_iter().collect())
    }

    /// Each letter that may follow `reading` at `at`, with the reading after it.
    fn extend(&self, reading: &Reading, at: Position, add: &mut impl FnMut(Range<u32>, Reading)) {
        let scheme = &self.schemes[at.scheme];
        let past_item = |mut variables: Vec<(u32, Status)>| {
            let item = at.item + 1;
            let at = (item < scheme.items.len()).then_some(Position { item, inside: None, ..at });
            for (_, status) in &mut variables {
                if at.is_none() && *status == Status::Binding {
                    *status = Status::Bound;
                }
            }
            Reading { target: scheme.target, at, variables }
        };
        let (role, kind) = match &scheme.items[at.item] {
            Item::Letters(letters) => {
                return add(letters.clone(), past_item(reading.variables.clone()));
            }
            Item::Place(role, kind) => (*role, *kind),
        };
        if role == Role::Constant {
            for (letters, node) in &self.trie[at.inside.unwrap_or(kind)] {
                let next = if self.trie[*node].is_empty() {
                    past_item(reading.variables.clone())
                } else {
                    Reading { at: Some(Position { inside: Some(*node), ..at }), ..reading.clone() }
                };
                add(letters.clone(), next);
            }
            return;
        }
        let kind = kind as u32;
        for var in 0..self.variables.min(reading.variables.len() + 1) {
            let old = reading.variables.get(var);
            let status = match (at.scheme < self.heads, role, old) {
                (_, _, Some((other, _))) if *other != kind => continue,
                (_, _, Some((_, Status::Bound))) | (true, Role::Input, _) => Status::Bound,
                (true, _, _) => Status::Owed,
                (false, Role::Input, _) => continue,
                (false, _, _) => Status::Binding,
            };
            let mut variables = reading.variables.clone();
            variables.resize(variables.len().max(var + 1), (kind, status));
            variables[var].1 = status;
            add(var as u32..var as u32 + 1, past_item(variables));
        }
    }
}

fn constant_tries(
    modes: &Modes,
    kinds: &IndexSet<&Term>,
    letters: &mut Letters,
) -> Vec<Vec<(Range<u32>, usize)>> {
    let mut kinds_of: BTreeMap<&Term, Vec<usize>> = BTreeMap::new();
    for (number, kind) in kinds.iter().enumerate() {
        for constant in modes.constants.get(kind).into_iter().flatten() {
            kinds_of.entry(constant).or_default().push(number);
        }
    }
    for part in kinds_of.keys().filter(|term| !term.args().is_empty()).flat_map(|t| t.subterms()) {
        letters.of_term(part);
    }
    let mut words: Vec<(Vec<Range<u32>>, Vec<usize>)> = Vec::new();
    let mut alike: BTreeMap<Vec<usize>, Vec<&Term>> = BTreeMap::new();
    for (constant, kinds) in kinds_of {
        if Function::of(constant).is_some_and(|f| letters.0.contains(&Symbol::Function(f))) {
            words.push((constant.subterms().map(|part| letters.of_term(part)).collect(), kinds));
        } else {
            alike.entry(kinds).or_default().push(constant);
        }
    }
    for (kinds, constants) in alike {
        let run = constants.into_iter().map(|constant| letters.of_term(constant));
        words.push((run.reduce(|run, next| run.start..next.end).into_iter().collect(), kinds));
    }
    let mut trie = vec![Vec::new(); kinds.len()];
    let mut children: BTreeMap<(usize, u32), usize> = BTreeMap::new();
    for (word, kinds) in words {
        for mut node in kinds {
            for letters in &word {
                node = *children.entry((node, letters.start)).or_insert_with(|| {
                    let child = trie.len();
                    trie[node].push((letters.clone(), child));
                    trie.push(Vec::new());
                    child
                });
            }
        }
    }
    trie
}

impl Grammar for ModeGrammar {
    /// Sorted, and empty before the head.
    type State = Vec<Reading>;

    fn start(&self) -> Vec<Reading> {
        Vec::new()
    }

    fn is_complete(&self, state: &Vec<Reading>) -> bool {
        let all_bound = |reading: &Reading| reading.variables.iter().all(|v| v.1 == Status::Bound);
        state.iter().any(|reading| reading.at.is_none() && all_bound(reading))
    }

    fn symbols_owed(&self, state: &Vec<Reading>) -> usize {
        let owed = |at: Position| self.schemes[at.scheme].items.len() - at.item;
        state.iter().map(|reading| reading.at.map_or(0, owed)).min().unwrap_or(1)
    }

    fn moves(&self, state: &Vec<Reading>) -> Vec<Move<Vec<Reading>>> {
        let mut after: BTreeMap<(u32, u32), BTreeSet<Reading>> = BTreeMap::new();
        let mut add = |letters: Range<u32>, reading| {
            after.entry((letters.start, letters.end)).or_default().insert(reading);
        };
        let opening = |scheme| Position { scheme, item: 0, inside: None };
        if state.is_empty() {
            let blank = Reading { target: 0, at: None, variables: Vec::new() };
            (0..self.heads).for_each(|head| self.extend(&blank, opening(head), &mut add));
        }
        for reading in state {
            match reading.at {
                Some(at) => self.extend(reading, at, &mut add),
                None => (self.bodies[reading.target].clone())
                    .for_each(|body| self.extend(reading, opening(body), &mut add)),
            }
        }
        let to_move = |((start, end), next): (_, BTreeSet<_>)| Move {
            letters: start..end,
            next: next.into_iter().collect(),
        };
        after.into_iter().map(to_move).collect()
    }
}
