% A list is sorted if sorting it changes nothing, and it is sorted here by trying its permutations.
% The steps grow as the factorial of its length.
%
%   ulearn speedup examples/speedup/sorted.pl --target is_sorted/1 --exact=false

is_sorted(List) :- slow_sort(List, Sorted), Sorted = List.

slow_sort(List, Sorted) :- shuffled(List, Sorted), ascending(Sorted).

shuffled([], []).
shuffled(List, [First|Rest]) :- pick(First, List, Others), shuffled(Others, Rest).

pick(Item, [Item|Rest], Rest).
pick(Item, [Other|Rest], [Other|Others]) :- pick(Item, Rest, Others).

ascending([]).
ascending([_]).
ascending([A,B|Rest]) :- A =< B, ascending([B|Rest]).

pos(is_sorted([1,2,2,5])).
neg(is_sorted([3,1,2])).
