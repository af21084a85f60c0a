//! A language of programs, with a measure of their length.

use std::sync::{Arc, OnceLock};

use ulearn_task::Prior;

use crate::alphabet::AlphabetGrammar;
use crate::graph::Graph;
use crate::modes::ModeGrammar;
use crate::{Alphabet, Count, Modes, Set, Symbol};

/// What a program's length counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Occurrences of predicates, function symbols, constants and variables, as in the paper.
    #[default]
    Symbols,
    /// Heads and body literals.
    Literals,
}

/// How long a program is, and so how early it is listed and how likely it is under a prior.
#[derive(Clone, Debug, Default)]
pub struct Metric {
    /// The unit of length.
    pub measure: Measure,
    /// A predicate in a body counts as its cost, where any other would count as 1.
    pub prior: Prior,
}

impl From<Measure> for Metric {
    fn from(measure: Measure) -> Metric {
        Metric { measure, prior: Prior::default() }
    }
}

impl Metric {
    pub(crate) fn length(&self, symbol: &Symbol) -> usize {
        let argument = usize::from(self.measure == Measure::Symbols);
        match symbol {
            Symbol::Head(_) => 1,
            Symbol::Goal(goal) => self.prior.cost(goal) as usize,
            Symbol::Inner(goal) => argument + self.prior.cost(goal) as usize - 1,
            Symbol::Function(_) | Symbol::Variable(_) => argument,
        }
    }
}

/// Why a language, or one length of it, cannot be enumerated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LanguageError {
    /// No clause could have a head.
    #[error("the language has no predicate that a program could define")]
    NoPredicate,
    /// Terms could nest without adding to the length.
    #[error(
        "with a function symbol that takes arguments, infinitely many programs have the same \
         number of literals; measure length in symbols, or declare modes"
    )]
    Infinite,
    /// The cap on variables is past [`Language::MOST_VARIABLES`].
    #[error("a clause may have at most {} variables", Language::MOST_VARIABLES)]
    TooManyVariables,
    /// The length is past [`Language::LONGEST`].
    #[error("programs can be counted, listed and drawn up to length {}", Language::LONGEST)]
    TooLong,
    /// The graph of programs would not fit.
    #[error(
        "counting the programs of length {0} needs over {limit} states; \
         allow fewer variables or a shorter length",
        limit = Graph::MOST_NODES
    )]
    TooManyStates(usize),
    /// The block is past [`Enumeration::LAST_BLOCK`](crate::Enumeration::LAST_BLOCK).
    #[error("the polynomial enumeration goes up to E_{}", crate::Enumeration::LAST_BLOCK)]
    TooManyBlocks,
}

/// A set of programs, each with a length. Clones are cheap, and share the work done so far.
#[derive(Clone, Debug)]
pub struct Language(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    clauses: Clauses,
    symbols: Arc<[Symbol]>,
    metric: Metric,
    by_length: Box<[OnceLock<Result<Set, LanguageError>>]>,
}

#[derive(Debug)]
enum Clauses {
    Alphabet(AlphabetGrammar),
    Modes(ModeGrammar),
}

impl Language {
    /// The greatest length of a program.
    pub const LONGEST: usize = 300;
    /// The greatest cap on the variables in a clause.
    pub const MOST_VARIABLES: usize = 1000;

    /// Every program over an alphabet.
    pub fn of_alphabet(alphabet: &Alphabet, metric: Metric) -> Result<Language, LanguageError> {
        let nests = alphabet.functions.iter().any(|function| function.arity > 0);
        let mut predicates = alphabet.predicates.union(&alphabet.background);
        if alphabet.predicates.is_empty() {
            return Err(LanguageError::NoPredicate);
        }
        if metric.measure == Measure::Literals && nests && predicates.any(|p| p.arity > 0) {
            return Err(LanguageError::Infinite);
        }
        if alphabet.variables > Language::MOST_VARIABLES {
            return Err(LanguageError::TooManyVariables);
        }
        let (grammar, symbols) = AlphabetGrammar::new(alphabet);
        Ok(Language::new(Clauses::Alphabet(grammar), symbols, metric))
    }

    /// The ground atoms of the predicates that a program may define, each as a program of one fact.
    pub fn of_ground_atoms(alphabet: &Alphabet) -> Language {
        let (mut grammar, symbols) =
            AlphabetGrammar::new(&Alphabet { variables: 0, ..alphabet.clone() });
        grammar.lone_fact = true;
        Language::new(Clauses::Alphabet(grammar), symbols, Metric::default())
    }

    /// Every program whose clauses obey the modes.
    pub fn of_modes(modes: &Modes, metric: Metric) -> Result<Language, LanguageError> {
        if modes.bias.heads.is_empty() {
            return Err(LanguageError::NoPredicate);
        }
        if modes.variables > Language::MOST_VARIABLES {
            return Err(LanguageError::TooManyVariables);
        }
        let (grammar, symbols) = ModeGrammar::new(modes);
        Ok(Language::new(Clauses::Modes(grammar), symbols, metric))
    }

    fn new(clauses: Clauses, symbols: Vec<Symbol>, metric: Metric) -> Language {
        let by_length = (0..=Language::LONGEST).map(|_| OnceLock::new()).collect();
        Language(Arc::new(Shared { clauses, symbols: symbols.into(), metric, by_length }))
    }

    /// The symbols, in the order that [`Spelling::letters`](crate::Spelling::letters) refers to.
    pub fn symbols(&self) -> &[Symbol] {
        &self.0.symbols
    }

    /// The unit of length.
    pub fn measure(&self) -> Measure {
        self.0.metric.measure
    }

    /// All the programs of one length. A program has at least one clause.
    pub fn programs(&self, length: usize) -> Result<Set, LanguageError> {
        let slot = self.0.by_length.get(length).ok_or(LanguageError::TooLong)?;
        let build = || {
            let (graph, roots) = self.graph(&[length])?;
            Ok(Set::whole(Arc::new(graph), roots[0], length))
        };
        slot.get_or_init(build).clone()
    }

    /// The number of programs of each length from 1 to `longest`, in one pass.
    pub fn counts(&self, longest: usize) -> Result<Vec<Count>, LanguageError> {
        if longest > Language::LONGEST {
            return Err(LanguageError::TooLong);
        }
        let (graph, roots) = self.graph(&Vec::from_iter(1..=longest))?;
        Ok(roots.into_iter().map(|root| graph.count(root).clone()).collect())
    }

    fn graph(&self, lengths: &[usize]) -> Result<(Graph, Vec<u32>), LanguageError> {
        let Shared { clauses, symbols, metric, .. } = &*self.0;
        match clauses {
            Clauses::Alphabet(grammar) => Graph::build(grammar, symbols, metric, lengths),
            Clauses::Modes(grammar) => Graph::build(grammar, symbols, metric, lengths),
        }
    }
}
