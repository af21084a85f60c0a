//! The constants of the cost table. Saved bounds depend on them, and on the library's clauses.

/// The version of the cost table in `docs/reference/steps-and-bounds.md`. Theory files record it.
pub const COST_TABLE_VERSION: u32 = 1;

/// The bytes that one proof may hold. A proof that needs more ends as exhausted. It lies well
/// below a power of two, so that a stack which grows by doubling never reserves more than 512 MiB.
pub const MEMORY_CAP: usize = 384 << 20;

/// The 64-bit words in the largest integer. One operation on such integers cannot be interrupted,
/// so a larger result counts as reaching the memory cap.
pub(crate) const MAX_INTEGER_WORDS: usize = 1 << 14;

/// The units of work that a step includes. A unit is about one symbol, character or machine word.
pub(crate) const ALLOWANCE: u64 = 256;

/// The units of work that each further step buys.
pub(crate) const UNITS_PER_STEP: u64 = 16;

/// The steps that this much work adds to the step in which it is done.
pub(crate) fn surcharge(units: u64) -> u64 {
    units.saturating_sub(ALLOWANCE).div_ceil(UNITS_PER_STEP)
}
