pos(ripe(a)).
neg(ripe(X)) :- sour(X).
