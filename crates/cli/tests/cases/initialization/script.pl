:- initialization(main, main).
main :- load(t), forall(red(X), format("~w ", [X])), induce, halt.
load(Stem) :- read_all(Stem).
