//! Figures 2, 3 and 4. After m examples, each outputs the first (r, p_c) that is consistent with
//! them all, where p_c(n) = c·n^k. They differ only in where r and c are looked for:
//!
//! | | enumeration | r in | c |
//! |---|---|---|---|
//! | Figure 2 | polynomial | E_1 .. E_m | size(r) < c ≤ size(r) + m |
//! | Figure 3 | exponential | E_1 .. E_⌊√m⌋ | t·size(r), for t in T |
//! | Figure 4 | exponential | E_1 .. E_⌊√m⌋ | t·(size(r) + size(b)), for t in T |

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use ulearn_enumerator::Family;

/// One of the paper's algorithms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Figure {
    /// For the family D_P.
    Two,
    /// For the family D_E.
    Three {
        /// T.
        ladder: Ladder,
    },
    /// For the family D_E, with background knowledge b.
    Four {
        /// T.
        ladder: Ladder,
        /// size(b).
        size_b: u64,
    },
}

impl Figure {
    pub(super) fn new(design: &Design, size_b: u64) -> Figure {
        let ladder = design.ladder.clone();
        match design.family {
            Family::Polynomial { .. } => Figure::Two,
            Family::Exponential if size_b == 0 => Figure::Three { ladder },
            Family::Exponential => Figure::Four { ladder, size_b },
        }
    }

    /// Its number in the paper.
    pub fn number(&self) -> u8 {
        match self {
            Figure::Two => 2,
            Figure::Three { .. } => 3,
            Figure::Four { .. } => 4,
        }
    }

    /// The i of the last E_i looked in after m examples.
    pub fn horizon(&self, m: usize) -> usize {
        match self {
            Figure::Two => m,
            Figure::Three { .. } | Figure::Four { .. } => m.isqrt(),
        }
    }

    /// The fewest examples after which E_i is looked in.
    pub fn examples_to_reach(&self, i: usize) -> usize {
        match self {
            Figure::Two => i,
            Figure::Three { .. } | Figure::Four { .. } => i.saturating_mul(i),
        }
    }

    /// The coefficients tried after m examples, in ascending order and none below `least`.
    pub fn coefficients(
        &self,
        size_r: u64,
        m: usize,
        least: u64,
    ) -> Box<dyn DoubleEndedIterator<Item = u64> + '_> {
        match self {
            Figure::Two => Box::new(least.max(size_r + 1)..=size_r + m as u64),
            Figure::Three { ladder } => Box::new(ladder.times(size_r, least)),
            Figure::Four { ladder, size_b } => Box::new(ladder.times(size_r + size_b, least)),
        }
    }

    /// Whether more examples bring larger coefficients, so that a program refuted under all of
    /// today's may yet be the answer.
    pub(super) fn coefficients_grow(&self) -> bool {
        *self == Figure::Two
    }
}

/// What the paper leaves to be fixed in advance.
#[derive(Clone, Debug)]
pub struct Design {
    /// The enumeration, which decides the figure.
    pub family: Family,
    /// T, which Figure 2 does not use.
    pub ladder: Ladder,
    /// k.
    pub degree: u32,
    /// How far to look.
    pub horizon: Horizon,
}

impl Default for Design {
    fn default() -> Design {
        let (ladder, horizon) = Default::default();
        Design { family: Family::Exponential, ladder, degree: 1, horizon }
    }
}

/// The last E_i that a learner looks in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Horizon {
    /// The figure's own, which keeps the time polynomial in the number of examples.
    #[default]
    Paper,
    /// This one, from the first example on.
    Fixed(usize),
    /// As far as it takes.
    None,
}

impl FromStr for Horizon {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Horizon, Self::Err> {
        match text {
            "paper" => Ok(Horizon::Paper),
            "none" => Ok(Horizon::None),
            _ => text.parse().map(Horizon::Fixed).or(Err("expected `paper`, `none` or a number")),
        }
    }
}

/// The set T of multiples of a program's size, in ascending order. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ladder(Vec<u64>);

impl Ladder {
    fn times(&self, size: u64, least: u64) -> impl DoubleEndedIterator<Item = u64> {
        self.0.iter().map(move |t| t.saturating_mul(size)).filter(move |&c| c >= least)
    }
}

/// The paper's.
impl Default for Ladder {
    fn default() -> Ladder {
        Ladder(vec![1, 10, 100, 1000])
    }
}

impl FromStr for Ladder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Ladder, Self::Err> {
        let rungs = text.split(',').map(|rung| rung.trim().parse().map(NonZeroU64::get));
        let mut rungs: Vec<u64> = (rungs.collect::<Result<_, _>>())
            .or(Err("expected positive integers between commas, such as 1,10,100"))?;
        rungs.sort_unstable();
        rungs.dedup();
        Ok(Ladder(rungs))
    }
}

impl fmt::Display for Ladder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(u64::to_string)).join(","))
    }
}
