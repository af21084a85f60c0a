//! What learning needs from whoever starts its threads and keeps its time.

use std::time::Duration;

use rayon::ThreadPoolBuilder;

/// The most threads that may be asked for.
pub const MOST_THREADS: usize = 1024;

/// How long the best result so far may take to be checked, once the search has been stopped.
pub const GRACE: Duration = Duration::from_millis(700);

const STACK_BYTES: usize = 8 << 20;

/// A pool of this many threads, or one for each core if it is zero, with stacks that are deep enough.
pub fn pool(threads: usize) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES)
}
