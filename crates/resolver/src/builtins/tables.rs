//! Tabling, by iteration to a fixed point. The loop itself is in `library/database.pl`.
//!
//! The first call of each variant runs the clauses and collects their answers. A call met while its
//! own table is being filled reads the answers so far instead. Calls that depend on one another
//! form a component, found as in Tarjan's algorithm, whose oldest call repeats its round until no
//! table grows. A negation that relies on such a table having no more answers is an error.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Builtin, Position, Retry, det, meta, nondet};
use crate::machine::{Engine, Halt, Packed, Solved};
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    det("$table", 3, find),
    meta("$expand", 1, |e, _| e.call_untabled(e.argument(0))),
    det("$add", 2, add),
    det("$again", 0, |e, _| Ok(e.side().tables.end_round())),
    nondet("$answer", 2, answer),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Its clauses have yet to be run in this round.
    #[default]
    Stale,
    /// It is at this place among the open tables.
    Open(usize),
    Complete,
}

#[derive(Default)]
struct Table {
    answers: IndexSet<Arc<Packed>>,
    state: State,
}

/// A call whose clauses are running.
struct Generator {
    place: usize,
    /// The place of the oldest open table that this round has read.
    oldest_read: usize,
    /// [`Tables::answers`] when the round began.
    answers: u64,
    /// [`Engine::depth`] when it was called.
    depth: (usize, usize),
    /// The negations that it runs beneath, counted from the oldest generator.
    negations: usize,
}

#[derive(Default)]
pub(crate) struct Tables {
    tables: IndexMap<Packed, Table>,
    /// The tables that are running, or have run in this round and wait for an older one.
    open: Vec<usize>,
    generators: Vec<Generator>,
    /// The number of answers in all tables.
    answers: u64,
}

impl Tables {
    fn note_read(&mut self, place: usize) {
        if let Some(reader) = self.generators.last_mut() {
            reader.oldest_read = reader.oldest_read.min(place);
        }
    }

    fn close(&mut self, from: usize, state: State) {
        for table in self.open.drain(from..) {
            self.tables[table].state = state;
        }
    }

    /// Ends a round of the newest generator, and tells whether it needs another.
    fn end_round(&mut self) -> bool {
        let done = self.generators.pop().expect("a generator is running");
        if done.oldest_read < done.place {
            self.note_read(done.oldest_read);
        } else if done.oldest_read == usize::MAX || done.answers == self.answers {
            self.close(done.place, State::Complete);
        } else {
            self.close(done.place + 1, State::Stale);
            self.generators.push(Generator {
                oldest_read: usize::MAX,
                answers: self.answers,
                ..done
            });
            return true;
        }
        false
    }

    /// Forgets the generators that an exception has left, which were called above this height.
    pub fn abandon(&mut self, height: usize) {
        while let Some(left) = self.generators.pop_if(|generator| generator.depth.1 > height) {
            self.close(left.place, State::Stale);
            self.note_read(left.oldest_read);
        }
    }
}

/// The negations that the running goal is beneath, counted from the oldest generator.
fn negations(e: &mut Engine) -> usize {
    let newest = e.side().tables.generators.last().map(|it| (it.depth, it.negations));
    // The first is the generator's own loop over its clauses.
    newest.map_or(0, |(depth, older)| older + e.negations_since(depth).saturating_sub(1))
}

/// `'$table'(Goal, Table, Need)`, where `Need` is `fill` if the caller must run the clauses.
fn find(e: &mut Engine, a: &[Cell]) -> Solved {
    e.charge(1)?;
    e.note_side_effect();
    let (goal, depth) = (e.pack(a[0])?, e.depth());
    let side = e.side();
    let (tables, bytes) = (&mut side.tables, goal.bytes() + 256);
    let entry = tables.tables.entry(goal);
    let number = entry.index();
    let table = entry.or_insert_with(|| {
        side.bytes += bytes;
        Table::default()
    });
    let state = table.state;
    match state {
        State::Complete => {}
        State::Open(place) => tables.note_read(place),
        State::Stale => {
            let (place, answers) = (tables.open.len(), tables.answers);
            table.state = State::Open(place);
            tables.open.push(number);
            let (oldest_read, negations) = (usize::MAX, negations(e));
            let generator = Generator { place, oldest_read, answers, depth, negations };
            e.side().tables.generators.push(generator);
        }
    }
    let need = atom(if state == State::Stale { "fill" } else { "read" });
    Ok(e.unify_count(a[1], number) && e.unify_atomic(a[2], need))
}

fn add(e: &mut Engine, a: &[Cell]) -> Solved {
    e.note_side_effect();
    let answer = e.pack(a[1])?;
    let (bytes, side) = (answer.bytes() + 128, e.side());
    if side.tables.tables[a[0].as_int() as usize].answers.insert(Arc::new(answer)) {
        side.tables.answers += 1;
        side.bytes += bytes;
    }
    Ok(true)
}

/// Each answer costs a step. Those that arrive while the table is being read are read too.
fn answer(e: &mut Engine, a: &[Cell], [next, _]: &mut Position) -> Result<Retry, Halt> {
    let table = &e.side().tables.tables[a[0].as_int() as usize];
    let Some(answer) = table.answers.get_index(*next as usize).cloned() else {
        if let State::Open(place) = table.state {
            let (now, generators) = (negations(e), &e.side().tables.generators);
            let filling = generators[..generators.partition_point(|it| it.place <= place)].last();
            if filling.is_some_and(|generator| generator.negations < now) {
                return Err(e.error(
                    "permission_error",
                    &["negate", "unfinished_table"],
                    Some(a[1]),
                ));
            }
        }
        return Ok(Retry::Last(false));
    };
    *next += 1;
    let more = table.state != State::Complete || (*next as usize) < table.answers.len();
    e.charge(1)?;
    e.work(answer.bytes() / size_of::<Cell>())?;
    let answer = e.unpack(&answer);
    Ok(Retry::new(e.unify(a[1], answer)?, more))
}
