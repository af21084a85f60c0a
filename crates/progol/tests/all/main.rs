//! Learning on small tasks written out in full.

mod covering;
mod hooks;
mod numbers;
mod posonly;
mod recursion;
mod soft_bias;
