//! Every feature at a usual size, and at ten times that in one dimension.

use anyhow::Result;

use super::{Comparison, Group, Row};
use crate::job::Job;
use crate::operation::Feature::{self, *};
use crate::operation::Input::{self, Prolog, Tables};
use crate::operation::{Operation, name};
use crate::parcels::Parcels;
use crate::setup::Setup;
use crate::systems::{library, python, ulearn};

pub const FEATURES: Group = Group {
    name: "features",
    systems: &["command", "Rust", "Python"],
    columns: &[],
    comparison: Comparison::Tenfold,
    rows: features,
};

pub const GROWTH: Group = Group {
    name: "growth",
    systems: &["learn", "shortest", "layered", "rules", "tune", "tables", "tables-boosted"],
    rows: growth,
    ..FEATURES
};

/// What each system of [`GROWTH`] does.
const LEARNERS: [(Feature, Input); 7] = [
    (Learn, Prolog),
    (Shortest, Prolog),
    (Layered, Prolog),
    (Rules, Prolog),
    (Tune, Prolog),
    (Learn, Tables),
    (Boosted, Tables),
];

/// The address space and the time that a run may take.
const MOST_BYTES: u64 = 2 << 30;
const MOST_SECONDS: u64 = 30;

/// Tables are usually larger than tasks in Prolog.
const ROWS_TO_AN_EXAMPLE: usize = 4;

/// A name, its usual value, and the field that holds it.
type Dimension = (&'static str, usize, fn(&mut Parcels) -> &mut usize);

const EXAMPLES: Dimension = ("examples", Parcels::USUAL.examples, |it| &mut it.examples);

const DIMENSIONS: [Dimension; 8] = [
    ("facts", Parcels::USUAL.facts, |it| &mut it.facts),
    ("noise", 1, |it| &mut it.noise),
    ("numbers", Parcels::USUAL.numbers, |it| &mut it.numbers),
    ("classes", 10, |it| &mut it.classes),
    ("targets", 2, |it| &mut it.targets),
    ("constants", 50, |it| &mut it.constants),
    ("modes", Parcels::USUAL.modes, |it| &mut it.modes),
    ("fan-out", Parcels::USUAL.fan_out, |it| &mut it.fan_out),
];

/// The job at both sizes, or none if the interface lacks the feature or the input the dimension.
fn at_both_sizes(
    setup: &Setup,
    (feature, input): (Feature, Input),
    (base, (_, usual, field)): (Parcels, Dimension),
    interface: fn(&Operation) -> Option<Job>,
) -> Vec<Job> {
    let shapes = [usual, 10 * usual].map(|size| {
        let mut shape = base;
        *field(&mut shape) = size;
        match (feature, input) {
            (Shortest, _) => Parcels { numbers: 0, ..shape },
            (_, Tables) => Parcels {
                examples: ROWS_TO_AN_EXAMPLE * shape.examples,
                facts: 1,
                targets: 1,
                ..shape
            },
            _ => shape,
        }
    });
    let job = |shape: Parcels| {
        let path = setup.input("parcels").join(name(input)).join(shape.name());
        let learned = path.with_extension("learned.pl");
        let operation = Operation { feature, input, path, learned, noisy: shape.noise > 0 };
        let mut job = interface(&operation)?.capped(MOST_BYTES, MOST_SECONDS);
        let path = operation.path.clone();
        if operation.needs_learned() {
            let learned = operation.learned.clone();
            job = job.after(setup.once(learned, move || library::save_learned(&operation)));
        }
        Some(job.after(setup.once(path.clone(), move || match input {
            Prolog => shape.write_prolog(&path),
            Tables => shape.write_tables(&path),
        })))
    };
    shapes.into_iter().filter(|_| shapes[0] != shapes[1]).filter_map(job).collect()
}

fn features(setup: &Setup) -> Result<Vec<Row>> {
    let only_for_prolog = [Shortest, Layered, Tune, Stream, Speedup];
    let every = |input| clap::ValueEnum::value_variants().iter().map(move |&it| (it, input));
    let on_tables = every(Tables).filter(|(feature, _)| !only_for_prolog.contains(feature));
    let row = |work @ (feature, input)| {
        let interfaces = [ulearn::job, library::job, python::job];
        let jobs = interfaces.map(|it| at_both_sizes(setup, work, (Parcels::USUAL, EXAMPLES), it));
        Row::new(format!("{}-{}", name(input), name(feature)), jobs)
    };
    Ok(every(Prolog).chain(on_tables).map(row).collect())
}

fn growth(setup: &Setup) -> Result<Vec<Row>> {
    let noisy =
        (Parcels { noise: 10, ..Parcels::USUAL }, ("noisy-examples", EXAMPLES.1, EXAMPLES.2));
    let row = |change @ (_, (dimension, ..)): (Parcels, Dimension)| {
        Row::new(dimension, LEARNERS.map(|work| at_both_sizes(setup, work, change, ulearn::job)))
    };
    Ok([noisy].into_iter().chain(DIMENSIONS.map(|it| (Parcels::USUAL, it))).map(row).collect())
}
