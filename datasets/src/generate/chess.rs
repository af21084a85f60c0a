//! White king and white rook against black king, with White to move.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Output, Written, probability, write_examples};

const SIDE: u32 = 8;
const POSITIONS: u32 = SIDE.pow(6);

const BIAS: &str = "\
% illegal(KingFile, KingRank, RookFile, RookRank, BlackKingFile, BlackKingRank)
:- modeh(1, illegal(+file, +rank, +file, +rank, +file, +rank)).
:- modeb(1, near(+file, +file)).
:- modeb(1, near(+rank, +rank)).
:- modeb(1, before(+file, +file)).
:- modeb(1, before(+rank, +rank)).
:- determination(illegal/6, near/2).
:- determination(illegal/6, before/2).
:- set(i, 1).
:- set(clauselength, 4).
";

/// The chess task.
#[derive(Args, Clone, Debug, Default)]
pub struct Chess {
    /// Draw this many positions, with replacement [default: each of the 262,144 once]
    #[arg(long, value_name = "N")]
    pub examples: Option<u64>,
    /// The chance that a label is flipped
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    pub noise: f64,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl Chess {
    /// Writes `stem.b`, `stem.f` and `stem.n`.
    pub fn write(&self, stem: &Path) -> Result<Written> {
        let mut background = Output::create(stem, ".b")?;
        background.line(BIAS)?;
        let pairs = || (0..SIDE).flat_map(|a| (0..SIDE).map(move |b| (a, b)));
        for (a, b) in pairs().filter(|(a, b)| a.abs_diff(*b) <= 1) {
            background.line(format_args!("near({a},{b})."))?;
        }
        for (a, b) in pairs().filter(|(a, b)| a < b) {
            background.line(format_args!("before({a},{b})."))?;
        }
        let facts = background.finish()? - 1;

        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let examples = (0..self.examples.unwrap_or(POSITIONS.into())).map(|count| {
            let drawn = self.examples.map(|_| random.random_range(0..POSITIONS));
            let position = Position::numbered(drawn.unwrap_or(count as u32));
            (position, position.is_illegal() != random.random_bool(self.noise))
        });
        Ok(Written { facts, ..write_examples(stem, "", examples)? })
    }
}

/// File, then rank.
type Square = [u32; 2];

#[derive(Clone, Copy)]
struct Position {
    king: Square,
    rook: Square,
    black: Square,
}

impl Position {
    fn numbered(number: u32) -> Position {
        let square = |place| [place + 1, place].map(|digit| number / SIDE.pow(digit) % SIDE);
        Position { king: square(4), rook: square(2), black: square(0) }
    }

    fn is_illegal(self) -> bool {
        let Position { king, rook, black } = self;
        let kings_touch = (0..2).all(|axis| king[axis].abs_diff(black[axis]) <= 1);
        let checks = |line: usize, along: usize| {
            let (low, high) = (rook[along].min(black[along]), rook[along].max(black[along]));
            let blocked = king[line] == rook[line] && low < king[along] && king[along] < high;
            rook[line] == black[line] && !blocked
        };
        king == rook || kings_touch || checks(0, 1) || checks(1, 0)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { king: [a, b], rook: [c, d], black: [e, f] } = self;
        write!(out, "illegal({a},{b},{c},{d},{e},{f})")
    }
}
