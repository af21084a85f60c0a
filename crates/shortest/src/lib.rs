//! The learner that returns a shortest program, and says whether it has proved that.
//!
//! Programs in which no clause calls another are the concern of [`separate`], and the rest of
//! [`joint`]. The two take turns, and each prunes by the best program that either has found.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod bits;
mod bodies;
mod data;
mod diagnose;
mod effort;
mod joint;
mod language;
mod posonly;
mod prover;
mod pruning;
mod relational;
mod report;
mod search;
mod separate;
mod vetting;

pub use language::{
    DEFAULT_MAX_BODY, DEFAULT_MAX_VARS, inferred_modes, left_out, popper_modes, with_constants,
    with_predicates,
};
pub use pruning::{Pruning, Rule};
use ulearn_learner::hooks::Caller;
use ulearn_learner::{Control, LearnError, Learned, Learner, Problem, cycles, functional};
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, EvalFn, Example, Settings};

use self::data::Data;
use self::effort::Effort;
use self::joint::{Joint, Languages};
use self::language::Language;
use self::prover::{Prover, Score};
use self::report::Floors;
use self::search::{Best, Search, UNBOUNDED};
use self::separate::{Exact, Noisy, Separate};
use self::vetting::Vetter;
use crate::relational::Database;

/// Tabled evaluation nests as deeply as the program that it runs.
const STACK_BYTES: usize = 256 << 20;
/// The effort given to programs that nobody asked to have searched whole.
const UNASKED_EFFORT: u64 = 2_000_000;
/// A program that ends is sought with this many times the effort that found one that loops, and
/// these units more, but at most twice [`UNASKED_EFFORT`].
const ENDING_EFFORT: (u64, u64) = (10, 500_000);
/// The effort for a recursive program in the usual directions, and then for a shorter one in any.
const FORWARD_EFFORT: u64 = 150_000;
/// The exhaustive search of recursive programs gets this many times the effort of each other search.
const JOINT_SHARE: u64 = 4;

/// Finds the program with the fewest literals that proves every positive and no negative, or with
/// the setting `noisy`, the one with the fewest literals and mistakes together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortest;

/// [`Shortest`] with some of its pruning switched off, for testing the rules against one another.
impl Learner for Pruning {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let examples = problem.examples_to_cover()?;
        // A thread that waits for others may take up another fold, which can use the same stack.
        let search = || learn(problem, &examples, *self, control);
        stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, search)
    }
}

impl Learner for Shortest {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let learned = Pruning::default().learn(problem, control)?;
        match problem.settings.evalfn == EvalFn::PosOnly && !problem.settings.functional {
            true => posonly::prefer_function(learned, problem, control),
            false => Ok(learned),
        }
    }
}

/// What one search is for.
#[derive(Clone, Copy)]
enum Aim<'a> {
    /// The shortest program.
    Any,
    /// The shortest that ends on every negative.
    Ending,
    /// The shortest that keeps to the usual directions, in a task with no bias.
    Forward,
    /// One that is shorter than this, which fits.
    Below(&'a (Vec<Clause>, Score)),
}

/// What one search gave.
struct Attempt {
    learned: Learned,
    score: Score,
    spent: u64,
    /// Whether every program was ruled out, or with noise none is better than no program.
    is_hopeless: bool,
    /// Whether no program was passed over without being ruled out.
    is_sure: bool,
}

/// A recursive program that fits a task with no bias, if one is soon found in the usual directions.
/// Called in the others, rules build ever larger terms, and most candidates loop.
fn forward(
    problem: &Problem,
    examples: &[Example],
    pruning: Pruning,
    control: &Control,
) -> Result<Option<(Vec<Clause>, Score)>, LearnError> {
    let Problem { background, bias, settings, .. } = *problem;
    let has_rules = || background.predicates().any(|it| background.facts(&it).is_none());
    let is_open =
        !bias.has_modes() && bias.popper.is_none() && settings.enable_recursion != Some(false);
    if !is_open || settings.noisy || !has_rules() {
        return Ok(None);
    }
    let effort = Some(FORWARD_EFFORT.min(settings.effort.unwrap_or(u64::MAX)));
    let settings = &Settings { effort, ..settings.clone() };
    let Attempt { learned, score, .. } = attempt(
        &Problem { settings, ..*problem },
        examples,
        pruning,
        Aim::Forward,
        &control.unobserved(),
    )?;
    let (targets, mut clauses) = (learned.theory.predicates(), learned.theory.clauses);
    clauses.retain(|clause| background.clauses(&clause.predicate()).all(|given| given != *clause));
    let mut called = clauses.iter().flat_map(|it| &it.body).filter_map(|it| it.predicate());
    let is_recursive = called.any(|it| targets.contains(&it));
    Ok((is_recursive && score.mistakes == 0 && !score.unfinished).then_some((clauses, score)))
}

/// The shortest program that ends on every negative, if one is found, and else the shortest.
fn learn(
    problem: &Problem,
    examples: &[Example],
    pruning: Pruning,
    control: &Control,
) -> Result<Learned, LearnError> {
    let known = forward(problem, examples, pruning, control)?;
    let aim = known.as_ref().map_or(Aim::Any, Aim::Below);
    let mut first = attempt(problem, examples, pruning, aim, control)?;
    if first.is_hopeless {
        let cause = diagnose::cause(problem, examples, &first, control)?;
        first.learned.notes.extend(cause);
    } else if first.score.unfinished && !control.cancel.is_requested() {
        let left = problem.settings.effort.map_or(u64::MAX, |all| all.saturating_sub(first.spent));
        let wanted = first.spent.saturating_mul(ENDING_EFFORT.0).saturating_add(ENDING_EFFORT.1);
        let effort = Some(wanted.min(2 * UNASKED_EFFORT).min(left));
        let settings = &Settings { effort, ..problem.settings.clone() };
        let problem = &Problem { settings, ..*problem };
        let ending = attempt(problem, examples, pruning, Aim::Ending, &control.unobserved())?;
        if ending.score.mistakes <= first.score.mistakes {
            return Ok(ending.learned);
        }
        let message = "this program does not end on every negative, and none that does was found";
        first.learned.notes.push(
            Diagnostic::warning(message).help(
                cycles::advice(&first.learned.theory.clauses) + ", if it loops through those",
            ),
        );
    }
    let hint = functional::hint(problem, &first.learned.theory, examples, &control.cancel)?;
    first.learned.notes.extend(hint);
    Ok(Learned { stop: control.cancel.stop(), ..first.learned })
}

fn attempt(
    problem: &Problem,
    examples: &[Example],
    pruning: Pruning,
    aim: Aim,
    control: &Control,
) -> Result<Attempt, LearnError> {
    let Problem { background: program, settings, bias, .. } = *problem;
    let pruning = vetting::safe_pruning(pruning, &bias.hooks, examples);
    let language =
        Language::new(problem, examples, pruning, matches!(aim, Aim::Forward), &control.cancel);
    let largest = examples.iter().map(|example| example.atom.size()).max().unwrap_or(1);
    let mut database = Database::new(program, settings.bound.budget(largest), &control.cancel);
    for (relation, shape) in
        language.relations[..language.background()].iter().zip(&language.vocabulary.shapes)
    {
        let number = database.add(&relation.goal, shape.kinds.len());
        if bias.has_modes() {
            database.keep_open_answers(number);
        }
    }
    let data = Data::new(examples, &language, &mut database, settings.noisy);
    let given: Vec<Clause> = language.predicates.iter().flat_map(|p| program.clauses(p)).collect();
    let caller = Caller { program, cancel: &control.cancel };
    let mut vetter = Vetter::new(caller, &bias.hooks, examples, settings.bound, given.clone());
    let mut prover = Prover::new(program, given, settings.bound, examples, &control.cancel);
    prover.must_end = !matches!(aim, Aim::Any);

    // What the background proves by itself needs no clause, or cannot be helped.
    let has_given = !prover.given.is_empty();
    let mut is_given = |at: usize| (has_given || !data.is_learnable(at)) && prover.is_given(at);
    let given: Vec<bool> = (0..examples.len()).map(&mut is_given).collect();
    let mistakes = examples.iter().zip(&given).filter(|(e, given)| e.positive != **given).count();
    let open = |all: &[usize]| all.iter().copied().filter(|&at| !given[at]).collect::<Vec<_>>();
    let (positives, negatives) = (open(&data.positives), open(&data.negatives));
    vetter.open = open(&data.open);
    let limit = settings.effort.unwrap_or(u64::MAX);
    let mut search = Search {
        language: &language,
        database,
        data: Data { negatives: negatives.clone(), ..data },
        prover,
        vetter,
        effort: Effort { spent: 0, limit, cancel: control.cancel.clone() },
        pruning,
        prior: &problem.bias.prior,
        noisy: settings.noisy,
        max_literals: settings.max_literals,
        unavoidable: mistakes - positives.len(),
        best: Best { score: Score { mistakes, ..Score::default() }, ..Best::default() },
        if_tabled: None,
        observer: control.observer,
        doubts: Default::default(),
    };
    let mut unasked = UNASKED_EFFORT;
    if let Aim::Below((clauses, score)) = aim {
        search.propose(clauses.to_vec(), *score);
        unasked = FORWARD_EFFORT;
    }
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
    let floors = run(&mut search, &mut *separate, &languages, unasked);
    match search.vetter.error.take() {
        Some(error) => Err(error.into()),
        None => Ok(report::conclude(search, floors, problem)),
    }
}

/// Runs the searches in turn, always the one that has had least of its share of the effort.
/// Recursion that nobody asked for gets `unasked`.
fn run(
    search: &mut Search,
    separate: &mut dyn Separate,
    languages: &Languages,
    unasked: u64,
) -> Floors {
    let has_calls = search.language.has_calls();
    let mut joint = has_calls.then(|| Joint::new(search, languages));
    let allowed = if search.language.recursion_unasked && !search.language.invention {
        unasked
    } else {
        u64::MAX
    };
    let mut spent = [0u64; 3];
    while !search.effort.is_over() && search.ceiling() > 0 && search.vetter.error.is_none() {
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
    if let Some(joint) = &mut joint
        && joint.is_finished(search)
        && joint.lift_cap(search)
    {
        joint.advance_for(search, UNASKED_EFFORT);
    }
    let mut floor = separate.floor(search);
    if separate.is_finished() && floor < search.ceiling() {
        // The shortest set of clauses does not run within the bound, so programs must be run whole.
        let joint = joint.get_or_insert_with(|| Joint::new(search, languages));
        joint.lift_cap(search);
        joint.include_uncalled(floor);
        joint.advance_for(search, UNASKED_EFFORT);
        floor = floor.max(joint.floor(search));
    }
    if let Some(joint) = &mut joint {
        // Running them all could prove nothing, and they have had a fair share of so brief a search.
        if unasked == UNASKED_EFFORT || joint.is_finished(search) {
            joint.settle(search);
        }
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
