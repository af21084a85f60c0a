% Some of a goal's answers, or all of them in another order. A tally outlasts backtracking.

%! limit/2
limit(Most, G) :-
    (   Most == infinite -> '$call'(G)
    ;   Most > 0, '$tally'(T), '$call'(G), '$count'(T, N), ( N >= Most -> ! ; true )
    ).

%! offset/2
offset(Skipped, G) :- '$tally'(T), '$call'(G), '$count'(T, N), N > Skipped.

%! call_nth/2
call_nth(G, N) :- var(N), !, '$tally'(T), '$call'(G), '$count'(T, N).
call_nth(G, N) :- must_be(nonneg, N), N > 0, '$tally'(T), '$call'(G), '$count'(T, N), !.

%! distinct/1
distinct(G) :- '$tally'(T), '$call'(G), '$novel'(T, G).

%! distinct/2
distinct(Witness, G) :- '$tally'(T), '$call'(G), '$novel'(T, Witness).

%! order_by/2
order_by(Orders, G) :-
    term_variables(Orders-G, Vars), '$findall'(Vars, G, Rows, []),
    order_rows_(Orders, Vars, Rows, Sorted), member(Vars, Sorted).

%! order_rows_/4
% Sorting is stable, so the first order is applied last.
order_rows_([], _, Rows, Rows).
order_rows_([Order|Orders], Vars, Rows, Sorted) :-
    (   nonvar(Order), Order = asc(Key) -> Way = (@=<)
    ;   nonvar(Order), Order = desc(Key) -> Way = (@>=)
    ;   domain_error(order_specifier, Order)
    ),
    order_rows_(Orders, Vars, Rows, Earlier), '$findall'(Key-Vars, each_item_(Vars, Earlier), Pairs, []),
    sort(1, Way, Pairs, Ordered), pairs_values(Ordered, Sorted).

%! foreach/2
foreach(Generator, G) :-
    term_variables(Generator, Own), term_variables(Own-G, All), append(Own, Shared, All),
    '$findall'(Shared-G, Generator, Goals, []), call_sharing_(Goals, Shared).

%! call_sharing_/2
call_sharing_([], _).
call_sharing_([Shared-G|Goals], Shared) :- '$call'(G), call_sharing_(Goals, Shared).
