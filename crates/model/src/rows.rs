//! Scoring by rows. Where a head's `#` places have one true value for each row, most examples are
//! negatives that cost nothing to reject, so counting examples would flatter any theory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::ControlFlow;

use crate::score;
use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use ulearn_resolver::{Bound, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::{Bias, Dataset, Diagnostics, Example, Mode, Role};

use crate::run::BATCH;

/// With more classes than this, a row is tried only with those that its negatives name.
const MOST_TRIED: usize = 64;
/// One row in this many may have no true class, or several.
const ROWS_TO_AN_ODD_ONE: usize = 10;
const MOST_UNSTATED: usize = 100_000;

/// What stands for a term or a row in a table of millions.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What a theory makes of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Its own class is proved, and no other.
    Right,
    /// No class is proved.
    Unclassified,
    /// Its own class is proved, and another too.
    Ambiguous,
    /// Some class is proved, but not its own.
    Wrong,
}

/// One row's result, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowVerdict {
    /// Its class.
    pub class: String,
    /// The classes that are proved. This is the same text just if the row is right.
    pub said: String,
    /// How that counts.
    pub standing: Standing,
}

/// How a theory does on rows. One is right if its own class is proved, and no other. An example of
/// a head that has no classes is a row by itself, and its label is its class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowTally {
    /// For the digest of each class, the rows that are right and all its rows.
    classes: IndexMap<u64, (u64, u64)>,
    /// The rows for which no class is proved.
    pub unclassified: u64,
    /// The rows for which their own class is proved, and another too.
    pub ambiguous: u64,
}

impl RowTally {
    /// The number of rows.
    pub fn total(&self) -> u64 {
        self.classes.values().map(|class| class.1).sum()
    }

    /// The rows that are right.
    pub fn right(&self) -> u64 {
        self.classes.values().map(|class| class.0).sum()
    }

    /// For each class, the rows that are right and all its rows.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.classes.values().copied()
    }

    /// Counts `copies` of a row, whose class has this digest.
    pub fn add(&mut self, class: u64, standing: Standing, copies: u64) {
        let those = |wanted: Standing| copies * u64::from(standing == wanted);
        let counts = self.classes.entry(class).or_default();
        *counts = (counts.0 + those(Standing::Right), counts.1 + copies);
        self.unclassified += those(Standing::Unclassified);
        self.ambiguous += those(Standing::Ambiguous);
    }
}

/// An example as a row and a class.
pub struct Cell {
    head: usize,
    /// The digest of what stands outside the `#` places.
    pub row: u64,
    /// What stands in them.
    pub class: Vec<Term>,
}

/// What is known of one row while it is scored.
#[derive(Default)]
struct Row {
    /// The digests of its true classes, of which most rows have one, each with its copies.
    own: Vec<(u64, u64)>,
    proved: Vec<u64>,
}

impl Row {
    fn standing(&self) -> Standing {
        let has_own = self.own.iter().all(|own| self.proved.contains(&own.0));
        let has_other = self.proved.iter().any(|it| self.own.iter().all(|own| own.0 != *it));
        match (has_own, has_other) {
            (true, false) => Standing::Right,
            (true, true) => Standing::Ambiguous,
            _ if self.proved.is_empty() => Standing::Unclassified,
            _ => Standing::Wrong,
        }
    }
}

fn standing_of_atom(is_right: bool) -> Standing {
    if is_right { Standing::Right } else { Standing::Wrong }
}

/// The heads that give each row one class, and the classes of each.
pub struct Classes<'a>(Vec<(&'a Mode, IndexSet<Vec<Term>>)>);

impl<'a> Classes<'a> {
    /// Nothing, unless the examples show some head to be of this kind.
    pub fn find(bias: &'a Bias, examples: &dyn Dataset) -> Result<Option<Self>, Diagnostics> {
        Classes::among(bias, &[examples], &[])
    }

    /// The same for several sets of examples together, with the classes that a theory names too.
    pub fn among(
        bias: &'a Bias,
        sets: &[&dyn Dataset],
        theory: &[Clause],
    ) -> Result<Option<Self>, Diagnostics> {
        let has_both =
            |head: &&Mode| (1..head.places.len()).contains(&head.kinds(Role::Constant).count());
        let heads = bias.heads.iter().filter(has_both).map(|head| (head, IndexSet::new()));
        let mut classes = Classes(heads.collect());
        if classes.0.is_empty() {
            return Ok(None);
        }
        // Each row's first true class, and whether it has another.
        let mut truths: HashMap<(usize, u64), (Option<usize>, bool)> = HashMap::new();
        let mut is_ground = vec![true; classes.0.len()];
        for examples in sets {
            examples.scan(&mut |example| {
                if let Some(Cell { head, row, class }) = classes.cell(&example.atom) {
                    let class = classes.0[head].1.insert_full(class).0;
                    let (truth, has_more) = truths.entry((head, row)).or_default();
                    *has_more |= example.positive && *truth.get_or_insert(class) != class;
                    is_ground[head] &= example.atom.is_ground();
                }
                ControlFlow::Continue(())
            })?;
        }
        for clause in theory {
            let cell = classes.cell(&clause.head).filter(|it| it.class.iter().all(Term::is_ground));
            if let Some(Cell { head, class, .. }) = cell {
                classes.0[head].1.insert(class);
            }
        }
        let mut counts = vec![(0, 0); classes.0.len()];
        for ((head, _), (truth, has_more)) in truths {
            counts[head].0 += 1;
            counts[head].1 += usize::from(truth.is_none() || has_more);
        }
        let mut fits = counts.into_iter().zip(is_ground).map(|((rows, odd), is_ground)| {
            is_ground && rows > 0 && odd <= (rows + ROWS_TO_AN_ODD_ONE / 2) / ROWS_TO_AN_ODD_ONE
        });
        classes.0.retain(|(_, classes)| fits.next() == Some(true) && classes.len() > 1);
        Ok((!classes.0.is_empty()).then_some(classes))
    }

    /// The wrong classes of the first rows that no example mentions, as negatives.
    pub fn unstated(&self, examples: &dyn Dataset) -> Result<Vec<Example>, Diagnostics> {
        let (mut stated, mut wrong) = (HashSet::new(), IndexSet::new());
        examples.scan(&mut |example| {
            stated.insert(digest(&example.atom));
            if let Some(cell) = self.cell(&example.atom).filter(|_| wrong.len() < MOST_UNSTATED) {
                wrong.extend(self.goals(example, &cell).into_iter().map(|goal| goal.atom));
            }
            ControlFlow::Continue(())
        })?;
        let unstated = wrong.into_iter().filter(|atom| !stated.contains(&digest(atom)));
        Ok(unstated.map(|atom| Example { atom, positive: false }).collect())
    }

    /// The row and class of an atom, if its head is one of these.
    pub fn cell(&self, atom: &Term) -> Option<Cell> {
        let fit = |(at, (mode, _)): (usize, &(&'a Mode, _))| Some((at, *mode, mode.fillers(atom)?));
        let (head, mode, fillers) = self.0.iter().enumerate().find_map(fit)?;
        let (class, row): (Vec<_>, Vec<_>) =
            fillers.into_iter().zip(&mode.places).partition(|(_, it)| it.role == Role::Constant);
        let class = class.into_iter().map(|(term, _)| term.clone()).collect();
        Some(Cell { head, row: digest((head, row)), class })
    }

    /// The goals by which an example bears on its row. The true one is labelled positive.
    fn goals(&self, example: Example, cell: &Cell) -> Vec<Example> {
        let (mode, classes) = &self.0[cell.head];
        if classes.len() > MOST_TRIED {
            return vec![example];
        }
        let fillers = mode.fillers(&example.atom).expect("the cell is this example's");
        let goal = |class: &Vec<Term>| {
            let mut constants = class.iter();
            let atom = mode.template.substitute(|var| match mode.places[var.index()].role {
                Role::Constant => constants.next().expect("a class fills each place").clone(),
                _ => fillers[var.index()].clone(),
            });
            Example { atom, positive: *class == cell.class }
        };
        classes.iter().filter(|_| example.positive).map(goal).collect()
    }

    /// Scores the rows whose positives are among the examples. Cancellation makes the result void.
    pub fn score(
        &self,
        theory: (&Program, Bound),
        examples: &dyn Dataset,
        cancel: &Cancel,
    ) -> Result<RowTally, Diagnostics> {
        let (mut tally, rows) = self.prove(theory, examples, cancel)?;
        for row in rows.values() {
            row.own.iter().take(1).for_each(|own| tally.add(own.0, row.standing(), own.1));
        }
        Ok(tally)
    }

    /// The verdict of each example that [`Classes::score`] counts as a row. `outcomes` are those of
    /// the examples' own proofs.
    pub fn verdicts(
        &self,
        theory: (&Program, Bound),
        (examples, outcomes): (&Vec<Example>, &[Outcome]),
        cancel: &Cancel,
    ) -> Result<Vec<Option<RowVerdict>>, Diagnostics> {
        let (rows, mut names) = (self.prove(theory, examples, cancel)?.1, HashMap::new());
        for (head, (mode, classes)) in self.0.iter().enumerate() {
            for class in classes {
                let name = Vec::from_iter(class.iter().map(Term::to_string)).join(", ");
                let head_name = (self.0.len() > 1).then(|| format!("{}: ", mode.predicate()));
                names.insert(digest((head, class)), head_name.unwrap_or_default() + &name);
            }
        }
        let verdict = |(example, &outcome): (&Example, &Outcome)| {
            let Some(cell) = self.cell(&example.atom) else {
                let (truth, said) = (example.positive, outcome == Outcome::Proved);
                let standing = standing_of_atom(truth == said);
                return Some(RowVerdict {
                    class: truth.to_string(),
                    said: said.to_string(),
                    standing,
                });
            };
            let (row, own) = (rows.get(&cell.row)?, digest((cell.head, &cell.class)));
            (example.positive && row.own.first()?.0 == own).then_some(())?;
            let (class, standing) = (names.get(&own)?.clone(), row.standing());
            let proved = IndexSet::<&str>::from_iter(
                row.proved.iter().filter_map(|it| Some(&**names.get(it)?)),
            );
            let said = match Vec::from_iter(proved).join(" and ") {
                _ if standing == Standing::Right => class.clone(),
                _ if standing == Standing::Unclassified => "no class".to_owned(),
                said if said == class => format!("only {said}"),
                said => said,
            };
            Some(RowVerdict { class, said, standing })
        };
        Ok(examples.iter().zip(outcomes).map(verdict).collect())
    }

    /// The tally of the examples that are rows by themselves, and what is proved of the other rows.
    fn prove(
        &self,
        (program, bound): (&Program, Bound),
        examples: &dyn Dataset,
        cancel: &Cancel,
    ) -> Result<(RowTally, IndexMap<u64, Row>), Diagnostics> {
        let mut tally = RowTally::default();
        let mut rows: IndexMap<u64, Row> = IndexMap::new();
        let mut prove = |batch: Vec<(Option<usize>, Example)>, rows: &mut IndexMap<u64, Row>| {
            let (places, goals): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            let outcomes = score(program, bound, &goals, cancel).outcomes;
            for ((place, goal), outcome) in places.into_iter().zip(goals).zip(outcomes) {
                let is_proved = outcome == Outcome::Proved;
                match place {
                    Some(at) => {
                        let cell = is_proved.then(|| self.cell(&goal.atom)).flatten();
                        rows[at].proved.extend(cell.map(|it| digest((it.head, &it.class))));
                    }
                    None => tally.add(
                        digest(goal.positive),
                        standing_of_atom(is_proved == goal.positive),
                        1,
                    ),
                }
            }
        };
        let mut batch = Vec::new();
        examples.scan(&mut |example| {
            match self.cell(&example.atom) {
                None => batch.push((None, example)),
                Some(cell) => {
                    let entry = rows.entry(cell.row);
                    let (at, row) = (entry.index(), entry.or_default());
                    if example.positive {
                        let class = digest((cell.head, &cell.class));
                        match row.own.iter_mut().find(|own| own.0 == class) {
                            Some((_, copies)) => *copies += 1,
                            None => row.own.push((class, 1)),
                        }
                    }
                    batch.extend(self.goals(example, &cell).into_iter().map(|it| (Some(at), it)));
                }
            }
            if batch.len() >= BATCH {
                prove(std::mem::take(&mut batch), &mut rows);
            }
            if cancel.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        prove(batch, &mut rows);
        Ok((tally, rows))
    }
}
