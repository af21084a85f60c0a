//! The plainest interpreter that counts steps: no compiling, no indexes, no last calls.

use std::collections::HashMap;

use ulearn_resolver::Outcome;
use ulearn_syntax::{Clause, Term, Var};

use crate::support::{Run, renumbered};

/// Why a search came back.
#[derive(Clone, Copy, PartialEq)]
enum Back {
    Failure,
    /// Failure that skips every alternative of the call with this number.
    Cut(u32),
    End(Outcome),
    /// It met a cyclic or large term, whose cost it does not model.
    Unfit,
}

type Next<'k, 'c> = &'k mut dyn FnMut(&mut Oracle<'c>) -> Back;

struct Oracle<'c> {
    clauses: &'c [Clause],
    bindings: HashMap<Var, Term>,
    /// Numbers both variables and calls.
    counter: u32,
    steps: u64,
    budget: u64,
    unfit: bool,
}

/// Every answer to a goal, unless the proof is one that the oracle cannot judge.
pub fn run(clauses: &[Clause], goal: &Term, budget: u64) -> Option<Run> {
    let bindings = HashMap::new();
    let mut oracle = Oracle { clauses, bindings, counter: 100, steps: 0, budget, unfit: false };
    let mut answers = Vec::new();
    let back = oracle.call(goal, &mut |o| {
        answers.push((renumbered(&o.resolved(goal)), o.steps));
        Back::Failure
    });
    let outcome = if let Back::End(outcome) = back { outcome } else { Outcome::Failed };
    (!oracle.unfit).then_some(Run { answers, outcome, steps: oracle.steps })
}

impl<'c> Oracle<'c> {
    fn resolved(&self, term: &Term) -> Term {
        term.substitute(|var| self.bindings.get(&var).map_or(Term::Var(var), |t| self.resolved(t)))
    }

    fn unify(&mut self, left: &Term, right: &Term) -> bool {
        let (left, right) = (self.resolved(left), self.resolved(right));
        self.unfit |= left.size() + right.size() > 200;
        match (&left, &right) {
            _ if self.unfit => false,
            _ if left == right => true,
            (Term::Var(var), term) | (term, Term::Var(var)) => {
                self.unfit |= term.vars().any(|inner| inner == *var);
                !self.unfit && self.bindings.insert(*var, term.clone()).is_none()
            }
            (Term::Compound(_), Term::Compound(_)) if left.predicate() == right.predicate() => {
                left.args().iter().zip(right.args()).all(|(a, b)| self.unify(a, b))
            }
            _ => false,
        }
    }

    fn fresh(&mut self, term: &Term) -> Term {
        let (term, first) = (renumbered(term), self.counter);
        self.counter += term.size() as u32;
        term.substitute(|var| Term::var(first + var.0))
    }

    fn step(&mut self, next: Next<'_, 'c>) -> Back {
        if self.steps == self.budget {
            return Back::End(Outcome::Exhausted);
        }
        self.steps += 1;
        next(self)
    }

    /// Runs a search, and takes back its bindings.
    fn trying(&mut self, search: Next<'_, 'c>) -> Back {
        let saved = self.bindings.clone();
        let back = search(self);
        self.bindings = saved;
        if self.unfit { Back::Unfit } else { back }
    }

    /// Runs a search with a number of its own for cuts to name.
    fn scoped(&mut self, search: &mut dyn FnMut(&mut Self, u32) -> Back) -> Back {
        self.counter += 1;
        let scope = self.counter;
        let back = self.trying(&mut |o| search(o, scope));
        if back == Back::Cut(scope) { Back::Failure } else { back }
    }

    fn call(&mut self, goal: &Term, next: Next<'_, 'c>) -> Back {
        self.scoped(&mut |o, scope| o.solve(goal, scope, next))
    }

    fn branch(&mut self, test: &Term, soft: bool, then: Next<'_, 'c>, other: Next<'_, 'c>) -> Back {
        let mut held = false;
        let back = self.scoped(&mut |o, scope| {
            o.call(test, &mut |o| {
                held = true;
                let back = then(o);
                if back == Back::Failure && !soft { Back::Cut(scope) } else { back }
            })
        });
        if held || back != Back::Failure { back } else { other(self) }
    }

    fn solve(&mut self, goal: &Term, cut: u32, next: Next<'_, 'c>) -> Back {
        let next = std::cell::RefCell::new(next);
        let go_on = |o: &mut Self| next.borrow_mut()(o);
        let then = |o: &mut Self, goal: &Term| o.solve(goal, cut, &mut { go_on });
        let fail = |_: &mut Self| Back::Failure;
        match goal.parts().expect("generated goals are callable") {
            ("true", []) => go_on(self),
            ("!", []) => {
                Some(go_on(self)).filter(|b| *b != Back::Failure).unwrap_or(Back::Cut(cut))
            }
            (",", [a, b]) => self.solve(a, cut, &mut |o| then(o, b)),
            (";", [a, c]) => match a.parts() {
                Some((arrow @ ("->" | "*->"), [a, b])) => {
                    self.branch(a, arrow == "*->", &mut |o| then(o, b), &mut |o| then(o, c))
                }
                _ => match self.trying(&mut |o| then(o, a)) {
                    Back::Failure => then(self, c),
                    back => back,
                },
            },
            ("->", [a, b]) => self.branch(a, false, &mut |o| then(o, b), &mut { fail }),
            ("\\+", [a]) => self.branch(a, false, &mut { fail }, &mut { go_on }),
            ("once", [a]) => self.branch(a, false, &mut { go_on }, &mut { fail }),
            ("call", [a]) => self.step(&mut |o| o.call(a, &mut { go_on })),
            ("findall", [template, a, list]) => {
                self.step(&mut |o| o.findall(template, a, list, &mut { go_on }))
            }
            ("fail" | "=" | "\\=" | "==" | "\\==" | "var" | "atomic" | "is" | "<", _) => {
                self.step(&mut |o| match o.builtin(&o.resolved(goal)) {
                    Some(true) => go_on(o),
                    Some(false) => Back::Failure,
                    None => Back::End(Outcome::Error),
                })
            }
            _ => self.resolve(goal, &mut { go_on }),
        }
    }

    fn findall(&mut self, template: &Term, goal: &Term, list: &Term, next: Next<'_, 'c>) -> Back {
        let open = self.resolved(list).rewrite(|t| matches!(t, Term::Var(_)).then_some(Term::NIL));
        if open.list_items().is_none() {
            return Back::End(Outcome::Error);
        }
        let mut found = Vec::new();
        let back = self.call(goal, &mut |o| {
            found.push(o.fresh(&o.resolved(template)));
            Back::Failure
        });
        if back == Back::Failure && self.unify(list, &Term::list(found)) {
            next(self)
        } else {
            back
        }
    }

    fn resolve(&mut self, goal: &Term, next: Next<'_, 'c>) -> Back {
        self.scoped(&mut |o, scope| {
            let own =
                o.clauses.iter().filter(|clause| Some(clause.predicate()) == goal.predicate());
            let mut backs = own.map(|clause| {
                let Clause { head, body } = Clause::from_term(&o.fresh(&clause.to_term())).unwrap();
                let body = Term::conjunction(body);
                o.trying(&mut |o| match o.unify(goal, &head) {
                    true => o.step(&mut |o| o.solve(&body, scope, next)),
                    false => Back::Failure,
                })
            });
            backs.find(|back| *back != Back::Failure).unwrap_or(Back::Failure)
        })
    }

    /// Nothing means an error.
    fn builtin(&mut self, goal: &Term) -> Option<bool> {
        self.unfit |= goal.size() > 200;
        Some(match goal.parts()? {
            ("=", [a, b]) => self.unify(a, b),
            ("\\=", [a, b]) => {
                let saved = self.bindings.clone();
                let unified = self.unify(a, b);
                self.bindings = saved;
                !unified
            }
            ("==", [a, b]) => a == b,
            ("\\==", [a, b]) => a != b,
            ("var", [a]) => matches!(a, Term::Var(_)),
            ("atomic", [a]) => !matches!(a, Term::Var(_) | Term::Compound(_)),
            ("is", [a, b]) => {
                let value = self.value(b)?;
                self.unify(a, &Term::Int(value))
            }
            ("<", [a, b]) => self.value(a)? < self.value(b)?,
            _ => false,
        })
    }

    fn value(&mut self, term: &Term) -> Option<i64> {
        self.unfit |= matches!(term.parts(), Some(("[|]", _)));
        match (term, term.parts()) {
            (Term::Int(value), _) => Some(*value),
            (_, Some(("+", [a, b]))) => Some(self.value(a)? + self.value(b)?),
            _ => None,
        }
    }
}
