:- use_module(weights).
:- use_module(meta).
limit(7).
all(Xs) :- each(Xs).
