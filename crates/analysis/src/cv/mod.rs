//! Cross-validation.

mod clock;
mod files;
mod folds;
mod recurrence;

pub use clock::Clock;
pub use files::{fold_files, read_folds};
pub use folds::{Folds, FoldsError, Groups};
pub use recurrence::Recurring;

use std::collections::HashSet;

use indexmap::IndexSet;
use ulearn_learn::{Control, LearnError, Learned, Learner, Problem};
use ulearn_model::{Classes, Faults, Theory, roc_area, score};
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Stop, Term};
use ulearn_task::{Diagnostic, Example, counted};

use crate::Figures;
use crate::figures::given;

/// The most positions of training examples held at once. Leave-one-out would need their square.
const MOST_POSITIONS: usize = 1 << 24;

/// What was learned without one fold, and how it did on that fold.
#[derive(Clone)]
pub struct FoldResult {
    /// The fold's number.
    pub number: u32,
    /// Exactly what the learner gives on the other folds' examples.
    pub learned: Learned,
    /// The background, less any facts that are the fold's own examples.
    pub background: Program,
    /// The plain resolver's verdicts on the fold's own examples.
    pub test: Figures,
    /// The ROC area on them, if the theory is a scorecard and they have both labels.
    pub roc_area: Option<f64>,
}

/// The result of a cross-validation.
#[derive(Clone, Default)]
pub struct Validation {
    /// One for each fold that was run.
    pub folds: Vec<FoldResult>,
    /// What the user should know: of the folds, of the learner's runs and of the held-out proofs.
    pub warnings: Vec<Diagnostic>,
}

impl Validation {
    /// The counts over all held-out examples.
    pub fn pooled(&self) -> Figures {
        let mut pooled = Figures::default();
        self.folds.iter().for_each(|fold| pooled += &fold.test);
        pooled
    }

    /// Why learning ended: complete only if it did so in every fold.
    pub fn stop(&self) -> Stop {
        let stops = self.folds.iter().map(|fold| fold.learned.stop);
        stops.max_by_key(|stop| *stop as u8).unwrap_or(Stop::Complete)
    }

    /// A sentence to go with the figures, if learning was cut short in any fold.
    pub fn shortfall(&self) -> Option<String> {
        let cause = match self.stop() {
            Stop::Complete => return None,
            Stop::Timeout => "The time ran out",
            Stop::Interrupted => "Learning was interrupted",
        };
        let cut = self.folds.iter().filter(|fold| fold.learned.stop != Stop::Complete).count();
        let folds = counted(self.folds.len() as u64, "fold");
        Some(format!("{cause} in {cut} of {folds}, so these figures are not the learner's best."))
    }

    /// The learner's notes, each once. Those that differ only in their numbers count as one.
    fn notes(&self) -> Vec<Diagnostic> {
        let mut empty = self.folds.iter().filter(|fold| fold.learned.theory.clauses.is_empty());
        let first = empty.next().map(|first| {
            let (folds, first) = (counted(1 + empty.count() as u64, "fold"), first.number);
            Diagnostic::warning(format!("no theory was found for {folds}, first for fold {first}"))
        });
        let mut seen = HashSet::new();
        let notes = self.folds.iter().flat_map(|fold| &fold.learned.notes);
        let notes = notes.filter(|&note| seen.insert(wording(&note.message)));
        first.into_iter().chain(notes.cloned()).collect()
    }

    /// The mean ROC area of the folds that have one. Scores are not pooled, since each fold's
    /// scorecard has a scale of its own.
    pub fn roc_area(&self) -> Option<f64> {
        let areas: Vec<f64> = self.folds.iter().filter_map(|fold| fold.roc_area).collect();
        (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
    }

    /// The sample standard deviation of the folds' accuracies, if there are several.
    pub fn spread(&self) -> Option<f64> {
        let accuracies = || self.folds.iter().filter_map(|fold| fold.test.measures().accuracy);
        let count = accuracies().count() as f64;
        let mean = accuracies().sum::<f64>() / count;
        let squares: f64 = accuracies().map(|accuracy| (accuracy - mean).powi(2)).sum();
        (count > 1.0).then(|| (squares / (count - 1.0)).sqrt())
    }
}

/// A message's words, less its counts and the examples that it gives.
fn wording(message: &str) -> Vec<&str> {
    let general = message.split(", such as").next().unwrap_or(message).split_whitespace();
    let words = general.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    words.map(|word| word.trim_end_matches('s')).collect()
}

/// The background without the facts that are among these examples, and how many went.
fn hiding(background: &Program, examples: &[Example]) -> Result<(Program, usize), LearnError> {
    let mut targets: IndexSet<Predicate> =
        examples.iter().filter_map(|it| it.atom.predicate()).collect();
    targets.retain(|target| background.clause_count(target) > 0);
    let atoms: HashSet<&Term> = examples.iter().map(|example| &example.atom).collect();
    let is_example = |clause: &Clause| clause.body.is_empty() && atoms.contains(&clause.head);
    let (hidden, kept): (Vec<Clause>, Vec<Clause>) =
        targets.iter().flat_map(|target| background.clauses(target)).partition(is_example);
    Ok(match hidden.len() {
        0 => (background.clone(), 0),
        count => (background.declaring(&Vec::from_iter(targets)).with_theory(&kept)?, count),
    })
}

/// One cross-validation in progress.
struct Run<'a> {
    learner: &'a dyn Learner,
    problem: Problem<'a>,
    examples: &'a [Example],
    folds: &'a Folds,
}

impl Run<'_> {
    fn held_out(&self, fold: u32) -> Vec<Example> {
        self.folds.held_out(fold).into_iter().map(|at| self.examples[at].clone()).collect()
    }

    /// Learns without each of these folds. Their runs share work, unless they `leak`, and so need
    /// backgrounds of their own.
    fn learn(
        &self,
        numbers: &[u32],
        leak: bool,
        control: &Control,
    ) -> Result<Vec<Learned>, LearnError> {
        let size = if leak { 1 } else { MOST_POSITIONS.div_ceil(self.examples.len().max(1)) };
        let mut theories = Vec::new();
        for batch in numbers.chunks(size).take_while(|_| !control.cancel.is_requested()) {
            let hidden = if leak { self.held_out(batch[0]) } else { Vec::new() };
            let problem =
                Problem { program: &hiding(self.problem.program, &hidden)?.0, ..self.problem };
            let subsets: Vec<_> = batch.iter().map(|&number| self.folds.training(number)).collect();
            theories.extend(self.learner.learn_subsets(&problem, &subsets, control)?);
        }
        let nothing = Theory { bound: self.problem.settings.bound, ..Theory::default() };
        theories.resize(numbers.len(), Learned::new(nothing, control.cancel.stop()));
        Ok(theories)
    }

    /// What was done to keep held-out labels from the learner.
    fn precautions(&self, facts: usize) -> Vec<Diagnostic> {
        let atoms: HashSet<&Term> = self.examples.iter().map(|example| &example.atom).collect();
        let copies = self.examples.len() - atoms.len();
        let strays = self.folds.strays();
        let warnings = [
            (
                facts,
                "the background has",
                "among its facts",
                "a fold's own are hidden while it is held out",
            ),
            (
                strays,
                "the folds part",
                "from a copy or from the rest of a row",
                "none is trained on while another is held out",
            ),
            (
                if strays == 0 { copies } else { 0 },
                "the task has",
                "repeated",
                "the copies of each are kept in one fold",
            ),
        ];
        let warnings = warnings.into_iter().filter(|warning| warning.0 > 0);
        let word = |(count, subject, fault, remedy)| {
            let examples = counted(count as u64, "example");
            Diagnostic::warning(format!("{subject} {examples} {fault}; {remedy}"))
        };
        warnings.map(word).collect()
    }
}

/// Holds out each of the `chosen` folds in turn. `control` and the clock's deadline stop the
/// learning; the theories found by then are still scored.
pub fn cross_validate(
    learner: &dyn Learner,
    problem: &Problem,
    folds: &Folds,
    chosen: &[u32],
    control: &Control,
    clock: &Clock,
) -> Result<Validation, LearnError> {
    let examples = problem.examples.to_vec()?;
    let problem = Problem { examples: &examples, ..*problem };
    let run = Run { learner, problem, examples: &examples, folds };
    let (classes, facts) =
        (Classes::find(problem.bias, &examples)?, hiding(problem.program, &examples)?.1);
    let theories =
        clock.share(chosen, control, |numbers, control| run.learn(numbers, facts > 0, control))?;

    let (mut validation, mut faults, scoring) =
        (Validation::default(), Faults::default(), &clock.scoring);
    for (&number, learned) in chosen.iter().zip(theories).take_while(|_| !scoring.is_requested()) {
        let (held_out, theory) = (run.held_out(number), &learned.theory);
        let background = hiding(problem.program, if facts > 0 { &held_out } else { &[] })?.0;
        let program = background.with_theory(&theory.clauses)?;
        let scored = score(&program, theory.bound, &held_out, scoring);
        faults.extend(scored.faults);
        let rows =
            classes.as_ref().map(|it| it.score((&program, theory.bound), &held_out, scoring));
        let given = given(&background, theory, &held_out, scoring)?;
        let test = Figures { rows: rows.transpose()?, given, ..scored.tally.into() };
        let roc_area = roc_area(&background, theory, &held_out, scoring)?;
        validation.folds.push(FoldResult { number, learned, background, test, roc_area });
    }
    validation.warnings = run.precautions(facts);
    validation.warnings.extend(faults.warnings().chain(validation.notes()));
    Ok(validation)
}
