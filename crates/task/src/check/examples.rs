//! Checks of the examples, in one pass that keeps only a hash of each.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use hashbrown::{DefaultHashBuilder, HashMap};
use ulearn_syntax::Term;

use super::modes::scheme_for;
use super::{Checker, did_you_mean, meant};
use crate::dialect::show;
use crate::{Dataset, Diagnostic, Diagnostics, EvalFn, Example, Mention, Mode, advice};

/// Clashes are looked for among this many examples, which bounds the memory used.
const MOST_HASHED: usize = 3_500_000;

/// The examples that have one fault.
#[derive(Default)]
pub(super) struct Faulty {
    first: Option<Example>,
    count: u64,
}

impl Faulty {
    pub fn add(&mut self, example: &Example) {
        self.first.get_or_insert_with(|| example.clone());
        self.count += 1;
    }
}

#[derive(Default)]
struct Census {
    positives: u64,
    negatives: u64,
    unmatched: Faulty,
    open: Faulty,
    clashing: Faulty,
    repeated: Faulty,
    hasher: DefaultHashBuilder,
    /// Each atom's first label, by the atom's hash.
    labels: HashMap<u64, bool>,
}

impl Census {
    fn count(&mut self, example: &Example, heads: &[Mode]) {
        *if example.positive { &mut self.positives } else { &mut self.negatives } += 1;
        let atom = &example.atom;
        if !atom
            .args()
            .iter()
            .all(|arg| matches!(arg, Term::Atom(_) | Term::Int(_)) || arg.is_ground())
        {
            return self.open.add(example);
        }
        if !heads.is_empty() && !heads.iter().any(|head| head.matches(atom)) {
            self.unmatched.add(example);
        }
        if self.labels.len() < MOST_HASHED {
            match self.labels.try_insert(self.hasher.hash_one(atom), example.positive) {
                Ok(_) => {}
                Err(first) if *first.entry.get() == example.positive => self.repeated.add(example),
                Err(_) => self.clashing.add(example),
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn examples(&mut self, thorough: bool) -> Result<(), Diagnostics> {
        let task = self.task;
        let mut census = Census::default();
        census.labels.reserve(task.examples.held().count());
        if thorough {
            task.examples.scan(&mut |example| {
                census.count(&example, &task.bias.heads);
                if task.cancel.is_requested() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
        } else {
            task.examples.held().for_each(|example| census.count(example, &task.bias.heads));
        }
        if thorough || !task.examples.is_streamed() {
            self.labels(&census);
        }

        self.faulty(Diagnostic::warning, &census.unmatched, "matches no head mode", |atom| {
            let predicate = atom.predicate().expect("an example is callable");
            let targets = task.bias.targets();
            match (
                task.bias.heads.iter().find(|head| head.predicate() == predicate),
                meant(&predicate, targets.iter()),
            ) {
                (Some(head), _) => format!("its arguments do not have the shape of `{head}`"),
                (None, Some(near)) => did_you_mean(near),
                (None, None) => {
                    format!("to learn it, add `:- modeh(1, {}).`", scheme_for(&predicate))
                }
            }
        });
        if !task.variables_are_meant {
            self.faulty(Diagnostic::warning, &census.open, "has a variable", |_| {
                "a name that begins with a capital is a variable; write a constant in small letters or in single quotes, and any value as `_`".to_owned()
            });
        }
        self.faulty(Diagnostic::warning, &census.clashing, "is both positive and negative", |_| {
            "remove one of the two, or allow for it with the setting `noise`".to_owned()
        });
        if thorough {
            self.faulty(Diagnostic::warning, &census.repeated, "is repeated", |_| {
                "each copy counts, and `cv` keeps the copies in one fold".to_owned()
            });
        }
        Ok(())
    }

    fn labels(&mut self, census: &Census) {
        let heads = &self.task.bias.heads;
        let place = heads.first().and_then(|head| head.origin.clone());
        if census.positives == 0 {
            let stored =
                heads.iter().map(Mode::predicate).find(|target| self.defined.contains(target));
            let help = match stored {
                Some(target) => format!(
                    "the facts of `{target}` were read as background; write examples as `pos(Atom).`, or give their file with `{}`",
                    Mention::PositivesFile
                ),
                None => advice!(
                    "write them as `pos(Atom).`, in an Aleph `.f` file, or in a file given with `",
                    PositivesFile,
                    "`"
                )
                .to_owned(),
            };
            self.found
                .push(Diagnostic::warning("there are no positive examples").at(place).help(help));
        } else if census.negatives == 0
            && self.task.settings.evalfn != EvalFn::PosOnly
            && self.task.settings.dependent.is_none()
        {
            let message =
                "there are no negative examples, so nothing counts against the most general clause";
            let help = advice!(
                "write some as `neg(Atom).`, in an Aleph `.n` file, or in a file given with `",
                NegativesFile,
                "`"
            );
            let instead = if heads.is_empty() {
                ""
            } else {
                advice!("; or use `", Set = "evalfn=posonly", "`")
            };
            self.found
                .push(Diagnostic::warning(message).at(place).help(format!("{help}{instead}")));
        }
    }

    pub(super) fn faulty(
        &mut self,
        kind: fn(String) -> Diagnostic,
        faulty: &Faulty,
        fault: &str,
        help: impl Fn(&Term) -> String,
    ) {
        let Some(example) = &faulty.first else { return };
        let subject = match example.atom.is_ground() {
            true => format!("the example `{}`", show(&example.atom)),
            false => "this example".to_owned(),
        };
        let others = match faulty.count - 1 {
            0 => String::new(),
            1 => "; the same goes for 1 other".to_owned(),
            others => format!("; the same goes for {others} others"),
        };
        let warning = kind(format!("{subject} {fault}{others}"));
        self.found.push(warning.at(self.task.examples.locate(example)).help(help(&example.atom)));
    }
}
