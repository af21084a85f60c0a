//! The engine against the plain resolver, on seeded random tasks.

mod agreement;
mod generate;
mod thresholds;
