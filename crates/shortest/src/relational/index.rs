//! A map from short tuples of values to what a relation has for them.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Id;

/// Where some answers lie in the arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub start: u32,
    pub count: u32,
}

/// A grid may have this many cells, and this many more for each of its keys.
const GRID_CELLS: (usize, usize) = (1 << 14, 16);

#[derive(Debug)]
pub(super) struct Index<T> {
    entries: Entries<T>,
    /// What any other key gives.
    absent: T,
}

/// Values are dense, so keys of one value index a vector, and short keys are packed into a word.
#[derive(Debug)]
enum Entries<T> {
    Direct(Vec<T>),
    /// A cell for each combination of the values that the keys have in each place. A key's cell is
    /// the sum of its values' offsets, and any other value's offset leads out of the grid.
    Grid {
        offsets: Vec<Vec<u32>>,
        cells: Vec<T>,
    },
    Pair(HashMap<u64, T>),
    Packed(HashMap<u128, T>),
    Wide(HashMap<Box<[Id]>, T>),
}

#[inline]
fn packed(key: impl Iterator<Item = Id>) -> u128 {
    key.fold(0, |word, id| word << 32 | u128::from(id))
}

#[inline(always)]
fn offset(offsets: &[u32], id: Id) -> u64 {
    offsets.get(id as usize).copied().unwrap_or(u32::MAX).into()
}

#[inline(always)]
fn cell(offsets: &[Vec<u32>], key: impl Iterator<Item = Id>) -> u64 {
    offsets.iter().zip(key).map(|(place, id)| offset(place, id)).sum()
}

impl<T: Copy> Index<T> {
    /// An empty index for any keys of this width.
    pub fn new(width: usize, absent: T) -> Self {
        let entries = match width {
            0 | 1 => Entries::Direct(Vec::new()),
            2 => Entries::Pair(HashMap::new()),
            3 | 4 => Entries::Packed(HashMap::new()),
            _ => Entries::Wide(HashMap::new()),
        };
        Index { entries, absent }
    }

    /// An empty index that can hold only the first `width` values of these rows.
    pub fn for_keys(rows: &[&[Id]], width: usize, absent: T) -> Self {
        let grid = || {
            let most = (GRID_CELLS.0 + GRID_CELLS.1 * rows.len()).min(u32::MAX as usize);
            let (mut offsets, mut size) = (Vec::new(), 1);
            for place in 0..width {
                let values = rows.iter().map(|row| row[place] as usize);
                let last = values.clone().max().filter(|last| *last < most)?;
                let (mut own, stride) = (vec![u32::MAX; last + 1], std::mem::take(&mut size));
                for value in values {
                    if own[value] == u32::MAX {
                        own[value] = size as u32;
                        size = Some(size + stride).filter(|size| *size < most)?;
                    }
                }
                offsets.push(own);
            }
            Some(Index { entries: Entries::Grid { offsets, cells: vec![absent; size] }, absent })
        };
        (width > 1).then(grid).flatten().unwrap_or_else(|| Index::new(width, absent))
    }

    #[inline(always)]
    fn at(&self, cells: &[T], cell: u64) -> T {
        *usize::try_from(cell).ok().and_then(|it| cells.get(it)).unwrap_or(&self.absent)
    }

    #[inline(always)]
    pub fn get(&self, mut key: impl Iterator<Item = Id>) -> T {
        match &self.entries {
            Entries::Direct(cells) => self.at(cells, key.next().unwrap_or(0).into()),
            Entries::Grid { offsets, cells } => self.at(cells, cell(offsets, key)),
            _ => self.hashed(key),
        }
    }

    #[inline]
    fn hashed(&self, key: impl Iterator<Item = Id>) -> T {
        let found = match &self.entries {
            Entries::Pair(entries) => entries.get(&(packed(key) as u64)),
            Entries::Packed(entries) => entries.get(&packed(key)),
            Entries::Wide(entries) => entries.get(&*SmallVec::<[Id; 16]>::from_iter(key)),
            Entries::Direct(_) | Entries::Grid { .. } => None,
        };
        *found.unwrap_or(&self.absent)
    }

    /// Fills `found` with the entry for the values of `vars` in each of up to 64 rows of this width.
    #[inline]
    pub fn get_each(&self, (rows, width): (&[Id], usize), vars: &[u8], found: &mut [T]) {
        let column = |var: u8| rows.chunks_exact(width).map(move |row| row[var as usize]);
        match (&self.entries, vars) {
            (_, []) => found.fill(self.get([].into_iter())),
            (Entries::Direct(cells), &[var]) => {
                found
                    .iter_mut()
                    .zip(column(var))
                    .for_each(|(it, id)| *it = self.at(cells, id.into()));
            }
            (Entries::Grid { offsets, cells }, _) => {
                let mut sums = [0; 64];
                for (offsets, &var) in offsets.iter().zip(vars) {
                    sums.iter_mut()
                        .zip(column(var))
                        .for_each(|(sum, id)| *sum += offset(offsets, id));
                }
                found.iter_mut().zip(sums).for_each(|(it, cell)| *it = self.at(cells, cell));
            }
            _ => {
                for (it, row) in found.iter_mut().zip(rows.chunks_exact(width)) {
                    *it = self.hashed(vars.iter().map(|&var| row[var as usize]));
                }
            }
        }
    }

    /// Sets an entry, and returns about how many bytes that took.
    pub fn insert(&mut self, key: &[Id], entry: T) -> usize {
        let ids = key.iter().copied();
        match &mut self.entries {
            Entries::Direct(cells) => {
                let (at, before) = (key.first().map_or(0, |&id| id as usize), cells.len());
                cells.resize(before.max(at + 1), self.absent);
                cells[at] = entry;
                return (cells.len() - before) * size_of::<T>();
            }
            Entries::Grid { offsets, cells } => {
                cells[cell(offsets, ids) as usize] = entry;
                return 0;
            }
            Entries::Pair(entries) => entries.insert(packed(ids) as u64, entry),
            Entries::Packed(entries) => entries.insert(packed(ids), entry),
            Entries::Wide(entries) => entries.insert(key.into(), entry),
        };
        32 + 8 * key.len()
    }
}

impl Index<Run> {
    /// The index of `rows`, each a key of `width` values followed by a payload, and whether no key
    /// has two. The payloads of one key go to `arena` together, in rising order.
    pub fn build(mut rows: Vec<&[Id]>, width: usize, arena: &mut Vec<Id>) -> (Self, bool) {
        let (mut index, mut is_functional) = (Index::for_keys(&rows, width, Run::default()), true);
        rows.sort_unstable();
        for group in rows.chunk_by(|a, b| a[..width] == b[..width]) {
            let run = Run { start: arena.len() as u32, count: group.len() as u32 };
            index.insert(&group[0][..width], run);
            group.iter().for_each(|row| arena.extend(&row[width..]));
            is_functional &= group.len() == 1;
        }
        (index, is_functional)
    }
}
