false :- hypothesis(_, Body, _), \+ uses(Body, round(_)).
uses((First, Rest), Goal) :- !, ( uses(First, Goal) ; uses(Rest, Goal) ).
uses(Goal, Goal).
