//! From everything that was read to the finished task.

use indexmap::IndexSet;
use ulearn_syntax::{Atom, Predicate, Term};

use super::inputs::missing;
use super::reading::Reading;
use super::{Loader, favour};
use crate::dialect::{ALEPH_LIBRARY, CLPFD_LIBRARY, PROGOL_LIBRARY, PROGOL_PRUNE, library};
use crate::suggest::listing;
use crate::{Diagnostic, Diagnostics, ExampleFiles, Hooks, Recall, SettingValue, Task};

impl Reading {
    pub(super) fn finish(mut self, loader: &Loader) -> Result<Task, Diagnostics> {
        for (name, value) in &loader.overrides {
            let set = self.set(name, value, None);
            self.report(set);
        }
        let test_examples = self.example_files(loader);
        self.conclude()?;

        let mut with_examples: IndexSet<Predicate> = IndexSet::new();
        for example in self.examples.held() {
            let (name, arity) = (example.atom.name(), example.atom.args().len());
            if with_examples
                .last()
                .is_none_or(|last| (Some(&last.name), last.arity) != (name, arity))
            {
                with_examples.extend(example.atom.predicate());
            }
        }
        self.settle_modes(&with_examples);
        self.supply_library();
        self.find_hooks();
        let named = self.declare_named(with_examples);
        self.report_unsupported();

        let (program, bias) = (self.builder.finish(), &mut self.declared.bias);
        let favoured = favour::costs(self.declared.settings.favour, &program, bias);
        bias.prior = favoured.into_iter().chain(self.declared.costs).collect();

        Ok(Task {
            program,
            operators: self.syntax.operators.clone(),
            bias: self.declared.bias,
            settings: self.declared.settings,
            examples: self.examples,
            test_examples,
            warnings: self.warnings,
            output: self.output.text(),
            files: self.files,
            syntax: self.syntax,
            encoding: self.encoding,
            cancel: self.cancel,
            named,
            landmarks: self.landmarks,
        })
    }

    /// Reads the files of examples that flags and settings name, and gives those for testing.
    fn example_files(&mut self, loader: &Loader) -> Option<ExampleFiles> {
        let (mut testing, mut training) = (Vec::new(), Vec::new());
        for named in std::mem::take(&mut self.named_files) {
            match (named.path.exists(), named.for_testing) {
                (true, true) => testing.push((named.path, named.positive)),
                (true, false) => training.push((named.path, named.positive)),
                (false, true) => {
                    let error = missing(&named.path).at(named.place);
                    self.warnings.push(Diagnostic { severity: crate::Severity::Warning, ..error });
                }
                (false, false) => self.report(Err(missing(&named.path).at(named.place))),
            }
        }
        if loader.listed.is_empty() {
            training
                .retain(|(path, _)| path.canonicalize().is_ok_and(|path| self.seen.insert(path)));
        } else {
            training.clone_from(&loader.listed);
        }
        let training = self.listed(training.into_iter());
        self.examples.runs.extend(training.runs);
        Some(self.listed(testing.into_iter())).filter(|examples| !examples.is_empty())
    }

    fn settle_modes(&mut self, with_examples: &IndexSet<Predicate>) {
        let bias = &mut self.declared.bias;
        let determined: IndexSet<&Predicate> =
            bias.determinations.iter().map(|d| &d.target).collect();
        let is_target = |p: Predicate| with_examples.contains(&p) || determined.contains(&p);
        bias.heads
            .extend(self.declared.either.drain(..).filter(|mode| is_target(mode.predicate())));
        if let Some(recall) = self.declared.star_recall {
            let starred = bias.bodies.iter_mut().filter(|mode| mode.recall == Recall::All);
            starred.for_each(|mode| mode.recall = recall);
        }
    }

    /// Adds, as ordinary clauses, what the task's dialect has built in and the task does not define.
    fn supply_library(&mut self) {
        let prunes = self.progol && self.builder.has_clauses(&Predicate::new("prune", 2));
        let libraries = [
            (self.progol, PROGOL_LIBRARY),
            (prunes, PROGOL_PRUNE),
            (self.declared.clpfd, CLPFD_LIBRARY),
        ];
        let wanted = libraries.into_iter().filter(|(wanted, _)| *wanted);
        let mut clauses: Vec<Term> = wanted.flat_map(|(_, text)| library(text)).collect();
        let is_called = |clause: &Term| {
            clause.args()[0]
                .predicate()
                .is_some_and(|head| self.landmarks.calls.contains_key(&head))
        };
        if self.landmarks.calls.keys().any(|called| called.name.as_str().starts_with("aleph_")) {
            clauses.extend(library(ALEPH_LIBRARY).filter(is_called));
        }
        for accessor in ["setting", "aleph_setting"] {
            if self.landmarks.calls.contains_key(&Predicate::new(accessor, 2)) {
                clauses.extend(self.declared.settings.iter().filter_map(|(name, value)| {
                    Some(Term::compound(accessor, [Term::atom(name), value_term(value)?]))
                }));
            }
        }
        let defined = |clause: &Term| {
            let head = if let Some((":-", [head, _])) = clause.parts() { head } else { clause };
            head.predicate().is_some_and(|predicate| self.builder.has_clauses(&predicate))
        };
        clauses.retain(|clause| !defined(clause));
        for clause in &clauses {
            self.builder.add(clause).expect("the supplied clauses are well formed");
        }
    }

    fn find_hooks(&mut self) {
        let defines = |name, arity| self.builder.has_clauses(&Predicate::new(name, arity));
        let hooks = &mut self.declared.bias.hooks;
        hooks.prune = defines("prune", 1);
        hooks.constraints = defines(Hooks::CONSTRAINT, 0);
        hooks.cost = defines("cost", 3);
        hooks.refine = defines("refine", 2);
    }

    /// Makes every predicate that the bias or the examples name fail, rather than raise an error,
    /// if it has no clauses.
    fn declare_named(&mut self, mut named: IndexSet<Predicate>) -> IndexSet<Predicate> {
        let bias = &self.declared.bias;
        named.extend(bias.targets());
        let popper = bias.popper.as_ref();
        named.extend(popper.iter().flat_map(|p| &p.heads).map(|head| head.predicate.clone()));
        // A target such as `last/2` must not be answered by the library.
        named.iter().for_each(|target| self.builder.define(target));
        named.extend(popper.iter().flat_map(|p| &p.bodies).map(|body| body.predicate.clone()));
        named.extend(bias.bodies.iter().map(|mode| mode.callee()));
        named.extend(bias.determinations.iter().flat_map(|d| [d.target.clone(), d.body.clone()]));
        let hypothesis = Predicate::new(Atom::new("hypothesis"), 3);
        if bias.hooks.constraints || self.landmarks.calls.contains_key(&hypothesis) {
            self.landmarks.declared.insert(hypothesis);
        }
        named.extend(self.landmarks.declared.iter().cloned());
        named.iter().for_each(|predicate| self.builder.declare(predicate));
        named
    }

    fn report_unsupported(&mut self) {
        for (feature, lack) in self.declared.lacking.drain(..) {
            let verb = if lack.names.len() == 1 { "is" } else { "are" };
            let message = format!("{} {verb} unsupported, and ignored", listing(&lack.names));
            let help = format!("this needs {feature}");
            self.warnings.push(Diagnostic::warning(message).at(lack.place).help(help));
        }
        self.warnings.append(&mut self.declared.failures);
        if let more @ 1.. = self.declared.more_failures {
            self.warnings
                .push(Diagnostic::warning(format!("directives failed in {more} more places")));
        }
    }
}

fn value_term(value: SettingValue) -> Option<Term> {
    Some(match value {
        SettingValue::Unset => return None,
        SettingValue::Count(count) => i64::try_from(count).map_or(Term::atom("inf"), Term::Int),
        SettingValue::Number(number) => Term::Float(number),
        SettingValue::Flag(_) | SettingValue::Text(_) => Term::atom(&value.to_string()),
    })
}
