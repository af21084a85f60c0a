% The other files here are as ulearn 0.1 wrote them. Users have files like them, so never edit one.

mother(ann, bea). mother(ann, bob). mother(bea, cat). mother(cat, dot). mother(eve, 'Zoë').
father(abe, bea). father(bob, col). father(bob, eve). father(col, dan).
parent(X, Y) :- mother(X, Y).
parent(X, Y) :- father(X, Y).

bird(N) :- N mod 2 =:= 0.
penguin(N) :- N mod 10 =:= 0.
rocket(N) :- N mod 70 =:= 0.

divides(D, N) :- member(D, [2, 3, 5, 7]), N mod D =:= 0.
