//! Tests that are given by their covers, and weighing a set of examples against them all at once.
//!
//! Covers are stored a second time with a row for each example. Adding up rows takes time in
//! proportion to the size of the set, and the sets that a search refines are mostly small.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

/// Bytes that are added side by side.
const LANES: usize = 16;
/// Tests in a block. Test `bit * LANES + lane` of the block is that bit of that byte.
const BLOCK: usize = 8 * LANES;
/// Fewer rows than this are not worth handing to another thread.
const SHARED_ROWS: usize = 1 << 13;
/// From this many members on, a table of sums for each byte pays for itself.
const MANY_MEMBERS: usize = 300;

#[derive(Default)]
pub(crate) struct Flags {
    pub covers: Vec<Arc<FixedBitSet>>,
    /// For each block of tests, which of them cover each training example.
    blocks: Vec<Vec<[u8; LANES]>>,
}

impl Flags {
    pub fn new(training: &FixedBitSet, covers: Vec<Arc<FixedBitSet>>) -> Self {
        let blocks = covers.par_chunks(BLOCK).map(|covers| rows(training, covers)).collect();
        Flags { covers, blocks }
    }

    /// Shows each block's rows and its share of `sums`, on several threads if `members` are many.
    fn each_block(
        &self,
        members: &[u32],
        [firsts, seconds]: &mut [Vec<f32>; 2],
        add: impl Fn(&[[u8; LANES]], [&mut [f32]; 2]) + Sync,
    ) {
        let sums = firsts.par_chunks_mut(BLOCK).zip(seconds.par_chunks_mut(BLOCK));
        let blocks =
            self.blocks.par_iter().zip(sums).with_min_len(SHARED_ROWS / (members.len() + 1));
        blocks.for_each(|(rows, (firsts, seconds))| add(rows, [firsts, seconds]));
    }

    /// Adds to each test's sums `weights` for each of `members` that it covers.
    pub fn add_alike(&self, members: &[u32], weights: [f32; 2], sums: &mut [Vec<f32>; 2]) {
        self.each_block(members, sums, |rows, mut sums| {
            for members in members.chunks(usize::from(u8::MAX)) {
                let counts = count(rows, members);
                for (sums, weight) in sums.iter_mut().zip(weights).filter(|(_, it)| *it != 0.0) {
                    let pairs = sums.iter_mut().zip(counts.as_flattened());
                    pairs.for_each(|(sum, &count)| *sum += f32::from(count) * weight);
                }
            }
        });
    }

    /// The same, for members that each have weights of their own.
    pub fn add_each(&self, members: &[u32], weights: &[[f32; 2]], sums: &mut [Vec<f32>; 2]) {
        self.each_block(members, sums, |rows, sums| {
            let by_test = match members.len() < MANY_MEMBERS {
                true => weigh_by_bits(rows, members, weights),
                false => weigh_by_bytes(rows, members, weights),
            };
            for (measure, sums) in sums.into_iter().enumerate() {
                for (test, sum) in sums.iter_mut().enumerate() {
                    *sum += by_test[test % LANES][test / LANES][measure];
                }
            }
        });
    }
}

/// Which of a block's tests cover each training example.
fn rows(training: &FixedBitSet, covers: &[Arc<FixedBitSet>]) -> Vec<[u8; LANES]> {
    const BITS: usize = usize::BITS as usize;
    // Bit `n` of the byte becomes the lowest bit of byte `n`.
    let spread = |byte: u8| {
        let apart = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        (apart + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101
    };
    let mut rows = vec![[0; LANES]; training.as_slice().len() * BITS];
    for (word, (rows, wanted)) in rows.chunks_mut(BITS).zip(training.as_slice()).enumerate() {
        for lane in 0..LANES {
            let mut bytes = [0; BITS / 8];
            for (bit, cover) in covers.iter().skip(lane).step_by(LANES).enumerate() {
                let covered = (cover.as_slice()[word] & wanted).to_le_bytes();
                bytes.iter_mut().zip(covered).for_each(|(all, own)| *all |= spread(own) << bit);
            }
            let bytes = bytes.map(u64::to_le_bytes);
            rows.iter_mut().zip(bytes.as_flattened()).for_each(|(row, &byte)| row[lane] = byte);
        }
    }
    rows
}

/// The two weights of what each bit of each lane covers.
type Weighed = [[[f32; 2]; 8]; LANES];

#[inline]
fn add(sum: &mut [f32; 2], weight: [f32; 2]) {
    *sum = [sum[0] + weight[0], sum[1] + weight[1]];
}

fn weigh_by_bits(rows: &[[u8; LANES]], members: &[u32], weights: &[[f32; 2]]) -> Weighed {
    let mut weighed = Weighed::default();
    for (&member, &weight) in members.iter().zip(weights) {
        let mut bits = u128::from_le_bytes(rows[member as usize]);
        while bits != 0 {
            add(&mut weighed.as_flattened_mut()[bits.trailing_zeros() as usize % BLOCK], weight);
            bits &= bits - 1;
        }
    }
    weighed
}

/// Members with the same eight answers are added up first, so each costs one addition for eight tests.
fn weigh_by_bytes(rows: &[[u8; LANES]], members: &[u32], weights: &[[f32; 2]]) -> Weighed {
    let mut by_byte = [[[0.0; 2]; 256]; LANES];
    for (&member, &weight) in members.iter().zip(weights) {
        for (sums, byte) in by_byte.iter_mut().zip(rows[member as usize]) {
            add(&mut sums[usize::from(byte)], weight);
        }
    }
    let mut weighed = Weighed::default();
    for (sums, weighed) in by_byte.iter_mut().zip(&mut weighed) {
        for (bit, weight) in weighed.iter_mut().enumerate().rev() {
            let (without, with) = sums[..2 << bit].split_at_mut(1 << bit);
            for (rest, &own) in without.iter_mut().zip(&*with) {
                add(weight, own);
                add(rest, own);
            }
        }
    }
    weighed
}

/// How many of at most 255 examples each test of a block covers. Fifteen rows at a time are added
/// in half-bytes, which halves the work.
#[inline]
fn count(rows: &[[u8; LANES]], members: &[u32]) -> [[u8; LANES]; 8] {
    let mut counts = [[0u8; LANES]; 8];
    for members in members.chunks(15) {
        let mut halves = [[0u8; LANES]; 4];
        for &member in members {
            let row = &rows[member as usize];
            for (bit, half) in halves.iter_mut().enumerate() {
                for lane in 0..LANES {
                    half[lane] = half[lane].wrapping_add(row[lane] >> bit & 0x11);
                }
            }
        }
        for (bit, half) in halves.iter().enumerate() {
            for lane in 0..LANES {
                counts[bit][lane] = counts[bit][lane].wrapping_add(half[lane] & 0x0f);
                counts[bit + 4][lane] = counts[bit + 4][lane].wrapping_add(half[lane] >> 4);
            }
        }
    }
    counts
}
