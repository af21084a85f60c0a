//! Learning a theory without each fold, and proving the fold's examples from it.

use hashbrown::HashSet;
use indexmap::IndexSet;
use rayon::prelude::*;
use ulearn_learner::folds::{AtomTies, Groups};
use ulearn_learner::{Control, LearnError, Learned, Learner, Problem};
use ulearn_model::{Classes, Forecast, Label, Labels, Theory, points, score};
use ulearn_resolver::{self as resolver, Program};
use ulearn_syntax::{Clause, Predicate, Term};
use ulearn_task::{Diagnostic, Example, Settings, counted};

use super::cases::{Entry, Kind};
use super::clock::share;
use super::origin::numbered;
use super::part::{self, Note, Run};
use super::recurrence::Occurrence;
use super::{Atoms, CaseProof, FoldPlan, Folding, Origin, Subject, Unit};
use crate::control::Call;
use crate::figures::{given, sees_labels};
use crate::learned::Shape;
use crate::{Comments, Error, Layering, Outcome, Progress, Result, Task, Tuning};

/// The most positions of training examples held at once. Leave-one-out would need their square.
const MOST_POSITIONS: usize = 1 << 24;

/// The background without the facts that are among these examples, and how many went.
fn hiding(background: &Program, examples: &[Example]) -> Result<(Program, usize), LearnError> {
    let mut targets: IndexSet<Predicate> =
        examples.iter().filter_map(|it| it.atom.predicate()).collect();
    targets.retain(|target| background.clause_count(target) > 0);
    let atoms = examples.iter().filter(|_| !targets.is_empty()).map(|example| &example.atom);
    let atoms = HashSet::<&Term>::from_iter(atoms);
    let is_example = |clause: &Clause| clause.body.is_empty() && atoms.contains(&clause.head);
    let (hidden, kept): (Vec<Clause>, Vec<Clause>) =
        targets.iter().flat_map(|target| background.clauses(target)).partition(is_example);
    Ok(match hidden.len() {
        0 => (background.clone(), 0),
        count => (background.declaring(&Vec::from_iter(targets)).with_theory(&kept)?, count),
    })
}

pub(super) struct Theories<'a> {
    learner: &'a dyn Learner,
    /// All but the examples.
    problem: Problem<'a>,
    task: &'a Task,
    examples: Vec<Example>,
    numbers: Vec<usize>,
    given: Option<Vec<u32>>,
    groups: Groups,
    strata: Labels,
    classes: Option<Classes<'a>>,
    /// How many examples are facts of the background. If any are, each unit needs its own background.
    facts: usize,
}

impl<'a> Theories<'a> {
    pub fn new(
        learner: &'a dyn Learner,
        problem: &Problem<'a>,
        task: &'a Task,
        folding: &Folding,
    ) -> Result<Self> {
        let (examples, given) = folding.examples(task, problem.examples)?;
        let groups = Groups::new(&examples, problem.bias);
        let of = Vec::from_iter(groups.strata(&examples).into_iter().map(|it| it as u32));
        Ok(Theories {
            learner,
            problem: *problem,
            task,
            numbers: (0..examples.len()).collect(),
            given,
            groups,
            strata: Labels::Classes { count: of.iter().max().map_or(0, |it| *it as usize + 1), of },
            classes: Classes::find(problem.bias, &examples)?,
            facts: hiding(problem.background, &examples)?.1,
            examples,
        })
    }

    /// The background without the examples that are not trained on.
    fn background(&self, training: &[usize]) -> Result<Program> {
        let others =
            self.numbers.iter().filter(|it| self.facts > 0 && training.binary_search(it).is_err());
        let others = Vec::from_iter(others.map(|&at| self.examples[at].clone()));
        Ok(hiding(self.problem.background, &others)?.0)
    }

    /// Learns for each of these units. Their runs share work, unless they need their own backgrounds.
    fn learn(&self, plan: &FoldPlan, units: &[Unit], control: &Control) -> Result<Vec<Learned>> {
        let ties = AtomTies::new(&self.examples, plan.ties());
        let size =
            if self.facts > 0 { 1 } else { MOST_POSITIONS.div_ceil(self.examples.len().max(1)) };
        let mut theories = Vec::new();
        for batch in units.chunks(size).take_while(|_| !control.cancel.is_requested()) {
            let subsets =
                batch.iter().map(|&unit| plan.training(unit)).collect::<Result<Vec<_>>>()?;
            let background = &self.problem.background.overlaid(self.background(&subsets[0])?);
            let problem = Problem {
                background,
                examples: &self.examples,
                ties: ties.as_ref(),
                ..self.problem
            };
            theories.extend(self.learner.learn_subsets(&problem, &subsets, control)?);
        }
        let nothing = Theory { bound: self.problem.settings.bound, ..Theory::default() };
        theories.resize(units.len(), Learned::new(nothing, control.cancel.stop()));
        Ok(theories)
    }

    fn test(&self, plan: &FoldPlan, unit: Unit, learned: Learned, call: &Call) -> Result<Run> {
        let (training, (own, groups)) = (plan.training(unit)?, plan.held_out(unit));
        let examples = Vec::from_iter(own.iter().map(|&at| self.examples[at].clone()));
        let (background, theory, grace) =
            (self.background(&training)?, &learned.theory, call.grace);
        let program = theory.over(&background)?;
        let scored = score(&program, theory.bound, &examples, grace);
        let rows = self.classes.as_ref().map(|classes| {
            classes.verdicts((&program, theory.bound), (&examples, &scored.outcomes), grace)
        });
        let mut rows = rows.transpose()?.into_iter().flatten();
        let mut points = points(&background, theory, &examples, grace)?.into_iter();
        let given = given(&background, theory, &examples, grace)?;
        Error::if_stopped(grace)?;

        let entry = |(at, Example { atom, positive }): (usize, &Example)| {
            let (outcome, steps) = (scored.outcomes[at], scored.steps[at]);
            let label = Label::Class(usize::from(outcome == resolver::Outcome::Proved));
            let said = Forecast { label, probabilities: Default::default() };
            let truth = Label::Class(usize::from(*positive));
            Entry {
                proof: Some(CaseProof { outcome: Outcome::new(outcome), steps, size: atom.size() }),
                points: points.next().map(|it| it.0),
                row: rows.next().flatten().map(Box::new),
                ..Entry::new(self.origin(), unit, (own[at], groups[at]), truth, &said)
            }
        };
        let faults = scored.faults.iter().zip(call.warnings(scored.faults.warnings()));
        let faults = faults.map(|(group, warning)| {
            (format!("{:?}", (group.outcome, &group.fault.predicate)), group.count, Note(warning))
        });
        let Shape { form, conditions } = Shape::of(&learned);
        Ok(Run {
            unit,
            trained_on: training.len(),
            entries: examples.iter().enumerate().map(entry).collect(),
            given,
            sees_labels: sees_labels(&self.problem, theory),
            occurrences: Occurrence::of_theory(theory),
            faults: faults.collect(),
            notes: call.warnings(learned.notes).into_iter().map(Note).collect(),
            learned: part::Learned {
                file: theory.to_file(&Comments::default()),
                theory: theory.clauses.iter().map(Clause::to_string).collect(),
                length: theory.length(),
                bound: theory.bound,
                form,
                conditions,
                stop: learned.stop.into(),
                tuning: learned.tuning.map(|tuning| Tuning::new(&tuning, call)),
                layering: learned.layering.map(Layering::new),
            },
        })
    }
}

impl Subject for Theories<'_> {
    fn origin(&self) -> Origin<'_> {
        Origin::Atoms(Atoms { task: self.task.inner(), examples: &self.examples })
    }

    fn settings(&self) -> &Settings {
        self.problem.settings
    }

    fn kind(&self) -> Kind {
        Kind::Proofs { by_rows: self.classes.is_some() }
    }

    fn examples(&self) -> &[usize] {
        &self.numbers
    }

    fn labels(&self) -> &Labels {
        &self.strata
    }

    fn copies(&self, examples: &[usize]) -> Vec<usize> {
        numbered(examples.iter().map(|&at| Some(self.groups.numbers()[at])))
    }

    fn given(&self) -> Option<&[u32]> {
        self.given.as_deref()
    }

    fn notes(&self, plan: &FoldPlan) -> Vec<Diagnostic> {
        let atoms: HashSet<&Term> = self.examples.iter().map(|example| &example.atom).collect();
        let copies = if plan.has_strays() { 0 } else { self.examples.len() - atoms.len() };
        let warnings = [
            (
                self.facts,
                "the background has",
                "among its facts; a fold's own are hidden while it is held out",
            ),
            (copies, "the task has", "repeated; the copies of each are kept in one fold"),
        ];
        let word = |(count, subject, rest): (usize, _, _)| {
            Diagnostic::warning(format!("{subject} {} {rest}", counted(count as u64, "example")))
        };
        warnings.into_iter().filter(|warning| warning.0 > 0).map(word).collect()
    }

    fn run(&self, plan: &FoldPlan, units: &[Unit], call: &Call) -> Result<Vec<Run>> {
        let learn = |units: &[Unit], control: &Control| self.learn(plan, units, control);
        let theories = share(call.deadline, units, &call.control(), learn)?;
        call.report(Progress::Checking);
        let tests =
            units.par_iter().zip(theories).map(|(&unit, it)| self.test(plan, unit, it, call));
        // Collected in two goes, so that the error is the first unit's on any thread count.
        Vec::from_par_iter(tests).into_iter().collect()
    }
}
