//! Mode declarations: the shapes that the literals of a learned clause may take.

use std::fmt;
use std::num::NonZeroUsize;

use ulearn_syntax::{Predicate, Term};

use crate::Location;

/// How many answers of one call go into a bottom clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recall {
    /// Every answer, written `*`.
    All,
    /// The first few.
    AtMost(NonZeroUsize),
}

impl Recall {
    /// The number of answers, with `usize::MAX` for all of them.
    pub fn limit(self) -> usize {
        match self {
            Recall::All => usize::MAX,
            Recall::AtMost(limit) => limit.get(),
        }
    }
}

/// What stands in a place of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// `+type`: a variable that is bound before the call.
    Input,
    /// `-type`: a variable that the call may bind.
    Output,
    /// `#type`: a constant.
    Constant,
}

impl Role {
    /// The prefix operator that marks it.
    pub fn sign(self) -> &'static str {
        match self {
            Role::Input => "+",
            Role::Output => "-",
            Role::Constant => "#",
        }
    }
}

/// One marked position in a mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// What stands there.
    pub role: Role,
    /// The type: a label, unless it is among [`Bias::called_types`](crate::Bias::called_types).
    pub kind: Term,
}

impl Place {
    fn from_term(term: &Term) -> Option<Place> {
        let (role, kind) = match term.parts()? {
            ("+", [kind]) => (Role::Input, kind),
            ("-", [kind]) => (Role::Output, kind),
            ("#", [kind]) => (Role::Constant, kind),
            _ => return None,
        };
        Some(Place { role, kind: kind.clone() })
    }
}

/// A `modeh` or `modeb` declaration.
#[derive(Clone, Debug)]
pub struct Mode {
    /// How many answers saturation takes from one call.
    pub recall: Recall,
    /// The literal, with `Var(k)` standing for place `k`. It has no other variables.
    pub template: Term,
    /// The places, from left to right.
    pub places: Vec<Place>,
    /// Where it was declared.
    pub origin: Option<Location>,
}

impl Mode {
    /// The mode with this scheme, such as `parent(+person, -person)`. Gives nothing if the scheme
    /// has variables or is not a literal.
    pub fn new(recall: Recall, scheme: &Term) -> Option<Mode> {
        let mut places = Vec::new();
        let template = scheme.rewrite(|term| {
            places.push(Place::from_term(term)?);
            Some(Term::var(places.len() as u32 - 1))
        });
        let valid = scheme.is_ground() && template.name().is_some();
        valid.then_some(Mode { recall, template, places, origin: None })
    }

    /// The literal as it was declared, with its signs and types.
    pub fn scheme(&self) -> Term {
        self.template.substitute(|var| {
            let place = &self.places[var.index()];
            Term::compound(place.role.sign(), [place.kind.clone()])
        })
    }

    /// The predicate of the literal, which is `not/1` or `\+/1` if it is negated.
    pub fn predicate(&self) -> Predicate {
        self.template.predicate().expect("a mode's template is callable")
    }

    /// The predicate that the literal calls, looking through negation.
    pub fn callee(&self) -> Predicate {
        let mut goal = &self.template;
        while let Some(("not" | "\\+", [inner])) = goal.parts() {
            goal = inner;
        }
        goal.predicate().unwrap_or_else(|| self.predicate())
    }

    /// The goals that the literal runs: itself, or those inside it if it is `\+`, `once/1` or the like.
    pub fn goals(&self) -> impl Iterator<Item = &Term> {
        crate::goals::leaves(&self.template)
    }

    /// What stands in each place of `atom`, if it has this mode's shape.
    pub fn fillers<'a>(&self, atom: &'a Term) -> Option<Vec<&'a Term>> {
        if self.is_flat() {
            return self.has_predicate_of(atom).then(|| atom.args().iter().collect());
        }
        let mut fillers = Vec::with_capacity(self.places.len());
        let mut pending = vec![(&self.template, atom)];
        while let Some((pattern, term)) = pending.pop() {
            match pattern {
                Term::Var(_) => fillers.push(term),
                Term::Compound(_) if pattern.predicate() == term.predicate() => {
                    pending.extend(pattern.args().iter().zip(term.args()).rev());
                }
                _ if pattern == term => {}
                _ => return None,
            }
        }
        Some(fillers)
    }

    /// Whether `atom` has this mode's shape.
    pub fn matches(&self, atom: &Term) -> bool {
        self.has_predicate_of(atom) && (self.is_flat() || self.fillers(atom).is_some())
    }

    fn has_predicate_of(&self, atom: &Term) -> bool {
        atom.name() == self.template.name() && atom.args().len() == self.template.args().len()
    }

    /// Whether it is a predicate with a place for each argument.
    fn is_flat(&self) -> bool {
        let is_place = |arg| matches!(arg, &Term::Var(_));
        self.template.name().is_some() && self.template.args().iter().all(is_place)
    }

    /// The types of the places that have this role.
    pub fn kinds(&self, role: Role) -> impl Iterator<Item = &Term> + Clone {
        self.places.iter().filter(move |place| place.role == role).map(|place| &place.kind)
    }
}

/// Modes are equal if they allow the same literals, wherever they were declared.
impl PartialEq for Mode {
    fn eq(&self, other: &Mode) -> bool {
        (self.recall, &self.template, &self.places)
            == (other.recall, &other.template, &other.places)
    }
}

/// Writes the scheme, such as `parent(+person,-person)`.
impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::dialect::show(&self.scheme()))
    }
}
