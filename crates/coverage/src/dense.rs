//! Finding facts by one argument without hashing.
//!
//! Constants are numbered as they are read, so the atoms of one molecule are neighbours in such an
//! index, and a join that stays within the molecule stays within the processor's cache.

use ulearn_resolver::{FactTable, Value};

/// An index is built only if it needs at most this many entries for each row, or is small anyway.
const ENTRIES_PER_ROW: u64 = 8;
const SMALL: u64 = 1 << 12;

/// The rows of a table, grouped by one argument whose values lie close together.
pub(crate) struct DenseIndex {
    least: u64,
    /// The number of low bits in which all the values agree.
    shift: u32,
    /// Where each value's group starts in `rows`, and at the end, the number of rows.
    starts: Box<[u32]>,
    rows: Box<[u32]>,
    /// The number of different values.
    pub keys: usize,
}

impl DenseIndex {
    pub fn new(table: &FactTable, place: usize) -> Option<Self> {
        let column = || (0..table.len() as u32).map(|row| table.row(row)[place].bits());
        let least = column().min()?;
        let (widest, differing) = column().fold((0, 0), |(widest, differing), bits| {
            (u64::max(widest, bits - least), differing | (bits - least))
        });
        let shift = differing.trailing_zeros().min(u64::BITS - 1);
        if widest >> shift > SMALL.max(ENTRIES_PER_ROW * table.len() as u64) {
            return None;
        }
        let codes = || column().map(|bits| ((bits - least) >> shift) as usize);
        let mut ends = vec![0u32; (widest >> shift) as usize + 2];
        codes().for_each(|code| ends[code] += 1);
        let keys = ends.iter().filter(|&&count| count > 0).count();
        (1..ends.len()).for_each(|code| ends[code] += ends[code - 1]);
        // Filling each group from its end turns the ends into starts.
        let mut rows = vec![0; table.len()];
        for (row, code) in codes().enumerate().rev() {
            ends[code] -= 1;
            rows[ends[code] as usize] = row as u32;
        }
        Some(DenseIndex { least, shift, starts: ends.into(), rows: rows.into(), keys })
    }

    /// The rows that have this value, in clause order.
    #[inline]
    pub fn rows(&self, value: Value) -> &[u32] {
        // A value that differs in the low bits is rotated far out of range.
        let code = value.bits().wrapping_sub(self.least).rotate_right(self.shift);
        match usize::try_from(code).ok().and_then(|code| self.starts.get(code..)) {
            Some(&[start, end, ..]) => &self.rows[start as usize..end as usize],
            _ => &[],
        }
    }
}
