//! Tests that are given by their covers, and weighing a set of examples against them all at once.
//!
//! Covers are stored a second time with a row for each example. Adding up rows takes time in
//! proportion to the size of the set, and the sets that a search refines are mostly small.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

/// Bytes that are added side by side.
const LANES: usize = 16;
/// Tests in a block. Test `bit * LANES + lane` of the block is that bit of that byte.
const BLOCK: usize = 8 * LANES;

#[derive(Default)]
pub(crate) struct Flags {
    pub covers: Vec<Arc<FixedBitSet>>,
    /// For each block of tests, which of them cover each training example.
    blocks: Vec<Vec<[u8; LANES]>>,
}

impl Flags {
    pub fn new(training: &FixedBitSet, covers: Vec<Arc<FixedBitSet>>) -> Self {
        let mut blocks = vec![vec![[0; LANES]; training.len()]; covers.len().div_ceil(BLOCK)];
        for (test, cover) in covers.iter().enumerate() {
            let (rows, lane, bit) = (&mut blocks[test / BLOCK], test % LANES, test % BLOCK / LANES);
            (&**cover & training).ones().for_each(|example| rows[example][lane] |= 1 << bit);
        }
        Flags { covers, blocks }
    }

    /// Adds to each test's sums `weights` for each of `members` that it covers.
    pub fn add_alike(&self, members: &[u32], weights: [f32; 2], sums: &mut [Vec<f32>; 2]) {
        for members in members.chunks(usize::from(u8::MAX)) {
            for (block, rows) in self.blocks.iter().enumerate() {
                let counts = count(rows, members);
                for (sums, weight) in sums.iter_mut().zip(weights).filter(|(_, it)| *it != 0.0) {
                    let pairs = sums[block * BLOCK..].iter_mut().zip(counts.as_flattened());
                    pairs.for_each(|(sum, &count)| *sum += f32::from(count) * weight);
                }
            }
        }
    }

    /// The same, for members that each have weights of their own.
    pub fn add_each(&self, members: &[u32], weights: &[[f32; 2]], sums: &mut [Vec<f32>; 2]) {
        for (block, rows) in self.blocks.iter().enumerate() {
            let mut by_bit = [[0.0; 2]; BLOCK];
            for (&member, weight) in members.iter().zip(weights) {
                let mut bits = u128::from_le_bytes(rows[member as usize]);
                while bits != 0 {
                    let sum = &mut by_bit[bits.trailing_zeros() as usize % BLOCK];
                    *sum = [sum[0] + weight[0], sum[1] + weight[1]];
                    bits &= bits - 1;
                }
            }
            for (measure, sums) in sums.iter_mut().enumerate() {
                for (test, sum) in sums[block * BLOCK..].iter_mut().take(BLOCK).enumerate() {
                    *sum += by_bit[test % LANES * 8 + test / LANES][measure];
                }
            }
        }
    }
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
