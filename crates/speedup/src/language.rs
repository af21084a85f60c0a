//! Modes for learning a target that has none, read off its samples and the background.

use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Term};
use ulearn_task::{Bias, Example, Mode, Recall};

use super::goals::Maker;
use super::rewrite::resolve;
use super::sorts::{Sort, Sorts};
use super::teacher::{End, Runner};

/// The most predicates of the background that are offered, and their greatest arity.
const MOST_OFFERED: usize = 24;
const MOST_PLACES: usize = 4;
/// A predicate is tried on this many terms of each type, of up to this size, with these steps.
const PROBES: usize = 12;
const PROBE_SIZE: u64 = 9;
const PROBE_BUDGET: u64 = 5_000;

/// The types of the modes. Finer ones would have to be guessed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    List,
    Tree,
    Item,
}

/// A place's type, and whether it is an input.
type Place = (Kind, bool);

fn of_sort(sort: &Sort) -> Kind {
    match sort.element {
        Some(_) => Kind::List,
        None if sort.functors.is_empty() => Kind::Item,
        None => Kind::Tree,
    }
}

fn of_term(term: &Term, sorts: &Sorts) -> Kind {
    let is_leaf = |sort: &Sort| !sort.functors.is_empty() && sort.constants.contains(term);
    match term {
        _ if term.list_items().is_some() => Kind::List,
        Term::Compound(_) => Kind::Tree,
        _ if sorts.sorts.iter().any(is_leaf) => Kind::Tree,
        _ => Kind::Item,
    }
}

fn mode(predicate: &Predicate, places: impl IntoIterator<Item = Place>) -> Mode {
    let places = places.into_iter().map(|(kind, is_input)| {
        let label = ["list", "tree", "item"][kind as usize];
        Term::compound(if is_input { "+" } else { "-" }, [Term::atom(label)])
    });
    let scheme = Term::compound(predicate.name.clone(), places);
    Mode::new(Recall::All, &scheme).expect("the scheme is a ground literal")
}

/// What a learner may use.
pub(super) struct Language {
    pub bias: Bias,
    /// One-clause predicates that take terms apart, build them and compare numbers.
    pub glue: Vec<Clause>,
}

impl Language {
    pub fn new(program: &Program, maker: &Maker, examples: &[Example], runner: &Runner) -> Self {
        let (sorts, target) = (&maker.sorts, &maker.sorts.target);
        let open = maker.sampled.iter().max_by_key(|it| it.iter().filter(|open| **open).count());
        let head = sorts.sorts.iter().map(of_sort).zip(open.into_iter().flatten().map(|it| !it));
        let head: Vec<Place> = head.collect();
        let mut language = Language { bias: Bias::default(), glue: Vec::new() };
        language.bias.heads.push(mode(target, head.clone()));
        language.add_constructors(program, sorts, &head);

        let reach = program.reach(&target.open_goal()).predicates;
        for names in [["=<", ">="], ["<", ">"]] {
            if names.iter().any(|&name| reach.contains(&Predicate::new(name, 2))) {
                let test = Predicate::new(names[0], 2).open_goal();
                let glue = language.add_glue(program, test.args().to_vec(), vec![test.clone()]);
                language.bias.bodies.push(mode(&glue, [(Kind::Item, true); 2]));
            }
        }

        let mut pools: IndexMap<Kind, IndexSet<Term>> = IndexMap::new();
        let terms = examples.iter().flat_map(|it| it.atom.args()).flat_map(Term::subterms);
        for term in terms.filter(|term| term.subterms().nth(PROBE_SIZE as usize).is_none()) {
            let pool = pools.entry(of_term(term, sorts)).or_default();
            pool.extend((pool.len() < PROBES).then(|| term.clone()));
        }
        let is_usable = |predicate: &Predicate| {
            let reach = program.reach(&predicate.open_goal());
            (1..=MOST_PLACES).contains(&predicate.arity)
                && !reach.predicates.contains(target)
                && super::effect(program, &reach).is_none()
        };
        let mut offered: Vec<Predicate> = program.predicates().filter(is_usable).collect();
        offered.sort_by_key(|predicate| !reach.contains(predicate));
        let prober = Prober { runner: runner.with(program.clone()), sorts, pools };
        let probed = offered.iter().take(MOST_OFFERED).flat_map(|it| prober.modes(it));
        language.bias.bodies.extend(probed);
        language.bias.bodies.push(mode(target, head));
        language
    }

    fn add_glue(&mut self, program: &Program, args: Vec<Term>, body: Vec<Term>) -> Predicate {
        let name = format!("glue{}_", self.glue.len());
        let predicate = ulearn_model::helper(&name, args.len(), |it| program.is_defined(it));
        self.glue.push(Clause { head: Term::compound(predicate.name.clone(), args), body });
        predicate
    }

    fn add_constructors(&mut self, program: &Program, sorts: &Sorts, head: &[Place]) {
        let kind = |&sort: &usize| of_sort(&sorts.sorts[sort]);
        let mut shapes: IndexSet<(Term, Kind, Vec<Kind>)> = IndexSet::new();
        for sort in sorts.sorts.iter().filter(|sort| sort.is_structured()) {
            if let Some(element) = &sort.element {
                let pair = Term::list_with_tail([Term::var(0)], Term::var(1));
                shapes.insert((Term::NIL, Kind::List, Vec::new()));
                shapes.insert((pair, Kind::List, vec![kind(element), Kind::List]));
            }
            let leaves = sort.constants.iter().take(3);
            shapes.extend(leaves.map(|leaf| (leaf.clone(), of_sort(sort), Vec::new())));
            shapes.extend(sort.functors.iter().map(|functor| {
                let parts = sorts.arguments[functor].iter().map(kind).collect();
                (functor.open_goal(), of_sort(sort), parts)
            }));
        }
        for (shape, whole, parts) in shapes {
            let args = [std::slice::from_ref(&shape), shape.args()].concat();
            let glue = self.add_glue(program, args, Vec::new());
            // Building a term is of use only for an output.
            for builds in
                [false, true].into_iter().filter(|it| !it || head.contains(&(whole, false)))
            {
                let parts = parts.iter().map(|&part| (part, builds));
                self.bias.bodies.push(mode(&glue, std::iter::once((whole, !builds)).chain(parts)));
            }
        }
    }

    /// The clause with the glue unfolded, or nothing if it can never succeed.
    pub fn unglued(&self, clause: &Clause) -> Option<Clause> {
        let (mut clause, mut at) = (clause.clone(), 0);
        while let Some(goal) = clause.body.get(at) {
            match self.glue.iter().find(|it| Some(it.predicate()) == goal.predicate()) {
                Some(callee) => clause = resolve(&clause, at, callee).ok()?.0,
                None => at += 1,
            }
        }
        Some(clause)
    }
}

struct Prober<'a> {
    runner: Runner,
    sorts: &'a Sorts,
    pools: IndexMap<Kind, IndexSet<Term>>,
}

impl Prober<'_> {
    /// A table may be entered by any column. A rule is a function of all its arguments but the
    /// last if it will be, and otherwise a test.
    fn modes(&self, predicate: &Predicate) -> Vec<Mode> {
        let (program, arity) = (&self.runner.program, predicate.arity);
        if let Some(row) = program.facts(predicate).and(program.clauses(predicate).next()) {
            let kinds = || row.head.args().iter().map(|arg| of_term(arg, self.sorts));
            let entered = |by| mode(predicate, kinds().zip((0..arity).map(|at| at == by)));
            return (0..arity).map(entered).collect();
        }
        let mut best = [arity - 1, arity].into_iter().filter(|&inputs| inputs > 0).map(|inputs| {
            let typings = (0..self.pools.len().pow(inputs as u32)).rev();
            typings.filter_map(|it| self.probe(predicate, inputs, it)).max_by_key(|it| it.0)
        });
        best.find_map(|it| it).map(|(_, places)| mode(predicate, places)).into_iter().collect()
    }

    /// How many sample calls succeed with the types that `typing` numbers, if all behave.
    fn probe(
        &self,
        predicate: &Predicate,
        inputs: usize,
        typing: usize,
    ) -> Option<(usize, Vec<Place>)> {
        let count = self.pools.len();
        let pools =
            (0..inputs as u32).map(|at| self.pools.get_index(typing / count.pow(at) % count));
        let pools: Vec<(&Kind, &IndexSet<Term>)> = pools.collect::<Option<_>>()?;
        let (mut machine, mut successes, mut output) = (self.runner.machine(), 0, None);
        for call in 0..PROBES * inputs {
            let given = (pools.iter().enumerate())
                .map(|(at, (_, pool))| pool[(call + at * (call / PROBES)) % pool.len()].clone());
            let args = given.chain((inputs < predicate.arity).then(|| Term::var(0)));
            let goal = Term::compound(predicate.name.clone(), args);
            let run = self.runner.run(&mut machine, &goal, PROBE_BUDGET, false);
            if run.end != End::Finished || !run.answers.iter().all(Term::is_ground) {
                return None;
            }
            successes += usize::from(!run.answers.is_empty());
            let value = run.answers.first().and_then(|answer| answer.args().first());
            output = output.or(value.map(|value| (of_term(value, self.sorts), false)));
        }
        let places = pools.iter().map(|(kind, _)| (**kind, true)).chain(output);
        (successes > 0).then(|| (successes, places.collect()))
    }
}
