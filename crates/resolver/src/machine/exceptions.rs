//! Catching exceptions, and reporting what nothing caught.

use ulearn_syntax::{Predicate, Term};

use super::engine::Frame;
use super::{Engine, Halt, Solved};
use crate::compile::Op;
use crate::system::Functor;
use crate::{Fault, Outcome};

impl<'p> Engine<'p> {
    /// The frames that the running clause will return through, nearest first.
    fn ancestors(&self) -> impl Iterator<Item = &Frame<'p>> {
        let places =
            std::iter::successors(Some(self.cont), |&at| Some(self.frames[at].cont as usize));
        places.take_while(|&at| at != 0).map(|at| &self.frames[at])
    }

    /// The innermost of the user's predicates that is running.
    pub(super) fn owner(&self) -> Option<Functor> {
        let mut code = std::iter::once(self.pc).chain(self.ancestors().map(|frame| frame.pc));
        code.find_map(|pc| match pc.last()? {
            Op::Owner(functor) => Some(*functor),
            _ => None,
        })
    }

    /// Unwinds to the nearest `catch/3` that accepts the ball, and starts its recovery goal. Gives
    /// nothing if there is none.
    pub(super) fn catch(&mut self) -> Result<Option<Solved>, Halt> {
        let mut packed = None;
        self.heap.pairs.clear();
        loop {
            let catcher = self.ancestors().find_map(|frame| match frame.pc.first()? {
                Op::ExitCatch(barrier) => Some((*frame, *barrier)),
                _ => None,
            });
            let Some((frame, barrier)) = catcher else {
                if let Some(packed) = &packed {
                    self.ball = self.unpack(packed);
                }
                return Ok(None);
            };
            self.renew_allowance();
            let packed = match &packed {
                Some(packed) => packed,
                None => packed.insert(self.pack(self.ball)?),
            };
            (self.env, self.cont) = (frame.env as usize, frame.cont as usize);
            let height = self.argument(barrier as usize).as_int() as usize;
            self.heap.restore(self.choices[height].mark);
            self.choices.truncate(height);
            if let Some(side) = &mut self.scratch.side {
                side.tables.abandon(height);
            }
            self.work(packed.bytes() / 8)?;
            let (mark, ball) = (self.heap.mark(), self.unpack(packed));
            if self.unify(self.slot(1), ball)? {
                return Ok(Some(self.recover()));
            }
            self.heap.restore(mark);
        }
    }

    fn recover(&mut self) -> Solved {
        let callee = self.call_goal(self.argument(2))?;
        self.start(callee)
    }

    /// How a proof that halts for good is reported.
    #[cold]
    pub(super) fn fault(&mut self, halt: Halt, owner: Option<Functor>) -> (Outcome, Box<Fault>) {
        let predicate = owner.map(|f| Predicate::new(self.name(f.name), f.arity as usize));
        let (outcome, ball) = match halt {
            Halt::Exhausted | Halt::Repeats => (Outcome::Exhausted, None),
            Halt::Memory => {
                let formal = Term::compound("resource_error", [Term::atom("memory")]);
                (Outcome::Exhausted, Some(Term::compound("error", [formal, Term::var(0)])))
            }
            Halt::Throw => {
                let ball =
                    self.export(self.ball).unwrap_or_else(|| Term::atom("too large to show"));
                (Outcome::Error, Some(ball))
            }
        };
        let mut fault = Box::new(Fault { predicate, ball, repeats: matches!(halt, Halt::Repeats) });
        if fault.is_unknown_procedure()
            && let Some(ball) = &fault.ball
            && let Some(("/", [Term::Atom(name), Term::Int(arity)])) =
                ball.args()[0].args()[1].parts()
        {
            fault.predicate = Some(Predicate::new(name.clone(), *arity as usize));
        }
        (outcome, fault)
    }
}
