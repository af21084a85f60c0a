//! Literals whose constants a user's predicate works out during the search.

use std::ops::ControlFlow;

use ulearn_coverage::saturation::{BottomLiteral, with_constants};
use ulearn_coverage::{Arg, Cover, ExampleSet, Literal, Worker};
use ulearn_resolver::Value;
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::Diagnostic;

use super::run::Run;

impl Run<'_> {
    /// The literals that `lazy` stands for after `clause`, whose cover is `cover`. Each variable of
    /// the clause reaches the user's predicate as `[ValuesInPositives, ValuesInNegatives]`.
    pub(super) fn instances(
        &self,
        worker: &mut Worker,
        clause: &Clause,
        cover: &Cover,
        lazy: &BottomLiteral,
    ) -> Result<(Vec<Literal>, Option<Diagnostic>), Diagnostic> {
        let coverage = self.coverage();
        let in_clause = |var: &Var| clause.literals().flat_map(Term::vars).any(|seen| seen == *var);
        let given: Vec<Var> = lazy.literal.vars().filter(in_clause).collect();
        let first_constant = lazy.literal.vars().map(|var| var.0 + 1).max().unwrap_or(0);
        let mut constants = Vec::new();
        let goal = coverage.goal(&with_constants(&lazy.literal, || {
            constants.push(Var(first_constant + constants.len() as u32));
            Arg::Var(constants[constants.len() - 1])
        }));

        let positives = self.bindings(worker, clause, &given, &cover.positives)?;
        let negatives =
            match goal.predicate().is_some_and(|p| self.bias.hooks.positive_only.contains(&p)) {
                true => vec![Term::NIL; given.len()],
                false => self.bindings(worker, clause, &given, &cover.negatives)?,
            };
        let goal = goal.substitute(|var| match given.iter().position(|given| *given == var) {
            Some(at) => Term::list([positives[at].clone(), negatives[at].clone()]),
            None => Term::Var(var),
        });

        let (mut instances, mut seen) = (Vec::new(), 0);
        let proof = worker.machine().solve(
            coverage.program(),
            &goal,
            ulearn_learner::hooks::HOOK_BUDGET,
            |answer| {
                let values =
                    constants.iter().map(|&var| coverage.values().intern(&answer.term(var)?));
                if let Some(values) = values.collect::<Option<Vec<Value>>>() {
                    let mut values = values.into_iter().map(Arg::Constant);
                    instances.push(with_constants(&lazy.literal, || {
                        values.next().expect("one for each")
                    }));
                }
                seen += 1;
                if seen < lazy.recall { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        // A predicate may be unable to fit some values, such as a line to one point, and do well on
        // others. So this is a warning, where another hook's error ends the run.
        let warning = |fault| {
            let lazy = goal.predicate().expect("a mode's template is callable");
            Diagnostic::warning(format!("a lazy call of {lazy} gave no constants: {fault}"))
        };
        let fault = proof.fault.filter(|_| instances.is_empty()).map(warning);
        Ok((instances, fault))
    }

    /// For each of `vars`, the list of its values in every proof of `clause` on `examples`.
    fn bindings(
        &self,
        worker: &mut Worker,
        clause: &Clause,
        vars: &[Var],
        examples: &ExampleSet,
    ) -> Result<Vec<Term>, Diagnostic> {
        let coverage = self.coverage();
        let program = self.program_with([clause.clone()])?;
        let body = clause.body_goal();
        let mut columns = vec![Vec::new(); vars.len()];
        for example in examples.iter() {
            let matches = Term::compound(
                "=",
                [coverage.examples()[example].atom.clone(), clause.head.clone()],
            );
            let goal = Term::conjunction([matches, body.clone()]);
            worker.machine().solve(&program, &goal, coverage.budget(example), |answer| {
                if let Some(row) =
                    vars.iter().map(|&var| answer.term(var)).collect::<Option<Vec<Term>>>()
                {
                    columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
                }
                ControlFlow::Continue(())
            });
        }
        Ok(columns.into_iter().map(Term::list).collect())
    }
}
