//! The table of operators, which the reader and the writer share.

use std::sync::LazyLock;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use crate::Atom;

/// The priority of the loosest operators, and so the greatest that a term can have.
pub const MAX_PRIORITY: u16 = 1200;

/// Where an operator (`f`) stands, and whether each operand binds more tightly than it (`x`) or
/// may bind equally (`y`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum OpKind {
    Xfx,
    Xfy,
    Yfx,
    Fx,
    Fy,
    Xf,
    Yf,
}

impl OpKind {
    /// The kind that `op/3` calls by this name.
    pub fn from_name(name: &str) -> Option<OpKind> {
        use OpKind::*;
        [Xfx, Xfy, Yfx, Fx, Fy, Xf, Yf].into_iter().find(|kind| kind.name() == name)
    }

    /// The name that `op/3` uses.
    pub fn name(self) -> &'static str {
        ["xfx", "xfy", "yfx", "fx", "fy", "xf", "yf"][self as usize]
    }
}

/// One role of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    /// From 1, the tightest, to [`MAX_PRIORITY`].
    pub priority: u16,
    /// Its position and associativity.
    pub kind: OpKind,
}

impl Operator {
    /// The greatest priority of its left operand.
    pub(crate) fn left(self) -> u16 {
        self.priority - u16::from(!matches!(self.kind, OpKind::Yfx | OpKind::Yf))
    }

    /// The greatest priority of its right operand.
    pub(crate) fn right(self) -> u16 {
        self.priority - u16::from(!matches!(self.kind, OpKind::Xfy | OpKind::Fy))
    }
}

/// The roles that one name has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roles {
    pub prefix: Option<Operator>,
    pub infix: Option<Operator>,
    pub postfix: Option<Operator>,
}

impl Roles {
    pub fn any(self) -> bool {
        self != Roles::default()
    }
}

/// Why `op/3` refuses a definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OperatorError {
    /// The priority is above [`MAX_PRIORITY`].
    #[error("an operator's priority must be from 0 to {MAX_PRIORITY}")]
    Priority,
    /// The name is part of Prolog's punctuation.
    #[error("{0} is punctuation, and cannot be made this operator")]
    Reserved(Atom),
}

/// The operators in force. The default is SWI-Prolog 9's table.
#[derive(Clone, Debug)]
pub struct Operators(IndexMap<Atom, Roles, DefaultHashBuilder>);

const STANDARD: &[(u16, OpKind, &str)] = &[
    (1200, OpKind::Xfx, ":- --> =>"),
    (1200, OpKind::Fx, ":- ?-"),
    (1150, OpKind::Fx, "discontiguous dynamic initialization meta_predicate module_transparent"),
    (1150, OpKind::Fx, "multifile public table thread_initialization thread_local volatile"),
    (1105, OpKind::Xfy, "|"),
    (1100, OpKind::Xfy, ";"),
    (1050, OpKind::Xfy, "-> *->"),
    (1000, OpKind::Xfy, ","),
    (900, OpKind::Fy, r"\+"),
    (800, OpKind::Xfx, ":="),
    (700, OpKind::Xfx, r"< = =.. =@= \=@= =:= =< == =\= > >= @< @=< @> @>= \= \== as is >:< :<"),
    (600, OpKind::Xfy, ":"),
    (500, OpKind::Yfx, r"+ - /\ \/"),
    (400, OpKind::Yfx, "* / // << >> div mod rdiv rem xor"),
    (200, OpKind::Xfx, "**"),
    (200, OpKind::Xfy, "^"),
    (200, OpKind::Fy, r"- + \"),
    (1, OpKind::Fx, "$"),
];

impl Default for Operators {
    fn default() -> Self {
        Operators::standard().clone()
    }
}

impl Operators {
    /// The default table, without the cost of a copy.
    pub fn standard() -> &'static Operators {
        static TABLE: LazyLock<Operators> = LazyLock::new(|| {
            let mut table = Operators(IndexMap::default());
            for &(priority, kind, names) in STANDARD {
                names.split(' ').for_each(|name| table.set(priority, kind, name.into()));
            }
            table
        });
        &TABLE
    }

    /// Does what `op/3` does. Priority 0 removes the operator.
    pub fn define(
        &mut self,
        priority: u16,
        kind: OpKind,
        name: impl Into<Atom>,
    ) -> Result<(), OperatorError> {
        let name = name.into();
        let infix = matches!(kind, OpKind::Xfx | OpKind::Xfy | OpKind::Yfx);
        match name.as_str() {
            _ if priority > MAX_PRIORITY => return Err(OperatorError::Priority),
            "|" if infix && (priority == 0 || priority > 1000) => {}
            "," | "|" | "[]" | "{}" => return Err(OperatorError::Reserved(name)),
            _ => {}
        }
        self.set(priority, kind, name);
        Ok(())
    }

    /// Every operator, in order of first definition.
    pub fn iter(&self) -> impl Iterator<Item = (&Atom, Operator)> {
        self.0.iter().flat_map(|(name, roles)| {
            let defined = [roles.prefix, roles.infix, roles.postfix].into_iter().flatten();
            defined.map(move |operator| (name, operator))
        })
    }

    #[inline]
    pub(crate) fn roles(&self, name: &str) -> Roles {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn set(&mut self, priority: u16, kind: OpKind, name: Atom) {
        let roles = self.0.entry(name).or_default();
        let role = match kind {
            OpKind::Fx | OpKind::Fy => &mut roles.prefix,
            OpKind::Xfx | OpKind::Xfy | OpKind::Yfx => &mut roles.infix,
            OpKind::Xf | OpKind::Yf => &mut roles.postfix,
        };
        *role = (priority > 0).then_some(Operator { priority, kind });
    }
}
