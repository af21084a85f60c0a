# awk -v rows=48000 -f make.awk > t.pl: 6 numeric and 8 nominal columns, with a tenth of the labels wrong.
function below(limit) {
    state = state * 48271 % 2147483647
    return int(state / 2147483647 * limit)
}
BEGIN {
    state = 12345; split("70 30000 16 120 100 95", ranges)
    print ":- modeh(1,y(+row))."
    for (n = 0; n < 6; n++)
        printf ":- modeb(1,n%d(+row,-n%d)). :- modeb(1,+n%d >= #n%d). :- modeb(1,+n%d =< #n%d).\n", n, n, n, n, n, n
    for (c = 0; c < 8; c++) printf ":- modeb(1,c%d(+row,#c%d)).\n", c, c
    for (row = 0; row < rows; row++) {
        for (n = 0; n < 6; n++) printf "n%d(r%d,%d).\n", n, row, (number[n] = below(ranges[n + 1]))
        for (c = 0; c < 8; c++) printf "c%d(r%d,v%d).\n", c, row, (code[c] = below(8))
        printf "%s(y(r%d)).\n", (number[0] > 35 && code[0] < 4) != (below(10) == 0) ? "pos" : "neg", row
    }
}
