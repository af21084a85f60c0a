//! The loop over layers.

use std::ops::Range;

use ulearn_learner::{Control, Event, Layer, LearnError, Learned, Problem};
use ulearn_model::Theory;
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, Settings, advice};

use super::deck::Deck;
use super::lesson::{self, Room};
use super::names::Names;
use super::probe::Probe;
use super::propose::Proposer;
use super::rules::Rules;
use super::sample::{Classifier, Extent, Sample};
use super::select::select;
use super::{Ending, Layered, Options, Schedule};

/// Fewer examples than this all go to the first layer.
const LEAST_FIRST_SAMPLE: u64 = 100;

/// A correction is tried on at least this many examples, if there are so many left.
const LEAST_TRIAL: u64 = 2000;

/// One run. `learned` and `layers` hold the best so far at every moment.
pub(super) struct Run<'a> {
    pub layered: &'a Layered<'a>,
    pub problem: &'a Problem<'a>,
    pub control: &'a Control<'a>,
    pub deck: &'a Deck<'a>,
    pub learned: &'a mut Learned,
    pub layers: &'a mut Vec<Layer>,
}

impl<'a> Run<'a> {
    pub fn go(mut self) -> Result<Ending, LearnError> {
        let (options, len) = (&self.layered.options, self.deck.len());
        let window = options.window.map(u64::from);
        let mut schedule =
            options.bits.map(|bits| Schedule::for_bits(bits, options.delta).within(window));
        let mut planned = self.first_size(schedule);
        let mut seen = (planned.round() as u64).min(len);
        self.learn_first_layer(seen, schedule)?;

        let window = window.unwrap_or(Options::WINDOW.max(2 * seen));
        let room = Room { window: window as usize, reservoir: options.reservoir };
        let mut names = Names::new(self.problem, &self.deck.targets, &self.learned.theory.clauses);
        let mut rules =
            Rules::new(self.problem, &self.deck.targets, &self.learned.theory, &mut names)?;
        let mut awaited = options.min_errors.get();

        while seen < len && !self.control.cancel.is_requested() {
            self.report_progress(seen);
            planned = schedule.map_or(2.0 * planned, |schedule| schedule.after(planned));
            let classifier = self.classifier(&self.learned.theory.clauses)?;
            let mut sample =
                classifier.sift(self.deck, self.extent(seen, planned, awaited, room))?;
            if self.control.cancel.is_requested() {
                break;
            }
            let fitted = Schedule::from_measured(seen, sample.errors, sample.len());
            let schedule = *schedule.get_or_insert(fitted.within(options.window.map(u64::from)));
            if let Some(ending) = self.measure(&sample, schedule) {
                return Ok(ending);
            }
            let Some(trial) = leave_trial(&mut sample, len) else { break };

            seen = sample.ranks.end;
            if (seen as f64 - planned).abs() > 1.0 {
                planned = seen as f64;
            }
            let layer = self.correct(&mut rules, &mut names, &sample, trial.clone(), room)?;
            let Some(layer) = layer else { break };
            self.layers.push(Layer { predicted: Some(schedule.error(seen as f64)), ..layer });
            if !layer.kept && trial.end == len && len - seen <= sample.len() {
                break;
            }
            // The same number of errors would be likely to fail in the same way.
            awaited = if layer.kept { options.min_errors.get() } else { awaited.saturating_mul(2) };
        }
        Ok(Ending::Data)
    }

    fn first_size(&self, schedule: Option<Schedule>) -> f64 {
        let options = &self.layered.options;
        let suited = (self.deck.len() / 3).clamp(LEAST_FIRST_SAMPLE, Options::FIRST_SAMPLE);
        let asked = options.first_sample.map(|size| size.get() as f64);
        let size = asked.or(schedule.map(|schedule| schedule.first())).unwrap_or(suited as f64);
        size.min(options.window.map_or(f64::INFINITY, |window| window.get() as f64)).max(1.0)
    }

    /// `noise` and `minpos` count examples of the whole task, so a sample gets its share of them.
    fn learn_first_layer(
        &mut self,
        size: u64,
        schedule: Option<Schedule>,
    ) -> Result<(), LearnError> {
        let examples = self.deck.take(0..size)?;
        let (task, is_all) = (self.problem.settings, size == self.deck.len());
        let share =
            |count: usize| (count as u128 * size as u128 / self.deck.len().max(1) as u128) as usize;
        let minpos = share(task.minpos).max(task.minpos.min(2));
        let settings = Settings { noise: share(task.noise), minpos, ..task.clone() };
        if is_all || examples.iter().any(|example| example.positive) {
            let problem = Problem { settings: &settings, examples: &examples, ..*self.problem };
            *self.learned = self.layered.learner.learn(&problem, self.control)?;
        }
        if is_all {
            let message =
                format!("the first layer took all {size} examples, so none was left to correct it");
            let help = advice!("`", FirstSample, "` sets a smaller first sample").to_owned();
            self.learned.notes.push(Diagnostic::warning(message).help(help));
        } else {
            self.learned.optimal = false;
        }
        let predicted = schedule.map(|schedule| schedule.error(size as f64));
        let layer =
            Layer { seen: size, trained_on: size, kept: true, tested: 0, errors: 0, predicted };
        self.layers.push(layer);
        Ok(())
    }

    fn report_progress(&self, seen: u64) {
        let event = Event::Progress { done: seen, total: self.deck.len(), unit: "examples" };
        self.control.observer.observe(&event);
    }

    fn classifier(&self, clauses: &[Clause]) -> Result<Classifier<'a>, LearnError> {
        let program = self.problem.background.with_theory(clauses)?;
        Ok(Classifier { program, bound: self.learned.theory.bound, cancel: &self.control.cancel })
    }

    fn extent(&self, seen: u64, planned: f64, awaited: usize, room: Room) -> Extent {
        let end = (planned.round() as u64).clamp(seen + 1, self.deck.len());
        let awaited = awaited.min(room.for_errors());
        // If the errors awaited take longer than this to come, the target is met.
        let enough = self.layered.options.target_error.map(|error| (awaited as f64 / error).ceil());
        let limit = enough.map_or(u64::MAX, |enough| seen.saturating_add(enough as u64));
        let limit = limit.clamp(end, self.deck.len());
        Extent { least: seen..end, awaited, limit, kept: room.for_errors() }
    }

    /// Records the sample as the last layer's test, and says whether that ends the run.
    fn measure(&mut self, sample: &Sample, schedule: Schedule) -> Option<Ending> {
        let (options, count) = (&self.layered.options, self.layers.len());
        let last = self.layers.last_mut().expect("the first layer is always there");
        if sample.len() >= last.tested {
            (last.tested, last.errors) = (sample.len(), sample.errors);
        }
        last.predicted = Some(schedule.error(last.seen as f64));
        self.learned.theory.relies_on_bound |= sample.relies_on_bound;

        let default = options.target_error.map_or(Options::LAYERS, |_| usize::MAX);
        if options.target_error.is_some_and(|target| last.error() <= Some(target)) {
            Some(Ending::TargetError)
        } else if sample.errors == 0 && sample.ranks.end == self.deck.len() {
            Some(Ending::Data)
        } else {
            (count >= options.layers.map_or(default, usize::from)).then_some(Ending::Layers)
        }
    }

    /// Learns a correction from `sample`, and keeps it if the whole program then errs less on
    /// `trial`. Gives nothing if it is cancelled.
    fn correct(
        &mut self,
        rules: &mut Rules,
        names: &mut Names,
        sample: &Sample,
        trial: Range<u64>,
        room: Room,
    ) -> Result<Option<Layer>, LearnError> {
        let (deck, seen) = (self.deck, sample.ranks.end);
        let before = self.classifier(&self.learned.theory.clauses)?;
        let probe = Probe::new(&before, rules, &[])?;
        let lessons = lesson::prepare(&probe, sample, deck.held_below(seen), room);

        let (learner, problem, control) = (&*self.layered.learner, self.problem, self.control);
        let proposer = Proposer { learner, problem, control, rules };
        let mut candidates = Vec::new();
        for lesson in &lessons {
            candidates.extend(proposer.propose(lesson, names)?);
        }
        let probe = Probe::new(&before, rules, &candidates)?;
        let selection = select(&probe, &candidates, deck, trial.clone())?;
        // Rules that each help can still do harm together, so fewer are tried if need be.
        let (mut chosen, mut better) = (&selection.chosen[..], None);
        while better.is_none() && !chosen.is_empty() {
            let mut corrected = rules.clone();
            chosen.iter().for_each(|&number| corrected.adopt(&candidates[number]));
            let clauses = corrected.clauses(names);
            let after = self.classifier(&clauses)?.test(deck, trial.clone())?;
            better =
                (after.errors < selection.errors_before).then_some((corrected, clauses, after));
            chosen = &chosen[..chosen.len() / 2];
        }
        if control.cancel.is_requested() {
            return Ok(None);
        }

        let mut layer = Layer {
            seen,
            trained_on: lessons.iter().map(|lesson| lesson.examples.len() as u64).sum(),
            kept: false,
            tested: trial.end - trial.start,
            errors: selection.errors_before,
            predicted: None,
        };
        if let Some((corrected, clauses, after)) = better {
            (layer.kept, layer.errors, *rules) = (true, after.errors, corrected);
            control
                .observer
                .observe(&Event::Improved { clauses: &clauses, mistakes: after.errors });
            let relies_on_bound = self.learned.theory.relies_on_bound || after.relies_on_bound;
            self.learned.theory = Theory { clauses, relies_on_bound, ..self.learned.theory };
            // They explained the first layer's gaps, in a theory that is no longer the result.
            self.learned.notes.clear();
        }
        Ok(Some(layer))
    }
}

/// The ranks after the sample on which its correction will be tried. If the data are running out,
/// the sample is cut back to leave a third of what there was. Gives nothing if there are too few
/// errors to learn from one and be tried on another.
fn leave_trial(sample: &mut Sample, len: u64) -> Option<Range<u64>> {
    let start = sample.ranks.start;
    let first_error = sample.misses.first()?.card.rank;
    let end = sample.ranks.end.min((len - (len - start) / 3).max(first_error + 1));
    sample.ranks.end = end;
    sample.misses.retain(|miss| miss.card.rank < end);
    let size = LEAST_TRIAL.max(2 * sample.len());
    (end < len).then(|| end..len.min(end + size))
}
