//! One target, taught to one learner.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_model::Theory;
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::{Cancel, Term};
use ulearn_task::Example;

use super::{Protocol, Teacher, TeacherError};
use crate::{OnlineLearner, Verdict, Work};

const MOST_DRAWS: usize = 200_000;

#[derive(Default)]
pub(super) struct Trial {
    pub drawn: usize,
    pub trivial: usize,
    /// The i of the target's E_i.
    pub index: usize,
    pub measurements: Vec<Measurement>,
}

pub(super) struct Measurement {
    pub error: f64,
    pub majority_error: f64,
    pub work: Work,
}

/// Labels the whole population by time-bounded proof.
struct Labeller<'a> {
    teacher: &'a Teacher<'a>,
    machine: Machine,
    cancel: &'a Cancel,
}

impl Labeller<'_> {
    fn labels(&mut self, theory: &Theory) -> Result<Vec<bool>, TeacherError> {
        let program = self.teacher.space.program(&theory.clauses)?;
        let proves = |atom: &Term| {
            let proof = self.machine.prove(&program, atom, theory.bound.budget(atom.size()));
            proof.outcome == Outcome::Proved
        };
        let labels = self.teacher.population.atoms.iter().map(proves).collect();
        if self.cancel.is_requested() { Err(TeacherError::Stopped) } else { Ok(labels) }
    }
}

impl Trial {
    pub fn run(
        teacher: &Teacher,
        mut learner: impl OnlineLearner,
        mut random: Xoshiro256PlusPlus,
        cancel: &Cancel,
    ) -> Result<Trial, TeacherError> {
        let mut labeller = Labeller { teacher, machine: Machine::new(cancel.clone()), cancel };
        labeller.machine.set_repeat_detection(true);
        let (mut trial, population) = (Trial::default(), teacher.population);
        let truth = trial.draw_target(&mut labeller, &mut random)?;

        let example = |(atom, &positive): (&Term, _)| Example { atom: atom.clone(), positive };
        let examples: Vec<Example> = population.atoms.iter().zip(&truth).map(example).collect();
        let shown = |at: usize| truth[at] || teacher.protocol == Protocol::Labelled;
        let chances =
            (0..truth.len()).map(|at| population.probabilities[at] * f64::from(shown(at)));
        let next = WeightedIndex::new(chances).expect("the target has an example to show");

        let (mut seen, mut positives) = (0, 0);
        let mut scored: Option<(Theory, f64)> = None;
        for &m in teacher.checkpoints {
            while seen < m {
                let example = &examples[next.sample(&mut random)];
                if learner.observe(example)? == Verdict::Stopped || cancel.is_requested() {
                    return Err(TeacherError::Stopped);
                }
                seen += 1;
                positives += usize::from(example.positive);
            }
            let hypothesis = learner.hypothesis();
            let error = match &scored {
                Some((theory, error)) if theory == hypothesis => *error,
                _ => {
                    let guess = labeller.labels(hypothesis)?;
                    population.probability(|at| guess[at] != truth[at])
                }
            };
            scored = Some((hypothesis.clone(), error));
            let majority_error = population.probability(|at| truth[at] != (2 * positives > seen));
            trial.measurements.push(Measurement { error, majority_error, work: learner.work() });
        }
        Ok(trial)
    }

    /// Draws until a target suits the experiment, and gives its labels.
    fn draw_target(
        &mut self,
        labeller: &mut Labeller,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<bool>, TeacherError> {
        let Teacher { space, prior, protocol, skip_trivial, .. } = *labeller.teacher;
        while self.drawn < MOST_DRAWS {
            let (index, r, coefficient) = prior.draw(&space.figure, random)?;
            let (clauses, bound) = (space.definitions(r), space.bound(coefficient));
            let labels = labeller.labels(&Theory { clauses, bound, ..Theory::default() })?;
            let trivial = labels.iter().all(|&label| label == labels[0]);
            let nothing_to_show = protocol == Protocol::PositivesOnly && !labels.contains(&true);
            self.drawn += 1;
            self.trivial += usize::from(trivial);
            if !(trivial && skip_trivial || nothing_to_show) {
                self.index = index;
                return Ok(labels);
            }
        }
        Err(TeacherError::OnlyTrivial(MOST_DRAWS))
    }
}
