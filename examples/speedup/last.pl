% The last element of a list, by way of naive reverse. The steps grow as the square of its length.
%
%   ulearn speedup examples/speedup/last.pl --target last_of/2 --exact=false

last_of(List, Last) :- naive_reverse(List, [Last|_]).

naive_reverse([], []).
naive_reverse([Head|Tail], Reversed) :-
    naive_reverse(Tail, Front),
    join(Front, [Head], Reversed).

join([], List, List).
join([Head|Tail], List, [Head|Joined]) :- join(Tail, List, Joined).

pos(last_of([a,b,c], _)).
pos(last_of([d,a,d,e,b], _)).
neg(last_of([], _)).
