//! Literals whose arguments are all variables, and sets of variables.

/// The most places that a literal can have.
pub const MAX_ARITY: usize = 15;

/// The most variables that a clause can have.
pub const MAX_VARS: usize = 32;

/// A set of variables or of places, a bit for each.
pub type VarSet = u32;

/// The members of a set, in rising order.
pub fn members(set: VarSet) -> impl Iterator<Item = u8> {
    ulearn_coverage::ones(set.into()).map(|var| var as u8)
}

/// A relation applied to variables. Literals are ordered by relation, then by arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    relation: u32,
    args: [u8; MAX_ARITY],
    arity: u8,
    vars: VarSet,
}

impl Literal {
    /// The relation with this number, on these variables.
    pub fn new(relation: usize, args: &[u8]) -> Literal {
        let mut padded = [0; MAX_ARITY];
        padded[..args.len()].copy_from_slice(args);
        let vars = args.iter().fold(0, |set, var| set | 1 << var);
        Literal { relation: relation as u32, args: padded, arity: args.len() as u8, vars }
    }

    /// The number of its relation.
    #[inline]
    pub fn relation(&self) -> usize {
        self.relation as usize
    }

    /// The variable in each place.
    #[inline]
    pub fn args(&self) -> &[u8] {
        &self.args[..self.arity as usize]
    }

    /// Its variables.
    #[inline]
    pub fn vars(&self) -> VarSet {
        self.vars
    }

    /// The places that hold one of `vars`.
    #[inline]
    pub fn places_of(&self, vars: VarSet) -> VarSet {
        self.args().iter().enumerate().fold(0, |set, (place, var)| set | (vars >> var & 1) << place)
    }
}
