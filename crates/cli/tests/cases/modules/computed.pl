:- module(computed,[go/1]).
:- use_module(weights).
limit(1).
go(X) :- G =.. [limit,X], call(G).
