//! The paper's language: every definite clause over a finite alphabet.

use std::collections::BTreeSet;
use std::ops::Range;

use ulearn_syntax::{Predicate, Term, Var};

use crate::grammar::{Grammar, Move};
use crate::{Function, Symbol};

/// The symbols that programs may use. The sets are ordered, so the order of listing does not
/// depend on how an alphabet was put together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    /// Predicates that a program may define and call.
    pub predicates: BTreeSet<Predicate>,
    /// Predicates that it may only call.
    pub background: BTreeSet<Predicate>,
    /// Function symbols and constants.
    pub functions: BTreeSet<Function>,
    /// The most variables in one clause. Without a cap, |E_i| would outgrow every β^i.
    pub variables: usize,
}

impl Alphabet {
    /// An alphabet with only variables so far.
    pub fn new(variables: usize) -> Alphabet {
        let (predicates, background, functions) = Default::default();
        Alphabet { predicates, background, functions, variables }
    }

    /// Adds the function symbols and constants in a literal's arguments.
    pub fn add_functions_of(&mut self, literal: &Term) {
        self.functions.extend(literal.subterms().skip(1).filter_map(Function::of));
    }
}

/// Letters are laid out as variables, function symbols, heads, goals.
#[derive(Debug)]
pub(crate) struct AlphabetGrammar {
    variables: u32,
    functions: Vec<Run>,
    heads: Vec<Run>,
    goals: Vec<Run>,
    /// Whether a program is just one fact.
    pub lone_fact: bool,
}

/// Consecutive letters of one arity.
#[derive(Debug)]
struct Run {
    letters: Range<u32>,
    arity: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum State {
    Start,
    /// `holes` terms are still to be written in this literal, and `used` variables have appeared.
    Clause {
        holes: usize,
        used: u32,
    },
}

impl AlphabetGrammar {
    pub fn new(alphabet: &Alphabet) -> (AlphabetGrammar, Vec<Symbol>) {
        let variables = alphabet.variables as u32;
        let mut symbols: Vec<Symbol> = (0..variables).map(|v| Symbol::Variable(Var(v))).collect();
        let mut add = |new: Vec<Symbol>| {
            // Predicates stand alone, since each may have a cost of its own.
            let alike =
                |a: &Symbol, b: &Symbol| matches!(a, Symbol::Function(_)) && a.arity() == b.arity();
            let runs = new.chunk_by(alike).map(|run| {
                let first = symbols.len() as u32;
                symbols.extend_from_slice(run);
                Run { letters: first..symbols.len() as u32, arity: run[0].arity() }
            });
            runs.collect()
        };
        let callable = alphabet.predicates.union(&alphabet.background);
        let grammar = AlphabetGrammar {
            variables,
            lone_fact: false,
            functions: add(alphabet.functions.iter().cloned().map(Symbol::Function).collect()),
            heads: add(alphabet.predicates.iter().cloned().map(Symbol::Head).collect()),
            goals: add(callable.cloned().map(Symbol::Goal).collect()),
        };
        (grammar, symbols)
    }
}

impl Grammar for AlphabetGrammar {
    type State = State;

    fn start(&self) -> State {
        State::Start
    }

    fn is_complete(&self, state: &State) -> bool {
        matches!(state, State::Clause { holes: 0, .. })
    }

    fn repeats(&self) -> bool {
        !self.lone_fact
    }

    fn symbols_owed(&self, state: &State) -> usize {
        match state {
            State::Start => 1,
            State::Clause { holes, .. } => *holes,
        }
    }

    fn moves(&self, state: &State) -> Vec<Move<State>> {
        let to = |letters, holes, used| Move { letters, next: State::Clause { holes, used } };
        let open = |runs: &[Run], holes: usize, used| -> Vec<_> {
            let holes = |run: &Run| holes.saturating_add(run.arity);
            runs.iter().map(|run| to(run.letters.clone(), holes(run), used)).collect()
        };
        match *state {
            State::Start => open(&self.heads, 0, 0),
            State::Clause { holes: 0, .. } if self.lone_fact => Vec::new(),
            State::Clause { holes: 0, used } => open(&self.goals, 0, used),
            State::Clause { holes, used } => {
                let old = (used > 0).then(|| to(0..used, holes - 1, used));
                let new = (used < self.variables).then(|| to(used..used + 1, holes - 1, used + 1));
                old.into_iter().chain(new).chain(open(&self.functions, holes - 1, used)).collect()
            }
        }
    }
}
