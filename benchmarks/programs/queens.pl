% Every way to place nine queens: backtracking, with arithmetic tests.

queens(N, Queens) :- numlist(1, N, Rows), place(Rows, [], Queens).

place([], Queens, Queens).
place(Free, Placed, Queens) :-
    pick(Row, Free, Rest),
    safe(Placed, Row, 1),
    place(Rest, [Row|Placed], Queens).

pick(X, [X|Xs], Xs).
pick(X, [Y|Xs], [Y|Ys]) :- pick(X, Xs, Ys).

safe([], _, _).
safe([Other|Others], Row, Distance) :-
    Row =\= Other + Distance,
    Row =\= Other - Distance,
    Further is Distance + 1,
    safe(Others, Row, Further).

bench :- forall(between(1, 80, _), (findall(Q, queens(9, Q), All), length(All, 352))).
