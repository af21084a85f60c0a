% The zebra puzzle: unification of partly bound structures, and much backtracking.
% A house is h(Colour, Owner, Pet, Drink, Tobacco).

among(X, [X|_]).
among(X, [_|Xs]) :- among(X, Xs).

left_of(X, Y, [X, Y|_]).
left_of(X, Y, [_|Xs]) :- left_of(X, Y, Xs).

beside(X, Y, Row) :- left_of(X, Y, Row).
beside(X, Y, Row) :- left_of(Y, X, Row).

zebra_owner(Owner) :-
    Row = [_, _, _, _, _],
    among(h(red, english, _, _, _), Row),
    among(h(_, spanish, dog, _, _), Row),
    among(h(green, _, _, coffee, _), Row),
    among(h(_, ukrainian, _, tea, _), Row),
    left_of(h(ivory, _, _, _, _), h(green, _, _, _, _), Row),
    among(h(_, _, snails, _, old_gold), Row),
    among(h(yellow, _, _, _, kools), Row),
    Row = [h(_, norwegian, _, _, _), _, h(_, _, _, milk, _), _, _],
    beside(h(_, _, _, _, chesterfield), h(_, _, fox, _, _), Row),
    beside(h(_, _, _, _, kools), h(_, _, horse, _, _), Row),
    among(h(_, _, _, juice, lucky_strike), Row),
    among(h(_, japanese, _, _, parliament), Row),
    beside(h(_, norwegian, _, _, _), h(blue, _, _, _, _), Row),
    among(h(_, Owner, zebra, _, _), Row).

bench :- forall(between(1, 280, _), findall(Owner, zebra_owner(Owner), [japanese])).
