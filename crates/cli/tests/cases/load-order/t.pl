:- dynamic part/1, seen/1.
:- retractall(part(_)), forall(member(F,[a,b]), (consult(F), part(F), assertz(seen(F)))).
