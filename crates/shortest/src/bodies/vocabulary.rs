//! What clauses may be made of.

use super::VarSet;

/// A type, by number.
pub type Kind = u32;

/// How a relation may be used in a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The type of each place.
    pub kinds: Vec<Kind>,
    /// The places whose variables must have been bound.
    pub inputs: VarSet,
    /// Whether it may be called with no variable bound.
    pub floats: bool,
    /// Whether its answers may depend on which places are bound, as with a cut or `var/1`. Two
    /// orders of a body are then different clauses unless they call it in the same way.
    pub sensitive: bool,
    /// Whether it calls a predicate that is being learned.
    pub learned: bool,
    /// The places that, once bound, leave it few answers. Calls that have none of them bound stand
    /// late in a canonical body, where little can follow them.
    pub selective: VarSet,
    /// What it adds to the length of a clause: at least 1.
    pub cost: usize,
}

/// The limits on one clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most variables, the head's included.
    pub max_vars: usize,
    /// The most body literals.
    pub max_body: usize,
    /// Whether a body variable may occur in just one literal.
    pub singletons: bool,
    /// Whether a body may be empty.
    pub facts: bool,
    /// Whether a literal may have the same variable twice.
    pub repeats: bool,
    /// The types of which a clause has exactly one variable.
    pub unique: Vec<Kind>,
}

/// The relations and limits that all clauses share.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    /// Each relation's shape. Where a body can run in several orders, the canonical one calls
    /// relations with lower numbers first.
    pub shapes: Vec<Shape>,
    /// The limits.
    pub limits: Limits,
}

impl Vocabulary {
    /// A length that no clause exceeds.
    pub fn longest(&self) -> usize {
        1 + self.limits.max_body * self.shapes.iter().map(|shape| shape.cost).max().unwrap_or(1)
    }
}

/// A clause's head, whose variables are numbered from zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// The type of each variable.
    pub kinds: Vec<Kind>,
    /// The variables that are bound at the call.
    pub inputs: VarSet,
    /// The variables that must occur in the body.
    pub required: VarSet,
    /// The relations that the body may use, in rising order.
    pub relations: Vec<usize>,
}

impl Head {
    /// All of its variables.
    pub fn vars(&self) -> VarSet {
        ((1u64 << self.kinds.len()) - 1) as VarSet
    }
}
