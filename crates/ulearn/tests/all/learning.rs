//! ulearn's own learners, with their options.

use ulearn::{Algorithm, ErrorKind, Form, Layers, Progress, Stop, Task};

use crate::support::{FAMILY, GRANDPARENT, birds, clauses};

#[test]
fn either_learner_finds_a_grandparent() {
    let task = Task::parse(FAMILY).unwrap();
    for (algorithm, is_optimal) in [(Algorithm::Progol, false), (Algorithm::Shortest, true)] {
        let learned = task.learning().algorithm(algorithm).run().unwrap();
        assert_eq!(clauses(learned.theory()), [GRANDPARENT]);
        assert_eq!((learned.stop(), learned.is_optimal()), (Stop::Complete, is_optimal));
        assert_eq!(learned.score(), Some(&task.test(learned.theory()).unwrap()));
    }
}

#[test]
fn progress_comes_on_the_callers_thread() {
    let (task, caller, mut joined) = (Task::parse(FAMILY).unwrap(), std::thread::current(), vec![]);
    let watch = |progress| {
        assert_eq!(std::thread::current().id(), caller.id());
        if let Progress::Clause { clause, positives, negatives, .. } = progress {
            joined.push((clause.to_string(), positives, negatives));
        }
    };
    task.learning().on_progress(watch).run().unwrap();
    assert_eq!(joined, [(GRANDPARENT.to_owned(), 2, 0)]);
}

#[test]
fn layers_mend_what_a_flat_theory_cannot() {
    let task = birds().set("noise", 4000).build().unwrap();
    assert!(task.learn().unwrap().score().unwrap().mistakes() > 0);
    let learned = task.learning().layered(Layers::new().window(300)).run().unwrap();
    assert_eq!(learned.score().unwrap().mistakes(), 0);
    assert!(learned.layers().len() > 1);
    assert!(learned.layers().iter().all(|layer| layer.trained_on() <= 300));
}

#[test]
fn what_tuning_chose_gives_its_theory_again() {
    let tuned = birds().build().unwrap().learning().tune().run().unwrap();
    assert_eq!(tuned.score().unwrap().accuracy(), Some(1.0));
    let task = tuned.tuned_settings().fold(birds(), |task, (name, value)| task.set(name, value));
    let again = task.build().unwrap().learning().form(tuned.tuned_form().unwrap()).run().unwrap();
    assert_eq!(again.theory(), tuned.theory());
}

#[test]
fn a_revision_generalises_the_given_clause() {
    let task = Task::builder().text(FAMILY).text("grandparent(ann, col).").build().unwrap();
    assert_eq!(task.learn().unwrap().theory().clauses().len(), 2);
    assert_eq!(clauses(task.learning().revise().run().unwrap().theory()), [GRANDPARENT]);
}

#[test]
fn options_that_cannot_be_met_are_refused() {
    let task = Task::parse(FAMILY).unwrap();
    let layered = |layers| task.learning().layered(layers);
    for (learning, cause) in [
        (task.learning().algorithm(Algorithm::Shortest).form(Form::Scorecard), "bottom clauses"),
        (layered(Layers::new().bits(f64::NAN)), "`bits` cannot be NaN"),
        (layered(Layers::new().window(1)), "`window` cannot be 1"),
        (layered(Layers::new().layers(0)), "`layers` cannot be 0"),
        (layered(Layers::new().target_error(5.0)), "as in 0.001"),
    ] {
        let error = learning.run().unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(cause), "{error}");
    }
}
