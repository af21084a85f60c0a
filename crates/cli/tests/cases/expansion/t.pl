:- modeh(1,ok(+t)).
:- modeb(1,small(+t)).
:- dynamic row/1.
term_expansion(item(X,Size,Label), [size(X,Size), Example]) :- assertz(row(X)), Example =.. [Label,ok(X)].
term_expansion(end_of_file, [rows(N), end_of_file]) :- findall(X, row(X), Xs), length(Xs, N).
goal_expansion(little(N), N < 3).
small(X) :- size(X,N), \+ \+ little(N).
item(a,1,pos).
item(b,2,pos).
item(c,5,neg).
