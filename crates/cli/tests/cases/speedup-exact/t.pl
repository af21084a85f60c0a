:- dynamic item/1, priced/1, offer/1, price/2.
:- forall(between(1, 60, N), (assertz(item(N)), assertz(priced(N)), assertz(price(N, N)))).
offer(3). offer(50).
deal(X) :- item(X), priced(X), offer(X).
sold(X) :- item(Y), item(X), X = Y, priced(X), price(X,P), 100/P > 40.
pair(X, Y) :- item(X), item(Y), offer(X).
known(X) :- item(Y), item(Z), price(X, Y), price(Y, Z).
