//! Random atoms, and small changes to given ones.

use indexmap::IndexSet;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::{Predicate, Term};

use super::sorts::{Sort, Sorts};

/// Terms of a sort that has no constants are cut off at this depth below their last level.
const DEEPEST: usize = 6;

/// The making of one atom. A *level* is the length of its lists, the number of nodes in its trees
/// and the magnitude of its integers.
pub(crate) struct Draw<'a> {
    sorts: &'a Sorts,
    random: &'a mut Xoshiro256PlusPlus,
    level: usize,
    /// The constants in the atom so far. Programs mostly differ on terms that are equal.
    used: Vec<Term>,
    reuse: f64,
}

impl<'a> Draw<'a> {
    pub fn new(sorts: &'a Sorts, random: &'a mut Xoshiro256PlusPlus, level: usize) -> Self {
        let reuse = [0.0, 0.0, 0.3, 0.7][random.random_range(0..4)];
        Draw { sorts, random, level, used: Vec::new(), reuse }
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit.max(1))
    }

    fn pick<T: Clone>(&mut self, set: &IndexSet<T>) -> Option<T> {
        set.get_index(self.below(set.len())).cloned()
    }

    /// A position below `limit`. Mistakes gather at the ends.
    fn position(&mut self, limit: usize) -> usize {
        let from_end = self.below(limit.min(2));
        match self.below(4) {
            0 => from_end,
            1 => limit.saturating_sub(1 + from_end),
            _ => self.below(limit),
        }
    }

    /// An atom of the target, in which some argument reaches the level if any can.
    pub fn atom(&mut self) -> Term {
        let target = &self.sorts.target;
        let growing: Vec<usize> = (0..target.arity).filter(|&at| self.sorts.grows(at)).collect();
        let full = growing.choose(self.random).copied();
        let args = (0..target.arity).map(|at| {
            let is_full = full == Some(at) || self.chance(0.5);
            let level = if is_full { self.level } else { self.below(self.level + 1) };
            self.term(at, level, 0)
        });
        Term::compound(target.name.clone(), args.collect::<Vec<_>>())
    }

    fn term(&mut self, number: usize, level: usize, overrun: usize) -> Term {
        let sorts = self.sorts;
        let sort = &sorts.sorts[number];
        let is_leaf =
            sort.has_constants() && (level == 0 || !sorts.grows(number) && self.chance(0.5));
        if !sort.is_structured() || is_leaf || overrun > DEEPEST {
            return self.constant(sort);
        }
        if let Some(element) = sort.element.filter(|_| sort.functors.is_empty() || self.chance(0.5))
        {
            return self.list(element, level, overrun);
        }
        let branches = |functor: &Predicate| {
            sorts.arguments[functor].iter().filter(|&&s| sorts.grows(s)).count()
        };
        let mut fitting: Vec<_> =
            sort.functors.iter().filter(|functor| (branches(functor) > 0) == (level > 0)).collect();
        if fitting.is_empty() {
            fitting.extend(&sort.functors);
        }
        let functor = fitting[self.below(fitting.len())];
        let (mut left, mut branches) = (level.saturating_sub(1), branches(functor));
        let args = sorts.arguments[functor].iter().map(|&inner| {
            let mut share = 0;
            if sorts.grows(inner) {
                branches -= 1;
                share = if branches == 0 { left } else { self.position(left + 1) };
                left -= share;
            }
            self.term(inner, share, overrun + usize::from(level == 0))
        });
        Term::compound(functor.name.clone(), args.collect::<Vec<_>>())
    }

    /// A list, often with one of the regularities that chance would never give a long one.
    fn list(&mut self, element: usize, length: usize, overrun: usize) -> Term {
        let mut items: Vec<Term> = (0..length).map(|_| self.item(element, overrun + 1)).collect();
        let style = self.below(12);
        if style < 4 {
            items.sort();
        }
        match style {
            0 => items.reverse(),
            1 | 2 => {
                for at in 1..length {
                    if let (Term::Int(last), Term::Int(this)) = (&items[at - 1], &items[at]) {
                        items[at] = Term::Int(last.saturating_add(1).max(*this));
                    }
                }
            }
            4 => (0..length / 2).for_each(|at| items[length - 1 - at] = items[at].clone()),
            5 => {
                let period = 1 + self.below(3);
                (period..length).for_each(|at| items[at] = items[at - period].clone());
            }
            _ => {}
        }
        Term::list(items)
    }

    fn item(&mut self, sort: usize, overrun: usize) -> Term {
        let level = self.below(4usize.saturating_sub(overrun));
        self.term(sort, level, overrun)
    }

    fn constant(&mut self, sort: &Sort) -> Term {
        let integers = sort.has_integers();
        let is_numeric = |term: &Term| matches!(term, Term::Int(_) | Term::Big(_) | Term::Float(_));
        let atoms = sort.is_empty() || sort.constants.iter().any(|it| !is_numeric(it));
        let suits = |term: &Term| match term {
            Term::Int(_) => integers || sort.holds(term),
            Term::Atom(_) if sort.columns.is_empty() => atoms,
            _ => sort.holds(term),
        };
        let reused = self.used.choose(self.random).filter(|term| suits(term)).cloned();
        if let Some(reused) = reused.filter(|_| self.chance(self.reuse)) {
            return reused;
        }
        let landmark = self.pick(&self.sorts.landmarks).filter(|term| match term {
            Term::Atom(_) => atoms,
            Term::Int(_) => integers,
            _ => sort.constants.iter().any(|it| is_numeric(it) == is_numeric(term)),
        });
        let column = sort.columns.choose(self.random);
        let is_keyed = sort.columns.iter().any(|column| column.len() >= 8);
        let is_closed = sort.is_structured() && !integers;
        // The leaf of a numeral or a tree is most often the one constant that ends it.
        let is_terminator = sort.is_structured() && sort.constants.len() == 1 && !is_keyed;
        let constant = match self.below(20) {
            _ if is_terminator && self.chance(0.85) => self.pick(&sort.constants),
            0..2 if landmark.is_some() && !is_closed => {
                landmark.map(|term| self.nudged(&term, 0.6))
            }
            2..17 if is_keyed => column.and_then(|column| self.pick(column)),
            2..6 if column.is_some() => column.and_then(|column| self.pick(column)),
            6..15 | 19 if integers => {
                let spread = if self.chance(0.7) { 1 } else { 4 };
                Some(Term::Int(self.below(spread * self.level + 2) as i64))
            }
            6..12 | 19 if atoms && !is_closed && column.is_none() => None,
            19 if atoms && !is_closed => None,
            _ => self.pick(&sort.constants).map(|term| self.nudged(&term, 0.3)),
        };
        let constant =
            constant.unwrap_or_else(|| Term::atom(&format!("c{}", self.below(2 * self.level + 2))));
        self.used.push(constant.clone());
        constant
    }

    /// A number's neighbour, with this probability.
    fn nudged(&mut self, term: &Term, probability: f64) -> Term {
        let step = if self.chance(0.5) { 1 } else { -1 };
        match term {
            Term::Int(value) if self.chance(probability) => Term::Int(value.saturating_add(step)),
            Term::Float(value) if self.chance(probability) => {
                Term::Float(value + step as f64 / 2.0)
            }
            _ => term.clone(),
        }
    }

    fn recall(&mut self, atom: &Term) {
        let leaves = atom.args().iter().flat_map(Term::subterms).filter(|t| t.args().is_empty());
        self.used =
            leaves.filter(|term| **term != Term::NIL && term.is_ground()).cloned().collect();
        self.reuse = 0.5;
    }

    /// The atom with one small change.
    pub fn near(&mut self, atom: &Term) -> Term {
        self.recall(atom);
        let mut args = atom.args().to_vec();
        let (at, other) = (self.below(args.len()), self.below(args.len()));
        let sorts = &self.sorts.sorts;
        match self.below(10) {
            _ if args.is_empty() => {}
            0 if at != other && is_alike(&sorts[at], &args[other]) => {
                args[at] = args[other].clone()
            }
            1 if is_alike(&sorts[at], &args[other]) && is_alike(&sorts[other], &args[at]) => {
                args.swap(at, other);
            }
            _ => args[at] = self.changed(at, &args[at], false),
        }
        Term::compound(self.sorts.target.name.clone(), args)
    }

    /// The atom made a little larger, in ways that often leave a true atom true.
    pub fn grown(&mut self, atom: &Term) -> Term {
        self.recall(atom);
        let mut args = atom.args().to_vec();
        let growing: Vec<usize> = (0..args.len()).filter(|&at| self.sorts.grows(at)).collect();
        let Some(&chosen) = growing.choose(self.random) else { return self.near(atom) };
        match self.sorts.sorts[chosen].element {
            Some(element) if growing.len() > 1 && self.chance(0.6) => {
                let item = self.item(element, 1);
                for at in growing {
                    let Some(mut items) = owned_items(&args[at]) else { continue };
                    if at == chosen || self.chance(0.7) {
                        let place = if self.chance(0.6) { 0 } else { items.len() };
                        items.insert(place, item.clone());
                        args[at] = Term::list(items);
                    }
                }
            }
            _ => args[chosen] = self.changed(chosen, &args[chosen], true),
        }
        Term::compound(self.sorts.target.name.clone(), args)
    }

    /// The atom with one subterm replaced by a constant that no sort has. A list stays a list:
    /// to reject a bad tail, every definition would have to walk to the end.
    pub fn spoiled(&mut self, atom: &Term) -> Term {
        let mut countdown = 2 + self.position(atom.size() as usize - 1);
        let mut is_tail = vec![false];
        atom.rewrite(|term| {
            let is_spared = is_tail.pop() == Some(true);
            let is_cell = matches!(term.parts(), Some(("[|]", [_, _])));
            countdown = countdown.wrapping_sub(1);
            if countdown == 0 && !is_spared {
                return Some(Term::atom("stranger"));
            }
            is_tail.extend((0..term.args().len()).rev().map(|at| is_cell && at == 1));
            None
        })
    }

    fn changed(&mut self, number: usize, term: &Term, grow: bool) -> Term {
        let sorts = self.sorts;
        let sort = &sorts.sorts[number];
        if let (Some(element), Some(items)) = (sort.element, owned_items(term)) {
            return Term::list(self.changed_list(element, items, grow));
        }
        let inner = term.predicate().and_then(|functor| sorts.arguments.get(&functor));
        let Some(inner) = inner.filter(|_| !term.args().is_empty()) else {
            return match term {
                _ if sort.is_structured() && (grow || self.chance(0.5)) => self.term(number, 1, 0),
                Term::Int(_) | Term::Float(_) if self.chance(0.5) => self.nudged(term, 1.0),
                _ => self.constant(sort),
            };
        };
        let mut args = term.args().to_vec();
        let (at, other) = (self.below(args.len()), self.below(args.len()));
        let nests = |at: usize| !sorts.sorts[inner[at]].functors.is_disjoint(&sort.functors);
        match self.below(8) {
            0 if !grow && nests(at) => return args.swap_remove(at),
            1 if !grow && nests(at) && nests(other) => args.swap(at, other),
            2 if nests(at) => args[at] = term.clone(),
            _ => args[at] = self.changed(inner[at], &args[at], grow),
        }
        Term::compound(term.name().expect("it has arguments").clone(), args)
    }

    fn changed_list(&mut self, element: usize, mut items: Vec<Term>, grow: bool) -> Vec<Term> {
        let length = items.len();
        let (at, gap) = (self.position(length), self.position(length + 1));
        match self.below(if grow { 4 } else { 13 }) {
            _ if length == 0 => items.push(self.item(element, 1)),
            0 => items.insert(gap, self.item(element, 1)),
            1 => items.insert(gap, self.nudged(&items[gap.min(length - 1)], 0.6)),
            2 => items.insert(at + self.below(2), self.nudged(&items[at], 0.6)),
            3 => {
                let (item, gap) = (self.item(element, 1), gap.min(length - gap));
                items.insert(length - gap, item.clone());
                items.insert(gap, item);
            }
            4 | 5 => drop(items.remove(at)),
            6 | 7 => items.swap(at, if at + 1 < length { at + 1 } else { at.saturating_sub(1) }),
            8 => items.swap(at, self.below(length)),
            9 => items[at] = items[self.position(length)].clone(),
            10 if self.chance(0.5) => items.reverse(),
            10 => items.rotate_left(1),
            _ => items[at] = self.changed(element, &items[at], false),
        }
        items
    }
}

fn owned_items(term: &Term) -> Option<Vec<Term>> {
    Some(term.list_items()?.into_iter().cloned().collect())
}

/// Whether the term could be of the sort, going by its outside.
fn is_alike(sort: &Sort, term: &Term) -> bool {
    match term {
        _ if term.list_items().is_some() => sort.element.is_some(),
        Term::Int(_) => sort.has_integers(),
        Term::Compound(_) => term.predicate().is_some_and(|it| sort.functors.contains(&it)),
        _ => sort.holds(term),
    }
}
