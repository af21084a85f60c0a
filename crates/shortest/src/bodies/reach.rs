//! The variables that the rest of a body can still use.

use super::{Draft, Kind, Literal, MAX_ARITY, MAX_VARS, VarSet, members};

impl Draft<'_> {
    /// The variables that later literals could have, given that the last one bound `fresh`. If
    /// `canonical`, only canonical extensions count. It may name too many, but never too few.
    ///
    /// A later literal has a variable that is fresh or still to come, since a test on older ones
    /// would stand earlier.
    pub fn within_reach(&self, fresh: VarSet, canonical: bool) -> VarSet {
        let (kinds, shapes) = (self.kinds(), &self.vocabulary.shapes);
        if self.head.vars() & !self.bound() != 0 || kinds.len() + MAX_ARITY > MAX_VARS {
            return self.vars();
        }
        let has_room = kinds.len() < self.vocabulary.limits.max_vars;
        let is_new = |&kind: &Kind| has_room || members(fresh).any(|v| kinds[v as usize] == kind);
        // A sensitive literal pins others behind it, whatever their rank.
        let is_ordered = canonical && !self.has_sensitive;
        let mut reach = fresh;
        for &relation in self.head.relations.iter().rev() {
            let places = &shapes[relation].kinds;
            for (place, &kind) in places.iter().enumerate() {
                if !places[..place].iter().chain(&places[place + 1..]).any(is_new) {
                    continue;
                }
                for var in members(self.vars() & !reach).filter(|&v| kinds[v as usize] == kind) {
                    // No literal with `var` in this place is spelt later than the one in which
                    // every other variable is new.
                    let mut args: [u8; MAX_ARITY] =
                        std::array::from_fn(|p| (kinds.len() + p) as u8);
                    args[place] = var;
                    let latest = Literal::new(relation, &args[..places.len()]);
                    reach |= VarSet::from(!is_ordered || self.may_follow(&latest)) << var;
                }
            }
            if reach == self.vars() {
                break;
            }
        }
        reach
    }
}
