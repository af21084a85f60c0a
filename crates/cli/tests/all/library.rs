//! The library and the command line agree.

use ulearn::{Algorithm, Form, Layers, Learning, Task};

use crate::support::{ROOT, Scratch, json};

fn agree(path: &str, flags: &[&str], options: fn(Learning) -> Learning) {
    let scratch = Scratch::new();
    let (written, saved) = (scratch.path("written.pl"), scratch.path("saved.pl"));
    let shown = json(&[&["learn", path, "--seed", "3", "-o", &written], flags].concat());
    let task = Task::builder().path(format!("{ROOT}/{path}")).set("seed", 3).build().unwrap();
    let learned = options(task.learning()).run().unwrap();
    assert_eq!(learned.theory(), &task.load_theory(written).unwrap(), "{flags:?}");
    assert_eq!(shown["optimal"], learned.is_optimal());

    learned.theory().save(&saved).unwrap();
    let (tested, score) = (json(&["test", &saved, path]), learned.score().unwrap());
    assert_eq!(tested["accuracy"].as_f64(), score.accuracy());
    assert_eq!(tested["max_steps"], score.max_steps());
}

#[test]
fn each_learner_gives_the_same_theory() {
    agree("examples/family", &[], |it| it);
    agree("examples/lists", &["--learner", "shortest"], |it| it.algorithm(Algorithm::Shortest));
    agree("examples/trains", &["--tune"], |it| it.tune().threads(3));
    agree("examples/trains", &["--form", "scorecard"], |it| it.form(Form::Scorecard));
    agree("examples/speedup/revise.pl", &["--revise"], |it| it.revise());
    agree("examples/trains", &["--layered", "--first-sample", "8", "--min-errors", "1"], |it| {
        it.layered(Layers::new().first_sample(8).min_errors(1))
    });
}
