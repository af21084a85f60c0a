//! Examples that are not written out: those that rules and directives give, and Progol's rules.

use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::{Outcome, Program};
use ulearn_syntax::{Clause, Predicate, Term};

use super::builtins::qualified;
use super::reading::Reading;
use crate::dialect::show;
use crate::goals::leaves;
use crate::layout::{Labelled, Layout, WRAPPERS, Wrapped, is_wrapper};
use crate::{Diagnostic, Location, Role};

/// What has been seen of `pos/1`, `neg/1` and `example/2,3` as predicates.
#[derive(Default)]
pub(super) struct Computed {
    /// Whether a file that may hold examples gave one of them a rule, or changed one.
    pub is_used: bool,
    /// Whether a directive mentions one.
    pub is_mentioned: bool,
    /// Whether any directive has needed a proof.
    pub has_run: bool,
    /// Their clauses in files that hold only background.
    pub background: HashSet<Clause>,
    /// Where their rules stand.
    pub places: IndexMap<Clause, Location>,
    /// The place of the running directive, if it looks at labels.
    pub reader: Option<Location>,
    /// The predicates that such directives changed, each with the first to do so.
    copies: IndexMap<Predicate, Location>,
}

impl Computed {
    pub fn note_directive(&mut self, goal: &Term) {
        self.has_run = true;
        self.is_mentioned |= goal.subterms().any(is_wrapper);
    }

    /// `holds_examples` is whether the file being read may.
    pub fn note_changed(&mut self, predicate: &Predicate, holds_examples: bool) {
        if is_wrapper(&predicate.open_goal()) {
            self.is_used |= holds_examples;
        } else if let Some(place) = &self.reader
            && !predicate.name.as_str().starts_with('$')
        {
            self.copies.entry(predicate.clone()).or_insert_with(|| place.clone());
        }
    }
}

impl Reading {
    /// Whether a goal may look up an example, or what was made from one.
    pub(super) fn reads_labels(&self, goal: &Term) -> bool {
        let mut sources = Vec::from(WRAPPERS.map(|(name, arity)| Predicate::new(name, arity)));
        sources.extend(self.computed.copies.keys().cloned());
        sources.extend(self.rules_that_call(&sources));
        let is_background = |atom: &Term| {
            let targets = self.hindsight.wrapped_targets.as_ref();
            atom.predicate().zip(targets).is_some_and(|(it, targets)| !targets.contains(&it))
        };
        leaves(goal).map(|goal| qualified(goal).1).any(|goal| {
            goal.predicate().is_some_and(|it| sources.contains(&it))
                && !(is_wrapper(goal) && is_background(&goal.args()[0]))
        })
    }

    /// Warns of the background that directives made from the examples, and records it.
    fn report_copies(&mut self) {
        for (predicate, place) in std::mem::take(&mut self.computed.copies) {
            let message = format!(
                "this directive makes `{predicate}` from the examples, so a theory that calls it may see held-out labels"
            );
            let help = "state the background without `pos/1` and `neg/1`".to_owned();
            self.warnings.push(Diagnostic::warning(message).at(place).help(help));
            self.declared.bias.from_labels.insert(predicate);
        }
    }

    /// Makes examples of the clauses of `pos/1` and its kin, now that all else has been read, and
    /// takes those clauses out of the background, where a proof could look up a label.
    pub(super) fn gather_computed(&mut self) {
        if !self.computed.is_used && !self.hindsight.defers_examples {
            return;
        }
        let only = self.hindsight.wrapped_targets.clone();
        let wrapped = only.map_or(Wrapped::Any, Wrapped::Only);
        let layout = Layout::Mixed { targets: self.progol_targets.clone(), wrapped };
        let (mut examples, mut kept) = (Vec::new(), Vec::new());
        for predicate in WRAPPERS.map(|(name, arity)| Predicate::new(name, arity)) {
            let clauses: Vec<Clause> = self.builder.clauses(&predicate).collect();
            let mut others = Vec::new();
            for clause in &clauses {
                match self.examples_of(clause, &layout) {
                    Ok(Some(found)) => examples.extend(found),
                    Ok(None) => others.push(clause.clone()),
                    Err(error) => {
                        self.report(Err(error.at(self.computed.places.get(clause).cloned())))
                    }
                }
            }
            kept.extend((others.len() < clauses.len()).then_some((predicate, others)));
        }
        for (predicate, clauses) in kept {
            self.builder.replace(&predicate, &clauses).expect("they were added before");
        }
        if !examples.is_empty() {
            self.report_copies();
        }
        self.add_computed(examples);
    }

    /// The examples that a clause gives, or nothing if it is background.
    fn examples_of(
        &mut self,
        clause: &Clause,
        layout: &Layout,
    ) -> Result<Option<Vec<Labelled>>, Diagnostic> {
        if self.computed.background.contains(clause) {
            return Ok(None);
        } else if clause.body.is_empty() {
            return Ok(layout.example(&clause.head).map(|example| vec![example]));
        }
        let (head, body) = (&clause.head, clause.body_goal());
        let is_example = match &head.args()[0] {
            // Its first answer tells `pos(X) :- X > 0` from `pos(X) :- member(X, [p(a), p(b)])`.
            Term::Var(_) => {
                let (proof, first) =
                    self.solutions(head, &Term::compound("once", [body.clone()]))?;
                let is_called = head.predicate().is_some_and(|it| self.is_named_in_a_body(&it));
                first.iter().any(|first| layout.example(first).is_some())
                    || !is_called && proof.fault.is_some_and(|fault| fault.is_unknown_procedure())
            }
            Term::Compound(_) if head.args().len() > 1 => {
                layout.example(&Term::compound("pos", [head.args()[0].clone()])).is_some()
            }
            _ => layout.example(head).is_some(),
        };
        if !is_example {
            return Ok(None);
        }
        let (proof, answers) = self.solutions(head, &body)?;
        if let (Outcome::Error, Some(fault)) = (proof.outcome, proof.fault) {
            return Err(Diagnostic::error(format!(
                "cannot list the examples of this rule: {fault}"
            )));
        }
        let answers: IndexSet<Term> = answers.into_iter().collect();
        let example = |answer| {
            let unfit = || format!("this rule gives `{}`, which is not an example", show(answer));
            layout.example(answer).ok_or_else(|| Diagnostic::error(unfit()))
        };
        answers.iter().map(example).collect::<Result<_, _>>().map(Some)
    }

    fn add_computed(&mut self, examples: Vec<Labelled>) {
        examples.iter().for_each(|labelled| self.count(labelled, true));
        self.report(examples.iter().try_for_each(Labelled::check_weight));
        if !self.replaced {
            self.examples.hold(examples);
        }
    }

    /// In Progol's dialect, a target's rule is an example: its head for new constants, of which its
    /// body is made true. A rule that the modes could not give back stays a clause of the theory.
    pub(super) fn gather_progol_rules(&mut self) {
        let (mut examples, mut assumed) = (Vec::new(), IndexMap::<_, Vec<Clause>>::new());
        let mut constants = 0;
        for target in self.progol_targets.clone().iter() {
            let clauses = self.builder.clauses(target);
            let (rules, others): (Vec<_>, Vec<_>) = clauses.partition(|it| self.is_learnable(it));
            for rule in &rules {
                let constant =
                    |var: ulearn_syntax::Var| crate::unknown::assumed(constants + var.index());
                let Clause { head, body } = rule.map_literals(|it| it.substitute(constant));
                constants += rule.var_limit() as usize;
                examples.push(Labelled::plain(&head, true));
                for fact in body.into_iter().map(|head| Clause { head, body: Vec::new() }) {
                    assumed.entry(fact.predicate()).or_default().push(fact);
                }
            }
            if !rules.is_empty() {
                self.builder.replace(target, &others).expect("they were added before");
            }
        }
        // They go first, since the background's rules may raise errors on the new constants.
        for (predicate, mut clauses) in assumed.into_iter().filter(|_| !self.replaced) {
            clauses.extend(self.builder.clauses(&predicate));
            self.builder.replace(&predicate, &clauses).expect("they have the user's own heads");
        }
        self.add_computed(examples);
    }

    fn is_learnable(&self, rule: &Clause) -> bool {
        let bias = &self.declared.bias;
        let fits = |mode: &crate::Mode, literal: &Term| {
            let is_apt = |(place, filler): (&crate::Place, &Term)| match place.role {
                Role::Constant => filler.is_ground(),
                _ => matches!(filler, Term::Var(_)),
            };
            mode.fillers(literal).is_some_and(|all| mode.places.iter().zip(all).all(is_apt))
        };
        let can_be_assumed = |goal: &Term| {
            let is_ours = |it: Predicate| {
                self.builder.has_clauses(&it) || !Program::default().is_builtin(&it)
            };
            !goal.is_ground()
                && !self.declared.is_target(goal)
                && goal.predicate().is_some_and(is_ours)
                && bias.bodies.iter().any(|mode| fits(mode, goal))
        };
        (1..self.declared.settings.clauselength).contains(&rule.body.len())
            && bias.heads.iter().any(|mode| fits(mode, &rule.head))
            && rule.body.iter().all(can_be_assumed)
    }
}
