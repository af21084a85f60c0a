//! Proof trees, and the literal at which each clause fails.
//!
//! The resolver keeps no trace. Instead each clause is run again under another name, with
//! `copy_term/2` noting every goal as it is called and as it exits. So a tree shows what the
//! resolver really does, cuts included, and proofs pay nothing for it.

use std::ops::ControlFlow;

use serde::{Serialize, Serializer};
use ulearn_resolver::{Machine, Outcome, Program, Proof};
use ulearn_syntax::{Cancel, Clause, Term, Var};

/// The most goals that one tree opens up.
const MOST_OPENED: usize = 200;
/// How deep a proof is shown.
const PROOF_DEPTH: usize = 30;
/// How deep a failure is followed into the background.
const FAILURE_DEPTH: usize = 3;
/// The most answers of a clause's first literals that are counted.
const MOST_WAYS: u64 = 1000;
/// The most clauses of one predicate that are tried.
const MOST_CLAUSES: usize = 5000;
/// The copies cost steps too, so a second run gets this many times the budget.
const HEADROOM: u64 = 8;

/// A goal, and how its proof went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// The goal: with its answer filled in if it was proved, and otherwise as it was called.
    pub goal: crate::Term,
    /// How it ended.
    pub outcome: crate::Outcome,
    /// The steps from its call to that end.
    pub steps: u64,
    /// What ended it, in words, if it ran out of steps or raised an error.
    pub fault: Option<String>,
    /// What lies beneath it.
    #[serde(flatten)]
    pub detail: Detail,
}

/// What a node opens into.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// More than is shown.
    #[serde(serialize_with = "yes")]
    Elided,
    /// The goal that it negates.
    Negated(Box<Node>),
    /// What became of each rule of its predicate.
    Attempts(Vec<Attempt>),
    /// Nothing: it is a built-in or a fact, or there are only facts and none matches.
    #[serde(untagged)]
    Leaf,
    /// The goals of the clause that proved it.
    #[serde(untagged)]
    #[non_exhaustive]
    Proved {
        /// The clause's place among those of its predicate, from 1.
        #[serde(rename = "clause")]
        number: usize,
        /// Its goals that ran, in order.
        goals: Vec<Node>,
    },
}

fn yes<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(true)
}

impl Node {
    fn new(goal: Term, Proof { outcome, steps, fault }: Proof, detail: Detail) -> Node {
        let (outcome, fault) = (crate::Outcome::new(outcome), fault.map(|it| it.to_string()));
        Node { goal: crate::Term(goal), outcome, steps, fault, detail }
    }
}

/// One rule's part in a goal that was not proved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Its place among the clauses of its predicate, from 1.
    #[serde(rename = "clause")]
    pub number: usize,
    /// The rule.
    #[serde(rename = "text")]
    pub clause: crate::Clause,
    /// How far it got.
    #[serde(flatten)]
    pub reach: Reach,
}

/// How far a rule got.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Reach {
    /// Its head does not match the goal.
    HeadDiffers,
    /// An earlier clause cut it off, raised an error or used up the steps.
    NotReached,
    /// No proof gets past one literal.
    #[serde(untagged)]
    #[non_exhaustive]
    Stuck {
        /// How the body up to and including it ends.
        outcome: crate::Outcome,
        /// The literal's place in the body, from 1.
        literal: usize,
        /// How often the literal was called, up to a thousand.
        calls: u64,
        /// The call that went wrong, or else the first.
        call: Box<Node>,
    },
}

/// Proves `goal` within `budget` steps, and shows how that went.
pub(super) fn trace(program: &Program, goal: &Term, budget: u64, cancel: &Cancel) -> Node {
    let machine = Machine::new(cancel.clone());
    Tracer { program, machine, budget, opened: 0 }.node(&goal.renumbered(), None, 0)
}

fn unused_var<'a>(terms: impl IntoIterator<Item = &'a Term>) -> u32 {
    terms.into_iter().map(Term::var_limit).max().unwrap_or(0)
}

fn copy(term: &Term, to: &Term) -> Term {
    Term::compound("copy_term", [term.clone(), to.clone()])
}

/// `body`, noting each goal in a pair of new variables, at its call and at its exit.
fn noting(body: &Term, fresh: &mut u32, notes: &mut Vec<Term>) -> Term {
    match body.parts() {
        Some((",", [_, _])) => {
            let goals = body.conjuncts().into_iter().map(|goal| noting(goal, fresh, notes));
            Term::conjunction(goals.collect::<Vec<_>>())
        }
        Some((";", [_, _])) => body.map_branches(|branch| noting(branch, fresh, notes)),
        Some((name @ ("->" | "*->"), args @ [_, _]) | (name @ "once", args @ [_])) => {
            Term::compound(name, args.iter().map(|goal| noting(goal, fresh, notes)))
        }
        Some(("!" | "true", [])) => body.clone(),
        _ => {
            let [call, exit] = [*fresh, *fresh + 1].map(Term::var);
            *fresh += 2;
            notes.push(Term::compound("-", [call.clone(), exit.clone()]));
            Term::conjunction([copy(body, &call), body.clone(), copy(body, &exit)])
        }
    }
}

struct Tracer<'a> {
    program: &'a Program,
    machine: Machine,
    budget: u64,
    opened: usize,
}

impl Tracer<'_> {
    /// The node for `call`, taken to the answer `exit` if there is one, and otherwise to its first.
    fn node(&mut self, call: &Term, exit: Option<&Term>, depth: usize) -> Node {
        let mut goal = call.clone();
        let proof = self.machine.solve(self.program, call, self.budget, |answer| {
            let mut value = |var: Var| answer.term(var).unwrap_or_else(|| Term::atom("..."));
            goal = call.substitute(&mut value).renumbered();
            let wanted = exit.is_none_or(|exit| same_shape(exit, &goal));
            if wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let proved = proof.outcome == Outcome::Proved;
        if let Some(exit) = exit.filter(|_| !proved) {
            // It was proved by what the proof had asserted, which a call on its own does not see.
            let proof = Proof { outcome: Outcome::Proved, steps: 0, fault: None };
            return Node::new(exit.clone(), proof, Detail::Elided);
        }
        let detail = match call.parts() {
            Some(("\\+" | "not", [inner])) if !proved => {
                Detail::Negated(Box::new(self.node(inner, None, depth + 1)))
            }
            _ if !self.has_rules(call) => Detail::Leaf,
            _ if self.opened >= MOST_OPENED => Detail::Elided,
            _ if depth >= if proved { PROOF_DEPTH } else { FAILURE_DEPTH } => Detail::Elided,
            _ => {
                self.opened += 1;
                if proved { self.proved(call, &goal, depth) } else { self.tried(call, depth) }
            }
        };
        Node::new(if proved { goal } else { call.clone() }, proof, detail)
    }

    fn has_rules(&self, goal: &Term) -> bool {
        goal.predicate().is_some_and(|predicate| {
            self.program.facts(&predicate).is_none()
                && self.program.clauses(&predicate).any(|clause| !clause.body.is_empty())
        })
    }

    fn clauses(&self, goal: &Term) -> Vec<(usize, Clause)> {
        let predicate = goal.predicate().expect("a goal with rules is callable");
        (1..)
            .zip(self.program.clauses(&predicate).map(|clause| clause.renumbered()))
            .take(MOST_CLAUSES)
            .collect()
    }

    /// Runs `head :- body` alone on `call`, and shows `take` the value of `report` at each answer.
    fn run(
        &mut self,
        [head, body, report]: [&Term; 3],
        call: &Term,
        budget: u64,
        mut take: impl FnMut(Term) -> ControlFlow<()>,
    ) -> Outcome {
        let named = |args: [&Term; 2]| Term::compound("$explain", args.map(Term::clone));
        let clause = Clause { head: named([head, report]), body: vec![body.clone()] };
        let Ok(program) = self.program.with_theory(&[clause]) else { return Outcome::Error };
        let result = Var(unused_var([call]));
        let query = named([call, &Term::Var(result)]);
        let answers = |answer: &mut ulearn_resolver::Answer| {
            answer.term(result).map_or(ControlFlow::Continue(()), &mut take)
        };
        self.machine.solve(&program, &query, budget, answers).outcome
    }

    /// Finds the clause by which `call` gives `exit`. A clause that gives the same answer sooner
    /// would have been used, so the first that gives it is the one.
    fn proved(&mut self, call: &Term, exit: &Term, depth: usize) -> Detail {
        for (number, clause) in self.clauses(call) {
            let (mut fresh, mut notes) = (unused_var(clause.literals()), Vec::new());
            let body = noting(&Term::conjunction(clause.body.clone()), &mut fresh, &mut notes);
            let report = Term::compound("-", [clause.head.clone(), Term::list(notes)]);
            let mut found = None;
            self.run(
                [&clause.head, &body, &report],
                call,
                self.budget.saturating_mul(HEADROOM),
                |report| {
                    if !same_shape(&report.args()[0], exit) {
                        return ControlFlow::Continue(());
                    }
                    found = Some(report.args()[1].clone());
                    ControlFlow::Break(())
                },
            );
            let Some(notes) = found else { continue };
            let ran = notes.list_items().into_iter().flatten().map(Term::args);
            let ran = ran.filter(|pair| pair[1].name().is_some());
            let goals = ran.map(|pair| {
                self.node(&pair[0].renumbered(), Some(&pair[1].renumbered()), depth + 1)
            });
            return Detail::Proved { number, goals: goals.collect() };
        }
        Detail::Elided
    }

    fn tried(&mut self, call: &Term, depth: usize) -> Detail {
        let mut reached = true;
        let mut attempts = Vec::new();
        for (number, clause) in self.clauses(call).into_iter().filter(|(_, c)| !c.body.is_empty()) {
            let reach = if reached { self.reach(&clause, call, depth) } else { Reach::NotReached };
            if let Reach::Stuck { literal, outcome, .. } = &reach {
                let cut = clause.body[..*literal].contains(&Term::atom("!"));
                reached = !cut && *outcome == crate::Outcome::Failed;
            }
            attempts.push(Attempt { number, clause: crate::Clause(clause), reach });
        }
        Detail::Attempts(attempts)
    }

    fn reach(&mut self, clause: &Clause, call: &Term, depth: usize) -> Reach {
        let prefix = |length: usize| Term::conjunction(clause.body[..length].to_vec());
        let mut outcome_of = |length| {
            let parts = [&clause.head, &prefix(length), &Term::NIL];
            self.run(parts, call, self.budget, |_| ControlFlow::Break(()))
        };
        let outcomes = (0..=clause.body.len()).map(|length| (length, outcome_of(length)));
        let (literal, outcome) =
            match outcomes.into_iter().find(|(_, outcome)| *outcome != Outcome::Proved) {
                // It would have proved the goal, had the clauses before it left it the steps.
                None => return Reach::NotReached,
                Some((0, _)) => return Reach::HeadDiffers,
                Some(stuck) => stuck,
            };

        let mut calls = Vec::new();
        let parts = [&clause.head, &prefix(literal - 1), &clause.body[literal - 1]];
        self.run(parts, call, self.budget, |call| {
            calls.push(call.renumbered());
            if (calls.len() as u64) < MOST_WAYS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let goes_wrong =
            |call: &&Term| self.machine.prove(self.program, call, self.budget).outcome == outcome;
        let shown =
            calls.iter().find(goes_wrong).or(calls.first()).unwrap_or(&clause.body[literal - 1]);
        let call = Box::new(self.node(shown, None, depth + 1));
        Reach::Stuck {
            literal,
            outcome: crate::Outcome::new(outcome),
            calls: calls.len() as u64,
            call,
        }
    }
}

/// Whether two terms are the same but for their variables.
fn same_shape(left: &Term, right: &Term) -> bool {
    let blank = |term: &Term| term.substitute(|_| Term::var(0));
    blank(left) == blank(right)
}
