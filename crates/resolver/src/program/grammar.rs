//! Grammar rules to clauses.

use ulearn_syntax::Term;

use crate::ClauseError;

/// How deeply the constructs of a rule's body may nest, commas apart.
const MAX_DEPTH: usize = 200;

struct Translator {
    next_var: u32,
}

fn equation(left: &Term, right: Term) -> Term {
    Term::compound("=", [left.clone(), right])
}

fn extended(goal: &Term, before: &Term, after: &Term) -> Option<Term> {
    let args = goal.args().iter().chain([before, after]).cloned();
    Some(Term::compound(goal.name()?.clone(), args))
}

impl Translator {
    fn for_terms(terms: &[&Term]) -> Translator {
        let vars = terms.iter().flat_map(|term| term.vars());
        Translator { next_var: vars.map(|var| var.0 + 1).max().unwrap_or(0) }
    }

    fn var(&mut self) -> Term {
        self.next_var += 1;
        Term::var(self.next_var - 1)
    }

    /// The goal that holds if `body` takes the list `before` to its suffix `after`.
    fn body(
        &mut self,
        body: &Term,
        before: &Term,
        after: &Term,
        depth: usize,
    ) -> Result<Term, ClauseError> {
        if depth > MAX_DEPTH {
            return Err(ClauseError::TooDeep(MAX_DEPTH));
        }
        let consuming_nothing = |goal| Term::conjunction([goal, equation(before, after.clone())]);
        let terminals =
            |items: Vec<Term>| equation(before, Term::list_with_tail(items, after.clone()));
        let not_a_goal = || ClauseError::NotAGoal(body.clone());
        Ok(match (body, body.parts()) {
            (Term::Var(_), _) => Term::compound("phrase", [body, before, after].map(Term::clone)),
            (Term::Str(text), _) => terminals(text.chars().map(|c| Term::Int(c as i64)).collect()),
            (_, Some(("[]", []) | ("[|]", [_, _]))) => {
                terminals(body.list_items().ok_or_else(not_a_goal)?.into_iter().cloned().collect())
            }
            (_, Some((",", [_, _]))) => {
                let parts = body.conjuncts();
                let (mut goals, mut from) = (Vec::new(), before.clone());
                for (at, part) in parts.iter().enumerate() {
                    let to = if at + 1 == parts.len() { after.clone() } else { self.var() };
                    goals.push(self.body(part, &from, &to, depth + 1)?);
                    from = to;
                }
                Term::conjunction(goals)
            }
            (_, Some((";" | "|", [left, right]))) => {
                let left = self.body(left, before, after, depth + 1)?;
                Term::compound(";", [left, self.body(right, before, after, depth + 1)?])
            }
            (_, Some((arrow @ ("->" | "*->"), [condition, then]))) => {
                let middle = self.var();
                let condition = self.body(condition, before, &middle, depth + 1)?;
                Term::compound(arrow, [condition, self.body(then, &middle, after, depth + 1)?])
            }
            (_, Some(("\\+", [inner]))) => {
                let rest = self.var();
                consuming_nothing(Term::compound(
                    "\\+",
                    [self.body(inner, before, &rest, depth + 1)?],
                ))
            }
            (_, Some(("{}", [goal]))) => consuming_nothing(goal.clone()),
            (_, Some(("!", []))) => consuming_nothing(body.clone()),
            _ => extended(body, before, after).ok_or_else(not_a_goal)?,
        })
    }
}

/// The goal for `phrase(body, before, after)`.
pub(crate) fn translate_body(
    body: &Term,
    before: &Term,
    after: &Term,
) -> Result<Term, ClauseError> {
    Translator::for_terms(&[body, before, after]).body(body, before, after, 0)
}

/// The clause for `head --> body`.
pub fn translate(head: &Term, body: &Term) -> Result<Term, ClauseError> {
    let mut translator = Translator::for_terms(&[head, body]);
    let (before, after) = (translator.var(), translator.var());
    let (head, goal) = match head.parts() {
        Some((",", [head, pushback])) => {
            let rest = translator.var();
            let parse = translator.body(body, &before, &rest, 0)?;
            (head, Term::conjunction([parse, translator.body(pushback, &after, &rest, 0)?]))
        }
        _ => (head, translator.body(body, &before, &after, 0)?),
    };
    Ok(Term::compound(":-", [extended(head, &before, &after).ok_or(ClauseError::NotAHead)?, goal]))
}
