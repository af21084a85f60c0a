//! One run: make the goals, search, check the winner on fresh goals, and go round again if it fails.

use ulearn_learner::{Control, Event, LearnError, Problem};
use ulearn_model::Theory;
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, Mention};

use super::draft::{Copies, Draft};
use super::goals::{Floors, Levels, Maker, Order, TOP_LEVEL};
use super::induce::{Induction, examples};
use super::report::count_larger;
use super::rewrite::Licence;
use super::search::{Candidate, Search};
use super::sorts::extent;
use super::teacher::{Case, End, Pupil, Role, Runner};
use super::{Census, Cost, Faster, Report, Speedup};

/// How many training goals are made, and the teacher's steps that they may take.
const TRAINING_GOALS: usize = 600;
const TRAINING_WORK: u64 = 40_000_000;
/// The teacher's steps that may go into each fresh goal, on average.
const FRESH_WORK: u64 = 400_000;
/// The most steps allowed for listing every answer of a target whose goals do not grow.
const LISTING_BUDGET: u64 = 20_000_000;
/// How often the search is run. The last time, it makes no guesses.
const ROUNDS: usize = 4;
/// The most that a result may cost, in hundredths of the teacher's steps.
const WORTHWHILE: u128 = 90;

pub(super) struct Session<'a> {
    request: &'a Speedup<'a>,
    problem: &'a Problem<'a>,
    control: &'a Control<'a>,
    teacher: Runner,
    maker: Maker,
    levels: Levels,
    /// The samples, and then those of them that are too large or too slow to train on.
    samples: Vec<Case>,
    notes: Vec<Diagnostic>,
}

/// Why a draft is not the result.
enum Rejection {
    /// It differs on the fresh goal at this position.
    Refuted(usize),
    NoFaster,
}

impl<'a> Session<'a> {
    pub fn new(
        request: &'a Speedup<'a>,
        problem: &'a Problem<'a>,
        control: &'a Control<'a>,
        teacher: Runner,
        samples: Vec<Case>,
        notes: Vec<Diagnostic>,
    ) -> Self {
        let mut maker = Maker::new(&teacher, &request.target, &samples, problem.settings.seed);
        let levels = maker.calibrate(&teacher);
        Session { request, problem, control, teacher, maker, levels, samples, notes }
    }

    pub fn run(mut self) -> Result<Option<Report>, LearnError> {
        let (teacher, target) = (self.teacher.clone(), &self.request.target);
        let largest = self.levels.training.max(self.levels.top * 2 / 3);
        let is_small = |case: &mut Case| !self.maker.grows() || extent(&case.goal) <= largest;
        let mut training: Vec<Case> = self.samples.extract_if(.., is_small).collect();
        training.extend(self.training_cases(&teacher, TRAINING_GOALS));
        let mut fresh = self.fresh_cases(&training);
        if self.control.cancel.is_requested() {
            return Ok(None);
        }
        if Census::new(&training).goals == 0 {
            let message = format!("{target} runs out of steps on every goal, so it cannot teach");
            let help = format!(
                "raise `{}` above {}, or give smaller samples",
                Mention::Bound,
                teacher.bound
            );
            return Err(Diagnostic::error(message).help(help).into());
        }

        let copies = Copies::new(self.problem.background, target);
        let mut search = Search::new(copies, &teacher, training, self.maker.sampled.clone());
        let mut faster = None;
        'rounds: for round in 1..=ROUNDS {
            search.referee = teacher.clone();
            let exact = search.climb(search.start(), Licence::Exact);
            let guess = if round < ROUNDS { self.guess(&mut search, &exact)? } else { None };
            let is_last = round == ROUNDS || self.control.cancel.is_requested();
            for candidate in guess.iter().chain([&exact]) {
                match self.judge(&search, &candidate.draft, &fresh) {
                    Ok(found) => faster = Some(found),
                    Err(Rejection::Refuted(position)) if !is_last => {
                        search.cases.insert(0, fresh.swap_remove(position));
                        fresh = self.renewed(fresh, &search.cases);
                        continue 'rounds;
                    }
                    Err(_) => continue,
                }
                break;
            }
            break;
        }
        Ok(Some(self.report(faster, &search, &fresh)))
    }

    fn make(&mut self, teacher: &Runner, order: &Order, unit: &'static str) -> Vec<Case> {
        let (observer, total) = (self.control.observer, order.count as u64);
        let progress = |done| observer.observe(&Event::Progress { done: done as u64, total, unit });
        self.maker.make(teacher, order, &progress)
    }

    fn training_cases(&mut self, teacher: &Runner, count: usize) -> Vec<Case> {
        self.maker.find_directions(teacher);
        let highest = match self.maker.grows() {
            true => self.levels.training,
            false => self.levels.training.max(self.levels.top / 2).min(TOP_LEVEL),
        };
        let order = Order { count, levels: 0..=highest, above: None, work: TRAINING_WORK };
        let mut cases = self.make(teacher, &order, "training goals");
        // On a finite relation, this one goal makes the comparison complete.
        if !self.maker.grows() {
            let goal = self.request.target.open_goal();
            let budget = teacher.bound.budget(goal.size()).saturating_mul(100).min(LISTING_BUDGET);
            let listing = teacher.case(&mut teacher.machine(), goal, Role::Turned, budget);
            cases.extend((listing.expected.end == End::Finished).then_some(listing));
        }
        cases
    }

    /// Goals larger than the training goals, and any others if there are too few of those.
    fn fresh_cases(&mut self, training: &[Case]) -> Vec<Case> {
        let (teacher, wanted) = (self.teacher.clone(), self.request.fresh);
        let (floors, top) = (Floors::new(training), self.levels.top);
        let work = FRESH_WORK.saturating_mul(wanted as u64);
        let mut cases = Vec::new();
        if self.maker.grows() {
            let sampled = training.iter().filter(|case| case.role == Role::Sampled);
            let lowest = 1 + sampled.map(|case| extent(&case.goal)).max().unwrap_or(0);
            let levels = lowest..=top.max(lowest);
            let order = Order { count: wanted, levels, above: Some(&floors), work };
            cases = self.make(&teacher, &order, "fresh goals");
        }
        let count = wanted - Census::new(&cases).goals as usize;
        let work = if cases.is_empty() { work } else { work / 4 };
        let order = Order { count, levels: 0..=top, above: None, work };
        cases.extend(self.make(&teacher, &order, "fresh goals"));
        cases.extend(self.maker.landmark_cases(&teacher, top));
        cases.append(&mut self.samples);
        // The smallest counterexample is then the first to be found.
        cases.sort_by_cached_key(|case| case.goal.size());
        cases
    }

    /// The fresh goals for the next round. Those of the last have guided nothing but the one that
    /// joined the training goals, so they stay, and new ones make up for any that it has outgrown.
    fn renewed(&mut self, mut fresh: Vec<Case>, training: &[Case]) -> Vec<Case> {
        let (teacher, floors) = (self.teacher.clone(), Floors::new(training));
        let grows = self.maker.grows();
        let kept = if grows { count_larger(&fresh, training) } else { Census::new(&fresh).goals };
        let count = self.request.fresh.saturating_sub(kept as usize);
        let lowest = if grows { 1 + extent(&training[0].goal) } else { 0 };
        let order = Order {
            count,
            levels: lowest.min(self.levels.top)..=self.levels.top,
            above: grows.then_some(&floors),
            work: FRESH_WORK.saturating_mul(count as u64),
        };
        fresh.extend(self.make(&teacher, &order, "fresh goals"));
        fresh.sort_by_cached_key(|case| case.goal.size());
        fresh
    }

    /// A better program than `exact` that rests on the tests, if there is one.
    fn guess(
        &mut self,
        search: &mut Search,
        exact: &Candidate,
    ) -> Result<Option<Candidate>, LearnError> {
        let Some(learner) = self.request.learner else { return Ok(None) };
        // What follows from the teacher by logic can teach too, where the teacher was too slow.
        if let Some(program) =
            search.program(&exact.draft).filter(|_| !exact.draft.changes.is_empty())
        {
            search.referee = self.teacher.with(program);
            let mut more = self.training_cases(&search.referee, TRAINING_GOALS / 2);
            more.retain(Case::is_decided);
            search.cases.extend(more.into_iter().map(|case| Case { is_second_hand: true, ..case }));
        }
        // Without a goal that it rejects, nothing tells the target from a predicate that is always true.
        let rejects = |case: &Case| {
            case.expected.end == End::Finished
                && (!case.is_closed || case.expected.answers.is_empty())
        };
        let sampled = || search.cases.iter().filter(|case| case.role != Role::Foreign);
        if !sampled().any(rejects) || sampled().all(|case| case.expected.answers.is_empty()) {
            let message =
                "the teacher gave only one verdict, so no rewrite that rests on tests was tried";
            let help = "give a sample that it proves, and one on which it fails".to_owned();
            self.notes.push(Diagnostic::warning(message).help(help));
            return Ok(None);
        }
        let induction =
            Induction { learner, problem: self.problem, maker: &self.maker, control: self.control };
        let pruned = search.climb(exact.clone(), Licence::Drop);
        let learned = induction.run(search, exact.clone())?;
        let best = if learned.cost < pruned.cost { learned } else { pruned };
        let best = search.climb(best, Licence::Substitute);
        Ok(best.draft.is_guess().then_some(best))
    }

    /// Checks the clauses that would be written out on every goal.
    fn judge(
        &mut self,
        search: &Search,
        draft: &Draft,
        fresh: &[Case],
    ) -> Result<Faster, Rejection> {
        if draft.changes.is_empty() {
            return Err(Rejection::NoFaster);
        }
        let clauses: Vec<Clause> = search.copies.finish(draft);
        let program =
            self.problem.background.with_theory(&clauses).map_err(|_| Rejection::NoFaster)?;
        let patient = |runner: Runner| Runner { cancel: self.request.grace.clone(), ..runner };
        let (runner, referee) =
            (patient(self.teacher.with(program)), patient(search.referee.clone()));
        let pupil = Pupil { runner, referee: draft.is_guess().then_some(&referee) };
        let on_fresh = pupil.costs(fresh).map_err(Rejection::Refuted)?;
        let on_training = pupil.costs(&search.cases).map_err(|_| Rejection::NoFaster)?;
        let taught = &search.cases[..];
        let all = fresh.iter().zip(on_fresh).chain(taught.iter().zip(on_training));
        let all: Vec<(&Case, u64)> = all.filter(|(case, _)| case.role == Role::Sampled).collect();
        let mut cost = Cost::new(all.iter().copied().filter(|(case, _)| !case.is_second_hand));
        let before = Self::teachers_cost(taught, fresh);
        let worst = |cost: &Cost| cost.curve.0.values().copied().max();
        if u128::from(cost.steps) * 100 > u128::from(before.steps) * WORTHWHILE
            || worst(&cost) > worst(&before)
            || self.request.grace.is_requested()
        {
            return Err(Rejection::NoFaster);
        }
        let beyond = self.beyond(&pupil.runner);
        beyond.curve.0.iter().for_each(|(&size, &steps)| cost.curve.add(size, steps));
        // The goals that were too much for the teacher must fit the bound too.
        let (ended, endless): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|(case, steps)| *steps < case.budget);
        ended.into_iter().for_each(|(case, steps)| cost.curve.add(case.goal.size(), steps));
        let relies_on_bound = !endless.is_empty();
        // The fitted bound holds only for today's facts, and for goals like the samples.
        let theory = Theory { clauses, bound: self.teacher.bound, relies_on_bound };
        Ok(Faster { theory, changes: draft.changes.iter().cloned().collect(), cost })
    }

    fn teachers_cost(training: &[Case], fresh: &[Case]) -> Cost {
        let cases = training.iter().chain(fresh).filter(|case| !case.is_second_hand);
        Cost::new(cases.map(|case| (case, case.expected.cost)))
    }

    /// The cost of a new definition on goals too large for the teacher, which shows its degree.
    fn beyond(&mut self, runner: &Runner) -> Cost {
        let runner = Runner { cancel: self.control.cancel.clone(), ..runner.clone() };
        if !self.maker.grows() || self.levels.top >= TOP_LEVEL * 3 / 4 {
            return Cost::default();
        }
        let levels = self.levels.top..=self.maker.calibrate(&runner).top.max(self.levels.top);
        let order = Order { count: TRAINING_GOALS, levels, above: None, work: TRAINING_WORK };
        let cases = self.make(&runner, &order, "larger goals");
        Cost::new(cases.iter().map(|case| (case, case.expected.cost)))
    }

    fn report(mut self, faster: Option<Faster>, search: &Search, fresh: &[Case]) -> Report {
        let (target, census) = (&self.request.target, Census::new(fresh));
        if search.curtailed {
            let message = "the search reached its limit on work before it had tried every rewrite";
            self.notes.push(Diagnostic::note(message));
        }
        if faster.is_some() && census.goals < self.request.fresh as u64 {
            self.notes.push(Diagnostic::note(format!(
                "only {} fresh goals were checked: there are no more, or {target} is too slow on them",
                census.goals
            )));
        }
        self.notes.dedup_by(|a, b| a.message == b.message);
        Report {
            faster,
            before: Self::teachers_cost(&search.cases, fresh),
            sameness: self.teacher.sameness,
            training: Census::new(&search.cases),
            fresh: census,
            larger: count_larger(fresh, &search.cases),
            examples: examples(&search.cases),
            stop: self.control.cancel.stop(),
            notes: self.notes,
        }
    }
}
