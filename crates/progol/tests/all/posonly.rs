use ulearn_testing::{clauses, labelled};

use crate::covering::learn;

#[test]
fn a_family_relation_from_positives_alone() {
    // A binary tree, in which the children of n are 2n and 2n + 1.
    let parents: String =
        (2..32).map(|child| format!("parent(p{}, p{child}).\n", child / 2)).collect();
    let positives: String =
        (4..32).step_by(3).map(|child| format!("grand(p{},p{child}) ", child / 4)).collect();
    let learned = learn(&format!(
        ":- modeh(1, grand(+person, +person)). :- modeb(*, parent(+person, -person)).
         :- set(evalfn, posonly). {parents} {}",
        labelled("pos", &positives)
    ));
    assert_eq!(clauses(&learned), ["grand(A,B):-parent(A,C),parent(C,B)."]);
}

#[test]
fn a_grammar_from_sentences_alone() {
    let sentences = "[the,dog,runs] [a,cat,sleeps] [the,cat,runs] [a,bird,sings] [the,bird,sleeps] [a,dog,sings]
                     [the,dog,sees,a,cat] [a,cat,chases,the,bird] [the,bird,sees,the,dog] [a,dog,chases,a,bird]";
    let positives: String =
        sentences.split_whitespace().map(|words| format!("s({words},[]) ")).collect();
    let learned = learn(&format!(
        ":- modeh(1, s(+words, -words)). :- modeb(1, np(+words, -words)). :- modeb(1, iv(+words, -words)).
         :- modeb(1, tv(+words, -words)). :- modeb(1, word(+words, -words)).
         :- set(evalfn, posonly). :- set(i, 4). :- set(clauselength, 5).
         np --> det, noun. det --> [the] ; [a]. noun --> [dog] ; [cat] ; [bird]. word --> [_].
         iv --> [runs] ; [sleeps] ; [sings]. tv --> [sees] ; [chases]. {}",
        labelled("pos", &positives)
    ));
    assert_eq!(clauses(&learned), ["s(A,B):-np(A,C),iv(C,B).", "s(A,B):-np(A,C),tv(C,D),np(D,B)."]);
}
