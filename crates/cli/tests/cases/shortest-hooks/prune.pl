prune((_ :- Body)) :- uses(Body, small(_)).
uses((First, Rest), Goal) :- !, ( uses(First, Goal) ; uses(Rest, Goal) ).
uses(Goal, Goal).
