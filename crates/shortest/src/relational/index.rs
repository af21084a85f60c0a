//! A map from short tuples of values to runs in an arena.

use hashbrown::HashMap;

use super::Id;

/// Where some answers lie in the arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub start: u32,
    pub count: u32,
}

const ABSENT: Run = Run { start: u32::MAX, count: 0 };

/// Values are dense, so keys of one value index a vector, and short keys are packed into a word.
#[derive(Debug)]
pub(super) enum Index {
    Direct(Vec<Run>),
    Pair(HashMap<u64, Run>),
    Packed(HashMap<u128, Run>),
    Wide(HashMap<Box<[Id]>, Run>),
}

#[inline]
fn pair(key: &[Id]) -> u64 {
    u64::from(key[0]) << 32 | u64::from(key[1])
}

#[inline]
fn packed(key: &[Id]) -> u128 {
    key.iter().fold(0, |word, &id| word << 32 | u128::from(id))
}

impl Index {
    pub fn new(width: usize) -> Index {
        match width {
            0 | 1 => Index::Direct(Vec::new()),
            2 => Index::Pair(HashMap::new()),
            3 | 4 => Index::Packed(HashMap::new()),
            _ => Index::Wide(HashMap::new()),
        }
    }

    #[inline]
    pub fn get(&self, key: &[Id]) -> Option<Run> {
        match self {
            Index::Direct(runs) => {
                let run = runs.get(key.first().map_or(0, |&id| id as usize));
                run.copied().filter(|run| run.start != ABSENT.start)
            }
            Index::Pair(runs) => runs.get(&pair(key)).copied(),
            Index::Packed(runs) => runs.get(&packed(key)).copied(),
            Index::Wide(runs) => runs.get(key).copied(),
        }
    }

    /// Adds an entry, and returns about how many bytes that took.
    pub fn insert(&mut self, key: &[Id], run: Run) -> usize {
        match self {
            Index::Direct(runs) => {
                let (at, before) = (key.first().map_or(0, |&id| id as usize), runs.len());
                runs.resize(before.max(at + 1), ABSENT);
                runs[at] = run;
                return (runs.len() - before) * size_of::<Run>();
            }
            Index::Pair(runs) => runs.insert(pair(key), run),
            Index::Packed(runs) => runs.insert(packed(key), run),
            Index::Wide(runs) => runs.insert(key.into(), run),
        };
        32 + 8 * key.len()
    }

    /// Whether no key has more than one answer.
    pub fn is_functional(&self) -> bool {
        let single = |run: &Run| run.count <= 1;
        match self {
            Index::Direct(runs) => runs.iter().all(single),
            Index::Pair(runs) => runs.values().all(single),
            Index::Packed(runs) => runs.values().all(single),
            Index::Wide(runs) => runs.values().all(single),
        }
    }

    /// The index of `rows`, each a key of `width` values followed by a payload. The payloads of one
    /// key go to `arena` together, in rising order.
    pub fn build(mut rows: Vec<&[Id]>, width: usize, arena: &mut Vec<Id>) -> Index {
        let mut index = Index::new(width);
        rows.sort_unstable();
        for group in rows.chunk_by(|a, b| a[..width] == b[..width]) {
            let run = Run { start: arena.len() as u32, count: group.len() as u32 };
            index.insert(&group[0][..width], run);
            group.iter().for_each(|row| arena.extend(&row[width..]));
        }
        index
    }
}
