% swipl run_aleph.pl -- ALEPH TRAIN TEST
%
% Has Aleph learn from the stem TRAIN, and prints as its last line a JSON object that says how the
% rules do on TEST.f and TEST.n. Positives that Aleph merely repeats as facts are not rules.

:- module(run_aleph, []).
% Aleph defines predicates in `user` that would otherwise hide the library's.
:- set_module(base(system)).
:- initialization(main, main).

main :-
    current_prolog_flag(argv, [Aleph, Train, Test]),
    load_files(user:Aleph, []),
    user:read_all(Train),
    user:set(verbosity, 0),
    user:induce,
    learned_rules(Train, Rules),
    split(Test, f, Rules, TP, FN),
    split(Test, n, Rules, FP, TN),
    format('~n{"tp":~d,"fn":~d,"tn":~d,"fp":~d}~n', [TP, FN, TN, FP]).

learned_rules(Train, Rules) :-
    tmp_file(rules, File),
    user:write_rules(File),
    read_file_to_terms(File, Clauses, [module(user)]),
    examples(Train, f, Positives),
    exclude(memorised(Positives), Clauses, Rules).

memorised(Positives, Clause) :-
    ground(Clause),
    memberchk(Clause, Positives).

examples(Stem, Extension, Examples) :-
    atomic_list_concat([Stem, Extension], '.', File),
    read_file_to_terms(File, Examples, [module(user)]).

split(Stem, Extension, Rules, CoveredCount, OtherCount) :-
    examples(Stem, Extension, Examples),
    partition(covered(Rules), Examples, Covered, Others),
    length(Covered, CoveredCount),
    length(Others, OtherCount).

covered(Rules, Example) :-
    \+ \+ ( member(Rule, Rules), fires(Rule, Example) ).

fires(Example, Example).
fires((Example :- Body), Example) :-
    catch(user:Body, error(_, _), fail).
