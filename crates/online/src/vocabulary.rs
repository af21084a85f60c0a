//! The language of a task: its modes, or else the symbols of its background and examples.

use std::collections::{BTreeMap, BTreeSet};

use ulearn_enumerator::{Alphabet, Function, Language, LanguageError, Measure, Metric, Modes};
use ulearn_resolver::Program;
use ulearn_syntax::{Predicate, Term};
use ulearn_task::{Bias, Mode, Prior, Role};

/// What the user has fixed about a language. The rest is read off the task.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The predicates of an alphabet. A program may define those that the background does not.
    pub predicates: Option<Vec<Predicate>>,
    /// More predicates, such as built-ins, that a program may only call.
    pub calls: Vec<Predicate>,
    /// The function symbols and constants of an alphabet.
    pub functions: Option<Vec<Function>>,
    /// The most variables in one clause.
    pub variables: usize,
    /// The unit of length.
    pub measure: Measure,
}

impl Default for Choices {
    fn default() -> Choices {
        let (predicates, calls, functions, measure) = Default::default();
        Choices { predicates, calls, functions, variables: 5, measure }
    }
}

/// A language that grows as examples bring new symbols.
#[derive(Clone)]
pub struct Vocabulary<'a> {
    choices: Choices,
    prior: &'a Prior,
    words: Words<'a>,
}

#[derive(Clone)]
enum Words<'a> {
    Alphabet(Alphabet),
    Modes(Modes<'a>),
}

impl<'a> Vocabulary<'a> {
    /// The language before any example. Modes apply unless part of an alphabet has been chosen.
    pub fn new(background: &Program, bias: &'a Bias, choices: Choices) -> Vocabulary<'a> {
        let chosen = choices.predicates.is_some() || choices.functions.is_some();
        let words = if bias.heads.is_empty() || chosen || !choices.calls.is_empty() {
            Words::Alphabet(alphabet(background, &choices))
        } else {
            let constants = constants(background, bias);
            Words::Modes(Modes { bias, constants, variables: choices.variables })
        };
        Vocabulary { choices, prior: &bias.prior, words }
    }

    /// Takes in the symbols of an example, and says whether the language has changed.
    pub fn notice(&mut self, atom: &Term) -> bool {
        let target = atom.predicate().filter(|predicate| self.may_define(predicate));
        let mut changed = false;
        match &mut self.words {
            Words::Alphabet(alphabet) => {
                changed |= target.is_some_and(|target| alphabet.predicates.insert(target));
                if self.choices.functions.is_none() {
                    let before = alphabet.functions.len();
                    alphabet.add_functions_of(atom);
                    changed |= alphabet.functions.len() > before;
                }
            }
            Words::Modes(Modes { bias, constants, .. }) => {
                for (role, kind, term) in bias.heads.iter().flat_map(|mode| fillers(mode, atom)) {
                    changed |= role == Role::Constant
                        && constants.entry(kind.clone()).or_default().insert(term.clone());
                }
            }
        }
        changed
    }

    /// Whether programs may have clauses for a predicate, once there is an example of it.
    pub fn may_define(&self, predicate: &Predicate) -> bool {
        match &self.words {
            Words::Alphabet(_) => {
                self.choices.predicates.as_ref().is_none_or(|all| all.contains(predicate))
            }
            Words::Modes(modes) => {
                modes.bias.heads.iter().any(|mode| mode.predicate() == *predicate)
            }
        }
    }

    /// The language so far.
    pub fn language(&self) -> Result<Language, LanguageError> {
        let metric = Metric { measure: self.choices.measure, prior: self.prior.clone() };
        match &self.words {
            Words::Alphabet(alphabet) => Language::of_alphabet(alphabet, metric),
            Words::Modes(modes) => Language::of_modes(modes, metric),
        }
    }

    /// The variables that the most general head needs.
    pub fn widest_head(&self) -> usize {
        let places = |mode: &Mode| mode.places.len() - mode.kinds(Role::Constant).count();
        let widest = match &self.words {
            Words::Alphabet(alphabet) => alphabet.predicates.iter().map(|p| p.arity).max(),
            Words::Modes(modes) => modes.bias.heads.iter().map(places).max(),
        };
        widest.unwrap_or(0)
    }

    /// The alphabet so far, unless the language is declared by modes.
    pub fn alphabet(&self) -> Option<&Alphabet> {
        match &self.words {
            Words::Alphabet(alphabet) => Some(alphabet),
            Words::Modes(_) => None,
        }
    }
}

fn alphabet(background: &Program, choices: &Choices) -> Alphabet {
    let mut alphabet = Alphabet::new(choices.variables);
    let defined: BTreeSet<Predicate> = background.predicates().collect();
    match &choices.predicates {
        Some(chosen) => {
            (alphabet.background, alphabet.predicates) =
                chosen.iter().cloned().partition(|predicate| defined.contains(predicate));
        }
        None => alphabet.background = defined,
    }
    match &choices.functions {
        Some(chosen) => alphabet.functions.extend(chosen.iter().cloned()),
        // Bodies are left out: their operators and arithmetic are code, not data.
        None => (alphabet.background.clone().iter().flat_map(|p| background.clauses(p)))
            .for_each(|clause| alphabet.add_functions_of(&clause.head)),
    }
    alphabet.background.extend(choices.calls.iter().cloned());
    alphabet
}

/// The constants of each type: those that the background has in the type's `#` places or lists in
/// a predicate named after it, or failing those, any that it has in a place of that type.
fn constants(background: &Program, bias: &Bias) -> BTreeMap<Term, BTreeSet<Term>> {
    let (mut marked, mut any) =
        <(BTreeMap<Term, BTreeSet<Term>>, BTreeMap<_, BTreeSet<_>>)>::default();
    let modes = || bias.heads.iter().chain(&bias.bodies);
    let kinds: BTreeSet<&Term> = modes().flat_map(|mode| mode.kinds(Role::Constant)).collect();
    for mode in modes() {
        for clause in background.clauses(&mode.predicate()) {
            for (role, kind, term) in fillers(mode, &clause.head).filter(|f| kinds.contains(f.1)) {
                let found = if role == Role::Constant { &mut marked } else { &mut any };
                found.entry(kind.clone()).or_default().insert(term.clone());
            }
        }
    }
    for (kind, name) in kinds.iter().filter_map(|&kind| Some((kind, kind.name()?))) {
        for clause in background.clauses(&Predicate::new(name.clone(), 1)) {
            if clause.head.is_ground() {
                marked.entry(kind.clone()).or_default().insert(clause.head.args()[0].clone());
            }
        }
    }
    any.extend(marked);
    any
}

/// The ground terms in the places of a literal that has this mode's shape, with role and type.
fn fillers<'t>(
    mode: &'t Mode,
    literal: &'t Term,
) -> impl Iterator<Item = (Role, &'t Term, &'t Term)> {
    let filled = mode.places.iter().zip(mode.fillers(literal).unwrap_or_default());
    filled.filter(|(_, term)| term.is_ground()).map(|(place, term)| (place.role, &place.kind, term))
}
