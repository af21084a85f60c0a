use ulearn_syntax::{
    DoubleQuotes, MAX_NESTING, OpKind, Operators, Reader, Term, WriteOptions, read_number,
    read_term,
};

use crate::term;

fn canonical(term: &Term) -> String {
    term.display(&WriteOptions { ignore_ops: true, ..WriteOptions::default() }).to_string()
}

/// Each clause in canonical form, or each error with its line and column.
fn outcomes(text: &str, mut reader: Reader) -> Vec<String> {
    let describe = |result: Result<ulearn_syntax::Read, ulearn_syntax::SyntaxError>| match result {
        Ok(read) => canonical(&read.term),
        Err(error) => {
            let place = error.span.position(text);
            format!("{}:{} {error}", place.line, place.column)
        }
    };
    std::iter::from_fn(|| reader.next(Operators::standard())).map(describe).collect()
}

#[test]
fn terms_read_as_in_swi_prolog() {
    for (text, expected) in [
        ("a:-b,c;d->e", ":-(a,;(','(b,c),->(d,e)))"),
        ("1-2-3", "-(-(1,2),3)"),
        ("2^3^4", "^(2,^(3,4))"),
        ("[- 1,-1,+1,a-1,a- -1,-(1),-a]", "[-(1),-1,+(1),-(a,1),-(a,-1),-(1),-(a)]"),
        ("- = -", "=(-,-)"),
        ("- - -", "-(-(-))"),
        ("dynamic mod/2", "dynamic(/(mod,2))"),
        ("table/2", "/(table,2)"),
        (r"\+ (a,b)", r"\+(','(a,b))"),
        ("f(a:-b,c|d)", "f(:-(a,b),'|'(c,d))"),
        ("[a,b|T]-T-_-_", "-(-(-([a,b|A],A),B),C)"),
        ("[ ](a)+{ }+{a,b}", "+(+([](a),{}),{}(','(a,b)))"),
        (r"[0'a,0''',0' ,0'\n,0xff,0b11,36'z,1_000,1 000]", "[97,39,32,10,255,3,35,1000,1000]"),
        ("[1e3,1.5E-7,1.0Inf,-9223372036854775808]", "[1000.0,1.5e-7,1.0Inf,-9223372036854775808]"),
        ("'a''\\x41\\\\101\\\\u00e9\\\r\nb\\c  c'", r"'a\'AAébc'"),
        ("f(\"a\"\"b\",`ab`)", r#"f("a\"b",[97,98])"#),
        ("été(Été, /* ü */ 日本) % ß", "été(A,'日本')"),
    ] {
        assert_eq!(canonical(&term(text)), expected, "{text}");
    }
}

#[test]
fn malformed_terms_are_refused() {
    let texts = r"a=b=c ~ a= \+b ~ f() ~ f(a ~ f (a) ~ X(a) ~ [a|b|c] ~ [a|b,c] ~ [a,] ~ p(1 2) ~ a.b ~ a. b ~ '\z' ~ 1e400 ~ 0xg ~ /* a ~ 'a ~ a '=' b ~ ) ~ ";
    for text in texts.split(" ~ ") {
        assert!(read_term(text, Operators::standard()).is_err(), "{text}");
    }
}

#[test]
fn every_error_of_a_file_is_reported_with_its_place() {
    let text = "a(1.\r\nok(1).\r\né(x y).\r\nb(it's).\r\nok('2').\r\nc(1)\r\nc(2).\r\nok(3).\r\nd";
    assert_eq!(
        outcomes(text, Reader::new(text)),
        [
            "1:4 expected `,` or `)`, found a full stop",
            "ok(1)",
            "3:5 expected `,` or `)`, found `y`",
            "4:5 this quote is not closed on its line",
            "ok('2')",
            "7:1 expected an operator or a full stop, found `c`; the line before may lack a full stop or a comma",
            "ok(3)",
            "9:2 expected an operator or a full stop, found the end of the text",
        ]
    );
}

#[test]
fn a_read_has_its_span_and_variable_names() {
    let text = "% first\np(X, _, Y, X).";
    let read = Reader::new(text).next(Operators::standard()).unwrap().unwrap();
    assert_eq!(&text[read.span.start..read.span.end], "p(X, _, Y, X).");
    assert_eq!(read.names, ["X".into(), "_".into(), "Y".into()]);
}

#[test]
fn options_give_progols_syntax() {
    let text = ":- set(i,2)?\np(\"ab\",?).";
    let mut reader = Reader::new(text);
    reader.set_question_ends(true);
    reader.set_double_quotes(DoubleQuotes::Codes);
    assert_eq!(outcomes(text, reader), [":-(set(i,2))", "p([97,98],?)"]);
}

#[test]
fn operators_can_be_added_and_removed() {
    let mut operators = Operators::default();
    operators.define(500, OpKind::Fy, "#").unwrap();
    operators.define(100, OpKind::Yf, "!").unwrap();
    operators.define(0, OpKind::Yfx, "mod").unwrap();
    assert_eq!(canonical(&read_term("#a! !", &operators).unwrap().term), "#(!(!(a)))");
    assert!(read_term("1 mod 2", &operators).is_err());
    assert!(operators.define(700, OpKind::Xfx, ",").is_err());
}

#[test]
fn numbers_are_read_whole_or_not_at_all() {
    assert_eq!(read_number(" -12"), Some(Term::Int(-12)));
    assert_eq!(read_number("+0.5"), Some(Term::Float(0.5)));
    for text in ["", "-", "1 ", "1a", "- 1", "1.", "1e999"] {
        assert_eq!(read_number(text), None, "{text}");
    }
}

#[test]
fn long_and_deep_terms_need_no_stack() {
    let nested = |depth| format!("{}a{}", "f(".repeat(depth), ",b)".repeat(depth));
    let chain = |link: &str| format!("{}a", link.repeat(200_000));
    let list = format!("[{}]", chain("a,"));
    for text in [nested(MAX_NESTING), list, chain("a,"), chain("a-"), chain("a^")] {
        assert!(term(&text).to_string() == text);
    }
    let error = read_term(&nested(MAX_NESTING + 1), Operators::standard()).err().unwrap();
    assert_eq!(error.message, "brackets are nested more than 100000 deep");
}
