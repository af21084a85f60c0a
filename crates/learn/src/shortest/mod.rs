//! The learner that returns a shortest program, and says whether it has proved that.
//!
//! Programs in which no clause calls another are the concern of [`separate`], and the rest of
//! [`joint`]. The two take turns, and each prunes by the best program that either has found.

mod bits;
mod data;
mod effort;
mod joint;
mod language;
mod prover;
mod pruning;
mod report;
mod search;
mod separate;

use ulearn_coverage::relational::Database;
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, Example};

pub use language::{DEFAULT_MAX_BODY, DEFAULT_MAX_VARS};
pub use pruning::{Pruning, Rule};

use self::data::Data;
use self::effort::Effort;
use self::joint::{Joint, Languages};
use self::language::Language;
use self::prover::{Prover, Score};
use self::report::Floors;
use self::search::{Best, Search, UNBOUNDED};
use self::separate::{Exact, Noisy, Separate};
use crate::{Control, LearnError, Learned, Learner, Problem};

/// Tabled evaluation nests as deeply as the program that it runs.
const STACK_BYTES: usize = 256 << 20;
/// The effort given to programs that nobody asked to have searched whole.
const UNASKED_EFFORT: u64 = 2_000_000;
/// The exhaustive search of recursive programs gets this many times the effort of each other search.
const JOINT_SHARE: u64 = 4;

/// Finds the program with the fewest literals that proves every positive and no negative, or with
/// the setting `noisy`, the one with the fewest literals and mistakes together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortest;

/// [`Shortest`] with some of its pruning switched off, for testing the rules against one another.
impl Learner for Pruning {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let examples = problem.examples.to_vec()?;
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let started = thread.spawn_scoped(scope, || learn(problem, &examples, *self, control));
            let started =
                started.map_err(|e| Diagnostic::error(format!("cannot start the search: {e}")))?;
            started.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl Learner for Shortest {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        Pruning::default().learn(problem, control)
    }
}

fn learn(
    problem: &Problem,
    examples: &[Example],
    pruning: Pruning,
    control: &Control,
) -> Result<Learned, LearnError> {
    let Problem { program, settings, .. } = *problem;
    let language = Language::new(problem, examples, pruning, &control.cancel);
    let largest = examples.iter().map(|example| example.atom.size()).max().unwrap_or(1);
    let mut database = Database::new(program, settings.bound.budget(largest), &control.cancel);
    for (relation, shape) in
        language.relations[..language.background()].iter().zip(&language.vocabulary.shapes)
    {
        database.add(&relation.goal, shape.kinds.len());
    }
    let data = Data::new(examples, &language, &mut database, settings.noisy)?;
    let given: Vec<Clause> = language.predicates.iter().flat_map(|p| program.clauses(p)).collect();
    let mut prover = Prover::new(program, given, settings.bound, examples, &control.cancel);

    // What the background proves by itself needs no clause, or cannot be helped.
    let has_given = !prover.given.is_empty();
    let mut is_given = |at: usize| (has_given || !data.is_learnable(at)) && prover.is_given(at);
    let given: Vec<bool> = (0..examples.len()).map(&mut is_given).collect();
    let mistakes = examples.iter().zip(&given).filter(|(e, given)| e.positive != **given).count();
    let open = |all: &[usize]| all.iter().copied().filter(|&at| !given[at]).collect::<Vec<_>>();
    let (positives, negatives) = (open(&data.positives), open(&data.negatives));
    let limit = settings.effort.unwrap_or(u64::MAX);
    let mut search = Search {
        language: &language,
        database,
        data: Data { negatives: negatives.clone(), ..data },
        prover,
        effort: Effort { spent: 0, limit, cancel: control.cancel.clone() },
        pruning,
        prior: &problem.bias.prior,
        noisy: settings.noisy,
        max_literals: settings.max_literals,
        unavoidable: mistakes - positives.len(),
        best: Best { score: Score { mistakes, ..Score::default() }, ..Best::default() },
        observer: control.observer,
        doubts: Default::default(),
    };
    let mut separate: Box<dyn Separate> = match settings.noisy {
        true => Box::new(Noisy::new(&search, positives, negatives)),
        false => Box::new(Exact::new(&search, positives)),
    };
    let room = language.max_clauses.map(|most| (most - 1).min(16));
    let inventions =
        if language.invention { settings.max_invented.or(room).unwrap_or(1) } else { 0 };
    let languages = Languages::new(&language, inventions, program);
    if languages.curtailed {
        search.doubts.insert("there are too many ways to type the invented predicates".into());
    }
    let floors = run(&mut search, &mut *separate, &languages);
    Ok(report::conclude(search, floors, problem))
}

/// Runs the searches in turn, always the one that has had least of its share of the effort.
fn run(search: &mut Search, separate: &mut dyn Separate, languages: &Languages) -> Floors {
    let has_calls = search.language.has_calls();
    let mut joint = has_calls.then(|| Joint::new(search, languages));
    let allowed = if search.language.recursion_unasked && !search.language.invention {
        UNASKED_EFFORT
    } else {
        u64::MAX
    };
    let mut spent = [0u64; 3];
    while !search.effort.is_over() && search.ceiling() > 0 {
        let active = joint.as_mut().filter(|_| spent[1] + spent[2] < allowed);
        let wanted = [
            !separate.is_finished(),
            active.as_ref().is_some_and(|joint| !joint.is_finished(search)),
            active.as_ref().is_some_and(|joint| joint.can_scout(search)),
        ];
        let weight = |&turn: &usize| spent[turn] * if turn == 1 { 1 } else { JOINT_SHARE };
        let Some(turn) = (0..3).filter(|&turn| wanted[turn]).min_by_key(weight) else { break };
        let before = search.effort.spent;
        match active {
            Some(joint) if turn > 0 => {
                let limit = search.effort.allow(allowed - spent[1] - spent[2]);
                if turn == 1 {
                    joint.advance(search)
                } else {
                    joint.scout(search)
                }
                search.effort.limit = limit;
            }
            _ => separate.advance(search),
        }
        spent[turn] += search.effort.spent - before;
    }
    let mut floor = separate.floor(search);
    if separate.is_finished() && floor < search.ceiling() {
        // The shortest set of clauses does not run within the bound, so programs must be run whole.
        let joint = joint.get_or_insert_with(|| Joint::new(search, languages));
        joint.include_uncalled(floor);
        let limit = search.effort.allow(UNASKED_EFFORT);
        while !search.effort.is_over() && !joint.is_finished(search) {
            joint.advance(search);
        }
        search.effort.limit = limit;
        floor = floor.max(joint.floor(search));
    }
    if let Some(joint) = &mut joint {
        joint.settle(search);
        floor = floor.max(separate.floor(search));
    }
    let floors = Floors {
        without_calls: floor,
        with_calls: joint
            .as_ref()
            .filter(|_| has_calls)
            .map_or(UNBOUNDED, |joint| joint.floor(search)),
        undecided: joint.is_some_and(|joint| joint.has_undecided(search)),
    };
    if !search.effort.is_over() {
        let limit = search.effort.allow(search.effort.spent / 2 + 20_000);
        separate.polish(search);
        search.effort.limit = limit;
    }
    floors
}
