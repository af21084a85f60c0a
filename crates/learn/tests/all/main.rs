//! Learning on small tasks written out in full.

mod soft_bias;
