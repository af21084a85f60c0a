//! Making goals for the teacher to answer: like the samples, larger, and just beside true ones.

use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::{Predicate, Term};

use super::draw::Draw;
use super::sorts::{Sorts, extent};
use super::teacher::{Case, End, Role, Runner};

/// Goals are made this many at a time, and each batch builds on the answers to the last.
const BATCH: usize = 48;
/// After this many attempts in a row that give no new goal, there are taken to be none.
const PATIENCE: usize = 3000;
/// The steps that the teacher should take on a typical training goal, and on a fresh one.
const TRAINING_COST: u64 = 3_000;
const FRESH_COST: u64 = 120_000;
/// A goal that the tool makes may take this many steps, or four times the dearest sample's.
const MADE_BUDGET: u64 = 3_000_000;
/// The levels of training goals, and the highest level of lists and of plain integers.
const TRAINING_LEVELS: RangeInclusive<usize> = 4..=32;
pub(crate) const TOP_LEVEL: usize = 80;
const TOP_NUMBER: usize = 2000;
/// An integer in the rules, up to this one, is also tried as the length of a list.
const LONGEST_LANDMARK: i64 = 300;

/// Which arguments of a goal are not ground.
pub(crate) type Direction = Vec<bool>;

pub(crate) fn direction(goal: &Term) -> Direction {
    goal.args().iter().map(|arg| !arg.is_ground()).collect()
}

fn opened(atom: &Term, direction: &Direction) -> Term {
    let args = atom.args().iter().zip(direction).zip(0..);
    let args = args.map(|((arg, &open), at)| if open { Term::var(at) } else { arg.clone() });
    Term::compound(atom.name().expect("a goal is callable").clone(), args).renumbered()
}

/// The size of the largest goal in each direction.
pub(crate) struct Floors(HashMap<Direction, u64>);

impl Floors {
    pub fn new(cases: &[Case]) -> Floors {
        let mut floors = HashMap::new();
        for case in cases {
            let floor = floors.entry(direction(&case.goal)).or_insert(0);
            *floor = case.goal.size().max(*floor);
        }
        Floors(floors)
    }

    pub fn is_below(&self, goal: &Term) -> bool {
        self.0.get(&direction(goal)).is_none_or(|&floor| floor < goal.size())
    }
}

/// What goals are wanted.
pub(crate) struct Order<'a> {
    /// How many that are like the samples, and that the teacher decides.
    pub count: usize,
    pub levels: RangeInclusive<usize>,
    pub above: Option<&'a Floors>,
    /// The teacher's work, after which no more are made.
    pub work: u64,
}

/// The highest levels at which the teacher is quick enough to train on, and to check against.
#[derive(Clone, Copy)]
pub(crate) struct Levels {
    pub training: usize,
    pub top: usize,
}

/// A source of goals, none of which comes twice.
pub(crate) struct Maker {
    pub sorts: Sorts,
    random: Xoshiro256PlusPlus,
    /// The direction of each sample.
    pub sampled: Vec<Direction>,
    /// The other directions in which the teacher has been seen to finish.
    turned: Vec<Direction>,
    /// The atoms known to be true, by extent.
    truths: Vec<IndexSet<Term>>,
    seen: HashSet<Term>,
    budget: u64,
    largest_sample: usize,
}

impl Maker {
    pub fn new(teacher: &Runner, target: &Predicate, samples: &[Case], seed: u64) -> Maker {
        let answered = samples.iter().flat_map(|case| case.truths().take(32));
        let atoms: Vec<Term> = samples.iter().map(|c| c.goal.clone()).chain(answered).collect();
        let decided = samples.iter().filter(|case| case.is_decided());
        let dearest = decided.map(|case| case.expected.cost).max().unwrap_or(0);
        let mut maker = Maker {
            sorts: Sorts::new(&teacher.program, target, &atoms),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            sampled: samples.iter().map(|case| direction(&case.goal)).collect(),
            turned: Vec::new(),
            truths: Vec::new(),
            seen: samples.iter().map(|case| case.goal.clone()).collect(),
            budget: MADE_BUDGET.max(dearest.saturating_mul(4)),
            largest_sample: samples.iter().map(|case| extent(&case.goal)).max().unwrap_or(0),
        };
        samples.iter().for_each(|case| maker.remember(case));
        maker
    }

    fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.sorts.target.arity).filter(|&at| self.sampled.iter().any(|open| !open[at]))
    }

    /// Whether goals like the samples come in every size.
    pub fn grows(&self) -> bool {
        self.inputs().any(|at| self.sorts.grows(at))
    }

    /// Whether they hold integers that may drive the cost without adding to the size.
    fn counts(&self) -> bool {
        self.inputs().any(|at| self.sorts.is_counter(at))
    }

    fn remember(&mut self, case: &Case) {
        let answers = &case.expected.answers;
        let some = answers.sample(&mut self.random, 2).filter(|answer| answer.is_ground());
        for truth in some.map(|answer| case.instance(answer)) {
            let level = extent(&truth);
            if level <= LONGEST_LANDMARK as usize + 1 {
                self.truths.resize_with(self.truths.len().max(level + 1), IndexSet::new);
                self.truths[level].insert(truth);
            }
        }
    }

    fn random_goals(&mut self, level: usize, count: usize) -> Vec<(Term, Role)> {
        let goal = |_| {
            let atom = Draw::new(&self.sorts, &mut self.random, level).atom();
            let direction = self.sampled.choose(&mut self.random).expect("there is a sample");
            (opened(&atom, direction), Role::Sampled)
        };
        (0..count).map(goal).collect()
    }

    /// Climbs through the levels until the teacher gets slow.
    pub fn calibrate(&mut self, teacher: &Runner) -> Levels {
        let least = *TRAINING_LEVELS.start();
        let mut levels = Levels { training: least, top: least + 2 };
        let highest = match (self.grows(), self.counts()) {
            (true, _) => TOP_LEVEL.max(2 * self.largest_sample).min(TOP_NUMBER),
            (false, true) => TOP_NUMBER,
            (false, false) => return Levels { training: *TRAINING_LEVELS.end(), top: TOP_LEVEL },
        };
        let (mut level, mut base) = (2, None);
        while level <= highest && !teacher.cancel.is_requested() {
            let cases = teacher.label(self.random_goals(level, 12), self.budget);
            let mut costs: Vec<u64> = cases.iter().map(|case| case.expected.work).collect();
            costs.sort_unstable();
            let typical = costs[costs.len() * 2 / 3];
            let base = *base.get_or_insert(typical);
            if typical > FRESH_COST.max(6 * base) || cases.iter().all(|case| !case.is_decided()) {
                break;
            }
            if typical <= TRAINING_COST.max(3 * base) && TRAINING_LEVELS.contains(&level) {
                levels.training = level;
            }
            levels.top = level.max(levels.training + 2);
            level += 1 + level / 8;
        }
        levels
    }

    /// Finds the directions, other than the samples', in which `teacher` can be asked.
    pub fn find_directions(&mut self, teacher: &Runner) {
        let arity = self.sorts.target.arity;
        let all: Vec<Direction> = match arity {
            0..=4 => {
                (0..1 << arity).map(|m| (0..arity).map(|at| m >> at & 1 == 1).collect()).collect()
            }
            _ => (0..=arity).map(|open| (0..arity).map(|at| at == open).collect()).collect(),
        };
        let mut atoms: Vec<Term> = self.truths.iter().flatten().take(2).cloned().collect();
        atoms.push(Draw::new(&self.sorts, &mut self.random, 2).atom());
        let is_usable = |direction: &Direction| {
            let goals: IndexSet<Term> = atoms.iter().map(|atom| opened(atom, direction)).collect();
            let goals = goals.into_iter().map(|goal| (goal, Role::Turned)).collect();
            let cases = teacher.label(goals, self.budget / 8);
            cases.iter().any(|case| case.expected.end == End::Finished)
        };
        self.turned =
            all.into_iter().filter(|d| !self.sampled.contains(d) && is_usable(d)).collect();
    }

    /// A true atom of this level, or else of the nearest below.
    fn truth(&mut self, level: usize) -> Option<Term> {
        let mut shelves = self.truths.iter().take(level + 1).rev();
        let shelf = shelves.find(|shelf| !shelf.is_empty())?;
        Some(shelf[self.random.random_range(0..shelf.len())].clone())
    }

    fn propose(&mut self, order: &Order, turned: &[Direction]) -> Option<(Term, Role)> {
        let mut level = self.random.random_range(order.levels.clone());
        // Most wrong programs are wrong on some tiny goal.
        if *order.levels.start() == 0 && self.random.random_bool(0.5) {
            level %= 6;
        }
        // Where only outputs grow, they may be larger than any level.
        let shelf = if self.grows() { level } else { self.random.random_range(0..=level.max(32)) };
        let truth = self.truth(shelf);
        let recipe = self.random.random_range(0..20);
        let mut draw = Draw::new(&self.sorts, &mut self.random, level);
        let (atom, mut role) = match (recipe, truth) {
            (0..8, Some(truth)) => (draw.near(&truth), Role::Sampled),
            (8..11, Some(truth)) => (draw.grown(&truth), Role::Sampled),
            (11..13, Some(truth)) => (truth, Role::Sampled),
            (13, Some(truth)) if order.above.is_none() => (draw.spoiled(&truth), Role::Foreign),
            _ => (draw.atom(), Role::Sampled),
        };
        let mut direction = self.sampled.choose(&mut self.random)?;
        if role == Role::Sampled && !turned.is_empty() && self.random.random_bool(0.3) {
            (direction, role) = (turned.choose(&mut self.random)?, Role::Turned);
        }
        let goal = opened(&atom, direction);
        let fits = (!self.grows() || extent(&goal) <= *order.levels.end())
            && order.above.is_none_or(|floors| floors.is_below(&goal));
        (fits && self.seen.insert(goal.clone())).then_some((goal, role))
    }

    /// New goals, with the teacher's answers. There are fewer than ordered if they run out, if the
    /// work does, or if the teacher leaves most of them undecided.
    pub fn make(&mut self, teacher: &Runner, order: &Order, progress: &dyn Fn(usize)) -> Vec<Case> {
        let mut turned = self.turned.clone();
        let mut stalls: HashMap<Direction, u32> = HashMap::new();
        let (mut cases, mut decided, mut undecided, mut work) = (Vec::new(), 0, 0, 0);
        let mut idle = 0;
        while decided < order.count
            && idle < PATIENCE
            && work < order.work
            && undecided <= 4 * decided + BATCH
            && cases.len() < 4 * order.count
        {
            let mut goals = Vec::new();
            while goals.len() < BATCH.min(order.count - decided) && idle < PATIENCE {
                let proposed = self.propose(order, &turned);
                idle = if proposed.is_some() { 0 } else { idle + 1 };
                goals.extend(proposed);
            }
            let batch = teacher.label(goals, self.budget);
            if teacher.cancel.is_requested() {
                break;
            }
            for case in batch {
                work += case.expected.work;
                if case.role != Role::Foreign {
                    self.remember(&case);
                }
                match (case.role, &case.expected.end) {
                    (Role::Sampled, _) if case.is_decided() => decided += 1,
                    (Role::Sampled, _) => undecided += 1,
                    (_, End::Finished) => {}
                    (Role::Turned, End::Unfinished) => {
                        *stalls.entry(direction(&case.goal)).or_default() += 1;
                        continue;
                    }
                    _ => continue,
                }
                cases.push(case);
            }
            turned.retain(|direction| stalls.get(direction).is_none_or(|&count| count < 4));
            progress(decided);
        }
        cases
    }

    /// Goals whose lists are about as long as an integer in the rules, where that is above `level`.
    pub fn landmark_cases(&mut self, teacher: &Runner, level: usize) -> Vec<Case> {
        let lengths = self.sorts.landmarks.iter().filter_map(|landmark| match landmark {
            Term::Int(length @ 0..=LONGEST_LANDMARK) => Some(*length as usize),
            _ => None,
        });
        let lengths: Vec<usize> =
            lengths.filter(|&it| it >= level && self.grows()).take(4).collect();
        let orders = lengths.into_iter().map(|length| Order {
            count: BATCH,
            levels: length - 1..=length + 1,
            above: None,
            work: 10 * self.budget,
        });
        let orders: Vec<Order> = orders.collect();
        orders.iter().flat_map(|order| self.make(teacher, order, &|_| {})).collect()
    }
}
