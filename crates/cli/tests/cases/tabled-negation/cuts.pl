:- table lost/1, late/1, branch/1, near/2.
move(a, b). move(b, a). move(b, c).
lost(X) :- move(X, Y), verdict(Y, Verdict), Verdict == yes.
verdict(Y, no) :- lost(Y), !.
verdict(_, yes).
late(X) :- move(X, Y), no(late(Y)).
no(Goal) :- Goal, !, 1 = 2.
no(_).
branch(X) :- move(X, Y), either(Y, Verdict), Verdict == yes.
either(Y, Verdict) :- ( branch(Y), Verdict = no, ! ; Verdict = yes ).
near(X, Y) :- nonvar(X), !, ( near(X, Z), move(Z, Y) ; move(X, Y) ).
near(none, none).
