//! Refining one clause: each child adds one literal of the bottom clause.
//!
//! A child may go on to add the literals that its own has made callable, and its later siblings.
//! That reaches every subset once. A sibling that covered too few positives is not passed on, and
//! one that shares nothing with the new literal keeps its part, so it costs one intersection.

use smallvec::SmallVec;
use ulearn_coverage::{Body, Counts, Cover, Demand, Literal, PartId, Worker};
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::{Diagnostic, EvalFn};

use super::bottom::{BottomLiteral, signature};
use super::judge::Merit;
use super::language::Nature;
use super::search::{Found, Search};

/// A literal that may be added to a node, and the part that it would end if that is known.
#[derive(Clone, Copy)]
struct Choice {
    literal: u32,
    part: Option<PartId>,
}

/// A literal in a clause.
#[derive(Clone)]
struct Step {
    literal: u32,
    /// For a lazy literal, the form with its constants.
    instance: Option<Box<Literal>>,
}

/// A clause that has been refined.
pub(super) struct Node {
    steps: SmallVec<[Step; 5]>,
    body: Body,
    cover: Cover,
    /// The variables that may be used as inputs.
    produced: SmallVec<[Var; 12]>,
    /// Whether its refinements must be proved whole, by the resolver.
    whole: bool,
    /// The literals that its children may still add.
    choices: Vec<Choice>,
}

/// A clause that is waiting to be refined.
pub(super) struct Open {
    pub parent: u32,
    pub length: usize,
    pub positives: usize,
    step: Step,
    /// Where its later siblings start in the parent's choices.
    later: u32,
    tested: Tested,
}

enum Tested {
    Part(PartId),
    Whole(Box<Cover>),
}

/// A node, and what came of trying its children.
pub(super) struct Expansion {
    pub node: Node,
    /// The children worth refining, with their scores.
    pub open: Vec<(f64, Open)>,
    /// Each child that beat all before it, with its number among those tried, counting from one.
    pub improvements: Vec<(u64, Found)>,
    pub tried: u64,
}

/// What the children of one node must reach.
struct Bar {
    best: Option<Merit>,
    /// The fewest positives with which a child could be the best.
    to_win: usize,
    /// The fewest with which a refinement of it could.
    to_go_on: usize,
}

impl Search<'_> {
    /// Tries the bare head, which covers `cover` of `among`, and its children.
    pub fn expand_root(
        &self,
        worker: &mut Worker,
        body: Body,
        cover: Cover,
        among: &Cover,
    ) -> Result<Expansion, Diagnostic> {
        let (bottom, whole) = (self.bottom, self.run.theory_is_recursive());
        let produced = bottom.head_inputs.iter().copied().collect();
        let cover = if whole { among.clone() } else { cover };
        let node =
            Node { steps: SmallVec::new(), body, cover, produced, whole, choices: Vec::new() };
        let mut expansion =
            Expansion { node, open: Vec::new(), improvements: Vec::new(), tried: 1 };

        let clause = Clause { head: bottom.head.clone(), body: Vec::new() };
        let demand = Demand { positives: 0, negatives: usize::MAX, doubt: self.judge.doubt };
        let counts = match whole {
            true => self
                .run
                .prove_whole(worker.machine(), &clause, bottom.seed, among, demand)?
                .map(|proved| proved.counts),
            false => Some(expansion.node.cover.counts()),
        };
        // A ground fact is the seed memorised, unless recursion can build on it.
        let general = !bottom.head.is_ground() || self.run.is_recursive;
        let pruned = self.run.bias.hooks.prune && self.run.is_pruned(worker.machine(), &clause)?;
        if let Some(counts) =
            counts.filter(|_| general && !pruned && bottom.head_outputs.is_empty())
        {
            let found = self.consider(worker, counts, 1, None, || clause.clone())?;
            expansion.improvements.extend(found.map(|found| (1, found)));
        }
        if self.run.settings.clauselength > 1 {
            let callable = |(_, literal): &(u32, &BottomLiteral)| expansion.node.can_call(literal);
            let choices = (0..).zip(&bottom.literals).filter(callable);
            let choices = choices.map(|(literal, _)| Choice { literal, part: None }).collect();
            let best = expansion.improvements.last().map(|(_, found)| found.merit);
            self.try_children(worker, &mut expansion, choices, best)?;
        }
        Ok(expansion)
    }

    /// Tries the children of `open`, given the best merit so far.
    pub fn expand(
        &self,
        worker: &mut Worker,
        nodes: &[Node],
        open: Open,
        best: Option<Merit>,
    ) -> Result<Expansion, Diagnostic> {
        let (bottom, parent) = (self.bottom, &nodes[open.parent as usize]);
        let added = &bottom.literals[open.step.literal as usize];
        let (body, cover, whole) = match open.tested {
            Tested::Whole(cover) => (Body::default(), *cover, true),
            Tested::Part(part) => {
                let body = worker.extend(&parent.body, self.literal(&open.step));
                (body, worker.narrow(part, &parent.cover, self.judge.doubt), false)
            }
        };
        let (steps, produced) = (parent.steps.clone(), parent.produced.clone());
        let mut node = Node { steps, body, cover, produced, whole, choices: Vec::new() };
        node.steps.push(open.step);

        let later = &parent.choices[open.later as usize..];
        let mut choices = Vec::with_capacity(later.len() + 32);
        for &output in added.outputs.iter().filter(|output| !parent.produced.contains(output)) {
            node.produced.push(output);
            let consumers = bottom.consumers[output.index()].iter().copied();
            let callable =
                consumers.filter(|&literal| node.can_call(&bottom.literals[literal as usize]));
            choices.extend(callable.map(|literal| Choice { literal, part: None }));
        }
        choices.sort_unstable_by_key(|choice| choice.literal);
        let affected = signature(node.body.affected());
        choices.extend(later.iter().map(|&choice| {
            let is_affected = bottom.literals[choice.literal as usize].signature & affected != 0;
            Choice { part: choice.part.filter(|_| !is_affected), ..choice }
        }));

        let mut expansion =
            Expansion { node, open: Vec::new(), improvements: Vec::new(), tried: 0 };
        self.try_children(worker, &mut expansion, choices, best)?;
        Ok(expansion)
    }

    fn literal<'s>(&'s self, step: &'s Step) -> &'s Literal {
        step.instance.as_deref().unwrap_or(&self.bottom.literals[step.literal as usize].literal)
    }

    fn clause<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Clause {
        let body = steps.map(|step| self.run.coverage().goal(self.literal(step)));
        Clause { head: self.bottom.head.clone(), body: body.collect() }
    }

    fn bar(&self, best: Option<Merit>, length: usize) -> Bar {
        let to_go_on = match length < self.run.settings.clauselength {
            true => self.judge.least_positives(best, length + 1),
            false => usize::MAX,
        };
        Bar { best, to_win: self.judge.least_positives(best, length), to_go_on }
    }

    fn try_children(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        mut choices: Vec<Choice>,
        best: Option<Merit>,
    ) -> Result<(), Diagnostic> {
        let (run, literals) = (self.run, &self.bottom.literals);
        if run.is_recursive {
            // Guards go before the recursive calls that they keep from looping.
            choices.sort_by_key(|choice| {
                literals[choice.literal as usize].nature == Nature::Recursive
            });
        }
        let mut bar = self.bar(best, expansion.node.steps.len() + 2);
        let is_limited = run.settings.newvars.is_some() || run.settings.language.is_some();
        for mut choice in choices {
            let literal = &literals[choice.literal as usize];
            if expansion.node.cover.positives.len() < bar.to_win
                || run.control.cancel.is_requested()
            {
                break;
            } else if is_limited && !self.within_limits(&expansion.node, literal) {
                continue;
            }
            let pass_on = if literal.nature == Nature::Lazy {
                let clause = self.clause(expansion.node.steps.iter());
                for instance in run.instances(worker, &clause, &expansion.node.cover, literal)? {
                    let step = Step { literal: choice.literal, instance: Some(Box::new(instance)) };
                    self.try_child(worker, expansion, step, &mut None, &mut bar)?;
                }
                true
            } else {
                let step = Step { literal: choice.literal, instance: None };
                self.try_child(worker, expansion, step, &mut choice.part, &mut bar)?
            };
            if pass_on {
                expansion.node.choices.push(choice);
            }
        }
        Ok(())
    }

    /// Tries one child, and says whether its literal is still of use to its earlier siblings.
    #[inline]
    fn try_child(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        step: Step,
        part: &mut Option<PartId>,
        bar: &mut Bar,
    ) -> Result<bool, Diagnostic> {
        expansion.tried += 1;
        let (run, judge, node) = (self.run, &self.judge, &expansion.node);
        let added = &self.bottom.literals[step.literal as usize];
        let length = node.steps.len() + 2;
        let is_last = length >= run.settings.clauselength;
        let mut outputs = self.bottom.head_outputs.iter();
        let complete =
            outputs.all(|var| node.produced.contains(var) || added.outputs.contains(var));
        let clause = || self.clause(node.steps.iter().chain([&step]));
        if is_last && !complete {
            return Ok(false);
        } else if run.bias.hooks.prune && run.is_pruned(worker.machine(), &clause().renumbered())? {
            return Ok(!is_last);
        }

        let negatives = if is_last { judge.noise } else { usize::MAX };
        let demand = Demand { positives: bar.to_win, negatives, doubt: judge.doubt };
        let (counts, possible, tested) = if node.whole || added.nature.needs_resolver() {
            match run.prove_whole(
                worker.machine(),
                &clause(),
                self.bottom.seed,
                &node.cover,
                demand,
            )? {
                // With another literal before it, a call that loops here may end.
                None => return Ok(added.nature == Nature::Recursive),
                Some(proved) => (
                    proved.counts,
                    proved.possible.counts(),
                    Tested::Whole(Box::new(proved.possible)),
                ),
            }
        } else {
            let part = *part.get_or_insert_with(|| worker.part(&node.body, self.literal(&step)));
            let Some(counts) = worker.count(part, &node.cover, demand) else { return Ok(false) };
            let is_idle = || {
                counts.negatives == node.cover.negatives.len() && node.body.decides(&added.literal)
            };
            if judge.prunes()
                && is_idle()
                && added.outputs.iter().all(|var| node.produced.contains(var))
            {
                return Ok(false);
            }
            (counts, counts, Tested::Part(part))
        };

        let found =
            if complete { self.consider(worker, counts, length, bar.best, clause)? } else { None };
        if let Some(found) = found {
            *bar = self.bar(Some(found.merit), length);
            expansion.improvements.push((expansion.tried, found));
        }
        if possible.positives < bar.to_go_on {
            return Ok(false);
        }
        let score = match judge.evalfn {
            EvalFn::User => run
                .user_score(worker.machine(), &clause().renumbered(), counts)?
                .unwrap_or(f64::MIN),
            _ => judge.score(possible, length),
        };
        let later = node.choices.len() as u32 + 1;
        expansion.open.push((
            score,
            Open { parent: 0, length, positives: possible.positives, step, later, tested },
        ));
        Ok(true)
    }

    /// The clause as the new best, if it is acceptable and beats `best`.
    #[inline]
    fn consider(
        &self,
        worker: &mut Worker,
        counts: Counts,
        length: usize,
        best: Option<Merit>,
        clause: impl Fn() -> Clause,
    ) -> Result<Option<Found>, Diagnostic> {
        if !self.judge.allows(counts) {
            return Ok(None);
        }
        let inputs = &self.bottom.head_inputs;
        self.run.consider(worker.machine(), &self.judge, counts, length, best, || {
            let clause = clause();
            let renumbered = clause.renumbered();
            let pairs = clause.head.vars().zip(renumbered.head.vars());
            let inputs =
                pairs.filter(|(old, _)| inputs.contains(old)).map(|(_, new)| new).collect();
            (renumbered, inputs)
        })
    }

    /// Whether adding the literal keeps to `newvars` and `language`.
    fn within_limits(&self, node: &Node, added: &BottomLiteral) -> bool {
        let literals = || {
            node.steps
                .iter()
                .map(|step| &self.bottom.literals[step.literal as usize])
                .chain([added])
        };
        let head: &Term = &self.bottom.head;
        let new_vars = || {
            let mut vars: Vec<Var> =
                literals().flat_map(|literal| literal.literal.vars()).collect();
            vars.retain(|var| head.vars().all(|in_head| in_head != *var));
            vars.sort_unstable();
            vars.dedup();
            vars.len()
        };
        let uses = || {
            literals().filter(|literal| literal.predicate == added.predicate).count()
                + usize::from(added.predicate == 0)
        };
        let settings = self.run.settings;
        settings.newvars.is_none_or(|most| new_vars() <= most)
            && settings.language.is_none_or(|most| uses() <= most)
    }
}

impl Node {
    #[inline]
    fn can_call(&self, literal: &BottomLiteral) -> bool {
        literal.inputs.iter().all(|input| self.produced.contains(input))
    }
}
