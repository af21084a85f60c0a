//! Sets of examples.

use fixedbitset::FixedBitSet;
use ulearn_model::Counts;

/// Sixty-four neighbouring examples: those numbered from `64 * index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub index: u32,
    pub bits: u64,
}

/// The positions of the bits that are set in a word, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// A set of examples, by their numbers. It is a bitset that leaves out its empty words, because
/// covers thin out as clauses grow and as positives are accounted for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExampleSet {
    words: Vec<Word>,
    len: usize,
}

impl ExampleSet {
    /// The number of examples.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The examples in rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words.iter().flat_map(|word| ones(word.bits).map(|bit| word.index as usize * 64 + bit))
    }

    /// Whether `example` is in the set.
    pub fn contains(&self, example: usize) -> bool {
        let found = self.words.binary_search_by_key(&(example / 64), |word| word.index as usize);
        found.is_ok_and(|at| self.words[at].bits >> (example % 64) & 1 == 1)
    }

    /// As [`ExampleSet::contains`], for asking many times.
    pub fn lookup(&self) -> impl Fn(usize) -> bool + use<> {
        let length = self.words.last().map_or(0, |last| last.index as usize + 1);
        let mut dense: smallvec::SmallVec<[u64; 16]> = smallvec::smallvec![0; length];
        self.words.iter().for_each(|word| dense[word.index as usize] = word.bits);
        move |example| dense.get(example / 64).is_some_and(|bits| bits >> (example % 64) & 1 == 1)
    }

    /// The set with room for `len` examples, none of its words left out.
    pub fn dense(&self, len: usize) -> FixedBitSet {
        const PARTS: usize = (u64::BITS / usize::BITS) as usize;
        let mut set = FixedBitSet::with_capacity(len);
        for Word { index, bits } in &self.words {
            let blocks = set.as_mut_slice()[*index as usize * PARTS..].iter_mut().zip(0..PARTS);
            blocks
                .for_each(|(block, part)| *block = (bits >> (part as u32 * usize::BITS)) as usize);
        }
        set
    }

    /// The examples in both sets.
    pub fn intersection(&self, other: &ExampleSet) -> ExampleSet {
        self.combine(other, |ours, theirs| ours & theirs)
    }

    /// The examples in this set alone.
    pub fn difference(&self, other: &ExampleSet) -> ExampleSet {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    #[inline]
    pub(crate) fn words(&self) -> &[Word] {
        &self.words
    }

    /// Becomes `source` with each word narrowed to what `keep` returns for it.
    #[inline]
    pub(crate) fn set_narrowed(&mut self, source: &ExampleSet, mut keep: impl FnMut(Word) -> u64) {
        self.words.clear();
        self.words.extend_from_slice(&source.words);
        let (mut kept, mut len) = (0, 0);
        for &word in &source.words {
            let bits = word.bits & keep(word);
            // Whether a word is empty cannot be predicted, so this does not branch on it.
            self.words[kept] = Word { bits, ..word };
            kept += usize::from(bits != 0);
            len += bits.count_ones() as usize;
        }
        self.words.truncate(kept);
        self.len = len;
    }

    fn combine(&self, other: &ExampleSet, both: impl Fn(u64, u64) -> u64) -> ExampleSet {
        let (mut theirs, mut set) = (other.words.iter().peekable(), ExampleSet::default());
        set.set_narrowed(self, |word| {
            while theirs.next_if(|their| their.index < word.index).is_some() {}
            both(word.bits, theirs.next_if(|their| their.index == word.index).map_or(0, |w| w.bits))
        });
        set
    }
}

impl FromIterator<usize> for ExampleSet {
    fn from_iter<I: IntoIterator<Item = usize>>(examples: I) -> Self {
        let mut dense: Vec<u64> = Vec::new();
        for example in examples {
            if dense.len() <= example / 64 {
                dense.resize(example / 64 + 1, 0);
            }
            dense[example / 64] |= 1 << (example % 64);
        }
        let len = dense.iter().map(|bits| bits.count_ones() as usize).sum();
        let words = (0..).zip(dense).map(|(index, bits)| Word { index, bits });
        ExampleSet { words: words.filter(|word| word.bits != 0).collect(), len }
    }
}

/// The positives and the negatives that something covers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cover {
    /// The positive examples.
    pub positives: ExampleSet,
    /// The negative examples.
    pub negatives: ExampleSet,
}

impl Cover {
    /// How many examples of each kind there are.
    #[inline]
    pub fn counts(&self) -> Counts {
        Counts { positives: self.positives.len(), negatives: self.negatives.len() }
    }

    /// The part of this cover that lies in `set`.
    pub fn within(&self, set: &ExampleSet) -> Cover {
        Cover {
            positives: self.positives.intersection(set),
            negatives: self.negatives.intersection(set),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_operations_cross_empty_words() {
        let left: ExampleSet = [700, 3, 64, 200].into_iter().collect();
        let right: ExampleSet = [3, 130, 700, 701].into_iter().collect();
        let members = |set: ExampleSet| set.iter().collect::<Vec<_>>();
        assert_eq!(members(left.intersection(&right)), [3, 700]);
        assert_eq!(members(left.difference(&right)), [64, 200]);
        assert!(left.contains(200) && !left.contains(130));
    }
}
