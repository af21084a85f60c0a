//! Sharing a time limit between folds, so that the first do not leave the last with nothing.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use ulearn_learner::{Control, Event, LearnError, Learned, Observer};
use ulearn_syntax::{Cancel, Stop};

/// How often the time is looked at.
const TICK: Duration = Duration::from_millis(5);
/// The share of the time for which the folds run together, however slowly. The first ones fill the
/// caches, so they are the slowest.
const HEAD_START: f64 = 1.0 / 3.0;

/// Passes events on, and notes how many folds have ended.
struct Counter<'a>(&'a dyn Observer, AtomicU64);

impl Observer for Counter<'_> {
    fn observe(&self, event: &Event) {
        if let Event::Progress { .. } = event {
            self.1.fetch_add(1, Ordering::Relaxed);
        }
        self.0.observe(event);
    }
}

/// Runs `work` under a flag of its own, which is raised with `control`'s or once time `is_up`.
pub(crate) fn until<T>(
    control: &Control,
    is_up: impl Fn() -> bool + Send,
    work: impl FnOnce(&Control) -> T,
) -> T {
    let own = Control { cancel: Cancel::default(), observer: control.observer };
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let (_running, cancel) = (running, &own.cancel);
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                cancel.request(control.cancel.stop());
                cancel.request(if is_up() { Stop::Timeout } else { Stop::Complete });
            }
        });
        work(&own)
    })
}

/// Learns for each fold. They run together, which is quickest, until they fall behind the pace
/// that the deadline asks for. Those that are left then get equal shares of the rest.
pub(super) fn share(
    deadline: Option<Instant>,
    folds: &[u32],
    control: &Control,
    learn: impl Fn(&[u32], &Control) -> Result<Vec<Learned>, LearnError>,
) -> Result<Vec<Learned>, LearnError> {
    let width = rayon::current_num_threads();
    let Some(deadline) = deadline.filter(|_| folds.len() > width) else {
        return learn(folds, control);
    };
    let (started, counter) = (Instant::now(), Counter(control.observer, AtomicU64::new(0)));
    let is_behind = || {
        let done = counter.1.load(Ordering::Relaxed) as f64 / folds.len() as f64;
        started.elapsed() > (deadline - started).mul_f64(done.max(HEAD_START))
    };
    let counted = Control { observer: &counter, ..control.clone() };
    let mut theories = until(&counted, is_behind, |control| learn(folds, control))?;

    let head_start = started.elapsed();
    let mut left =
        Vec::from_iter((0..folds.len()).filter(|&at| theories[at].stop != Stop::Complete));
    // Those that have nothing yet go first.
    left.sort_by_key(|&at| !theories[at].theory.clauses.is_empty());
    let waves = left.chunks(width);
    for (remaining, wave) in (1..=waves.len() as u32).rev().zip(waves) {
        if control.cancel.is_requested() {
            wave.iter().for_each(|&at| theories[at].stop = control.cancel.stop());
            continue;
        }
        let (started, numbers) = (Instant::now(), Vec::from_iter(wave.iter().map(|&at| folds[at])));
        let share = (deadline - started) / remaining;
        let again = until(control, || started.elapsed() > share, |it| learn(&numbers, it))?;
        for (&at, new) in wave.iter().zip(again) {
            let old = &mut theories[at];
            let had_longer = started.elapsed() > head_start && !new.theory.clauses.is_empty();
            if new.stop == Stop::Complete || had_longer || old.theory.clauses.is_empty() {
                *old = new;
            } else {
                old.stop = new.stop;
            }
        }
    }
    Ok(theories)
}
