:- assertz(price(free, 0)), asserta(offer(40)).
:- forall(between(100, 3000, N), asserta(item(N))).
