//! Refining one clause: each child adds one literal of the bottom clause.
//!
//! A child may go on to add the literals that its own has made callable, and its later siblings.
//! That reaches every subset once. A sibling that covered too few positives is not passed on, and
//! one that shares nothing with the new literal keeps its part, so it costs one intersection.

use ulearn_coverage::saturation::{BottomLiteral, Nature, signature};
use ulearn_coverage::{Body, Cover, Demand, Literal, Worker};
use ulearn_syntax::Clause;
use ulearn_task::Diagnostic;

use super::judge::Merit;
use super::node::{Bar, Choice, Expansion, Node, Open, Step, Tested};
use super::search::Search;
use super::weigh::Child;

/// A strict comparison is false of the seed's own value, so it is always swept.
#[inline]
fn is_swept(literal: &BottomLiteral, bar: &Bar) -> bool {
    literal.comparison.is_some_and(|comparison| bar.sweeps || comparison.strict)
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
        let (run, bottom, whole) = (self.run, self.bottom, self.run.entangled);
        let produced = bottom.head_inputs.iter().copied().collect();
        let cover = if whole { among.clone() } else { cover };
        let node = Node { body, cover, produced, whole, ..Node::default() };
        let mut expansion = Expansion { node, tried: 1, ..Expansion::default() };

        let clause = Clause { head: bottom.head.clone(), body: Vec::new() };
        let demand = Demand { positives: 0, negatives: usize::MAX, doubt: self.judge.doubt };
        let counts = match whole {
            true => run
                .prove_whole(worker.machine(), &clause, bottom.seed, among, demand)?
                .map(|proved| proved.counts),
            false => Some(expansion.node.cover.counts()),
        };
        // A ground fact is the seed memorised, unless recursion can build on it.
        let general = !bottom.head.is_ground() || run.is_recursive;
        let pruned = run.bias.hooks.prune && run.is_pruned(worker.machine(), &clause)?;
        let is_candidate = general && !pruned && bottom.head_outputs.is_empty();
        if let Some(counts) = counts.filter(|&counts| is_candidate && self.judge.allows(counts)) {
            let found = self.consider(worker, counts, 1, None, || clause.clone())?;
            expansion.improvements.extend(found.map(|found| (1, found)));
        }
        if run.settings.clauselength > 1 {
            let callable =
                (0..).zip(&bottom.literals).filter(|(_, literal)| expansion.node.can_call(literal));
            expansion.choices = callable.map(|(literal, _)| Choice::new(literal)).collect();
            let best = expansion.improvements.last().map(|(_, found)| found.merit);
            self.try_children(worker, &mut expansion, self.bar(best, 2, 0))?;
        }
        Ok(expansion)
    }

    /// Fills `expansion` by trying the children of `open`.
    pub fn expand(
        &self,
        worker: &mut Worker,
        parent: &Node,
        open: &Open,
        bar: Bar,
        expansion: &mut Expansion,
    ) -> Result<(), Diagnostic> {
        let bottom = self.bottom;
        let added = &bottom.literals[open.step.literal as usize];
        let Expansion { node, choices, tried, .. } = expansion;
        *tried = 0;
        choices.clear();
        node.choices.clear();
        node.produced.clear();
        node.produced.extend_from_slice(&parent.produced);
        for &output in added.outputs.iter().filter(|output| !parent.produced.contains(output)) {
            node.produced.push(output);
            let consumers = bottom.consumers[output.index()].iter().copied();
            let callable =
                consumers.filter(|&literal| node.can_call(&bottom.literals[literal as usize]));
            choices.extend(callable.map(Choice::new));
        }
        choices.sort_unstable_by_key(|choice| choice.literal);

        // A last literal must take the negatives down to the noise all by itself.
        let must_rule_out = match bar.length >= self.run.settings.clauselength {
            true => open.counts.negatives.saturating_sub(self.judge.noise),
            false => 0,
        };
        let affected = signature(parent.body.affected_by(&added.literal));
        for &sibling in &parent.choices[open.later as usize..] {
            let choice = match bottom.literals[sibling.literal as usize].signature & affected {
                0 => sibling,
                _ => Choice { keeps: sibling.keeps, ..Choice::new(sibling.literal) },
            };
            if (choice.keeps as usize) < bar.to_win || (choice.rules_out as usize) < must_rule_out {
                *tried += 1;
            } else {
                choices.push(choice);
            }
        }
        if choices.is_empty() {
            return Ok(());
        }

        node.whole = matches!(open.tested, Tested::Whole(_));
        match &open.tested {
            Tested::Whole(cover) => node.cover = Cover::clone(cover),
            &Tested::Part(part) => {
                node.body.clone_from(&parent.body);
                worker.push(&mut node.body, self.literal(&open.step), part);
                worker.narrow_into(part, &parent.cover, self.judge.doubt, &mut node.cover);
            }
        }
        node.steps.clear();
        node.steps.extend(parent.steps.iter().cloned());
        node.steps.push(open.step.clone());
        self.try_children(worker, expansion, bar)
    }

    pub fn literal<'s>(&'s self, step: &'s Step) -> &'s Literal {
        step.instance.as_deref().unwrap_or(&self.bottom.literals[step.literal as usize].literal)
    }

    pub fn clause<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Clause {
        let body = steps.map(|step| self.run.coverage().goal(self.literal(step)));
        Clause { head: self.bottom.head.clone(), body: body.collect() }
    }

    /// What clauses of this length, and at least this surcharge, must reach to beat `best`.
    pub fn bar(&self, best: Option<Merit>, length: usize, surcharge: u32) -> Bar {
        let cost = length + surcharge as usize;
        let to_go_on = match length < self.run.settings.clauselength {
            true => self.judge.least_positives(best, cost + 1),
            false => usize::MAX,
        };
        Bar {
            best,
            length,
            surcharge,
            to_win: self.judge.least_positives(best, cost),
            to_go_on,
            sweeps: self.run.settings.sweeps > 0,
        }
    }

    #[inline]
    fn demand(&self, bar: &Bar) -> Demand {
        let is_last = bar.length >= self.run.settings.clauselength;
        Demand {
            positives: bar.to_win,
            negatives: if is_last { self.judge.noise } else { usize::MAX },
            doubt: self.judge.doubt,
        }
    }

    fn try_children(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        mut bar: Bar,
    ) -> Result<(), Diagnostic> {
        let (run, literals) = (self.run, &self.bottom.literals[..]);
        if run.is_recursive {
            // Guards go before the recursive calls that they keep from looping.
            expansion.choices.sort_by_key(|choice| {
                literals[choice.literal as usize].nature == Nature::Recursive
            });
        }
        let is_plain = !expansion.node.whole && !self.screens_children;
        let mut demand = self.demand(&bar);
        for position in 0..expansion.choices.len() {
            let mut choice = expansion.choices[position];
            let literal = &literals[choice.literal as usize];
            let pass_on = if is_plain && literal.nature == Nature::Pure && !is_swept(literal, &bar)
            {
                // Nearly every candidate comes this way, and ends at the count.
                expansion.tried += 1;
                let node = &expansion.node;
                let part =
                    *choice.part.get_or_insert_with(|| worker.part(&node.body, &literal.literal));
                let Some(counts) = worker.count(part, &node.cover, demand) else { continue };
                choice.keeps = counts.positives as u32;
                choice.rules_out = (node.cover.negatives.len() - counts.negatives) as u32;
                let step = Step { literal: choice.literal, instance: None };
                let child = Child { step, counts, possible: counts, tested: Tested::Part(part) };
                self.weigh(worker, expansion, child, &mut bar)?
            } else {
                choice = Choice::new(choice.literal);
                self.try_unusual(worker, expansion, choice.literal, &mut bar)?
            };
            if pass_on {
                expansion.node.choices.push(choice);
            }
            demand.positives = bar.to_win;
            if expansion.node.cover.positives.len() < bar.to_win
                || run.control.cancel.is_requested()
            {
                break;
            }
        }
        Ok(())
    }

    /// Tries a literal that needs a hook, a limit, its constants or the resolver first. Says whether
    /// it is still of use to its earlier siblings.
    #[inline(never)]
    fn try_unusual(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        literal: u32,
        bar: &mut Bar,
    ) -> Result<bool, Diagnostic> {
        let added = &self.bottom.literals[literal as usize];
        if !self.within_limits(&expansion.node, added) {
            return Ok(false);
        }
        let node = &expansion.node;
        let instances = match added.comparison {
            Some(comparison) if node.whole && comparison.strict => return Ok(false),
            Some(comparison) if !node.whole && is_swept(added, bar) => {
                self.sweep(worker, node, added, comparison, bar)
            }
            _ if added.nature == Nature::Lazy => {
                let (instances, fault) = self.run.instances(
                    worker,
                    &self.clause(node.steps.iter()),
                    &node.cover,
                    added,
                )?;
                expansion.fault = expansion.fault.take().or(fault);
                instances
            }
            _ => return self.try_step(worker, expansion, Step { literal, instance: None }, bar),
        };
        // Other values may give a lazy predicate better constants than these did.
        let mut of_use = added.nature == Nature::Lazy;
        for instance in instances {
            of_use |= self.try_step(
                worker,
                expansion,
                Step { literal, instance: Some(Box::new(instance)) },
                bar,
            )?;
        }
        Ok(of_use)
    }

    fn try_step(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        step: Step,
        bar: &mut Bar,
    ) -> Result<bool, Diagnostic> {
        expansion.tried += 1;
        let (run, node, demand) = (self.run, &expansion.node, self.demand(bar));
        let added = &self.bottom.literals[step.literal as usize];
        let clause = || self.clause(node.steps.iter().chain([&step]));
        if bar.length >= run.settings.clauselength && !self.is_complete(node, added) {
            return Ok(false);
        } else if run.bias.hooks.prune && run.is_pruned(worker.machine(), &clause().renumbered())? {
            return Ok(true);
        }
        let child = if node.whole || added.nature.needs_resolver() {
            match run.prove_whole(
                worker.machine(),
                &clause(),
                self.bottom.seed,
                &node.cover,
                demand,
            )? {
                // With another literal before it, a call that loops here may end.
                None => return Ok(added.nature == Nature::Recursive),
                Some(proved) => {
                    let (counts, possible) = (proved.counts, proved.possible.counts());
                    Child {
                        step,
                        counts,
                        possible,
                        tested: Tested::Whole(Box::new(proved.possible)),
                    }
                }
            }
        } else {
            let part = worker.part(&node.body, self.literal(&step));
            let Some(counts) = worker.count(part, &node.cover, demand) else { return Ok(false) };
            Child { step, counts, possible: counts, tested: Tested::Part(part) }
        };
        self.weigh(worker, expansion, child, bar)
    }
}
