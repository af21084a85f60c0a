% Control. A name that starts with $ is private to the library, and costs nothing.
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
'$findall'(T, G, L, Tail) :- '$open'(Bag), \+ ( '$call'(G), '$keep'(Bag, T) ), '$close'(Bag, L, Tail).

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
