% The part of the load phase that runs inside a directive's proof. A proof cannot change the
% program that it runs on, so it leaves '$request' facts, which the loader carries out afterwards.
% Tasks may redefine any list predicate, so none is used here.

'$declare'(Goal) :- assertz('$request'(Goal)), '$note'(Goal).

'$note'(Goal) :- '$loader'(Goal), !, ( '$due' -> true ; assertz('$due') ).
'$note'(Goal) :- functor(Goal, halt, _), !, throw('$halt').
'$note'(aleph_set(Name, Value)) :- !, '$note'(set(Name, Value)).
'$note'(set(Name, Value)) :- !, retractall('$set'(Name, _)), assertz('$set'(Name, Value)).
'$note'(_).

% Runs goals in turn. Once a file is due to be read, those that remain are handed back, to be run
% on the program that results. A loop that is driven by failure must keep its choices, so it goes on.
'$steps'([]).
'$steps'([Goal|Goals]) :-
    (   '$due', \+ ( '$among'(Later, [Goal|Goals]), '$fails'(Later) )
    ->  assertz('$request'('$steps'([Goal|Goals])))
    ;   var(Goal) -> call(Goal)
    ;   '$step'(Goal, Goals)
    ).

'$fails'(Goal) :-
    nonvar(Goal), ( Goal = (_, Last) -> '$fails'(Last) ; Goal == fail -> true ; Goal == false ).

'$step'((First, Second), Goals) :- !, '$steps'([First, Second|Goals]).
'$step'((Left ; Else), Goals) :- nonvar(Left), Left = (If -> Then), !,
    ( call(If) -> '$steps'([Then|Goals]) ; '$steps'([Else|Goals]) ).
'$step'((If -> Then), Goals) :- !, ( call(If) -> '$steps'([Then|Goals]) ).
'$step'(forall(Each, Action), Goals) :- '$loads'(Action), !,
    findall(Action, Each, All, Goals), '$steps'(All).
'$step'(Goal, Goals) :- '$unfolds'(Goal), !, clause(Goal, Body), '$steps'([Body|Goals]).
'$step'(catch(Load, _, Recovery), Goals) :-
    nonvar(Load), '$loader'(Load), arg(1, Load, File), atom(File), \+ exists_source(File), !,
    '$steps'([Recovery|Goals]).
'$step'(Goal, Goals) :- '$whole'(Goal), '$steps'(Goals).

% Runs a goal in one piece. If it loads a file, the loader checks that nothing in it needed that.
'$whole'(Goal) :- '$due', !, assertz('$late'(('$loaded', Goal))), call(Goal).
'$whole'(Goal) :- retractall('$late'(_)), assertz('$late'(Goal)), call(Goal).

'$loads'(Goal) :-
    nonvar(Goal),
    ( Goal = (A, B) -> ( '$loads'(A) ; '$loads'(B) ) ; '$loader'(Goal) ; '$unfolds'(Goal) ).

'$among'(X, [Y|Ys]) :- X = Y ; '$among'(X, Ys).

% What only the loader knows. A new question ends the proof, which is run again with the answers.
'$ask'(Question, Answer) :-
    (   '$answers'(Known, Answers), Known =@= Question
    ->  '$among'(Answer, Answers)
    ;   assertz('$asked'(Question)), throw('$asked')
    ).

setting(Name, Value) :- '$set'(Name, Value).
setting(Name, Value) :- '$ask'(setting(_, _), setting(Name, Value)), \+ '$set'(Name, _).

aleph_setting(Name, Value) :- setting(Name, Value).

open(_, Mode, _) :- Mode == read, '$declare'(see(_)).
open(File, Mode, Stream, _) :- open(File, Mode, Stream).

% Requests the clauses that a term stands for. Each hook is the name of a predicate.
'$expand'(Term, [], GoalHooks) :-
    '$expand_clause'(Term, GoalHooks, Clause), assertz('$request'('$clause'(Clause))).
'$expand'(Term, [Hook|Hooks], GoalHooks) :-
    (   call(Hook, Term, Result) -> ( is_list(Result) -> Terms = Result ; Terms = [Result] )
    ;   Terms = [Term]
    ),
    \+ ( '$among'(Next, Terms), \+ '$expand'(Next, Hooks, GoalHooks) ).

'$expand_clause'(Term, Hooks, Term) :- ( var(Term) ; Hooks == [] ), !.
'$expand_clause'((Head :- Body), Hooks, (Head :- New)) :- !, '$expand_goal'(Body, Hooks, [], New).
'$expand_clause'((Head => Body), Hooks, (Head => New)) :- !, '$expand_goal'(Body, Hooks, [], New).
'$expand_clause'((:- Body), Hooks, (:- New)) :- !, '$expand_goal'(Body, Hooks, [], New).
'$expand_clause'(Term, _, Term).

'$expand_goal'(Goal, _, _, Goal) :- \+ callable(Goal), !.
'$expand_goal'(Goal, Hooks, Done, New) :-
    \+ ( '$among'(Earlier, Done), Earlier == Goal ),
    '$among'(Hook, Hooks), call(Hook, Goal, Next), !,
    '$expand_goal'(Next, Hooks, [Goal|Done], New).
'$expand_goal'(Goal, Hooks, Done, New) :-
    functor(Goal, Name, Arity), '$subgoals'(Name, Arity, Places), !,
    Goal =.. [Name|Args], '$expand_args'(Args, 0, Places, Hooks, Done, News), New =.. [Name|News].
'$expand_goal'(Goal, _, _, Goal).

'$expand_args'([], _, _, _, _, []).
'$expand_args'([Arg|Args], At, Places, Hooks, Done, [New|News]) :-
    ( '$among'(At, Places) -> '$expand_goal'(Arg, Hooks, Done, New) ; New = Arg ),
    Next is At + 1, '$expand_args'(Args, Next, Places, Hooks, Done, News).
