//! One body, tested on one example at a time.

use super::{Database, Id, Probe};

/// A body made ready to run once its head's variables have values.
#[derive(Clone, Debug)]
pub struct Join {
    /// Each literal with the variables that it reads and those that it adds.
    steps: Vec<(Probe, u32, u32)>,
}

impl Join {
    /// These relations on these variables, which are numbered by first appearance after the
    /// `known` ones of the head.
    pub fn new<'a>(
        database: &mut Database,
        mut known: usize,
        body: impl Iterator<Item = (usize, &'a [u8])>,
    ) -> Join {
        let steps = body.map(|(relation, args)| {
            let probe = Probe::new(database, relation, args, known);
            let (reads, adds) = probe.reads_and_adds();
            known += adds.count_ones() as usize;
            (probe, reads, adds)
        });
        Join { steps: steps.collect() }
    }

    /// Whether the body is true for these values of the head's variables.
    pub fn holds(&self, database: &mut Database, head: &[Id]) -> bool {
        let mut row = [0; 32];
        row[..head.len()].copy_from_slice(head);
        self.solve(database, &mut row)
    }

    /// Finds a solution for the head's values in `row`, and leaves it there.
    #[inline]
    pub fn solve(&self, database: &mut Database, row: &mut [Id; 32]) -> bool {
        self.resume(database, 0, row).is_ok()
    }

    /// Adds a literal at the end.
    #[inline]
    pub fn push(&mut self, probe: &Probe) {
        let (reads, adds) = probe.reads_and_adds();
        self.steps.push((probe.clone(), reads, adds));
    }

    /// Removes the last literal.
    #[inline]
    pub fn pop(&mut self) {
        self.steps.pop();
    }

    /// The variables that the last literal adds, if it has at most one answer.
    pub fn determined(&self) -> Option<u32> {
        self.steps.last().filter(|step| step.0.functional).map(|step| step.2)
    }

    /// On failure, gives the variables whose values caused it. A literal that bound none of them
    /// has no use in trying its other answers.
    fn resume(&self, database: &mut Database, step: usize, row: &mut [Id; 32]) -> Result<(), u32> {
        let Some((probe, reads, adds)) = self.steps.get(step) else { return Ok(()) };
        let (run, mut blamed) = (probe.run(database, row), *reads);
        for answer in 0..run.count {
            if probe.bind(database, run, answer, row) {
                match self.resume(database, step + 1, row) {
                    Err(cause) if cause & adds != 0 => blamed |= cause & !adds,
                    decided => return decided,
                }
            }
        }
        Err(blamed)
    }
}
