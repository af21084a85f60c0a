//! Damaged tables and models are refused or read, and never crash.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{CUSTOMERS, FORMS, example, fuzzed, learn, to_csv};

const PIECES: [&str; 20] = [
    "",
    "\"",
    ",",
    ";",
    "\n",
    "\r",
    "-",
    "/",
    ".",
    "0",
    "9999999999",
    "1e999",
    "é",
    "€",
    "%",
    "[",
    "]",
    "(",
    "_",
    "\0",
];

#[test]
fn damage_never_crashes() {
    let sized = |form| ["--form", form, "--set", "rounds=3"];
    let models = FORMS.map(|form| learn(CUSTOMERS, "churned", &sized(form)).exits(0).stdout);
    let table = to_csv(&example(CUSTOMERS)[..8].to_vec(), b',');
    let (mut random, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for text in models.iter().chain([&table, &table]).cycle().take(1_500) {
        let mut bytes = text.clone().into_bytes();
        for _ in 0..random.random_range(1..3) {
            let start = random.random_range(0..bytes.len() - 3);
            let piece = PIECES.choose(&mut random).unwrap();
            bytes.splice(start..start + random.random_range(0..3), piece.bytes());
        }
        accepted += fuzzed::check(&bytes);
    }
    assert!((150..1_350).contains(&accepted), "{accepted}");
}
