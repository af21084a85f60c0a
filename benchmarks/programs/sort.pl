% Quicksort of pseudo-random integers: comparisons under if-then-else, and difference lists.

numbers(0, _, []) :- !.
numbers(N, Seed, [X|Xs]) :- X is (Seed * 75 + 74) mod 65537, M is N - 1, numbers(M, X, Xs).

quicksort([], Sorted, Sorted).
quicksort([Pivot|Xs], Sorted, Rest) :-
    split(Xs, Pivot, Low, High),
    quicksort(Low, Sorted, [Pivot|Middle]),
    quicksort(High, Middle, Rest).

split([], _, [], []).
split([X|Xs], Pivot, Low, High) :-
    (   X =< Pivot
    ->  Low = [X|Lows], split(Xs, Pivot, Lows, High)
    ;   High = [X|Highs], split(Xs, Pivot, Low, Highs)
    ).

bench :-
    numbers(1000, 1, Numbers),
    msort(Numbers, Sorted),
    forall(between(1, 1200, _), (quicksort(Numbers, Result, []), Result == Sorted)).
