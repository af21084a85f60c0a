//! What directives write, kept for whoever shows it: this crate prints nothing.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};

/// Bytes past this many are dropped.
const MOST: usize = 1 << 20;

#[derive(Clone, Default)]
pub(super) struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }

    pub fn len(&self) -> usize {
        self.bytes().len()
    }

    pub fn truncate(&self, length: usize) {
        self.bytes().truncate(length);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

impl Write for Output {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        let room = MOST - bytes.len();
        bytes.extend_from_slice(&more[..more.len().min(room)]);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
