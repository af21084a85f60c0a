//! Whether a given clause lies in the language of the modes, and beneath a bottom clause.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Atom, Clause, Term, Var, WriteOptions};
use ulearn_task::{Bias, Mode, Role};

use super::Reason;

/// The typed variables that a literal takes and gives under one mode.
struct Reading<'a> {
    inputs: Vec<(Var, &'a Term)>,
    outputs: Vec<(Var, &'a Term)>,
}

/// How `literal` is an instance of `mode`: variables in its `+` and `-` places, constants in `#`.
fn reading<'a>(bias: &'a Bias, mode: &'a Mode, literal: &Term) -> Option<Reading<'a>> {
    let mut reading = Reading { inputs: Vec::new(), outputs: Vec::new() };
    for (place, filler) in mode.places.iter().zip(mode.fillers(literal)?) {
        match (place.role, filler) {
            (Role::Input, Term::Var(var)) => reading.inputs.push((*var, bias.label(&place.kind))),
            (Role::Output, Term::Var(var)) => reading.outputs.push((*var, bias.label(&place.kind))),
            (Role::Constant, _) if filler.is_ground() => {}
            _ => return None,
        }
    }
    Some(reading)
}

/// The layers of saturation that the clause needs, or why the modes do not allow it.
pub(super) fn layers(bias: &Bias, clause: &Clause, names: &[Atom]) -> Result<usize, Vec<Reason>> {
    let fits = bias.heads.iter().filter_map(|mode| reading(bias, mode, &clause.head));
    let mut results = fits.map(|head| layers_under(bias, clause, names, &head));
    let Some(first) = results.next() else {
        return Err(vec![misfit(&clause.head, names, bias.heads.iter(), "modeh")]);
    };
    first.or_else(|reasons| results.find_map(Result::ok).ok_or(reasons))
}

pub(super) fn written(term: &Term, names: &[Atom]) -> String {
    term.display(&WriteOptions { names, ..WriteOptions::default() }).to_string()
}

/// Why no mode of these has the literal's shape.
fn misfit<'a>(
    literal: &Term,
    names: &[Atom],
    modes: impl Iterator<Item = &'a Mode>,
    directive: &str,
) -> Reason {
    let peers = modes.filter(|mode| Some(mode.predicate()) == literal.predicate());
    let peers: Vec<String> = peers.map(|mode| format!("`{mode}`")).collect();
    let literal = written(literal, names);
    let message = match peers.is_empty() {
        true => format!("`{literal}` has no mode"),
        false => format!(
            "`{literal}` does not fit {}: `+` and `-` places take variables, and `#` places constants",
            peers.join(" or ")
        ),
    };
    Reason::new("modes", message, format!("add a `{directive}` declaration of that shape"))
}

fn layers_under(
    bias: &Bias,
    clause: &Clause,
    names: &[Atom],
    head: &Reading,
) -> Result<usize, Vec<Reason>> {
    let target = clause.predicate();
    let allowed = bias.bodies_for(&target);
    let mut reasons = Vec::new();
    let mut waiting: Vec<(&Term, Vec<Reading>)> = Vec::new();
    for literal in &clause.body {
        let readings: Vec<Reading> =
            allowed.iter().filter_map(|mode| reading(bias, mode, literal)).collect();
        let declared = bias.bodies.iter().find(|mode| reading(bias, mode, literal).is_some());
        match declared {
            _ if !readings.is_empty() => waiting.push((literal, readings)),
            Some(mode) => reasons.push(Reason::new(
                "modes",
                format!("`{}` has a mode, but no determination for `{target}`", mode.predicate()),
                format!("add `:- determination({target}, {}).`", mode.predicate()),
            )),
            None => reasons.push(misfit(literal, names, bias.bodies.iter(), "modeb")),
        }
    }
    if !reasons.is_empty() {
        return Err(reasons);
    }

    let mut bound: IndexSet<(Var, &Term)> = head.inputs.iter().copied().collect();
    let mut layers = 0;
    while !waiting.is_empty() {
        let is_ready =
            |reading: &&Reading| reading.inputs.iter().all(|input| bound.contains(input));
        let ready: Vec<_> =
            waiting.extract_if(.., |(_, readings)| readings.iter().any(|r| is_ready(&r))).collect();
        if ready.is_empty() {
            let (literal, readings) = &waiting[0];
            let input = readings[0].inputs.iter().find(|input| !bound.contains(*input));
            let (var, kind) = input.expect("a literal that waits lacks an input");
            let (literal, var) = (written(literal, names), written(&Term::Var(*var), names));
            let message = format!(
                "`{literal}` takes `{var}` as an input of type `{kind}`, which nothing before it gives"
            );
            return Err(vec![Reason::new(
                "modes",
                message,
                format!("add a mode with `-{kind}` in that place, or make the types agree"),
            )]);
        }
        let given = ready.iter().flat_map(|(_, readings)| readings.iter().filter(is_ready));
        let given: Vec<_> = given.flat_map(|reading| reading.outputs.iter().copied()).collect();
        bound.extend(given);
        layers += 1;
    }
    match head.outputs.iter().find(|output| !bound.contains(*output)) {
        None => Ok(layers),
        Some((var, kind)) => {
            let var = written(&Term::Var(*var), names);
            let message =
                format!("the head's output `{var}` is not given by a `-{kind}` place in the body");
            Err(vec![Reason::new("modes", message, format!("make it `+{kind}` in the head mode"))])
        }
    }
}

/// The search for a mapping of one clause's literals onto another's.
struct Embedding<'a> {
    host: &'a Clause,
    distinct: bool,
    mapping: IndexMap<Var, &'a Term>,
    /// The matches left to try, since the problem is NP-complete.
    fuel: u64,
}

impl<'a> Embedding<'a> {
    fn extend(&mut self, literal: &Term, onto: &'a Term) -> bool {
        let mut pending = vec![(literal, onto)];
        while let Some((term, image)) = pending.pop() {
            let fits = match term {
                Term::Var(var) => match self.mapping.get(var) {
                    Some(earlier) => *earlier == image,
                    None if self.distinct && self.mapping.values().any(|taken| *taken == image) => {
                        false
                    }
                    None => {
                        matches!(image, Term::Var(_)) && self.mapping.insert(*var, image).is_none()
                    }
                },
                Term::Compound(_) => {
                    pending.extend(term.args().iter().zip(image.args()));
                    term.predicate() == image.predicate()
                }
                _ => term == image,
            };
            if !fits {
                return false;
            }
        }
        true
    }

    fn search(&mut self, literals: &[Term]) -> Option<bool> {
        let Some((literal, rest)) = literals.split_first() else { return Some(true) };
        let before = self.mapping.len();
        for onto in self.host.body.iter().filter(|onto| onto.name() == literal.name()) {
            self.fuel = self.fuel.checked_sub(1)?;
            if self.extend(literal, onto) && self.search(rest)? {
                return Some(true);
            }
            self.mapping.truncate(before);
        }
        Some(false)
    }
}

/// Whether some renaming puts `clause` inside `host`, keeping its variables apart if `distinct`.
/// Gives nothing if that is too costly to tell.
pub(super) fn embeds(clause: &Clause, host: &Clause, distinct: bool) -> Option<bool> {
    const LONGEST: usize = 2000;
    let mut embedding = Embedding { host, distinct, mapping: IndexMap::new(), fuel: 5_000_000 };
    if !embedding.extend(&clause.head, &host.head) {
        return Some(false);
    }
    (clause.body.len() <= LONGEST).then(|| embedding.search(&clause.body))?
}

/// Whether two clauses differ only in the names of variables and the order of literals.
pub(super) fn are_alike(left: &Clause, right: &Clause) -> bool {
    left.length() == right.length() && embeds(left, right, true) == Some(true)
}
