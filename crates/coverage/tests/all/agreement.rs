use ulearn_coverage::{Cover, Coverage, Demand, Doubt, Shortcuts};
use ulearn_model::score;
use ulearn_resolver::{Bound, Outcome};
use ulearn_syntax::{Cancel, Clause};

use crate::generate::Generator;

const BOUNDS: [Bound; 3] = [
    Bound { coefficient: 1, degree: 1 },
    Bound { coefficient: 4, degree: 1 },
    Bound { coefficient: 60, degree: 1 },
];

fn all(coverage: &Coverage) -> Cover {
    coverage.labelled(0..coverage.examples().len())
}

fn cover(coverage: &Coverage, clause: &Clause, doubt: Doubt) -> Cover {
    coverage.session().worker().cover(clause, &all(coverage), doubt)
}

#[test]
fn covers_agree_with_every_proof_that_the_resolver_finishes() {
    let (cancel, mut proved, mut failed) = (Cancel::default(), 0, 0);
    for seed in 0..60 {
        let mut generator = Generator::new(seed);
        let (program, examples) = (generator.program(), generator.examples());
        let bound = BOUNDS[seed as usize % BOUNDS.len()];
        let coverage = Coverage::new(&program, &examples, bound, &cancel);
        for _ in 0..60 {
            let clause = generator.clause();
            let theory = program.with_theory(std::slice::from_ref(&clause)).unwrap();
            let plain = score(&theory, bound, &examples, &cancel);
            let fast = cover(&coverage, &clause, Doubt::Uncovered);
            for (number, outcome) in plain.outcomes.iter().enumerate() {
                let covered = fast.positives.contains(number) || fast.negatives.contains(number);
                if matches!(outcome, Outcome::Proved | Outcome::Failed) {
                    let atom = &examples[number].atom;
                    assert_eq!(
                        covered,
                        *outcome == Outcome::Proved,
                        "seed {seed}: {atom} by {clause}"
                    );
                    *if covered { &mut proved } else { &mut failed } += 1;
                }
            }
        }
    }
    assert!(proved > 5_000 && failed > 5_000, "{proved} proved and {failed} failed");
}

/// These shortcuts must give the resolver's verdict on each part, even when it is exhausted.
#[test]
fn no_shortcut_and_no_cache_size_changes_a_cover() {
    let on = Shortcuts::default();
    let variants = [
        Shortcuts { projection: false, ..on },
        Shortcuts { join: false, ..on },
        Shortcuts { facts: false, ..on },
        Shortcuts { order: false, ..on },
        Shortcuts { cache_bytes: 0, ..on },
        Shortcuts { cache_bytes: 20_000, ..on },
    ];
    let cancel = Cancel::default();
    for seed in 100..130 {
        let mut generator = Generator::new(seed);
        let (program, examples) = (generator.program(), generator.examples());
        let bound = BOUNDS[seed as usize % BOUNDS.len()];
        let engine = |shortcuts| {
            Coverage::new(&program, &examples, bound, &cancel).with_shortcuts(shortcuts)
        };
        let (reference, others) = (engine(on), variants.map(engine));
        for _ in 0..40 {
            let clause = generator.clause();
            let expected = cover(&reference, &clause, Doubt::Covered);
            for (other, shortcuts) in others.iter().zip(variants) {
                assert_eq!(
                    cover(other, &clause, Doubt::Covered),
                    expected,
                    "seed {seed}: {clause} {shortcuts:?}"
                );
            }
        }
    }
}

#[test]
fn splitting_only_ever_decides_more() {
    let cancel = Cancel::default();
    for seed in 200..230 {
        let mut generator = Generator::new(seed);
        let (program, examples) = (generator.program(), generator.examples());
        let engine = |split, columns| {
            let shortcuts = Shortcuts { split, columns, ..Shortcuts::default() };
            Coverage::new(&program, &examples, BOUNDS[1], &cancel).with_shortcuts(shortcuts)
        };
        let (whole, finer) = (engine(false, false), [engine(true, false), engine(true, true)]);
        for _ in 0..40 {
            let clause = generator.clause();
            let [surely, possibly] = [Doubt::Uncovered, Doubt::Covered]
                .map(|doubt| cover(&whole, &clause, doubt).negatives);
            for engine in &finer {
                let split = cover(engine, &clause, Doubt::Uncovered).negatives;
                assert!(surely.difference(&split).is_empty(), "seed {seed}: {clause}");
                assert!(split.difference(&possibly).is_empty(), "seed {seed}: {clause}");
            }
        }
    }
}

#[test]
fn counting_with_early_exits_gives_the_exact_count_or_a_true_refusal() {
    let cancel = Cancel::default();
    for seed in 300..330 {
        let mut generator = Generator::new(seed);
        let (program, examples) = (generator.program(), generator.examples());
        let [lazy, eager] =
            [(); 2].map(|()| Coverage::new(&program, &examples, BOUNDS[2], &cancel));
        for round in 0..40 {
            let clause = generator.clause();
            let exact = cover(&eager, &clause, Doubt::Covered).counts();
            let session = lazy.session();
            let mut worker = session.worker();
            let (mut body, mut among) = worker.start(&clause.head, &all(&lazy));
            let literals: Vec<_> = clause.body.iter().map(|goal| lazy.literal(goal)).collect();
            let (last, earlier) = literals.split_last().unwrap();
            for literal in earlier {
                let part = worker.part(&body, literal);
                among = worker.narrow(part, &among, Doubt::Covered);
                worker.push(&mut body, literal, part);
            }
            let part = worker.part(&body, last);
            for (positives, negatives) in
                [(round / 2, round % 7), (round % 5, round), (0, usize::MAX)]
            {
                let met = exact.positives >= positives && exact.negatives <= negatives;
                let counted = worker.count(
                    part,
                    &among,
                    Demand { positives, negatives, doubt: Doubt::Covered },
                );
                assert_eq!(counted, met.then_some(exact), "seed {seed}: {clause}");
            }
        }
    }
}

#[test]
fn no_proof_passes_its_clauses_ceiling() {
    let (cancel, mut checked) = (Cancel::default(), 0);
    for seed in 400..440 {
        let mut generator = Generator::new(seed);
        let (program, examples) = (generator.program(), generator.examples());
        let coverage = Coverage::new(&program, &examples, Bound::default(), &cancel);
        for clause in std::iter::repeat_with(|| generator.clause()).take(30) {
            if let Some(ceiling) = coverage.ceiling(&clause) {
                let theory = program.with_theory(std::slice::from_ref(&clause)).unwrap();
                let tally = score(&theory, Bound::default(), &examples, &cancel).tally;
                assert!(tally.max_steps <= ceiling, "seed {seed}: {clause}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}
