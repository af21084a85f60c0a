//! What the enumerator has to know of each literal: how it may be called, and at what cost.

use hashbrown::{HashMap, HashSet};
use ulearn_learner::Problem;
use ulearn_resolver::Program;
use ulearn_syntax::{Predicate, Term};

use super::{Relation, Scheme};
use crate::bodies::{Shape, VarSet};
use crate::relational::Database;

/// This many rows for each value count as few. So do `SPREAD` times as many as a table's best place has.
const FEW_ROWS: usize = 8;
const SPREAD: usize = 4;
/// The rows of a table from which that is judged.
const SAMPLED_ROWS: usize = 1 << 16;

/// The rows for each value in a column of a table. A mode with constants asks once for each of them.
type FanOuts = HashMap<(Predicate, usize), usize>;

pub(super) fn shapes(bodies: &[Scheme], relations: &[Relation], problem: &Problem) -> Vec<Shape> {
    let program = problem.background;
    let is_table = |body: &Scheme| Database::reads_table(program, &body.goal);
    let learned = relations.iter().map(|relation| relation.calls.is_some());
    let background: Vec<&Scheme> =
        bodies.iter().zip(learned).filter(|b| !b.1).map(|b| b.0).collect();
    // A constant may have to be made before the literal that joins it to the clause can be called.
    let has_inputs = background.iter().any(|b| b.kinds.len() > 1 && !is_table(b));
    let mut fan_outs = FanOuts::new();
    let shape = |(body, relation): (&Scheme, &Relation)| {
        let (places, learned) = (body.kinds.len(), relation.calls.is_some());
        let sensitive = match body.inputs {
            _ if learned || is_table(body) => false,
            None => true,
            Some(inputs) => inputs.count_ones() as usize != places && !is_pure(program, &body.goal),
        };
        let floats =
            body.inputs.map_or(has_inputs && places == 1 && !learned, |inputs| inputs == 0);
        Shape {
            kinds: body.kinds.clone(),
            inputs: body.inputs.unwrap_or(0),
            floats,
            sensitive,
            learned,
            selective: if is_table(body) {
                selective(program, &body.goal, &mut fan_outs)
            } else {
                VarSet::MAX
            },
            cost: problem.bias.prior.literal_cost(&body.goal) as usize,
        }
    };
    bodies.iter().zip(relations).map(shape).collect()
}

/// Whether binding an output before the call does no more than select among the answers.
pub(crate) fn is_pure(program: &Program, goal: &Term) -> bool {
    const LOGICAL: [&str; 22] = [
        "=", "is", "<", ">", "=<", ">=", "=:=", "=\\=", "succ", "plus", "append", "member",
        "length", "between", "select", "nth0", "nth1", "#=", "#<", "#>", "#=<", "#>=",
    ];
    let has_control = |goal: &Term| {
        let mut parts = goal.subterms().filter_map(Term::parts);
        parts.any(|part| matches!(part, ("!", []) | ("->" | "*->", [_, _]) | ("\\+", [_])))
    };
    let reach = program.reach(goal);
    let is_logical = |predicate: &Predicate| match program.clause_count(predicate) {
        0 => LOGICAL.contains(&predicate.name.as_str()),
        _ if program.facts(predicate).is_some() => true,
        _ => !program.clauses(predicate).any(|clause| clause.body.iter().any(has_control)),
    };
    !reach.opaque
        && !reach.stateful
        && !has_control(goal)
        && reach.predicates.iter().all(is_logical)
}

/// The places of a table's goal whose values are each in few rows.
fn selective(program: &Program, goal: &Term, fan_outs: &mut FanOuts) -> VarSet {
    let Some(predicate) = goal.predicate() else { return VarSet::MAX };
    let Some(table) = program.facts(&predicate) else { return VarSet::MAX };
    let rows = table.len().min(SAMPLED_ROWS);
    let rows_each = |(column, arg): (usize, &Term)| {
        let Term::Var(place) = arg else { return None };
        let fan_out = fan_outs.entry((predicate.clone(), column)).or_insert_with(|| {
            let values: HashSet<_> = (0..rows as u32).map(|row| table.row(row)[column]).collect();
            rows / values.len().max(1)
        });
        Some((place.index(), *fan_out))
    };
    let places: Vec<_> = goal.args().iter().enumerate().filter_map(rows_each).collect();
    let few = places.iter().map(|place| SPREAD * place.1).min().unwrap_or(0).max(FEW_ROWS);
    places
        .iter()
        .fold(VarSet::MAX, |set, &(place, rows)| set & !(VarSet::from(rows > few) << place))
}
