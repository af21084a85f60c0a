:- modeh(1, t(+e)). :- modeb(1, id(+e, #i)).
id(a, 1). id(b, 2). id(c, 3). id(d, 4). id(e, 5). id(f, 6).
example(t(a), 1, 1). example(t(b), 1, 1). example(t(c), -1, 1).
example(t(a), 1, 2). example(t(d), 1, 2). example(t(e), -1, 2).
