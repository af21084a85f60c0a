//! Weighing a set of examples against every part at once.
//!
//! Covers are stored a second time with a row for each example. Adding up rows takes time in
//! proportion to the size of the set, and the sets that a search refines are mostly small.

use fixedbitset::FixedBitSet;

/// Bytes that are added side by side.
const LANES: usize = 16;
/// Parts in a block. Part `bit * LANES + lane` of the block is that bit of that byte.
const BLOCK: usize = 8 * LANES;

/// Examples that weigh the same, under each of two measures.
pub struct Stratum {
    /// Its members.
    pub examples: FixedBitSet,
    /// The two weights of each.
    pub weights: [f32; 2],
}

/// The covers of all parts, by example.
#[derive(Default)]
pub struct Rows {
    /// For each block of parts, which of them cover each example.
    blocks: Vec<Vec<[u8; LANES]>>,
}

/// The weight of a set of examples, and of the share of it that each part covers.
#[derive(Default)]
pub struct Sums {
    /// Of the whole set.
    pub total: [f32; 2],
    /// Under each measure, of each part.
    pub parts: [Vec<f32>; 2],
    members: Vec<u32>,
}

/// The weight of the examples in `set`.
pub fn weigh(set: &FixedBitSet, strata: &[Stratum]) -> [f32; 2] {
    strata.iter().fold([0.0; 2], |total, stratum| {
        let count = set.intersection_count(&stratum.examples) as f32;
        [0, 1].map(|measure| total[measure] + count * stratum.weights[measure])
    })
}

impl Rows {
    pub(super) fn new<'c>(
        training: &FixedBitSet,
        covers: impl ExactSizeIterator<Item = &'c FixedBitSet>,
    ) -> Self {
        let mut blocks = vec![vec![[0; LANES]; training.len()]; covers.len().div_ceil(BLOCK)];
        for (part, cover) in covers.enumerate() {
            let (rows, lane, bit) = (&mut blocks[part / BLOCK], part % LANES, part % BLOCK / LANES);
            (cover & training).ones().for_each(|example| rows[example][lane] |= 1 << bit);
        }
        Rows { blocks }
    }

    /// Fills `sums` for the examples of `set`.
    pub fn sum(&self, set: &FixedBitSet, strata: &[Stratum], sums: &mut Sums) {
        sums.total = [0.0; 2];
        for measure in &mut sums.parts {
            measure.clear();
            measure.resize(self.blocks.len() * BLOCK, 0.0);
        }
        for stratum in strata {
            sums.members.clear();
            sums.members.extend((set & &stratum.examples).ones().map(|example| example as u32));
            for members in sums.members.chunks(usize::from(u8::MAX)) {
                for (block, rows) in self.blocks.iter().enumerate() {
                    let counts = count(rows, members);
                    for (parts, weight) in sums
                        .parts
                        .iter_mut()
                        .zip(stratum.weights)
                        .filter(|(_, weight)| *weight != 0.0)
                    {
                        let pairs =
                            parts[block * BLOCK..][..BLOCK].iter_mut().zip(counts.as_flattened());
                        pairs.for_each(|(sum, &count)| *sum += f32::from(count) * weight);
                    }
                }
                for (total, weight) in sums.total.iter_mut().zip(stratum.weights) {
                    *total += members.len() as f32 * weight;
                }
            }
        }
    }
}

/// How many of at most 255 examples each part of a block covers. Fifteen rows at a time are added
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_agree_with_intersections_across_blocks_and_full_counters() {
        let multiples = |of: usize| {
            let mut set = FixedBitSet::with_capacity(1200);
            set.extend((0..1200).step_by(of));
            set
        };
        let covers: Vec<FixedBitSet> = (0..300).map(|part| multiples(part % 37 + 1)).collect();
        let strata = [(2, [1.0, 0.0]), (3, [0.5, -2.0])]
            .map(|(of, weights)| Stratum { examples: multiples(of), weights });
        let (set, mut sums) = (multiples(1), Sums::default());
        Rows::new(&set, covers.iter()).sum(&set, &strata, &mut sums);
        assert_eq!(sums.total, weigh(&set, &strata));
        for (part, cover) in covers.iter().enumerate() {
            assert_eq!([sums.parts[0][part], sums.parts[1][part]], weigh(cover, &strata));
        }
    }
}
