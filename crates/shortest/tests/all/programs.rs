//! The shortest learner on small tasks whose answers are known.

use std::sync::Mutex;

use ulearn_learner::{Control, Event, Learned, Learner, Observer};
use ulearn_shortest::Shortest;
use ulearn_syntax::Stop;
use ulearn_task::{Loader, Task};
use ulearn_testing::{certificate, clauses, labelled, problem, task, try_learn};

const FAMILY: &str = "
    mother(ada,bea). mother(ada,cal). mother(bea,dot). mother(eve,fay). mother(dot,ivy).
    father(gus,bea). father(gus,cal). father(cal,hal). father(fay,dot). father(hal,jon).
";
const LISTS: &str = "head([H|_],H). tail([_|T],T). empty([]). zero(0). next(A,B) :- B is A + 1.\n";

fn examples(positives: &str, negatives: &str) -> String {
    labelled("pos", positives) + &labelled("neg", negatives)
}

fn popper(bias: &str, rest: &str) -> Task {
    let loader = Loader::new().text("bias.pl", bias).text("task.pl", rest);
    loader.load().unwrap_or_else(|errors| panic!("{errors}"))
}

fn learn(task: &Task) -> Learned {
    try_learn(&Shortest, task).unwrap()
}

fn length(learned: &Learned) -> usize {
    learned.theory.clauses.iter().map(|clause| clause.length()).sum()
}

fn notes(learned: &Learned) -> String {
    learned.notes.iter().map(|note| format!("{note}\n")).collect()
}

fn grandparents() -> String {
    let positives = "g(ada,dot) g(ada,hal) g(gus,dot) g(gus,hal) g(eve,dot) g(cal,jon) g(fay,ivy)";
    let negatives = "g(ada,bea) g(gus,cal) g(ada,ivy) g(eve,hal) g(cal,dot) g(fay,jon) g(gus,jon)";
    FAMILY.to_owned() + &examples(positives, negatives)
}

fn lengths() -> String {
    let positives = "len([a],1) len([b,a],2) len([c,c,a,b],4) len([a,b,c,d,e,f,g],7)";
    LISTS.to_owned() + &examples(positives, "len([a],0) len([a],2) len([a,b,c],2) len([b,b],3)")
}

#[test]
fn a_predicate_is_invented_where_that_saves_literals() {
    let bias =
        "head_pred(g,2). body_pred(mother,2). body_pred(father,2). max_vars(3). max_body(2).";
    assert_eq!(length(&learn(&popper(bias, &grandparents()))), 12);
    let task = popper(&format!("{bias} enable_pi. max_clauses(3)."), &grandparents());
    let learned = learn(&task);
    assert_eq!((length(&learned), learned.optimal), (7, true), "{}", notes(&learned));
    assert_eq!(certificate(&task, &learned).tally.mistakes(), 0);
}

#[test]
fn recursion_is_found_with_no_bias() {
    let task = task(&lengths());
    let learned = learn(&task);
    assert_eq!((length(&learned), learned.theory.clauses.len()), (7, 2), "{:?}", clauses(&learned));
    assert_eq!(certificate(&task, &learned).tally.mistakes(), 0);
}

#[test]
fn a_base_case_in_the_background_is_kept_and_used() {
    let modes = ":- modeh(1,len(+l,-n)). :- modeb(1,len(+l,-n)). :- modeb(1,tail(+l,-l)).
                 :- modeb(1,next(+n,-n)). len([],0).\n";
    let learned = learn(&task(&(modes.to_owned() + &lengths())));
    assert_eq!(clauses(&learned), ["len([],0).", "len(A,B):-tail(A,C),len(C,D),next(D,B)."]);
}

#[test]
fn modes_give_constants_in_heads_and_bodies() {
    let text = ":- modeh(1,class(+animal,#class)). :- modeb(*,coat(+animal,#coat)).
        coat(cat,fur). coat(dog,fur). coat(owl,feathers). coat(cod,scales).\n";
    let positives = "class(cat,mammal) class(dog,mammal) class(owl,bird)";
    let negatives = "class(cod,mammal) class(owl,mammal) class(cat,bird) class(cod,bird)";
    let learned = learn(&task(&(text.to_owned() + &examples(positives, negatives))));
    assert_eq!(
        clauses(&learned),
        ["class(A,mammal):-coat(A,fur).", "class(A,bird):-coat(A,feathers)."]
    );
    assert!(learned.optimal);
}

#[test]
fn heads_may_take_lists_apart() {
    let modes = ":- modeh(*,mem(+e,[+e|+l])). :- modeb(*,mem(+e,+l)).\n";
    let given = examples("mem(a,[a]) mem(b,[a,b]) mem(c,[a,b,c,d])", "mem(a,[b]) mem(c,[a,b])");
    let learned = learn(&task(&(modes.to_owned() + &given)));
    assert_eq!(clauses(&learned), ["mem(A,[A|B]).", "mem(A,[B|C]):-mem(A,C)."]);
}

#[test]
fn positives_alone_do_not_give_a_trivial_clause() {
    let learned = learn(&task(&(FAMILY.to_owned() + &labelled("pos", "g(ada,dot) g(bea,ivy)"))));
    assert_eq!(clauses(&learned), ["g(A,B):-mother(A,C),mother(C,B)."]);
}

#[test]
fn a_predicate_with_a_cut_is_tried_with_its_output_bound_and_unbound() {
    let bias = "head_pred(f,1). body_pred(elem,2). body_pred(head,2). body_pred(tail,2).
        direction(f,(in,)). direction(elem,(in,out)). direction(head,(in,out)). direction(tail,(in,out)).
        type(f,(l,)). type(elem,(l,e)). type(head,(l,e)). type(tail,(l,l)).";
    let elem = "elem([X|_],X) :- !. elem([_|T],X) :- elem(T,X).\n";
    let given =
        examples("f([1,2,1]) f([3,4,5,6,7,8,3]) f([2,2])", "f([1,2,3]) f([1,2,2]) f([4,5,6,5])");
    let task = popper(bias, &(LISTS.to_owned() + elem + &given));
    let learned = learn(&task);
    assert_eq!((length(&learned), certificate(&task, &learned).tally.mistakes()), (4, 0));
}

#[test]
fn of_two_equally_short_clauses_the_faster_is_chosen() {
    let text =
        "slow(X) :- between(1,50,N), N = 50, fast(X). quick(X) :- fast(X). fast(a). fast(b).\n";
    for order in
        ["body_pred(slow,1). body_pred(quick,1).", "body_pred(quick,1). body_pred(slow,1)."]
    {
        let task = popper(
            &format!("head_pred(f,1). {order}"),
            &(text.to_owned() + &examples("f(a) f(b)", "f(c)")),
        );
        assert_eq!(clauses(&learn(&task)), ["f(A):-quick(A)."]);
    }
}

#[test]
fn a_clause_that_is_too_slow_for_the_bound_gives_way_to_a_longer_one() {
    let bias = "head_pred(f,1). body_pred(slow,1). body_pred(p,1). body_pred(q,1).";
    let text = ":- set(bound, 20). slow(X) :- between(1,6,N), N = 6, p(X), q(X).
                p(a). p(b). q(a). q(c).\n"
        .to_owned()
        + &examples("f(a)", "f(b) f(c)");
    assert_eq!(clauses(&learn(&popper(bias, &text))), ["f(A):-slow(A)."]);
    for bound in 3..=15 {
        let task = popper(bias, &text.replace("20", &bound.to_string()));
        let learned = learn(&task);
        assert_eq!(certificate(&task, &learned).tally.mistakes(), 0, "bound {bound}");
        assert!(bound > 10 || length(&learned) == 3);
    }
}

#[test]
fn wrong_labels_are_explained_without_noisy_and_absorbed_with_it() {
    let facts: String = (0..20).map(|n| format!("{}({n}).\n", ["even", "odd"][n % 2])).collect();
    let label = |n: usize| {
        format!("{}(f({n})).\n", if n.is_multiple_of(2) || n == 7 { "pos" } else { "neg" })
    };
    let text = facts + &(0..20).map(label).collect::<String>();
    let bias = "head_pred(f,1). body_pred(even,1). body_pred(odd,1).";
    let strict = learn(&popper(bias, &text));
    assert!(
        !strict.optimal && notes(&strict).contains(&ulearn_task::Mention::Noisy.to_string()),
        "{}",
        notes(&strict)
    );
    let noisy = learn(&popper(bias, &format!(":- set(noisy, true).\n{text}")));
    assert!(noisy.optimal);
    assert_eq!(clauses(&noisy), ["f(A):-even(A)."]);
    assert_eq!(clauses(&strict), clauses(&noisy));
}

#[test]
fn a_search_that_is_cut_short_claims_nothing() {
    let limited = learn(&task(&format!(":- set(effort, 50).\n{}", lengths())));
    assert!(!limited.optimal && notes(&limited).contains("`effort`"), "{}", notes(&limited));
    let control = Control::default();
    control.cancel.request(Stop::Timeout);
    let cancelled = Shortest.learn(&problem(&task(&lengths())), &control).unwrap();
    assert_eq!((cancelled.stop, cancelled.optimal), (Stop::Timeout, false));
}

#[test]
fn each_improvement_is_reported() {
    struct Log(Mutex<Vec<(u64, usize)>>);
    impl Observer for Log {
        fn observe(&self, event: &Event) {
            if let Event::Improved { clauses, mistakes } = event {
                self.0.lock().unwrap().push((*mistakes, clauses.iter().map(|c| c.length()).sum()));
            }
        }
    }
    let (log, task) = (Log(Mutex::default()), task(&lengths()));
    let learned =
        Shortest.learn(&problem(&task), &Control { observer: &log, ..Control::default() });
    let log = log.0.into_inner().unwrap();
    assert!(log.is_sorted_by(|earlier, later| earlier > later), "{log:?}");
    assert_eq!(log.last(), Some(&(0, length(&learned.unwrap()))));
}
