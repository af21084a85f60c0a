//! The hypotheses (r, p_c) open to a learner, which are also the targets open to a teacher.

use std::collections::BTreeSet;

use ulearn_enumerator::{Enumeration, Language, Symbol};
use ulearn_resolver::{Bound, Program};
use ulearn_syntax::{Clause, Predicate};

use super::{Design, Figure, Horizon, StreamError};

/// A language, a background and a figure.
#[derive(Clone)]
pub struct Space {
    /// The sets E_i.
    pub enumeration: Enumeration,
    /// The algorithm that suits the family and the background.
    pub figure: Figure,
    degree: u32,
    horizon: Horizon,
    /// The background, in which a target predicate that r leaves out fails.
    background: Program,
    /// The background's own clauses for the target predicates, which r extends.
    given: Vec<Clause>,
}

impl Space {
    /// The hypotheses in this language over this background.
    pub fn new(background: &Program, language: Language, design: &Design) -> Space {
        let clauses = background.predicates().flat_map(|p| Vec::from_iter(background.clauses(&p)));
        let size_b = clauses.map(|clause| clause.size()).sum();
        let targets = Vec::from_iter(targets(&language).into_iter().cloned());
        let own = background.predicates().filter(|predicate| targets.contains(predicate));
        Space {
            figure: Figure::new(design, size_b),
            enumeration: Enumeration { language, family: design.family },
            degree: design.degree,
            horizon: design.horizon,
            given: own.flat_map(|p| Vec::from_iter(background.clauses(&p))).collect(),
            background: background.declaring(&targets),
        }
    }

    /// The i of the last E_i looked in after m examples.
    pub fn horizon(&self, m: usize) -> usize {
        match self.horizon {
            Horizon::Paper => self.figure.horizon(m),
            Horizon::Fixed(i) => i,
            Horizon::None => usize::MAX,
        }
    }

    /// p_c.
    pub fn bound(&self, coefficient: u64) -> Bound {
        Bound { coefficient, degree: self.degree }
    }

    /// The complete definitions of the target predicates: the background's clauses, then r.
    pub fn definitions(&self, mut r: Vec<Clause>) -> Vec<Clause> {
        r.splice(..0, self.given.iter().cloned());
        r
    }

    /// The background with these definitions of the target predicates.
    pub fn program(&self, definitions: &[Clause]) -> Result<Program, StreamError> {
        Ok(self.background.with_theory(definitions)?)
    }

    /// Whether every proof uses the clauses of r and nothing else.
    pub(super) fn is_closed(&self) -> bool {
        let language = &self.enumeration.language;
        let targets = targets(language);
        let calls_out = |symbol: &Symbol| matches!(symbol, Symbol::Goal(p) if !targets.contains(p));
        self.given.is_empty() && !language.symbols().iter().any(calls_out)
    }
}

fn targets(language: &Language) -> BTreeSet<&Predicate> {
    let heads = language.symbols().iter().filter_map(|symbol| match symbol {
        Symbol::Head(predicate) => Some(predicate),
        _ => None,
    });
    heads.collect()
}
