pos(E) :- member(E,[ripe(a),ripe(b)]).
neg(E) :- member(E,[ripe(x),ripe(z)]).
