% A supplier can help with an order if it has a depot, in a town that is not flooded, which stocks
% one of the order's parts. The join starts from a cross product, and looks at the order last.
%
%   ulearn speedup examples/speedup/join.pl --target can_supply/2 --same-order=false

can_supply(Order, Supplier) :-
    depot(Depot, Supplier, Town),
    part(Part, _Weight),
    \+ flooded(Town),
    stocks(Depot, Part),
    member(Part, Order).

% The tables are made while the file loads: 200 parts, and 60 depots that stock 10 parts each.
label(Prefix, Number, Name) :- atom_concat(Prefix, Number, Name).

:- forall(between(1, 200, N),
          ( label(part, N, Part), Weight is 1 + N mod 9, assertz(part(Part, Weight)) )).
:- forall(between(1, 60, N),
          ( label(depot, N, Depot),
            S is N mod 17, label(supplier, S, Supplier),
            T is N mod 11, label(town, T, Town),
            assertz(depot(Depot, Supplier, Town)) )).
:- forall(( between(1, 60, N), between(1, 10, K) ),
          ( label(depot, N, Depot), P is 1 + (N * 37 + K * K * 13) mod 210, label(part, P, Part),
            assertz(stocks(Depot, Part)) )).

flooded(town3).
flooded(town7).

pos(can_supply([part51, part7], _)).
pos(can_supply([part88, part150, part13], _)).
