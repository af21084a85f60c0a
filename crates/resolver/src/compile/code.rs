//! The instructions.
//!
//! A running clause has a row of slots, which starts with its arguments. Code names terms by
//! *operands*: a `Ref` cell is a slot, flagged at the first occurrence of its variable; a compound
//! cell points into a [`Block`]'s template; any other cell stands for itself.

use crate::arithmetic::QuickOp;
use crate::builtins::Det;
use crate::store::Cell;
use crate::system::Functor;

/// One compiled clause.
pub(crate) struct Code {
    pub slots: u32,
    pub cost: u32,
    /// Whether a cut follows the guard, so that no choice point is needed.
    pub commits: bool,
    pub head: Box<[Get]>,
    /// The tests that open the body. They run before any choice point is made.
    pub guard: Box<[Test]>,
    pub body: Box<[Op]>,
}

/// Unifies a slot with part of the head. A compound argument of a compound term goes through a
/// slot of its own, so the operands here are never compound.
pub(crate) enum Get {
    Atomic {
        slot: u32,
        value: Cell,
    },
    Same {
        slot: u32,
        other: u32,
    },
    List {
        slot: u32,
        head: Cell,
        tail: Cell,
    },
    /// The two commonest lists, which are quicker for knowing what their operands are.
    NewList {
        slot: u32,
        head: New,
        tail: New,
    },
    NewTail {
        slot: u32,
        head: Known,
        tail: New,
    },
    Struct {
        slot: u32,
        name: Cell,
        args: Box<[Cell]>,
    },
}

/// The slot of a variable at its first occurrence.
#[derive(Clone, Copy)]
pub(crate) struct New(pub u32);

/// The slot of one that has occurred before.
#[derive(Clone, Copy)]
pub(crate) struct Known(pub u32);

/// The arguments of a goal: their operands, then the template of the compound ones.
pub(crate) struct Block {
    pub cells: Box<[Cell]>,
    pub arity: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    User(u32),
    System(u32),
    Unknown,
}

/// A predicate, and where it is unless a theory or an assert has replaced it.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    pub functor: Functor,
    /// [`Functor::bit`], or zero if nothing can replace the target.
    pub bit: u64,
    pub target: Target,
}

pub(crate) struct Call {
    pub callee: Callee,
    pub args: Block,
    /// The slots of the calling clause.
    pub slots: u32,
    /// If copying between those slots is all that the arguments need, each copy's source and place.
    pub moves: Option<Box<[(u32, u32)]>>,
}

/// A call of a built-in that has at most one answer.
pub(crate) struct NativeCall {
    pub run: Det,
    pub cost: u32,
    pub args: Block,
}

/// Arithmetic that is tried on small numbers before any term is built.
pub(crate) enum Expr {
    /// A known slot or a number.
    Operand(Cell),
    /// The commonest operations, on two operands.
    Sum {
        subtracts: bool,
        operands: [Cell; 2],
    },
    Apply(QuickOp, Box<[Expr; 2]>),
}

/// A shortcut that decides a test in the common cases.
pub(crate) enum Quick {
    Never,
    /// Bits 0, 1 and 2 accept less, equal and greater.
    Compare {
        accept: u8,
        left: Expr,
        right: Expr,
    },
    /// A set of [`crate::store::Kind`]s.
    Kind {
        accept: u8,
        slot: u32,
    },
    /// `==` if `equal`, and otherwise `\==` or `\=`.
    Identity {
        equal: bool,
        left: Cell,
        right: Cell,
    },
}

/// A built-in that binds nothing.
pub(crate) struct Test {
    pub quick: Quick,
    pub call: NativeCall,
}

pub(crate) struct Is {
    pub result: Cell,
    pub value: Expr,
    pub call: NativeCall,
}

/// Jumps go forward, and count from the next instruction.
#[repr(u8)]
pub(crate) enum Op {
    Call(Call),
    LastCall(Call),
    /// A call of a built-in that needs no frame, unless something has replaced it.
    Native(Call, Det, u32),
    Proceed,
    Unify(Block),
    /// The same, where a slot that is often unbound meets a term that may be built in its place.
    Build(Known, Block),
    Is(Box<Is>),
    Test(Box<Test>),
    /// Jumps if the test fails.
    Branch(Box<Test>, u32),
    /// Puts a new variable in a slot.
    Fresh(u32),
    /// Leaves a choice point that jumps: the alternative of a disjunction.
    Or {
        jump: u32,
        slots: u32,
    },
    /// The same for a condition, with the height of the choice stack saved in the slot `mark`.
    If {
        jump: u32,
        slots: u32,
        mark: u32,
    },
    Jump(u32),
    Cut,
    /// Cuts to a saved height, plus `keep`.
    CutTo {
        mark: u32,
        keep: u32,
    },
    /// Disables the choice point at a saved height.
    SoftCut {
        mark: u32,
    },
    Fail,
    /// Where the goal of `catch/3` returns to. The slot holds the height of its barrier.
    ExitCatch(u32),
    /// Where a call that is watched for repetition returns to.
    Watched,
    /// Hands an answer to the caller of the machine.
    Yield,
    /// Never run: it ends the code of a user's clause, so that a fault can name the predicate.
    Owner(Functor),
}
