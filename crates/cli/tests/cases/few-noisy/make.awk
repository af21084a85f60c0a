# 48 rows that are positive above a threshold, with every fifth label wrong.
BEGIN {
    print ":- modeh(1,t(+e)). :- modeb(1,v(+e,-n)). :- modeb(1,+n >= #n). :- modeb(1,+n =< #n)."
    for (row = 0; row < 48; row++)
        print "v(e" row "," row "). " ((row >= 24) != (wrong && row % 5 == 2) ? "pos" : "neg") "(t(e" row "))."
}
