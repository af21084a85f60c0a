//! Parting examples into inputs and labels, and the problem that has the inputs alone.

use indexmap::IndexSet;
use ulearn_learner::Problem;
use ulearn_model::{Labels, Target, helper, term_number};
use ulearn_syntax::{Atom, Predicate, Term};
use ulearn_tables::{Labelling, MOST_CLASSES, are_classes};
use ulearn_task::{Bias, Diagnostic, Example, Mention, Mode, Role, Settings, TreeType, listing};

use crate::models::class_name;

/// The arguments of an atom that are not its label, and that one. Every example must be a positive
/// of the target, with no variables.
pub(super) fn parted(target: &Target, example: &Example) -> Result<(Vec<Term>, Term), Diagnostic> {
    let atom = &example.atom;
    if !example.positive {
        let message = format!("`{atom}` is a negative example, which gives no class or number");
        let help = "with `dependent`, give each example once, as a positive with its own label";
        Err(Diagnostic::error(message).help(help.to_owned()))
    } else if !atom.is_ground() {
        Err(Diagnostic::error(format!("the example `{atom}` has a variable")))
    } else {
        let mut inputs = arguments(target, atom)?.to_vec();
        let label = inputs.remove(target.dependent - 1);
        Ok((inputs, label))
    }
}

/// The arguments of an atom, which must be of the target.
pub(crate) fn arguments<'t>(target: &Target, atom: &'t Term) -> Result<&'t [Term], Diagnostic> {
    let own = target.predicate();
    let other = || Diagnostic::error(format!("the model is of `{own}` alone, and `{atom}` is not"));
    (atom.predicate().as_ref() == Some(&own)).then(|| atom.args()).ok_or_else(other)
}

/// Labels as numbers if there are no `known` classes, and otherwise as those, followed by any others.
pub(super) fn labelling(labels: &[Term], known: &[Term]) -> Result<Labelling, Diagnostic> {
    /// Larger numbers would overflow when they are squared and summed.
    const LARGEST: f64 = 1e100;
    let classes: IndexSet<&Term> =
        known.iter().chain(labels.iter().filter(|_| !known.is_empty())).collect();
    let number = |label: &Term| {
        let unfit = || {
            Diagnostic::error(format!("the label `{label}` is not a number that can be predicted"))
        };
        term_number(label).filter(|it| it.abs() <= LARGEST).ok_or_else(unfit)
    };
    let of = labels.iter().filter_map(|label| Some(classes.get_index_of(label)? as u32));
    Ok(Labelling {
        labels: match classes.len() {
            0 => Labels::Numbers(labels.iter().map(number).collect::<Result<_, _>>()?),
            count => Labels::Classes { of: of.collect(), count },
        },
        classes: classes.into_iter().map(class_name).collect(),
        examples: (0..labels.len()).collect(),
    })
}

/// The classes to be learned from these labels, or none if they are numbers. Of two, the rarer is
/// second, unless the settings give the order.
pub(super) fn classes(labels: &[Term], settings: &Settings) -> Result<Vec<Term>, Diagnostic> {
    let mut values = labels.to_vec();
    values.sort();
    values.dedup();
    let numbers: Option<Vec<f64>> = labels.iter().map(term_number).collect();
    match (&settings.classes, settings.tree_type) {
        _ if let [only] = &values[..] => Err(Diagnostic::error(format!(
            "every example has the label `{only}`, so there is nothing to learn"
        ))),
        (Some(_), Some(TreeType::Regression | TreeType::Model)) => {
            Err(Diagnostic::error("`tree_type` asks for numbers, and `classes` for classes"))
        }
        (_, Some(TreeType::Regression | TreeType::Model)) => Ok(Vec::new()),
        (Some(stated), _) => match values.iter().find(|it| !stated.contains(it)) {
            Some(other) => Err(Diagnostic::error(format!(
                "the label `{other}` is not among the `classes`, which are {}",
                listing(stated)
            ))),
            None => Ok(stated.clone()),
        },
        (None, None) if numbers.is_some_and(|it| !are_classes(&it)) => Ok(Vec::new()),
        _ if values.len() > MOST_CLASSES => Err(Diagnostic::error(format!(
            "the labels have {} different values, and a model has up to {MOST_CLASSES} classes",
            values.len()
        ))),
        _ => {
            if values.len() == 2
                && 2 * labels.iter().filter(|it| **it == values[0]).count() < labels.len()
            {
                values.reverse();
            }
            Ok(values)
        }
    }
}

/// A target, and a predicate that has its inputs alone. Conditions are sought for that one, so no
/// body can see a label.
pub(crate) struct Split {
    pub target: Target,
    name: Atom,
}

impl Split {
    pub fn new(problem: &Problem, examples: &[Example]) -> Result<Split, Diagnostic> {
        let Some(dependent) = problem.settings.dependent else {
            return Err(super::no_argument(problem, "nothing says where each example's label is"));
        };
        let Some(Predicate { name, arity }) = examples.first().and_then(|it| it.atom.predicate())
        else {
            let help = format!("give them as positives, as with `{}`", Mention::PositivesFile);
            return Err(Diagnostic::error("there are no labelled examples").help(help));
        };
        let target =
            Target { name: name.as_str().to_owned(), arity, dependent, suffix: String::new() };
        if dependent > arity || arity == 1 {
            let why = if dependent > arity { "no such argument" } else { "no other argument" };
            let message =
                format!("`dependent` is {dependent}, and `{}` has {why}", target.predicate());
            return Err(Diagnostic::error(message).at(problem
                .bias
                .stated
                .get("dependent")
                .cloned()
                .flatten()));
        }
        let name = helper("example", arity - 1, |it| problem.background.is_defined(it)).name;
        Ok(Split { target, name })
    }

    /// The examples, without their labels.
    pub fn unlabelled(&self, examples: &[Example]) -> Result<Vec<Example>, Diagnostic> {
        examples.iter().map(|example| Ok(self.example(parted(&self.target, example)?.0))).collect()
    }

    pub(super) fn example(&self, inputs: Vec<Term>) -> Example {
        Example { atom: Term::compound(self.name.clone(), inputs), positive: true }
    }

    /// The bias for the unlabelled examples, and what the user should know of it.
    pub(super) fn bias(
        &self,
        problem: &Problem,
        examples: &[Example],
    ) -> Result<(Bias, Vec<Diagnostic>), Diagnostic> {
        let (bias, target, mut notes) = (problem.bias, self.target.predicate(), Vec::new());
        let mut heads: Vec<Mode> = Vec::new();
        for mode in bias.heads.iter().filter(|mode| mode.predicate() == target) {
            let mut places = mode.scheme().args().to_vec();
            places.remove(self.target.dependent - 1);
            let mut head =
                Mode::new(mode.recall, &self.example(places).atom).expect("it is part of a mode");
            if head.places.iter().any(|place| place.role != Role::Input) {
                let message = format!(
                    "only argument {} is predicted, so the other places of `{mode}` are inputs",
                    self.target.dependent
                );
                notes.push(Diagnostic::warning(message).at(mode.origin.clone()));
            }
            head.places.iter_mut().for_each(|place| place.role = Role::Input);
            if heads.first().is_some_and(|first| first.scheme() != head.scheme()) {
                let message = format!(
                    "the head modes of `{target}` differ in their inputs, and a model has only one head"
                );
                return Err(Diagnostic::error(message).at(mode.origin.clone()));
            }
            heads = vec![Mode { origin: mode.origin.clone(), ..head }];
        }
        let [head] = &heads[..] else {
            let help = "declare one with `modeh/2`".to_owned();
            return Err(Diagnostic::error(format!("`{target}` has no head mode")).help(help));
        };
        if let Some(odd) = examples.iter().find(|it| !head.matches(&it.atom)) {
            let atom = self.target.atom(odd.atom.args(), Term::atom("..."));
            let message = format!("the example `{atom}` does not have the shape of this head mode");
            return Err(Diagnostic::error(message).at(head.origin.clone()));
        }

        let mut bodies = bias.bodies_for(&target);
        bodies.retain(|mode| !bias.hooks.models.contains(&mode.callee()));
        let peeks = |mode: &&Mode| {
            let reached = problem.background.reach(&mode.template).predicates;
            reached.contains(&target) || !reached.is_disjoint(&bias.from_labels)
        };
        let (peeking, bodies): (Vec<&Mode>, _) = bodies.into_iter().partition(peeks);
        notes.extend(peeking.into_iter().filter(|mode| !bias.heads.contains(mode)).map(|mode| {
            let message =
                format!("`{mode}` is not used, since it could see the labels of `{target}`");
            Diagnostic::warning(message).at(mode.origin.clone())
        }));
        let bodies = bodies.into_iter().cloned().collect();
        Ok((Bias { heads, bodies, determinations: Vec::new(), ..bias.clone() }, notes))
    }
}
