//! The built-ins, as `docs/reference/built-ins.md` lists them.

use ulearn_syntax::Predicate;

const MANUAL: &str = include_str!("../../../../docs/reference/built-ins.md");

/// The quoted words in the table under a heading.
pub fn listed(heading: &str) -> Vec<String> {
    let section = MANUAL.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// Arities are written `2`, `2,3` or `2..6`.
pub fn predicates() -> Vec<Predicate> {
    let mut predicates = Vec::new();
    for (name, arities) in listed("Predicates").iter().filter_map(|word| word.rsplit_once('/')) {
        for range in arities.split(',') {
            let (low, high) = range.split_once("..").unwrap_or((range, range));
            let arities = low.parse().unwrap()..=high.parse().unwrap();
            predicates.extend(arities.map(|arity| Predicate::new(name, arity)));
        }
    }
    predicates
}
