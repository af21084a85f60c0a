//! From everything that was read to the finished task.

use indexmap::IndexSet;
use ulearn_syntax::{Atom, Predicate, Term};

use super::expand::no_matching_rule;
use super::favour;
use super::reading::Reading;
use crate::layout::is_wrapper;
use crate::suggest::listing;
use crate::{Background, Diagnostic, Diagnostics, Hooks, Mode, Recall, Task};

impl Reading {
    pub(super) fn finish(mut self) -> Result<Task, Diagnostics> {
        let renamed = self.modules.check_renaming();
        self.report(renamed);
        self.conclude()?;
        for predicate in &self.single_sided {
            self.builder.add(&no_matching_rule(predicate)).expect("it has other rules");
        }
        self.supply_library();
        self.gather_computed();
        self.builder.end_loans();
        self.gather_progol_rules();
        self.conclude()?;

        let with_examples = self.examples.predicates();
        self.settle_modes(&with_examples);
        self.find_hooks();
        let named = self.declare_named(with_examples);
        self.report_files();
        self.report_unsupported();

        let (program, bias) = (self.builder.finish(), &mut self.declared.bias);
        let favoured = favour::costs(self.declared.settings.favour, &program, bias);
        bias.prior = favoured.into_iter().chain(self.declared.costs).collect();
        if self.progol {
            let targets = bias.targets();
            let is_defined = |kind: &&Term| {
                let Term::Atom(name) = kind else { return false };
                let test = Predicate::new(name.clone(), 1);
                !targets.contains(&test)
                    && (program.clause_count(&test) > 0 || program.is_builtin(&test))
            };
            let places = bias.heads.iter().chain(&bias.bodies).flat_map(|mode| &mode.places);
            bias.called_types =
                places.map(|place| &place.kind).filter(is_defined).cloned().collect();
        }

        Ok(Task {
            background: Background::new(program, self.syntax.operators.clone(), self.modules.names),
            bias: self.declared.bias,
            settings: self.declared.settings,
            examples: self.examples,
            test_examples: self.test_examples,
            warnings: self.warnings,
            output: self.output.text(),
            files: self.files,
            syntax: self.syntax,
            encoding: self.encoding,
            cancel: self.cancel,
            named,
            variables_are_meant: self.variables_are_meant == Some(true),
            landmarks: self.landmarks,
        })
    }

    fn report_files(&mut self) {
        let is_open = |it: &Predicate| {
            self.builder.is_dynamic(it)
                || is_wrapper(&it.open_goal())
                || it.name.as_str().ends_with("_expansion")
                || matches!(it.name.as_str(), "file_search_path" | "library_directory" | "portray")
        };
        self.warnings.extend(self.modules.redefinitions(is_open));
        self.report_pooling();
        let head_pred = Predicate::new("head_pred", 2);
        if let Some(file) = self.modules.file_of(&head_pred) {
            let message = format!("`{file}` has `head_pred/2`, but is read as background");
            let help = "a Popper bias needs a file of its own, with `bias` in its name".to_owned();
            self.warnings.push(Diagnostic::warning(message).help(help));
        }
    }

    fn settle_modes(&mut self, with_examples: &IndexSet<Predicate>) {
        let bias = &mut self.declared.bias;
        let determined: IndexSet<&Predicate> =
            bias.determinations.iter().map(|d| &d.target).collect();
        let is_target = |p: Predicate| with_examples.contains(&p) || determined.contains(&p);
        bias.heads
            .extend(self.declared.either.drain(..).filter(|mode| is_target(mode.predicate())));
        let is_own = |mode: &Mode| with_examples.contains(&mode.predicate());
        let (heads, bodies): (Vec<_>, Vec<_>) =
            self.declared.undirected.drain(..).partition(is_own);
        bias.heads.extend(heads);
        bias.bodies.extend(bodies);
        if let Some(recall) = self.declared.star_recall {
            let starred = bias.bodies.iter_mut().filter(|mode| mode.recall == Recall::All);
            starred.for_each(|mode| mode.recall = recall);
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
        if self.declared.unknown_fails {
            self.landmarks.declared.extend(self.landmarks.calls.keys().cloned());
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
