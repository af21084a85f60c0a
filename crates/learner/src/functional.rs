//! Learning a function from positives alone: any other answer for a positive's inputs is a negative.

use std::ops::ControlFlow;

use hashbrown::HashSet;
use indexmap::IndexSet;
use ulearn_model::Theory;
use ulearn_resolver::Machine;
use ulearn_syntax::{Cancel, Term};
use ulearn_task::{Bias, Diagnostic, Example, Role, advice, unknown};

use crate::{Control, LearnError, Learned, Learner, Problem};

/// The most times that the learner is run.
const MOST_ROUNDS: usize = 40;
/// The most answers that are looked at for one positive, and the steps in which they must come.
const MOST_ANSWERS: usize = 8;
const STEPS: u64 = 20_000;

/// Runs a learner again and again, each time with the wrong answers of its last theory as further
/// negatives, until it gives none.
pub struct Functional<'a>(pub Box<dyn Learner + 'a>);

/// The atom with a variable for each output, if it has any.
fn question(bias: &Bias, atom: &Term) -> Option<Term> {
    let declared = bias.popper.iter().flat_map(|popper| &popper.heads).find_map(|head| {
        let roles = head
            .directions
            .clone()
            .filter(|_| atom.predicate().as_ref() == Some(&head.predicate))?;
        Some((head.predicate.open_goal(), roles, atom.args().iter().collect()))
    });
    let (template, roles, fillers) = declared.or_else(|| {
        let mode = bias.heads.iter().find(|mode| mode.matches(atom))?;
        let roles = mode.places.iter().map(|place| place.role).collect();
        Some((mode.template.clone(), roles, mode.fillers(atom)?))
    })?;
    roles.contains(&Role::Output).then(|| {
        template.substitute(|place| match roles[place.index()] {
            Role::Output => Term::Var(place),
            _ => fillers[place.index()].clone(),
        })
    })
}

/// For each positive that has outputs, the answers that `theory` gives for its inputs and that are
/// not among the positives.
pub fn other_answers(
    problem: &Problem,
    theory: &Theory,
    examples: &[Example],
    cancel: &Cancel,
) -> Result<Vec<IndexSet<Term>>, LearnError> {
    let program = problem.background.with_theory(&theory.clauses)?;
    let positives = || examples.iter().filter(|it| it.positive).map(|it| &it.atom);
    let (known, mut machine): (HashSet<&Term>, _) =
        (positives().collect(), Machine::new(cancel.clone()));
    let answers = |goal: Term| {
        let (mut others, mut seen) = (IndexSet::new(), 0);
        let budget = STEPS.min(theory.bound.budget(goal.size()));
        machine.solve(&program, &goal, budget, |answer| {
            let atom = goal.substitute(|var| answer.term(var).unwrap_or(Term::Var(var)));
            others.extend(Some(unknown::grounded(&atom)).filter(|atom| !known.contains(atom)));
            seen += 1;
            if seen < MOST_ANSWERS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        others
    };
    let questions = positives().filter_map(|atom| question(problem.bias, atom));
    Ok(questions.take_while(|_| !cancel.is_requested()).map(answers).collect())
}

/// Whether some positive has outputs, and no two have the same inputs and other outputs.
pub fn looks_functional(bias: &Bias, examples: &[Example]) -> bool {
    let positives: HashSet<&Term> =
        examples.iter().filter(|it| it.positive).map(|it| &it.atom).collect();
    let questions: Vec<Term> =
        positives.into_iter().filter_map(|atom| question(bias, atom)).collect();
    !questions.is_empty() && questions.iter().collect::<HashSet<_>>().len() == questions.len()
}

/// For a task with no negatives, a warning if its positives look like a function's and the theory
/// gives other answers too.
pub fn hint(
    problem: &Problem,
    theory: &Theory,
    examples: &[Example],
    cancel: &Cancel,
) -> Result<Option<Diagnostic>, LearnError> {
    if problem.settings.functional
        || examples.iter().any(|it| !it.positive)
        || !looks_functional(problem.bias, examples)
    {
        return Ok(None);
    }
    let other = other_answers(problem, theory, examples, cancel)?.into_iter().flatten().next();
    Ok(other.map(|other| {
        Diagnostic::warning(format!(
            "the theory also proves {other}, where the positives give those inputs another output"
        ))
        .help(
            advice!(
                "if the inputs decide the outputs, say so with `",
                Set = "functional=true",
                "`"
            )
            .to_owned(),
        )
    }))
}

impl Learner for Functional<'_> {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let mut examples = problem.examples_to_cover()?;
        if !examples.iter().any(|it| it.positive && question(problem.bias, &it.atom).is_some()) {
            let help = "mark them with `-` in the head mode, or with `out` in its `direction`";
            let error = Diagnostic::error("`functional` is set, but the target has no outputs");
            return Err(error.help(help.to_owned()).into());
        }
        let mut rounds = 1..MOST_ROUNDS;
        loop {
            let mut learned =
                self.0.learn(&Problem { examples: &examples, ..*problem }, control)?;
            let others = other_answers(problem, &learned.theory, &examples, &control.cancel)?;
            let others: IndexSet<Term> = others.into_iter().flatten().collect();
            let Some(other) = others.first() else { return Ok(learned) };
            let mut new = others.clone();
            examples.iter().for_each(|known| _ = new.swap_remove(&known.atom));
            if new.is_empty() || rounds.next().is_none() {
                learned.optimal = false;
                learned.notes.push(Diagnostic::warning(format!(
                    "the theory is no function: it also proves {other}"
                )));
                return Ok(learned);
            }
            examples.extend(new.into_iter().map(|atom| Example { atom, positive: false }));
        }
    }
}
