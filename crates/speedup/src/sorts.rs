//! The kinds of term that a predicate's arguments hold, read off sample goals and the program.

use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Predicate, Term};

/// The terms seen in one place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sort {
    /// The constants of the samples.
    pub constants: IndexSet<Term>,
    /// The program's columns that share a constant or a functor with it. They are kept apart so
    /// that a table of a few exceptions is drawn from as often as a large one.
    pub columns: Vec<IndexSet<Term>>,
    /// The sort of its elements, if it has lists.
    pub element: Option<usize>,
    pub functors: IndexSet<Predicate>,
}

impl Sort {
    pub fn has_constants(&self) -> bool {
        !self.constants.is_empty() || !self.columns.is_empty()
    }

    pub fn has_integers(&self) -> bool {
        self.constants.iter().any(|constant| matches!(constant, Term::Int(_)))
    }

    pub fn is_structured(&self) -> bool {
        self.element.is_some() || !self.functors.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_constants() && !self.is_structured()
    }

    pub fn holds(&self, constant: &Term) -> bool {
        self.constants.contains(constant) || self.columns.iter().any(|it| it.contains(constant))
    }
}

/// A regular tree grammar. Sort `k` is that of the target's argument `k`.
#[derive(Clone, Debug)]
pub(crate) struct Sorts {
    pub target: Predicate,
    pub sorts: Vec<Sort>,
    /// The sorts of each functor's arguments.
    pub arguments: IndexMap<Predicate, Vec<usize>>,
    /// The constants that the rules mention, where their behaviour is likely to change.
    pub landmarks: IndexSet<Term>,
}

fn is_list(term: &Term) -> bool {
    *term == Term::NIL || (term.name() == Some(&Atom::CONS) && term.args().len() == 2)
}

fn is_constant(term: &Term) -> bool {
    !matches!(term, Term::Var(_) | Term::Compound(_)) && *term != Term::NIL
}

impl Sorts {
    /// The sorts of these atoms of `target`, widened by what its definition can tell apart.
    pub fn new(program: &Program, target: &Predicate, atoms: &[Term]) -> Sorts {
        let mut sorts = Sorts {
            target: target.clone(),
            sorts: vec![Sort::default(); target.arity],
            arguments: IndexMap::new(),
            landmarks: IndexSet::new(),
        };
        let heads: Vec<Term> = program.clauses(target).map(|clause| clause.head).collect();
        for atom in atoms.iter().chain(&heads) {
            atom.args().iter().enumerate().for_each(|(sort, arg)| sorts.observe(sort, arg));
        }
        for predicate in &program.reach(&target.open_goal()).predicates {
            let mut columns = vec![IndexSet::new(); predicate.arity];
            for clause in program.clauses(predicate) {
                for (column, arg) in columns.iter_mut().zip(clause.head.args()) {
                    column.insert(arg.clone());
                }
                if program.facts(predicate).is_none() {
                    let args = clause.literals().flat_map(Term::args).flat_map(Term::subterms);
                    sorts.landmarks.extend(args.filter(|term| is_constant(term)).cloned());
                }
            }
            columns.iter().for_each(|column| sorts.widen(column));
        }
        sorts.pool_recursive();
        sorts
    }

    fn fresh(&mut self) -> usize {
        self.sorts.push(Sort::default());
        self.sorts.len() - 1
    }

    fn observe(&mut self, sort: usize, term: &Term) {
        let mut pending = vec![(sort, term)];
        while let Some((sort, term)) = pending.pop() {
            if is_list(term) {
                let element = self.sorts[sort].element.unwrap_or_else(|| self.fresh());
                self.sorts[sort].element = Some(element);
                pending.extend([element, sort].into_iter().zip(term.args()));
            } else if is_constant(term) {
                self.sorts[sort].constants.insert(term.clone());
            } else if let Some(functor) = term.predicate() {
                if !self.arguments.contains_key(&functor) {
                    let sorts = (0..functor.arity).map(|_| self.fresh()).collect();
                    self.arguments.insert(functor.clone(), sorts);
                }
                pending.extend(self.arguments[&functor].iter().copied().zip(term.args()));
                self.sorts[sort].functors.insert(functor);
            }
        }
    }

    /// Adds a column of clause heads to each sort that it has something in common with.
    fn widen(&mut self, column: &IndexSet<Term>) {
        let constants: IndexSet<Term> = column.iter().filter(|t| is_constant(t)).cloned().collect();
        let compounds = || column.iter().filter(|t| matches!(t, Term::Compound(_)) && !is_list(t));
        let functors: IndexSet<Predicate> = compounds().filter_map(Term::predicate).collect();
        for number in 0..self.sorts.len() {
            let sort = &mut self.sorts[number];
            let shares_functor = !sort.functors.is_disjoint(&functors);
            if (shares_functor || constants.iter().any(|constant| sort.holds(constant)))
                && !constants.is_empty()
                && !sort.columns.contains(&constants)
            {
                sort.columns.push(constants.clone());
            }
            if shares_functor {
                compounds().for_each(|term| self.observe(number, term));
            }
        }
    }

    /// The subtrees of a tree are trees. So a functor's argument that has been seen to hold that
    /// functor, or nothing at all, is pooled with the sorts in which the functor occurs.
    fn pool_recursive(&mut self) {
        for _ in 0..2 {
            for outer in 0..self.sorts.len() {
                for functor in self.sorts[outer].functors.clone() {
                    for inner in self.arguments[&functor].clone() {
                        let (a, b) = (&self.sorts[outer], &self.sorts[inner]);
                        let alike = !a.functors.is_disjoint(&b.functors)
                            || b.constants.iter().any(|c| c.name().is_some() && a.holds(c));
                        if alike || b.is_empty() {
                            let mut pooled = a.clone();
                            pooled.constants.extend(b.constants.iter().cloned());
                            pooled.functors.extend(b.functors.iter().cloned());
                            pooled.element = a.element.or(b.element);
                            self.sorts[inner] = pooled.clone();
                            self.sorts[outer] = pooled;
                        }
                    }
                }
            }
        }
    }

    /// Whether the sort has terms of any size.
    pub fn grows(&self, sort: usize) -> bool {
        let inner = |sort: usize| {
            self.sorts[sort].functors.iter().flat_map(|functor| &self.arguments[functor]).copied()
        };
        let mut reached = IndexSet::from([sort]);
        let mut next = 0;
        while let Some(&at) = reached.get_index(next) {
            let sort = &self.sorts[at];
            let nests = inner(at).any(|it| !self.sorts[it].functors.is_disjoint(&sort.functors));
            if sort.element.is_some() || nests {
                return true;
            }
            reached.extend(inner(at));
            next += 1;
        }
        false
    }

    /// Whether an argument is an integer that is no key of a table, and so may be a count.
    pub fn is_counter(&self, argument: usize) -> bool {
        let sort = &self.sorts[argument];
        sort.has_integers() && sort.columns.iter().all(|column| column.len() < 8)
    }
}

/// The length of the goal's longest list, or the nodes of its largest tree.
pub(crate) fn extent(goal: &Term) -> usize {
    let of_argument = |arg: &Term| match arg.list_items() {
        Some(items) => items.len(),
        None => arg.subterms().filter(|term| matches!(term, Term::Compound(_))).count(),
    };
    goal.args().iter().map(of_argument).max().unwrap_or(0)
}
