//! Short names for sequences of words.

/// Mixes words into 128 bits. That is enough for equal fingerprints to be taken as equal words: a
/// clash is far less likely than a hardware fault.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Fingerprint(u64, u64);

impl Fingerprint {
    /// Adds a word, with a tag for what it means.
    #[inline]
    pub fn add(&mut self, tag: u64, word: u64) {
        let fold = |state: u64, multiplier: u64| {
            let product = u128::from(state) * u128::from(multiplier);
            product as u64 ^ (product >> 64) as u64
        };
        let tagged = |spread: u64| word.wrapping_add(tag.wrapping_mul(spread));
        self.0 = fold(self.0 ^ tagged(0x1319_8a2e_0370_7345), 0x9e37_79b9_7f4a_7c15);
        self.1 = fold(self.1 ^ tagged(0x243f_6a88_85a3_08d3), 0xd6e8_feb8_6659_fd93);
    }

    /// Where it belongs in a hash table.
    #[inline]
    pub fn hash(self) -> u64 {
        self.0
    }
}
