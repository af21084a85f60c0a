//! The machine's word. Two atomic terms are equal just if their cells are.
//!
//! | tag | the other 61 bits |
//! |---|---|
//! | `Ref` | a heap address; an unbound variable refers to itself |
//! | `Struct` | the address of the first argument, and the arity; the name lies just before |
//! | `List` | the same, with no name |
//! | `Int` | a signed integer |
//! | `Float` | a float whose exponent fits in 8 bits |
//! | `Short` | an atom's text, of up to 7 bytes |
//! | `Symbol` | the number of any other atomic term in a symbol table |
//! | `Ground` | an interned compound term; the heap never holds one for long |

use ulearn_syntax::{Atom, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cell(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Ref,
    Struct,
    List,
    Int,
    Float,
    Short,
    Symbol,
    Ground,
}

/// What a term is, however it is stored. The order is the standard order of terms, except that
/// numbers compare by value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Var,
    Float,
    Integer,
    Atom,
    String,
    Compound,
}

impl Kind {
    /// This kind as a member of a bit set.
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What is taken from a float's exponent, which is rotated to the top, to leave 8 bits of it.
const EXPONENT_OFFSET: u64 = 896 << 53;

/// The one spare bit of a `Ref` or `Ground` cell.
const FLAG: u64 = 8;

impl Cell {
    /// No term at all.
    pub const NONE: Cell = Cell(u64::MAX);
    /// The index key that matches every other.
    pub const ANY: Cell = Cell(0);
    pub const NIL: Cell = Cell::short("[]").unwrap();
    pub const CONS: Cell = Cell::short("[|]").unwrap();
    pub const MAX_ARITY: usize = (1 << 24) - 1;

    #[inline(always)]
    pub const fn tag(self) -> Tag {
        match self.0 & 7 {
            0 => Tag::Ref,
            1 => Tag::Struct,
            2 => Tag::List,
            3 => Tag::Int,
            4 => Tag::Float,
            5 => Tag::Short,
            6 => Tag::Symbol,
            _ => Tag::Ground,
        }
    }

    #[inline(always)]
    const fn pointer(tag: Tag, address: usize, arity: usize) -> Cell {
        Cell((address as u64) << 32 | (arity as u64) << 4 | tag as u64)
    }

    #[inline(always)]
    pub const fn reference(address: usize) -> Cell {
        Cell::pointer(Tag::Ref, address, 0)
    }

    #[inline(always)]
    pub const fn structure(address: usize, arity: usize) -> Cell {
        Cell::pointer(Tag::Struct, address, arity)
    }

    #[inline(always)]
    pub const fn list(address: usize) -> Cell {
        Cell::pointer(Tag::List, address, 2)
    }

    pub const fn ground(address: usize, arity: usize) -> Cell {
        Cell::pointer(Tag::Ground, address, arity)
    }

    /// A symbol of this kind, at a place in the table of some tier.
    pub const fn symbol(kind: Kind, tier: u8, number: usize) -> Cell {
        Cell((number as u64) << 32 | (tier as u64) << 8 | (kind as u64) << 3 | Tag::Symbol as u64)
    }

    pub const fn tier(self) -> u8 {
        (self.0 >> 8) as u8
    }

    #[inline(always)]
    pub const fn flagged(self) -> Cell {
        Cell(self.0 | FLAG)
    }

    #[inline(always)]
    pub const fn is_flagged(self) -> bool {
        self.0 & FLAG != 0
    }

    #[inline(always)]
    pub const fn address(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// The arity of a compound term.
    #[inline(always)]
    pub const fn arity(self) -> usize {
        (self.0 as u32 >> 4) as usize
    }

    /// The same pointer into a block that has moved up by `offset` cells.
    #[inline(always)]
    pub const fn moved(self, offset: usize) -> Cell {
        Cell(self.0 + ((offset as u64) << 32))
    }

    #[inline(always)]
    pub const fn is(self, tag: Tag) -> bool {
        self.0 & 7 == tag as u64
    }

    #[inline(always)]
    pub const fn is_ref(self) -> bool {
        self.is(Tag::Ref)
    }

    /// Whether it is a `Ref` that is not flagged.
    #[inline(always)]
    pub const fn is_plain_ref(self) -> bool {
        self.0 & (FLAG | 7) == Tag::Ref as u64
    }

    #[inline(always)]
    pub const fn is_compound(self) -> bool {
        (self.0 & 7).wrapping_sub(Tag::Struct as u64) < 2
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        self.is(Tag::Int)
    }

    #[inline]
    pub fn is_atom(self) -> bool {
        self.kind() == Kind::Atom
    }

    /// The kind of a dereferenced cell.
    #[inline]
    pub const fn kind(self) -> Kind {
        match self.tag() {
            Tag::Ref => Kind::Var,
            Tag::Struct | Tag::List | Tag::Ground => Kind::Compound,
            Tag::Int => Kind::Integer,
            Tag::Float => Kind::Float,
            Tag::Short => Kind::Atom,
            Tag::Symbol => match self.0 >> 3 & 7 {
                1 => Kind::Float,
                2 => Kind::Integer,
                3 => Kind::Atom,
                _ => Kind::String,
            },
        }
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Option<Cell> {
        let shifted = value << 3;
        if shifted >> 3 == value { Some(Cell(shifted as u64 | Tag::Int as u64)) } else { None }
    }

    /// A length or a position, which always fits.
    #[inline(always)]
    pub const fn count(value: usize) -> Cell {
        Cell((value as u64) << 3 | Tag::Int as u64)
    }

    #[inline(always)]
    pub const fn as_int(self) -> i64 {
        self.0 as i64 >> 3
    }

    #[inline]
    pub fn float(value: f64) -> Option<Cell> {
        let rotated = value.to_bits().rotate_left(1);
        let payload = match rotated {
            0 | 1 => rotated,
            _ => rotated.checked_sub(EXPONENT_OFFSET).filter(|rest| (2..1 << 61).contains(rest))?,
        };
        Some(Cell(payload << 3 | Tag::Float as u64))
    }

    #[inline]
    pub fn as_float(self) -> f64 {
        let payload = self.0 >> 3;
        let rotated = if payload <= 1 { payload } else { payload + EXPONENT_OFFSET };
        f64::from_bits(rotated.rotate_right(1))
    }

    /// The first byte is the highest, so short atoms order as their texts do.
    #[inline]
    pub const fn short(text: &str) -> Option<Cell> {
        let bytes = text.as_bytes();
        if bytes.len() > 7 {
            return None;
        }
        let (mut word, mut at) = ((bytes.len() as u64) << 3 | Tag::Short as u64, 0);
        while at < bytes.len() {
            word |= (bytes[at] as u64) << (56 - 8 * at);
            at += 1;
        }
        Some(Cell(word))
    }

    /// The cell of an atomic term that needs no table.
    #[inline]
    pub fn immediate(term: &Term) -> Option<Cell> {
        match term {
            Term::Atom(name) => Cell::short(name.as_str()),
            Term::Int(value) => Cell::int(*value),
            Term::Float(value) => Cell::float(*value),
            _ => None,
        }
    }

    /// The inverse of [`Cell::immediate`].
    #[inline]
    pub fn to_immediate(self) -> Option<Term> {
        Some(match self.tag() {
            Tag::Int => Term::Int(self.as_int()),
            Tag::Float => Term::Float(self.as_float()),
            Tag::Short => {
                let bytes = &self.0.to_be_bytes()[..(self.0 >> 3 & 7) as usize];
                Term::Atom(Atom::new(str::from_utf8(bytes).expect("the bytes came from a text")))
            }
            _ => return None,
        })
    }

    /// The index key of compound terms with this name and arity. Keys only filter, so it does no
    /// harm that two may collide.
    #[inline(always)]
    pub const fn functor_key(name: Cell, arity: usize) -> Cell {
        Cell(name.0 ^ (arity as u64) << 8)
    }
}

/// Folds a word into a hash.
#[inline(always)]
pub(crate) const fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word ^ 0x243f_6a88_85a3_08d3) as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn immediates_come_back_unchanged() {
        let floats = [0.0, -0.0, 1.5, -0.117, 1e30, 1e-30].map(Term::Float);
        let others = [Term::Int(-1 << 60), Term::atom(""), Term::atom("é\0z"), Term::NIL];
        for term in floats.into_iter().chain(others) {
            assert_eq!(Cell::immediate(&term).and_then(Cell::to_immediate), Some(term));
        }
        for term in [Term::Float(1e300), Term::Float(f64::NAN), Term::Int(1 << 60)] {
            assert_eq!(Cell::immediate(&term), None);
        }
    }
}
