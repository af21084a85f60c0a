//! An append-only table that threads share.

use std::hash::Hash;
use std::ops::Index;
use std::sync::Mutex;

use hashbrown::HashMap;

/// Items numbered in order of arrival, one for each key. Reading by number takes no lock.
///
/// The numbers depend on how threads were scheduled, so no result may depend on their order.
pub(crate) struct Table<K, T> {
    numbers: Mutex<HashMap<K, u32>>,
    items: boxcar::Vec<T>,
    maker: Mutex<()>,
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Table { numbers: Mutex::default(), items: boxcar::Vec::new(), maker: Mutex::default() }
    }
}

impl<K: Hash + Eq + Clone, T> Table<K, T> {
    /// The number of `key`'s item. `make` runs with no lock held, so it may use this table too;
    /// if two threads race, one item is thrown away.
    pub fn intern(&self, key: &K, make: impl FnOnce() -> T) -> u32 {
        let numbers = || self.numbers.lock().expect("no panic can happen under this lock");
        if let Some(&number) = numbers().get(key) {
            return number;
        }
        let item = make();
        *numbers().entry(key.clone()).or_insert_with(|| self.items.push(item) as u32)
    }

    /// As [`Table::intern`], for items so large that threads had better wait than race. `make` must
    /// not use this table.
    pub fn intern_in_turn(&self, key: &K, make: impl FnOnce() -> T) -> u32 {
        let _turn = self.maker.lock().expect("a panic in `make` ends the learning");
        self.intern(key, make)
    }

    /// Adds an item that no key leads to.
    pub fn push(&self, item: T) -> u32 {
        self.items.push(item) as u32
    }
}

impl<K, T> Index<u32> for Table<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        &self.items[number as usize]
    }
}
