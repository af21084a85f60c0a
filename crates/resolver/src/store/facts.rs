//! Ground facts as rows of words, with an index for each pattern of bound arguments in use.

use std::sync::OnceLock;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use super::{Value, mix};

/// The most indexes that the machine builds on several columns of one table.
const MAX_JOINT_INDEXES: usize = 16;

/// An index that is being built makes room for at most this many times the keys that it has.
const MOST_GROWTH: usize = 15;

/// A predicate made wholly of ground facts, each of which costs exactly one step to match.
pub struct FactTable {
    arity: usize,
    len: usize,
    values: Vec<Value>,
    /// The columns in which some row has a compound term.
    compound_columns: u64,
    indexes: OnceLock<Box<Link>>,
}

/// Indexes form a list that only grows, so that finding one takes no lock.
struct Link {
    mask: u64,
    index: FactIndex,
    next: OnceLock<Box<Link>>,
}

impl FactTable {
    pub(crate) fn new(arity: usize) -> FactTable {
        FactTable { arity, len: 0, values: vec![], compound_columns: 0, indexes: OnceLock::new() }
    }

    pub(crate) fn push(&mut self, row: &[Value]) {
        for (column, value) in row.iter().enumerate().take(64) {
            self.compound_columns |= u64::from(value.is_compound()) << column;
        }
        self.values.extend_from_slice(row);
        self.len += 1;
        self.indexes.take();
    }

    pub(crate) fn shrink(&mut self) {
        self.values.shrink_to_fit();
    }

    /// The number of facts.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of arguments.
    #[inline]
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// The arguments of a fact.
    #[inline]
    pub fn row(&self, row: u32) -> &[Value] {
        let start = row as usize * self.arity;
        &self.values[start..start + self.arity]
    }

    pub(crate) fn has_compounds_in(&self, column: usize) -> bool {
        self.compound_columns >> column & 1 != 0
    }

    /// The index on the arguments whose bits are set in `mask`, the first argument's being the
    /// lowest. It is built when first asked for.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "this is an index in the database sense")]
    pub fn index(&self, mask: u64) -> &FactIndex {
        self.index_among(mask, usize::MAX).expect("the list of indexes has no limit")
    }

    /// As [`FactTable::index`], but a wide table cannot collect indexes without end.
    #[inline]
    pub(crate) fn affordable_index(&self, mask: u64) -> Option<&FactIndex> {
        self.index_among(mask, MAX_JOINT_INDEXES)
    }

    #[inline]
    fn index_among(&self, mask: u64, limit: usize) -> Option<&FactIndex> {
        let mut place = &self.indexes;
        for _ in 0..limit {
            let link = place.get_or_init(|| {
                Box::new(Link { mask, index: FactIndex::new(self, mask), next: OnceLock::new() })
            });
            if link.mask == mask {
                return Some(&link.index);
            }
            place = &link.next;
        }
        None
    }
}

/// The rows of a table, grouped by the values of some arguments.
pub struct FactIndex {
    groups: HashTable<Group>,
    /// Each group's key, if keys have several values.
    keys: Vec<Value>,
    rows: Vec<u32>,
}

/// A range of [`FactIndex::rows`].
struct Group {
    /// The key if it is one value, and otherwise its place in [`FactIndex::keys`].
    key: u64,
    start: u32,
    len: u32,
}

#[inline]
fn hash(key: &[Value]) -> u64 {
    key.iter().fold(0, |hash, value| mix(hash, value.bits()))
}

impl Group {
    #[inline]
    fn has(&self, key: &[Value], keys: &[Value]) -> bool {
        match key {
            [value] => self.key == value.bits(),
            _ => key.iter().zip(&keys[self.key as usize..]).all(|(a, b)| a == b),
        }
    }

    fn hash(&self, width: usize, keys: &[Value]) -> u64 {
        if width == 1 { mix(0, self.key) } else { hash(&keys[self.key as usize..][..width]) }
    }
}

impl FactIndex {
    #[cold]
    fn new(table: &FactTable, mask: u64) -> FactIndex {
        let columns: Vec<usize> = (0..table.arity.min(64)).filter(|c| mask >> c & 1 != 0).collect();
        let (mut groups, mut keys) = (HashTable::<Group>::new(), Vec::new());
        let mut key: SmallVec<[Value; 8]> = SmallVec::from_elem(Value::NONE, columns.len());
        // Until the groups are laid out, `start` is a group's number, in order of first row.
        let mut sizes: Vec<u32> = Vec::new();
        let mut group_of_row: Vec<u32> = Vec::with_capacity(table.len);
        for row in 0..table.len as u32 {
            let values = table.row(row);
            let mut is_same = true;
            for (part, &column) in key.iter_mut().zip(&columns) {
                is_same &= std::mem::replace(part, values[column]) == values[column];
            }
            if let (true, Some(&number)) = (is_same, group_of_row.last()) {
                sizes[number as usize] += 1;
                group_of_row.push(number);
                continue;
            }
            let rehash = |group: &Group| group.hash(columns.len(), &keys);
            if groups.len() == groups.capacity() {
                // As many as the rest would bring at this rate, so that the table is seldom rebuilt.
                let expected = groups.len() * (table.len - row as usize) / (row as usize + 1);
                groups.reserve(expected.min(MOST_GROWTH * groups.len()), rehash);
            }
            let number = match groups.entry(hash(&key), |group| group.has(&key, &keys), rehash) {
                Entry::Occupied(group) => group.get().start,
                Entry::Vacant(place) => {
                    let number = sizes.len() as u32;
                    let stored = if let [value] = key[..] {
                        value.bits()
                    } else {
                        keys.extend_from_slice(&key);
                        (keys.len() - key.len()) as u64
                    };
                    place.insert(Group { key: stored, start: number, len: 0 });
                    sizes.push(0);
                    number
                }
            };
            sizes[number as usize] += 1;
            group_of_row.push(number);
        }
        groups.shrink_to(2 * groups.len(), |group| group.hash(columns.len(), &keys));
        let starts = sizes.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size)));
        let mut next: Vec<u32> = starts.collect();
        for group in &mut groups {
            (group.start, group.len) = (next[group.start as usize], sizes[group.start as usize]);
        }
        let mut rows = vec![0; table.len];
        for (row, number) in group_of_row.into_iter().enumerate() {
            rows[next[number as usize] as usize] = row as u32;
            next[number as usize] += 1;
        }
        FactIndex { groups, keys, rows }
    }

    /// The rows whose masked arguments are `key`, in clause order. The key has one value for each
    /// bit of the mask, from the lowest.
    #[inline]
    pub fn rows(&self, key: &[Value]) -> &[u32] {
        let found = match key {
            [value] => self.groups.find(mix(0, value.bits()), |group| group.key == value.bits()),
            _ => self.groups.find(hash(key), |group| group.has(key, &self.keys)),
        };
        match found {
            Some(group) => &self.rows[group.start as usize..][..group.len as usize],
            None => &[],
        }
    }

    /// The number of different keys.
    pub fn key_count(&self) -> usize {
        self.groups.len()
    }

    /// Whether no key has two rows.
    pub fn is_unique(&self) -> bool {
        self.groups.len() == self.rows.len()
    }
}
