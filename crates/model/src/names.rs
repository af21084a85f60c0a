//! Names for the helper predicates of a theory.

use ulearn_syntax::Predicate;

/// `wanted`, or else the first of `wanted_v2`, `wanted_v3` and so on that is not taken.
pub fn helper(wanted: &str, arity: usize, is_taken: impl Fn(&Predicate) -> bool) -> Predicate {
    let variants = (2..).map(|number: u32| format!("{wanted}_v{number}"));
    let names = std::iter::once(wanted.to_owned()).chain(variants);
    let mut predicates = names.map(|name| Predicate::new(name.as_str(), arity));
    predicates.find(|predicate| !is_taken(predicate)).expect("there is no last variant")
}
