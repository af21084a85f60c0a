//! One planted task, as Prolog or as tables, each of whose dimensions can grow while the others stay.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::results::write;

/// The different pairs of a zone and a lane, and so the most classes.
const BAYS: usize = 100;
const LEAST_MEASURE: f64 = 600.0;

/// The extension of the file that defines the first target badly.
pub const SLOW: &str = "slow.pl";
const SLOW_DEFINITION: &str = "\
late0(P) :- between(0, 9, N), holds(P, I), material(I, k0), fragile(I), N = 9.
late0(P) :- between(0, 9, N), kind1(P, k1), kind2(P, k0), N = 9.
late0(P) :- between(0, 9, N), measure0(P, M), M >= 600, kind0(P, k0), N = 9.
";

const SCHEMA: &str = r#"target = "parcels.label"

[tables.parcels]
key = ["parcel"]

[tables.items]
references = { parcel = "parcels" }
"#;

/// Parcels that are late by one of three rules, or else that belong to a class by their bay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parcels {
    pub examples: usize,
    /// The parcels in the background, for each one that is an example.
    pub facts: usize,
    /// The labels in a hundred that are wrong.
    pub noise: usize,
    /// The columns of numbers.
    pub numbers: usize,
    pub classes: usize,
    /// The predicates to be learned, which share the examples and each have rules of their own.
    pub targets: usize,
    /// The values in each column of kinds.
    pub constants: usize,
    /// The columns of kinds.
    pub modes: usize,
    /// The items in a parcel.
    pub fan_out: usize,
}

struct Parcel {
    measures: Vec<f64>,
    kinds: Vec<usize>,
    bay: usize,
    /// Each item's material, and whether it is fragile.
    items: Vec<(usize, bool)>,
    target: usize,
    class: usize,
    /// A class that it is not of.
    other: usize,
}

impl Parcels {
    pub const USUAL: Parcels = Parcels {
        examples: 5_000,
        facts: 1,
        noise: 0,
        numbers: 3,
        classes: 2,
        targets: 1,
        constants: 5,
        modes: 4,
        fan_out: 2,
    };

    /// A name that no other shape has.
    pub fn name(&self) -> String {
        format!("{self:?}").chars().filter(char::is_ascii_alphanumeric).collect()
    }

    fn draw(self, count: usize) -> impl Iterator<Item = Parcel> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        (0..count).map(move |number| {
            // The planted rules use the first two values, which stay as common however many there are.
            let kind = |random: &mut Xoshiro256PlusPlus| match random.random_bool(0.6) {
                true => random.random_range(0..2),
                false => random.random_range(2..self.constants),
            };
            let measure = |_| f64::from(random.random_range(0..100_000)) / 100.0;
            let measures = Vec::from_iter((0..self.numbers).map(measure));
            let kinds = Vec::from_iter((0..self.modes).map(|_| kind(&mut random)));
            let item = |_| {
                let material = kind(&mut random);
                (material, material != 0 && random.random_bool(0.5))
            };
            let mut items = Vec::from_iter((0..self.fan_out).map(item));
            let breaks = random.random_bool(0.2);
            if breaks {
                items[random.random_range(0..self.fan_out)] = (0, true);
            }
            let (bay, target) = (random.random_range(0..BAYS), number % self.targets);
            let has = |column: usize, value: usize| {
                kinds[(column + target) % self.modes] == (value + target / self.modes) % 2
            };
            let is_large = measures.first().is_none_or(|it| *it >= LEAST_MEASURE);
            let is_late = is_large && has(0, 0) || has(1, 1) && has(2, 0) || breaks;
            let truth = if self.classes == 2 { is_late.into() } else { bay % self.classes };
            let other = (truth + random.random_range(1..self.classes)) % self.classes;
            let is_wrong = random.random_range(0..100) < self.noise;
            let (class, other) = if is_wrong { (other, truth) } else { (truth, other) };
            Parcel { measures, kinds, bay, items, target, class, other }
        })
    }

    fn modes(&self) -> Result<String> {
        let mut text = String::new();
        for target in 0..self.targets {
            match self.classes {
                2 => writeln!(text, ":- modeh(1, late{target}(+parcel)).")?,
                _ => writeln!(text, ":- modeh(1, class(+parcel, #class)).")?,
            }
        }
        let measures = (0..self.numbers).map(|it| format!("1, measure{it}(+parcel, -number)"));
        let kinds = (0..self.modes).map(|it| format!("1, kind{it}(+parcel, #kind)"));
        let comparisons = ["1, gteq(+number, #number)", "1, lteq(+number, #number)"];
        let others = [
            "1, zone(+parcel, #zone)",
            "1, lane(+parcel, #lane)",
            "*, holds(+parcel, -item)",
            "1, material(+item, #kind)",
            "1, fragile(+item)",
        ];
        let fixed = comparisons.iter().filter(|_| self.numbers > 0).chain(&others);
        for mode in measures.chain(kinds).chain(fixed.map(|it| it.to_string())) {
            writeln!(text, ":- modeb({mode}).")?;
        }
        for (name, operator) in [("gteq", ">="), ("lteq", "=<")] {
            writeln!(text, "{name}(X, Y) :- ( var(Y) -> Y = X ; X {operator} Y ).")?;
        }
        Ok(text)
    }

    /// Writes Aleph's three files, and the slow definition.
    pub fn write_prolog(&self, stem: &Path) -> Result<()> {
        let mut relations = vec![String::new(); self.numbers + self.modes + 5];
        let mut examples = [String::new(), String::new()];
        for (number, parcel) in self.draw(self.examples * self.facts).enumerate() {
            let (measures, rest) = relations.split_at_mut(self.numbers);
            let [kinds @ .., zones, lanes, holds, materials, fragiles] = rest else {
                unreachable!("there are five more relations")
            };
            for (column, (text, value)) in measures.iter_mut().zip(&parcel.measures).enumerate() {
                writeln!(text, "measure{column}(p{number}, {value:.2}).")?;
            }
            for (column, (text, value)) in kinds.iter_mut().zip(&parcel.kinds).enumerate() {
                writeln!(text, "kind{column}(p{number}, k{value}).")?;
            }
            writeln!(zones, "zone(p{number}, z{}).", parcel.bay % 10)?;
            writeln!(lanes, "lane(p{number}, l{}).", parcel.bay / 10)?;
            for (item, &(material, is_fragile)) in (number * self.fan_out..).zip(&parcel.items) {
                writeln!(holds, "holds(p{number}, i{item}).")?;
                writeln!(materials, "material(i{item}, k{material}).")?;
                if is_fragile {
                    writeln!(fragiles, "fragile(i{item}).")?;
                }
            }
            if number < self.examples && self.classes == 2 {
                writeln!(examples[parcel.class], "late{}(p{number}).", parcel.target)?;
            } else if number < self.examples {
                for (text, class) in examples.iter_mut().zip([parcel.other, parcel.class]) {
                    writeln!(text, "class(p{number}, c{class}).")?;
                }
            }
        }
        let [negatives, positives] = examples;
        write(&stem.with_added_extension("b"), self.modes()? + &relations.concat())?;
        write(&stem.with_added_extension(SLOW), SLOW_DEFINITION)?;
        write(&stem.with_added_extension("f"), positives)?;
        write(&stem.with_added_extension("n"), negatives)
    }

    /// Writes two tables and their schema.
    pub fn write_tables(&self, folder: &Path) -> Result<()> {
        let measures = (0..self.numbers).map(|it| format!("measure{it},"));
        let names =
            String::from_iter(measures.chain((0..self.modes).map(|it| format!("kind{it},"))));
        let mut parcels = format!("parcel,{names}zone,lane,label\n");
        let mut items = String::from("parcel,material,fragile\n");
        for (number, parcel) in self.draw(self.examples).enumerate() {
            write!(parcels, "p{number},")?;
            parcel.measures.iter().try_for_each(|value| write!(parcels, "{value:.2},"))?;
            parcel.kinds.iter().try_for_each(|value| write!(parcels, "k{value},"))?;
            writeln!(parcels, "z{},l{},c{}", parcel.bay % 10, parcel.bay / 10, parcel.class)?;
            for (material, is_fragile) in parcel.items {
                writeln!(items, "p{number},k{material},{is_fragile}")?;
            }
        }
        write(&folder.join("parcels.csv"), parcels)?;
        write(&folder.join("items.csv"), items)?;
        write(&folder.join("schema.toml"), SCHEMA)
    }
}
