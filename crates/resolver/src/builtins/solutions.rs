//! The parts of `findall/3`, `bagof/3`, `limit/2` and the like that their clauses in the library call.

use hashbrown::HashSet;
use indexmap::IndexMap;

use super::{Builtin, det};
use crate::machine::{Engine, Packed, Solved};
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    det("$list_or_partial", 1, |e, a| e.check_list_or_partial(a[0]).map(|()| true)),
    det("$open", 1, |e, a| {
        let side = e.side();
        side.bags.push(Packed::default());
        side.bytes += size_of::<Packed>();
        let number = side.bags.len() - 1;
        Ok(e.unify_count(a[0], number))
    }),
    det("$keep", 2, keep),
    det("$close", 3, close),
    det("$free", 4, free_variables),
    det("$groups", 2, groups),
    det("$tally", 1, |e, a| {
        let side = e.side();
        side.tallies.push(Tally::default());
        side.bytes += 2 * size_of::<Tally>();
        let number = side.tallies.len() - 1;
        Ok(e.unify_count(a[0], number))
    }),
    det("$count", 2, |e, a| {
        let tally = tally(e, a[0]);
        tally.count += 1;
        let count = tally.count;
        Ok(e.unify_count(a[1], count))
    }),
    det("$novel", 2, |e, a| {
        let answer = e.pack(a[1])?;
        let bytes = answer.bytes() + 128;
        let is_new = tally(e, a[0]).seen.insert(answer);
        e.side().bytes += if is_new { bytes } else { 0 };
        Ok(is_new)
    }),
];

/// What one call of `limit/2`, `distinct/2` or the like remembers of its goal's answers.
#[derive(Default)]
pub(crate) struct Tally {
    count: usize,
    seen: HashSet<Packed>,
}

fn tally<'e>(e: &'e mut Engine, number: Cell) -> &'e mut Tally {
    e.note_side_effect();
    &mut e.side().tallies[number.as_int() as usize]
}

fn keep(e: &mut Engine, a: &[Cell]) -> Solved {
    let number = a[0].as_int() as usize;
    let mut bag = std::mem::take(&mut e.side().bags[number]);
    let before = bag.bytes();
    e.pack_into(a[1], &mut bag)?;
    e.side().bytes += bag.bytes() - before;
    e.side().bags[number] = bag;
    Ok(true)
}

/// Any later bags were abandoned by exceptions, and go too.
fn close(e: &mut Engine, a: &[Cell]) -> Solved {
    let (number, side) = (a[0].as_int() as usize, e.side());
    side.bytes -=
        side.bags[number..].iter().map(|bag| size_of::<Packed>() + bag.bytes()).sum::<usize>();
    side.bags.truncate(number + 1);
    let bag = side.bags.pop().expect("the bag is open");
    e.ensure_room(3 * bag.bytes())?;
    let items = e.unpack_all(&bag);
    let list = e.heap.list(items, a[2]);
    e.unify(a[1], list)
}

/// `'$free'(Template, Goal, Inner, Free)`: `Inner` is `Goal` without its `Var^` prefixes, and `Free`
/// lists its variables that are in neither those nor `Template`.
fn free_variables(e: &mut Engine, a: &[Cell]) -> Solved {
    let (mut bound, mut goal) = (e.term_vars(a[0])?, a[1]);
    let prefixed = |e: &Engine, goal| {
        e.heap.matching(goal, atom("^")).or_else(|| {
            let [_, inner] = e.heap.matching(goal, atom(":"))?;
            e.heap.matching(inner, atom("^"))
        })
    };
    while let Some([quantified, inner]) = prefixed(e, goal) {
        e.work(2)?;
        bound.extend(e.term_vars(quantified)?);
        goal = inner;
    }
    let free = e.term_vars(goal)?.into_iter().filter(|var| !bound.contains(var)).collect();
    Ok(e.unify(a[2], goal)? && e.unify_list(a[3], free)?)
}

/// From pairs `Witness-Item` to pairs `Witness-Items`, in order, with variant witnesses unified.
fn groups(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut pairs = e.items(a[0])?;
    e.sort_by_key(&mut pairs, Some(0), false)?;
    let mut groups: IndexMap<Packed, (Cell, Vec<Cell>)> = IndexMap::new();
    for pair in pairs {
        let (witness, item) = (e.heap.arg(pair, 0), e.heap.arg(pair, 1));
        let (first, items) = groups.entry(e.pack(witness)?).or_insert((witness, Vec::new()));
        e.unify(*first, witness)?;
        items.push(item);
    }
    let pair = |(witness, items): (Cell, Vec<Cell>)| {
        let items = e.heap.list(items, Cell::NIL);
        e.heap.compound(atom("-"), &[witness, items])
    };
    let groups = groups.into_values().map(pair).collect();
    e.unify_list(a[1], groups)
}
