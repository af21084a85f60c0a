//! The search for programs whose clauses call one another, and so have to be judged whole.

mod assemble;
mod backwards;
mod examiner;
mod invention;
mod polarity;
mod scout;
mod screen;
mod space;

use std::rc::Rc;

pub(super) use invention::Languages;

use self::assemble::{Assembler, Receiver};
use self::examiner::Examiner;
use self::scout::{Foothold, Scout};
use self::screen::Screen;
use self::space::{Member, Space};
use super::Rule;
use super::search::{Search, UNBOUNDED};

/// With noise, the cost of the best program hardly limits the length of a better one. So unless
/// `max_clauses` says otherwise, programs with this many clauses for each predicate come first.
const NOISY_CLAUSES: usize = 2;

pub(super) struct Joint<'l> {
    /// Each language, and how many predicates it invents.
    spaces: Vec<(Space<'l>, usize)>,
    screen: Screen,
    examiner: Examiner,
    /// Whether programs without calls are searched too.
    uncalled: bool,
    /// Whether it keeps to [`NOISY_CLAUSES`] for now.
    is_capped: bool,
    /// The next length to search.
    length: usize,
    /// The first length that could not be searched in full.
    gap: usize,
    /// The language of the greedy search, the partial programs that it has found, and how far it got.
    narrow: Space<'l>,
    footholds: Vec<Foothold>,
    scouted: usize,
}

impl<'l> Joint<'l> {
    pub fn new(search: &mut Search, languages: &'l Languages) -> Joint<'l> {
        Joint {
            spaces: languages
                .all
                .iter()
                .map(|(language, added)| (Space::new(language), *added))
                .collect(),
            screen: Screen::new(search),
            examiner: Examiner::default(),
            uncalled: false,
            is_capped: search.noisy && search.language.max_clauses.is_none(),
            length: 1,
            gap: UNBOUNDED,
            narrow: Space::new(&languages.narrow),
            footholds: Vec::new(),
            scouted: 3,
        }
    }

    /// Searches again from `length`, now including the programs without calls.
    pub fn include_uncalled(&mut self, length: usize) {
        (self.uncalled, self.length) = (true, self.length.min(length.max(1)));
    }

    /// Searches again, now with any number of clauses, and says whether that is any more.
    pub fn lift_cap(&mut self, search: &Search) -> bool {
        self.length = self.length.min(self.shortest_beyond_cap(search));
        std::mem::take(&mut self.is_capped)
    }

    /// No program that the cap leaves out is shorter: it has a head for each clause, and a call.
    fn shortest_beyond_cap(&self, search: &Search) -> usize {
        if self.is_capped {
            NOISY_CLAUSES * search.language.predicates.len() + 2
        } else {
            UNBOUNDED
        }
    }

    fn most_clauses(&self, search: &Search, invented: usize) -> usize {
        let predicates = search.language.predicates.len() + invented;
        let unstated = if self.is_capped { NOISY_CLAUSES * predicates } else { usize::MAX };
        search.language.max_clauses.unwrap_or(unstated)
    }

    /// Whether every length that could be better has been searched, or no more can be.
    pub fn is_finished(&self, search: &Search) -> bool {
        self.gap != UNBOUNDED || self.reach(search) >= search.ceiling()
    }

    fn reach(&self, search: &Search) -> usize {
        let clauses = self.most_clauses(search, self.spaces.last().map_or(0, |space| space.1));
        let longest = clauses.saturating_mul(search.language.vocabulary.longest());
        if self.length > longest.min(search.max_literals) { UNBOUNDED } else { self.length }
    }

    /// A cost that none of these programs can beat.
    pub fn floor(&self, search: &Search) -> usize {
        self.reach(search)
            .min(self.gap)
            .min(self.examiner.floor())
            .min(self.shortest_beyond_cap(search))
    }

    /// Whether some shorter program has been run only under a budget smaller than the bound.
    pub fn has_undecided(&self, search: &Search) -> bool {
        self.examiner.floor() < search.ceiling()
    }

    /// Searches the next length.
    pub fn advance(&mut self, search: &mut Search) {
        for at in 0..self.spaces.len() {
            let most_clauses = self.most_clauses(search, self.spaces[at].1);
            let (space, screen, receiver) =
                (&mut self.spaces[at].0, &mut self.screen, &mut self.examiner);
            let mut assembler =
                assembler(search, (space, screen, receiver), self.length, most_clauses, Vec::new());
            assembler.uncalled = self.uncalled;
            assembler.choose(1, 0);
            if assembler.overflow {
                self.gap = self.length;
                search.doubts.insert(format!(
                    "there are too many programs of {} literals to list",
                    self.length
                ));
            }
        }
        self.examiner.settle(search, false);
        self.examiner.ties_until = 0;
        self.length += usize::from(!search.effort.is_over());
    }

    /// Searches on until it is finished, or has spent this much.
    pub fn advance_for(&mut self, search: &mut Search, effort: u64) {
        let limit = search.effort.allow(effort);
        while !search.effort.is_over() && !self.is_finished(search) {
            self.advance(search);
        }
        search.effort.limit = limit;
    }

    /// Whether a greedy search could find a program that is still out of the exhaustive one's reach.
    pub fn can_scout(&self, search: &Search) -> bool {
        let space = &self.spaces[0].0;
        !search.noisy
            && search.pruning.has(Rule::Tabling)
            && space.is_flat
            && space.language.background() < space.language.relations.len()
            && self.most_clauses(search, 0) > 2
            && self.scouted <= 2 * (space.language.vocabulary.longest() - 1)
            && self.length + 1 < search.ceiling()
            && !self.is_finished(search)
    }

    /// Finds the two-clause programs of the next length that cover most, then adds clauses to them.
    pub fn scout(&mut self, search: &mut Search) {
        self.scouted += 1;
        let most_clauses = self.most_clauses(search, 0);
        let longest = (self.scouted - 2).min(search.language.vocabulary.longest());
        let (space, screen) = (&mut self.narrow, &mut self.screen);
        let missed = search.data.positives.len().saturating_sub(1);
        let mut scout =
            Scout { footholds: &mut self.footholds, examiner: &mut self.examiner, missed };
        assembler(search, (space, screen, &mut scout), self.scouted, 2, Vec::new()).choose(1, 0);
        while let Some(foothold) = (scout.footholds.iter_mut())
            .filter(|foothold| foothold.tried < longest && foothold.clauses.len() < most_clauses)
            .min_by_key(|foothold| foothold.tried)
        {
            foothold.tried += 1;
            let Foothold { clauses, missed, length, tried } = foothold.clone();
            scout.missed = if clauses.len() + 1 == most_clauses { 0 } else { missed - 1 };
            assembler(search, (space, screen, &mut scout), length + tried, most_clauses, clauses)
                .complete(tried, false);
        }
        self.examiner.settle(search, false);
        self.examiner.ties_until = 0;
    }

    /// Runs, under the whole bound, the programs that were set aside.
    pub fn settle(&mut self, search: &mut Search) {
        self.examiner.settle(search, true);
    }
}

fn assembler<'a, 's, 'l, R: Receiver>(
    search: &'a mut Search<'s>,
    (space, screen, receiver): (&'a mut Space<'l>, &'a mut Screen, &'a mut R),
    length: usize,
    most_clauses: usize,
    chosen: Vec<Rc<Member>>,
) -> Assembler<'a, 's, 'l, R> {
    Assembler {
        search,
        space,
        screen,
        receiver,
        length,
        most_clauses,
        uncalled: false,
        chosen,
        overflow: false,
    }
}
