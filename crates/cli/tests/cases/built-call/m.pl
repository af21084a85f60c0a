:- module(m,[c/1]).
c(X) :- atom_concat(li,m,P), G =.. [P,X], call(G).
lim(10).
