//! The sets E_1, E_2, ...: finite, holding every program, and never a longer before a shorter.

use std::sync::Arc;

use dashu_int::ops::BitTest;
use rand::Rng;
use ulearn_syntax::Clause;

use crate::graph::Graph;
use crate::{Count, Cursor, Language, LanguageError};

/// How fast |E_i| may grow. Both families list the same programs in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// E_i is the next block of at most i^`degree` programs, all of one length.
    Polynomial {
        /// The d in i^d.
        degree: u32,
    },
    /// E_i is every program of length i, and may be empty.
    Exponential,
}

/// A language cut into the sets E_i.
#[derive(Clone, Debug)]
pub struct Enumeration {
    /// The programs.
    pub language: Language,
    /// How they are cut.
    pub family: Family,
}

impl Enumeration {
    /// The last set of a polynomial enumeration.
    pub const LAST_BLOCK: usize = 1_000_000;

    /// E_i, counting from 1.
    pub fn set(&self, i: usize) -> Result<Set, LanguageError> {
        match self.family {
            Family::Polynomial { .. } if i > Self::LAST_BLOCK => Err(LanguageError::TooManyBlocks),
            Family::Polynomial { .. } => {
                let mut sets = self.sets();
                (0..i).try_fold(self.language.programs(0)?, |_, _| sets.advance())
            }
            Family::Exponential => self.language.programs(i),
        }
    }

    /// E_1, E_2, ... in turn.
    pub fn sets(&self) -> Sets {
        Sets { enumeration: self.clone(), i: 0, rest: None }
    }

    /// |E_1| to |E_last|.
    pub fn sizes(&self, last: usize) -> Result<Vec<Count>, LanguageError> {
        match self.family {
            Family::Polynomial { .. } => {
                let mut sets = self.sets();
                (0..last).map(|_| Ok(sets.advance()?.count)).collect()
            }
            Family::Exponential => self.language.counts(last),
        }
    }
}

/// A place among the sets of an enumeration.
#[derive(Clone, Debug)]
pub struct Sets {
    enumeration: Enumeration,
    i: usize,
    /// What the blocks so far have left of the current length.
    rest: Option<Set>,
}

impl Sets {
    /// The i of the last set given, or 0 at the start.
    pub fn index(&self) -> usize {
        self.i
    }

    /// The next set. There always is one, until a limit is reached.
    pub fn advance(&mut self) -> Result<Set, LanguageError> {
        let (language, i) = (&self.enumeration.language, self.i + 1);
        let set = match self.enumeration.family {
            Family::Exponential => language.programs(i)?,
            Family::Polynomial { .. } if i > Enumeration::LAST_BLOCK => {
                return Err(LanguageError::TooManyBlocks);
            }
            Family::Polynomial { degree } => {
                let rest = self.rest.get_or_insert(language.programs(0)?);
                while rest.count.is_zero() {
                    *rest = language.programs(rest.length + 1)?;
                }
                rest.split_off_first(Count::from((i as u128).saturating_pow(degree)))
            }
        };
        self.i = i;
        Ok(set)
    }
}

/// Consecutive programs of one length. It holds none of them, whatever its size.
#[derive(Clone, Debug)]
pub struct Set {
    graph: Arc<Graph>,
    root: u32,
    length: usize,
    first: Count,
    count: Count,
}

impl Set {
    pub(crate) fn whole(graph: Arc<Graph>, root: u32, length: usize) -> Set {
        Set { count: graph.count(root).clone(), graph, root, length, first: Count::ZERO }
    }

    fn split_off_first(&mut self, most: Count) -> Set {
        let front = Set { count: most.min(self.count.clone()), ..self.clone() };
        self.first += &front.count;
        self.count -= &front.count;
        front
    }

    /// The length of its programs.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of its programs.
    pub fn count(&self) -> &Count {
        &self.count
    }

    /// Its programs, in order.
    pub fn cursor(&self) -> Cursor {
        // No listing lives to see the end of a set that overflows.
        let left = u128::try_from(&self.count).unwrap_or(u128::MAX);
        Cursor::new(self.graph.clone(), self.root, self.first.clone(), left)
    }

    /// Its programs as clauses, in order.
    pub fn iter(&self) -> impl Iterator<Item = Vec<Clause>> + use<> {
        let mut cursor = self.cursor();
        std::iter::from_fn(move || Some(cursor.advance()?.clauses()))
    }

    /// The program that `rank` others precede, without listing them.
    pub fn get(&self, rank: &Count) -> Option<Vec<Clause>> {
        let left = u128::from(*rank < self.count);
        let mut cursor = Cursor::new(self.graph.clone(), self.root, &self.first + rank, left);
        Some(cursor.advance()?.clauses())
    }

    /// A program drawn uniformly, unless the set is empty.
    pub fn draw(&self, random: &mut impl Rng) -> Option<Vec<Clause>> {
        if self.count.is_zero() {
            return None;
        }
        let bits = self.count.bit_len();
        let mut bytes = vec![0; bits.div_ceil(8)];
        // At least half of the numbers with this many bits are ranks.
        loop {
            random.fill_bytes(&mut bytes);
            let rank = Count::from_le_bytes(&bytes) >> (8 * bytes.len() - bits);
            if rank < self.count {
                return self.get(&rank);
            }
        }
    }
}
