:- set(my_threshold,3).
limit(X) :- setting(my_threshold,X).
:- set(i,4), setting(i,I), assertz(seen(I)).
