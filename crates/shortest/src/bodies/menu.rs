//! The literals that can be added to a draft.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{Draft, Kind, Literal, Shape};

/// Every well-typed literal that can run after a draft's body, in rising order.
#[derive(Debug, Default)]
pub struct Menu {
    /// Those whose variables are all bound.
    pub tests: Vec<Literal>,
    /// Those that bind a new variable, or an output of the head.
    pub binders: Vec<Literal>,
}

impl Menu {
    /// The menu for `draft`. It depends only on the head, the variables' types and which are bound.
    pub fn new(draft: &Draft) -> Menu {
        let mut menu = Menu::default();
        for &relation in &draft.head.relations {
            let shape = &draft.vocabulary.shapes[relation];
            menu.fill(draft, relation, shape, &mut Vec::new(), &mut draft.kinds().to_vec());
        }
        menu
    }

    fn fill(
        &mut self,
        draft: &Draft,
        relation: usize,
        shape: &Shape,
        args: &mut Vec<u8>,
        kinds: &mut Vec<Kind>,
    ) {
        let (limits, bound) = (&draft.vocabulary.limits, draft.bound());
        let Some(&kind) = shape.kinds.get(args.len()) else {
            let literal = Literal::new(relation, args);
            if literal.vars() & !bound == 0 {
                self.tests.push(literal);
            } else if literal.vars() & bound != 0 || shape.floats {
                self.binders.push(literal);
            }
            return;
        };
        let is_input = shape.inputs >> args.len() & 1 != 0;
        for var in 0..kinds.len() as u8 {
            if kinds[var as usize] == kind
                && (!is_input || bound >> var & 1 != 0)
                && (limits.repeats || !args.contains(&var))
            {
                args.push(var);
                self.fill(draft, relation, shape, args, kinds);
                args.pop();
            }
        }
        let taken = limits.unique.contains(&kind) && kinds.contains(&kind);
        if !is_input && !taken && kinds.len() < limits.max_vars {
            args.push(kinds.len() as u8);
            kinds.push(kind);
            self.fill(draft, relation, shape, args, kinds);
            kinds.pop();
            args.pop();
        }
    }
}

/// The menus of the drafts of one head, each made once.
#[derive(Debug, Default)]
pub struct Menus {
    known: HashMap<Vec<u32>, Rc<Menu>>,
    key: Vec<u32>,
    literals: usize,
}

impl Menus {
    /// How many literals are remembered at most.
    const CAPACITY: usize = 1 << 21;

    /// The menu for `draft`.
    pub fn get(&mut self, draft: &Draft) -> Rc<Menu> {
        self.key.clear();
        self.key.extend(draft.kinds());
        self.key.push(draft.bound());
        if let Some(menu) = self.known.get(&self.key) {
            return menu.clone();
        }
        if self.literals > Menus::CAPACITY {
            self.known.clear();
            self.literals = 0;
        }
        let menu = Rc::new(Menu::new(draft));
        self.literals += menu.tests.len() + menu.binders.len();
        self.known.insert(self.key.clone(), menu.clone());
        menu
    }

    /// The literals by which `draft` extends to a canonical body: tests first, each sort in order.
    pub fn extensions(&mut self, draft: &mut Draft) -> Vec<Literal> {
        let menu = self.get(draft);
        let last = draft.body.len().checked_sub(1);
        let last_test =
            last.filter(|&i| draft.stages[i].bound == draft.bound()).map(|i| draft.body[i]);
        let start = last_test.map_or(0, |last| menu.tests.partition_point(|test| *test <= last));
        let mut extensions = Vec::new();
        for literal in menu.tests[start..].iter().chain(&menu.binders) {
            // A sensitive literal may say more when it is called again with its outputs bound, but
            // a body is a set of literals.
            if !draft.body.contains(literal) && draft.may_follow(literal) {
                draft.push(*literal);
                if draft.is_canonical() {
                    extensions.push(*literal);
                }
                draft.pop();
            }
        }
        extensions
    }
}
