//! The one definition of each setting. `docs/reference/settings.md` is generated from it.

use ulearn_resolver::Bound;
use ulearn_syntax::Term;

use super::ReadBy::{Boosted, Covering, Judge, Rules, Scorecard, Shortest, Tree};
use super::value::{ANY, FRACTION, FROM_ONE, FROM_ZERO, Kind, Range, SettingValue, choice};
use super::{ReadBy, Setting, settings};

choice! {
    /// The order in which candidates beneath a bottom clause are refined.
    Search {
        /// Shorter first, then better.
        Bf = "bf",
        /// Longer first, then better.
        Df = "df",
        /// Better first, then shorter.
        Heuristic = "heuristic",
    }
}

choice! {
    /// The score of a clause of length L that covers P positives and N negatives.
    EvalFn {
        /// P − N.
        Coverage = "coverage",
        /// P − N − L + 1.
        Compression = "compression",
        /// P / (P + N).
        Accuracy = "accuracy",
        /// (P + 1) / (P + N + 2).
        Laplace = "laplace",
        /// (P + m·prior) / (P + N + m).
        MEstimate = "mestimate",
        /// The m-estimate with m = √(P + N).
        AutoM = "auto_m",
        /// Weighted relative accuracy.
        Wracc = "wracc",
        /// ln P − ln((R + 1) / (S + 2)) − L / P, where R of S random instances are covered.
        PosOnly = "posonly",
        /// Minus the cost that the task's `cost/3` gives.
        User = "user",
    }
}

choice! {
    /// How clauses are gathered into a theory.
    Strategy {
        /// Greedy covering; a score counts the positives not yet covered.
        Induce = "induce",
        /// The same seeds, but a score counts all positives.
        InduceCover = "induce_cover",
        /// Every positive is a seed, and keeps its best clause.
        InduceMax = "induce_max",
    }
}

choice! {
    /// Where a clause's refinements come from.
    Refine {
        /// The literals of the bottom clause.
        Bottom = "false",
        /// The task's `refine/2`.
        User = "user",
    }
}

choice! {
    /// What whole theories are chosen for.
    Objective {
        /// The share of examples labelled rightly.
        Accuracy = "accuracy",
        /// The mean of that share among the positives and among the negatives.
        Balanced = "balanced",
    }
}

choice! {
    /// Which predicates the prior favours, by raising the cost of the others.
    Favour {
        /// None: each costs 1.
        None = "none",
        /// Those whose calls have at most one answer.
        Determinate = "determinate",
        /// Those whose calls take few steps.
        Cheap = "cheap",
        /// Both kinds.
        Both = "both",
    }
}

choice! {
    /// What Aleph's `induce_tree` is to predict.
    TreeType {
        /// A class.
        Classification = "classification",
        /// The same, since every model of classes has probabilities.
        ClassProbability = "class_probability",
        /// A number.
        Regression = "regression",
        /// A number too, though Aleph fits a model in each leaf.
        Model = "model",
    }
}

// Users see this order in JSON.
settings! {
    // Every learner.
    /// The steps that a proof may take, where `n` is the number of symbols in its goal.
    bound: Bound = Bound::default(), ANY, ReadBy::ALL;
    /// The seed of every random choice.
    seed: u64 = 0, FROM_ZERO, ReadBy::ALL;
    /// Which predicates the [prior](../guides/soft-bias.md) favours. Under `determinate`, one whose calls may have several answers costs 1 more. Under `cheap`, one with rules costs 1 more, or 2 if they may recurse.
    favour: Favour = Favour::None, ANY, ReadBy::ALL;

    // Beyond the bias.
    /// Whether a place that has few different values may hold one of them, whatever the bias says.
    constants: bool = false, ANY, ReadBy::ALL;
    /// Whether a number may be compared with a constant by `>=` and `=<`, whatever the bias says.
    thresholds: bool = false, ANY, ReadBy::ALL;
    /// Whether bodies may call the background predicates that the bias leaves out.
    all_predicates: bool = false, ANY, ReadBy::ALL;

    // Bottom clauses.
    /// The layers of literals in a bottom clause.
    i: usize = 2, FROM_ZERO, &[Covering, Rules, Scorecard, Tree, Boosted];
    /// The most literals in a clause, head included.
    clauselength: usize = 4, FROM_ONE, ReadBy::ALL;
    /// The most candidates tried for one seed.
    nodes: u64 = 5000, FROM_ONE, &[Covering, Rules, Scorecard, Tree, Boosted];

    // Covering.
    /// The most negatives that one clause may cover.
    noise: usize = 0, FROM_ZERO, &[Judge];
    /// The fewest positives that a clause must cover.
    minpos: usize = 1, FROM_ZERO, &[Judge];
    /// The least share that a clause must cover of the uncovered positives that its head matches.
    minposfrac: f64 = 0.0, FRACTION, &[Judge];
    /// The least share of positives among the examples that a clause covers. `noise` must hold too.
    minacc: f64 = 0.0, FRACTION, &[Judge];
    /// The least share of its target's examples that a clause alone labels rightly.
    minright: f64 = 0.0, FRACTION, &[Judge];
    /// The least score that a clause must reach.
    minscore: Option<f64> = None, ANY, &[Judge];
    /// Which candidate is refined next: the shortest (`bf`), the longest (`df`) or the best (`heuristic`).
    search: Search = Search::Bf, ANY, &[Covering];
    /// How a clause is scored. `posonly` needs no negatives, and `user` takes minus the cost from `cost/3`.
    evalfn: EvalFn = EvalFn::Coverage, ANY, &[Judge];
    /// The weight of the prior in `mestimate`. Without it, the square root of the clause's cover.
    m: Option<f64> = None, FROM_ZERO, &[Judge];
    /// The random instances of each target by which `posonly` measures how general a clause is.
    gsamplesize: usize = 1000, Range(1.0, 1e6), ReadBy::ALL;
    /// For how many clauses of each search, best first, a numeric threshold is chosen from all the examples. After those it is the seed's own value, as in Aleph.
    sweeps: usize = 200, FROM_ZERO, &[Covering];
    /// How clauses are gathered: scored on the positives still uncovered (`induce`), scored on all of them (`induce_cover`), or the best for every positive (`induce_max`).
    strategy: Strategy = Strategy::Induce, ANY, &[Judge];
    /// How many random seeds are tried for each clause that is added. With 0, the first uncovered positive is the seed.
    samplesize: usize = 0, FROM_ZERO, &[Covering];
    /// Whether a term that occurs twice in a literal may become two variables.
    splitvars: bool = false, ANY, &[Covering, Rules, Scorecard, Tree, Boosted];
    /// The most variables in a clause's body that are not in its head.
    newvars: Option<usize> = None, FROM_ZERO, &[Covering];
    /// The most times that one predicate may occur in a clause, head included.
    language: Option<usize> = None, FROM_ONE, &[Covering];
    /// The most candidates kept waiting for refinement: the width of the beam.
    openlist: Option<usize> = None, FROM_ONE, &[Covering];
    /// Whether the search goes on into clauses that cannot beat the best so far.
    explore: bool = false, ANY, &[Covering];
    /// With `user`, the refinements of a clause are those that `refine/2` gives.
    refine: Refine = Refine::Bottom, ANY, &[Covering];

    // Functions, and shortest programs.
    /// Whether each target's inputs decide its outputs, so that any other answer for a positive's inputs counts as a negative.
    functional: bool = false, ANY, ReadBy::ALL;
    /// Whether to minimise literals and mistakes together, rather than allow no mistakes.
    noisy: bool = false, ANY, &[Shortest];
    /// The most variables in a clause. Without it, 6.
    max_vars: Option<usize> = None, Range(1.0, 32.0), &[Shortest];
    /// The most literals in a body. Without it, `shortest` allows one less than `clauselength` if that is set, and otherwise 10.
    max_body: Option<usize> = None, Range(0.0, 60.0), &[Shortest, Rules, Scorecard];
    /// The most clauses in a program.
    max_clauses: Option<usize> = None, FROM_ONE, &[Shortest];
    /// The most literals in a program that has recursion or invented predicates.
    max_literals: usize = 40, FROM_ONE, &[Shortest];
    /// Whether a body may call a target. Without it, only if a mode says so or the task has no bias.
    enable_recursion: Option<bool> = None, ANY, &[Shortest];
    /// Whether predicates may be invented.
    enable_pi: bool = false, ANY, &[Shortest];
    /// The most invented predicates. Without it, one less than `max_clauses` if that is set, and otherwise 1.
    max_invented: Option<usize> = None, Range(0.0, 16.0), &[Shortest];
    /// Whether a body variable may occur only once. Without it, it may unless the task has neither negatives nor a Popper bias.
    allow_singletons: Option<bool> = None, ANY, &[Shortest];
    /// Whether a head variable may be missing from the body. Without it, only with modes and negatives.
    non_datalog: Option<bool> = None, ANY, &[Shortest];
    /// The work after which the search stops, in units of about one candidate. Covering counts `nodes` for each seed. Unlike a timeout, it gives the same result on every machine.
    effort: Option<u64> = None, FROM_ONE, &[Covering, Shortest];

    // Whole theories.
    /// What `--form` and `--tune` aim for. With `balanced`, each class weighs the same however many examples it has.
    objective: Objective = Objective::Accuracy, ANY, &[Covering, Rules, Scorecard, Tree, Boosted];
    /// The training mistakes that a literal must mend to earn its place.
    literalcost: f64 = 1.0, FROM_ZERO, &[Rules];
    /// The most layers of exceptions.
    exceptions: usize = 2, FROM_ZERO, &[Rules];
    /// Whether a literal, an invented predicate or a part of a body may be negated. Without it, only by `--form` and `--tune`.
    negation: Option<bool> = None, ANY, &[Shortest, Rules, Scorecard];
    /// Whether `--form` and `--tune` may test the count, sum, mean, minimum or maximum of a part's answers.
    summaries: bool = true, ANY, &[Rules, Scorecard, Tree, Boosted];
    /// The most parts that are taken from bottom clauses and proved on every example. Seeds, summaries and grown parts are in proportion.
    parts: usize = 8000, Range(1.0, 1e6), &[Rules, Scorecard, Tree, Boosted];
    /// The most conditions that carry points.
    items: usize = 12, Range(1.0, 500.0), &[Scorecard];
    /// How strongly points are drawn towards zero: the precision of a normal prior on log-odds.
    shrinkage: f64 = 1.0, Range(0.01, 1000.0), &[Scorecard];
    /// The most leaves of a tree. Without it, validation chooses or a tree has 16, and each of many has 4 to 32 by the number of examples.
    leaves: Option<usize> = None, Range(2.0, 10_000.0), &[Tree, Boosted];
    /// How many times a tree is added for each score. Without it, validation chooses or there are 100.
    rounds: Option<usize> = None, Range(1.0, 100_000.0), &[Boosted];
    /// The most conditions in a model that validation may choose. Without it, a model of a table or of a `dependent` argument has up to 100, or 10 for each class if that is more.
    conditions: Option<usize> = None, FROM_ONE, &[Rules, Scorecard, Tree];
    /// The folds into which validation divides the training examples. Unless this is set, a table has 5, or 3 if it is linked to others.
    innerfolds: usize = 10, Range(2.0, 100.0), ReadBy::ALL;

    // Classes and numbers.
    /// The argument of the head, from 1, that holds the [class or number](../guides/tuning.md#classes-and-numbers) to predict.
    dependent: Option<usize> = None, FROM_ONE, &[Rules, Scorecard, Tree, Boosted];
    /// The values of the `dependent` argument. Of two, the second counts as positive.
    classes: Option<Vec<Term>> = None, ANY, &[Rules, Scorecard, Tree, Boosted];
    /// Whether that argument holds classes or, under `regression` and `model`, numbers. It also makes the form a tree, unless another is asked for.
    tree_type: Option<TreeType> = None, ANY, &[Rules, Scorecard, Tree, Boosted];
}
