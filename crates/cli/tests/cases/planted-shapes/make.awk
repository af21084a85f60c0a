# awk -v shape=any -v rows=1000 -v noise=10 -v seed=1 -f make.awk
# Writes t.pl, in which `noise` percent of the labels are wrong, and clean.f and clean.n, which hold
# 1,000 other rows with their true labels. The shapes are `any` of three properties, three
# `classes`, and one `long` clause about a part.
function below(limit) {
    state = state * 48271 % 2147483647
    return int(state / 2147483647 * limit)
}
function fact(text) { print text "." > "t.pl" }
function label(atom, holds) {
    if (row < rows) fact((holds ? "pos" : "neg") "(" atom ")")
    else print atom "." > (holds ? "clean.f" : "clean.n")
}
function describe(name, at) {
    for (at = 0; at < 6; at++) {
        has[at] = below(2)
        if (has[at]) fact("f" at "(" name ")"); else if (shape == "classes") fact("n" at "(" name ")")
    }
}
BEGIN {
    state = 1000003 * seed + 12345
    fact(shape == "classes" ? ":- modeh(1,t(+e,#c))" : ":- modeh(1,t(+e))")
    fact(":- set(test_pos,'clean.f'), set(test_neg,'clean.n')")
    if (shape == "long") fact(":- modeb(*,part(+e,-p))")
    for (at = 0; at < 6; at++) {
        fact(":- modeb(1,f" at (shape == "long" ? "(+p))" : "(+e))"))
        if (shape == "classes") fact(":- modeb(1,n" at "(+e))")
    }
    for (row = 0; row < rows + 1000; row++) {
        name = "e" row; wrong = row < rows && below(100) < noise
        if (shape == "long") {
            holds = 0
            for (left = 4; left > 0; left--) {
                fact("part(" name ",p" row "_" left ")"); describe("p" row "_" left)
                if (has[0] && has[1] && has[2]) holds = 1
            }
            label("t(" name ")", holds != wrong)
            continue
        }
        describe(name)
        if (shape == "any") { label("t(" name ")", (has[0] || has[1] || has[2]) != wrong); continue }
        class = has[0] && has[1] ? 0 : has[2] ? 1 : 2
        if (wrong) class = (class + 1 + below(2)) % 3
        for (at = 0; at < 3; at++) label("t(" name ",c" at ")", at == class)
    }
}
