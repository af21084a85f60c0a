% Control. A name that starts with $ is private to the library, and costs nothing, so it must
% never recurse on the user's data.
% '$call'(G) is call/1 with no step of its own. '$run'(G, Cut) runs part of a goal that '$call'
% has checked, in which ! cuts back to Cut; '$part'(G) does so with a cut of its own.

%! $and/3
'$and'(A, B, Cut) :- '$run'(A, Cut), '$run'(B, Cut).

%! $or/3
'$or'(A, B, Cut) :- ( '$run'(A, Cut) ; '$run'(B, Cut) ).

%! $if/3
'$if'(If, Then, Cut) :- ( '$part'(If) -> '$run'(Then, Cut) ).

%! $if/4
'$if'(If, Then, Else, Cut) :- ( '$part'(If) -> '$run'(Then, Cut) ; '$run'(Else, Cut) ).

%! $soft/3
'$soft'(If, Then, Cut) :- '$part'(If), '$run'(Then, Cut).

%! $soft/4
'$soft'(If, Then, Else, Cut) :- ( '$part'(If) *-> '$run'(Then, Cut) ; '$run'(Else, Cut) ).

%! $not/1
'$not'(G) :- \+ '$part'(G).

%! $once/1
'$once'(G) :- '$part'(G), !.

%! catch/3
% The machine finds the catcher and the recovery among this clause's arguments.
catch(G, _, _) :- '$barrier'(B), '$call'(G), '$exit_catch'(B).

%! :/2
_:G :- '$call'(G).

%! ^/2
_^G :- '$call'(G).

%! ignore/1
ignore(G) :- ( '$call'(G) -> true ; true ).

%! forall/2
forall(If, Then) :- \+ ( '$call'(If), \+ '$call'(Then) ).

%! findall/3
findall(T, G, L) :- '$list_or_partial'(L), '$findall'(T, G, L, []).

%! findall/4
findall(T, G, L, Tail) :- '$findall'(T, G, L, Tail).

%! $findall/4
'$findall'(T, G, L, Tail) :-
    '$open'(Bag), \+ ( '$call'(G), \+ '$keep'(Bag, T) ), '$close'(Bag, L, Tail).

%! bagof/3
bagof(T, G, L) :- '$list_or_partial'(L), '$free'(T, G, Goal, Free), '$bagof'(Free, T, Goal, L).

%! setof/3
setof(T, G, L) :-
    '$list_or_partial'(L), '$free'(T, G, Goal, Free), '$bagof'(Free, T, Goal, Bag), sort(Bag, L).

%! $bagof/4
'$bagof'([], T, G, L) :- !, '$findall'(T, G, Bag, []), '$nonempty'(Bag, L).
'$bagof'(Free, T, G, L) :-
    '$findall'(Free-T, G, Pairs, []), '$groups'(Pairs, Groups), member(Free-L, Groups).

%! $nonempty/2
'$nonempty'([X|Xs], [X|Xs]).

%! apply/2
apply(G, Extra) :- Goal =.. [call, G|Extra], '$call'(Goal).

%! time/1
time(G) :- '$call'(G).

%! call_with_time_limit/2
% No proof reads the clock, and the bound already ends every one.
call_with_time_limit(_, G) :- '$call'(G), !.

%! assertion/1
assertion(G) :- ( \+ '$call'(G) -> throw(error(assertion_failed(G), _)) ; true ).

%! dif/2
% There is no coroutining, so a question that cannot be settled yet is an error.
dif(X, Y) :- X \= Y, !.
dif(X, Y) :- X \== Y, throw(error(instantiation_error, dif(X, Y))).

%! phrase/2
phrase(Body, List) :- '$phrase'(Body, List, []).

%! phrase/3
phrase(Body, List, Rest) :- '$phrase'(Body, List, Rest).

%! $phrase/3
'$phrase'(Body, List, Rest) :- '$grammar'(Body, List, Rest, Goal), '$call'(Goal).

%! aggregate_all/3
aggregate_all(Spec, G, Result) :-
    nonvar(Spec), '$measure'(Spec, T), !, '$findall'(T, G, L, []), '$reduce'(Spec, L, Result).
aggregate_all(Spec, G, Result) :-
    '$measures'(Spec, Ts), '$findall'(Ts, G, Rows, []), '$reduce_all'(Spec, Rows, Result).

%! aggregate/3
aggregate(Spec, G, Result) :-
    nonvar(Spec), '$measure'(Spec, T), !, bagof(T, G, L), '$reduce'(Spec, L, Result).
aggregate(Spec, G, Result) :- '$measures'(Spec, Ts), bagof(Ts, G, Rows), '$reduce_all'(Spec, Rows, Result).

%! aggregate_all/4
aggregate_all(Spec, Key, G, Result) :-
    '$findall'(Key-Spec, G, Pairs, []), sort(Pairs, Set), aggregate_all(Spec, each_item_(_-Spec, Set), Result).

%! aggregate/4
aggregate(Spec, Key, G, Result) :-
    setof(Key-Spec, G, Set), aggregate_all(Spec, each_item_(_-Spec, Set), Result).

%! $measures/2
% A term whose arguments are each an aggregate, such as r(count, sum(X)).
'$measures'(Spec, Ts) :- compound(Spec), Spec =.. [_|Specs], measure_each_(Specs, Ts), !.
'$measures'(Spec, _) :- throw(error(domain_error(aggregate_spec, Spec), _)).

%! measure_each_/2
measure_each_([], []).
measure_each_([Spec|Specs], [T|Ts]) :- nonvar(Spec), '$measure'(Spec, T), !, measure_each_(Specs, Ts).

%! $reduce_all/3
'$reduce_all'(Spec, Rows, Result) :-
    Spec =.. [Name|Specs], reduce_each_(Specs, Rows, Values), Result =.. [Name|Values].

%! reduce_each_/3
reduce_each_([], _, []).
reduce_each_([Spec|Specs], Rows, [Value|Values]) :-
    first_column_(Rows, Column, Rest), '$reduce'(Spec, Column, Value), reduce_each_(Specs, Rest, Values).

%! first_column_/3
first_column_([], [], []).
first_column_([[X|Row]|Rows], [X|Xs], [Row|Rest]) :- first_column_(Rows, Xs, Rest).

%! $measure/2
'$measure'(count, 1).
'$measure'(sum(X), X).
'$measure'(max(X), X).
'$measure'(min(X), X).
'$measure'(max(X, W), X-W).
'$measure'(min(X, W), X-W).
'$measure'(bag(X), X).
'$measure'(set(X), X).

%! $reduce/3
'$reduce'(count, L, N) :- length(L, N).
'$reduce'(sum(_), L, Sum) :- sum_list(L, Sum).
'$reduce'(max(_), [X|Xs], M) :- ( atom(X) -> max_member(M, [X|Xs]) ; Y is X, max_list([Y|Xs], M) ).
'$reduce'(min(_), [X|Xs], M) :- ( atom(X) -> min_member(M, [X|Xs]) ; Y is X, min_list([Y|Xs], M) ).
'$reduce'(max(_, _), L, max(X, W)) :- sort(1, @>=, L, [X-W|_]).
'$reduce'(min(_, _), L, min(X, W)) :- sort(1, @=<, L, [X-W|_]).
'$reduce'(bag(_), L, L).
'$reduce'(set(_), L, Set) :- sort(L, Set).
