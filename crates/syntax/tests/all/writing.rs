use ulearn_syntax::{Clause, Predicate, WriteOptions};

use crate::term;

#[test]
fn terms_are_written_with_the_fewest_brackets_and_spaces() {
    let texts = r#"a:-b,c ~ 1-(2-3) ~ a- -1 ~ - 1 ~ - -a ~ (-)-(-) ~ \+ (a,b) ~ f((a,b),-) ~ A is B mod 2 ~ [a|A] ~ 'a b'('\n',"\"",[]) ~ 1.0e+100 ~ {a,b} ~ '.' ~ ''"#;
    for text in texts.split(" ~ ") {
        assert_eq!(term(text).to_string(), text);
    }
}

#[test]
fn options_choose_quotes_and_names() {
    let names = ["Who".into()];
    let options =
        WriteOptions { quoted: false, number_vars: true, names: &names, ..WriteOptions::default() };
    let written = term("f('a b',\"c\",X,Y,'$VAR'(27))").display(&options).to_string();
    assert_eq!(written, "f(a b,c,Who,_G1,B1)");
}

#[test]
fn clauses_are_written_on_one_line_or_laid_out() {
    let clause = Clause::from_term(&term(r"p(X,U) :- q(X,Y), \+r(Y), (Y=1;Y>2), Y = #")).unwrap();
    assert_eq!(clause.to_string(), r"p(A,B) :- q(A,C), \+ r(C), (C = 1 ; C > 2), C = # .");
    let laid_out = "p(A,_) :-\n    q(A,B),\n    \\+ r(B),\n    (B = 1 ; B > 2),\n    B = # .";
    assert_eq!(clause.pretty().to_string(), laid_out);
    assert_eq!(format!("{:6}|", Predicate::new("=", 2)), "(=)/2 |");
}
