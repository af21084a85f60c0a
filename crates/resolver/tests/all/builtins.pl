% Goal => Result. The result lists the value of X in each answer, or is the error raised.

% Control
catch((member(Y, [1,2]), throw(got(Y))), got(X), true) => [1].
catch(catch(throw(a), b, X = inner), a, X = outer) => [outer].
catch(member(X, [1,2]), _, true) => [1, 2].
catch(member(_, [1,2]), _, X = wrong), throw(after) => thrown(after).
G = (member(X, [1,2,3]), !), G => [1].
G = !, member(X, [1,2]), call(G) => [1, 2].
call((member(X, [1,2]), G = !, G)) => [1, 2].
call((fail, 1)) => error(type_error(callable, (fail, 1))).
call(',', X = 1, true) => [1].
call(lists:append([a]), [b], X) => [[a, b]].
( member(X, [1,2]) *-> true ; X = 3 ) => [1, 2].
forall(member(Y, [1,2]), Y > 0), ignore(fail) => [yes].
apply(append([a]), [[b], X]) => [[a, b]].

% Solutions
findall(Y-Z, member(Y, [1,Z]), X) => [[1-_1, _2-_2]].
findall(Y, member(Y, [1,2]), X, [end]) => [[1, 2, end]].
bagof(V, member(K-V, [b-1, a-2, b-3]), L), X = K-L => [a-[2], b-[1, 3]].
setof(V, K^member(K-V, [b-3, a-2, b-3]), X) => [[2, 3]].
setof(K-L, bagof(V, member(K-V, [b-1, a-2, b-3]), L), X) => [[a-[2], b-[1, 3]]].
member(S, [count, sum(Y), max(Y), min(Y+1), bag(Y), set(Y), max(Y, w(Y))]), aggregate_all(S, member(Y, [3,1,3]), X)
    => [3, 7, 3, 2, [3, 1, 3], [1, 3], max(3, w(3))].
member(S, [count, sum(Y), max(Y)]), aggregate_all(S, member(Y, []), X) => [0, 0].
aggregate(count, V^member(K-V, [a-1, b-2, a-3]), N), X = K-N => [a-2, b-1].

% Arithmetic
member(E, [7/2, 6/2, -7//2, -7 mod 2, 7 mod -2, -7 rem 2, -7 div 2, 2** -1, 2**3, 2^100, 2**0.5]), X is E
    => [3.5, 3, -3, 1, -1, -1, -4, 0.5, 8, 1267650600228229401496703205376, 1.4142135623730951].
member(E, [max(1, 2.0), min(1, 2.0), abs(-3), sign(-2.5), gcd(12, 18), msb(1000), \ 5, 5 xor 3]), X is E
    => [2.0, 1, 3, -1.0, 6, 9, -6, 6].
member(E, [round(2.5), integer(-2.5), truncate(1.0e20), ceiling(0.1), floor(-0.1), float(3)]), X is E
    => [3, -3, 100000000000000000000, 1, -1, 3.0].
member(E, [1 << 70, -5 >> 1, (1 << 70) >> 68, 9223372036854775807 + 1, 1152921504606846975 + 1]), X is E
    => [1180591620717411303424, -3, 4, 9223372036854775808, 1152921504606846976].
member(E, [sqrt(4), exp(0), log(1), atan2(0, 1), cos(pi), 1.0e200 * 2, "a", [0'a]]), X is E
    => [2.0, 1.0, 0.0, 0.0, -1.0, 2.0e200, 97, 97].
member(E, [1/0, 0/0, 1/0.0, 1 mod 0, 1.0e308 * 10, sqrt(-1), log(0), 2^ -1, 1.5 // 2, foo + 1, _ + 1]), catch(_ is E, error(X, _), true)
    => [evaluation_error(zero_divisor), evaluation_error(zero_divisor), evaluation_error(zero_divisor), evaluation_error(zero_divisor), evaluation_error(float_overflow), evaluation_error(undefined), evaluation_error(float_overflow), _1, type_error(integer, 1.5), type_error(evaluable, foo/0), instantiation_error].
1 =:= 1.0, 1 \== 1.0, 2^70 > 1.0e10, 1 =\= 2 => [yes].
succ(X, 4) ; succ(3, X) ; succ(X, 0) ; plus(1, X, 3) ; plus(X, 1, 3) => [3, 4, 2, 2].
between(1, 3, X) ; between(3, 1, X) ; between(1, inf, X), X > 1, ! => [1, 2, 3, 2].

% Terms
functor(X, f, 2) ; functor(X, a, 0) ; functor([a], _, X) => [f(_1, _2), a, 2].
arg(N, f(a, b), A), X = N-A => [1-a, 2-b].
f(a, _) =.. X ; X =.. [g, 1] ; X =.. [1] => [[f, a, _1], g(1), 1].
copy_term(f(A, B, A), X), A = 1, B = 2 => [f(_1, _2, _1)].
term_variables(f(A, g(B, A)), X) => [[_1, _2]].
X = f(_, Y, Y), numbervars(X, 0, 2) => [f('$VAR'(0), '$VAR'(1), '$VAR'(1))].
f(A, B) =@= f(B, A), f(A, A) \=@= f(A, B), subsumes_term(f(_), f(a)), \+ subsumes_term(f(A, A), f(A, B))
    => [yes].
unify_with_occurs_check(X, f(X)) ; unify_with_occurs_check(f(X, Y), f(Y, 1)) => [1].
msort([f(a), b, 2, 1.0, 1, g(a, b), a_long_atom, aa, [x], 100000000000000000000], X)
    => [[1.0, 1, 2, 100000000000000000000, a_long_atom, aa, b, f(a), [x], g(a, b)]].
msort([b, "a", "c", 1, f(x)], X) => [[1, "a", "c", b, f(x)]].
compare(X, 1, 1.0) ; compare(X, f(b), g(a)) ; compare(X, _, a) => [>, <, <].
dif(a, b), \+ dif(a, a) => [yes].

% Text
atom_codes(X, "12") ; atom_chars(12, X) ; name(X, `12`) ; name(X, `a1`) ; name(d1, X)
    => ['12', ['1', '2'], [world, 49, 50], [97, 98, 49, 50], [world, 97, 49], [97, 98, 97, 49]].
atom_length('héllo wörld', X) ; char_code(X, 233) ; upcase_atom('é a', X) => [11, é, 'É A'].
member(A, ['0x1A', '1e3', ' 1', a, '-2']), atom_number(A, X) => [26, 1000.0, -2].
number_codes(X, " 12") ; number_string(X, "1.5") ; atom_string(42, X) ; atom_string(X, "42")
    => [12, 1.5, "42", '42'].
atom_concat(A, B, ab), X = A+B => [''+ab, a+b, ab+''].
atom_concat(X, b, ab) ; atom_concat(a, 1, X) ; string_concat("a", X, ab) => [a, a1, "b"].
sub_atom(abc, B, L, A, S), X = B-L-A-S
    => [0-0-3-'', 0-1-2-a, 0-2-1-ab, 0-3-0-abc, 1-0-2-'', 1-1-1-b, 1-2-0-bc, 2-0-1-'', 2-1-0-c, 3-0-0-''].
sub_atom('éabab', X, _, _, ab) ; sub_atom(abc, _, 1, 0, X) ; sub_atom(abc, _, _, 1, X) ; sub_string("abc", 1, _, _, X)
    => [1, 3, c, ab, b, '', "", "b", "bc"].
atomic_list_concat([a, 1, "s"], X) ; atomic_list_concat([a, b], ', ', X) ; atomic_list_concat(X, ',', 'a,,b')
    => [a1s, 'a, b', [a, '', b]].
split_string("/a/ b //", "/", " ", X) ; split_string("  a b ", "", " ", X)
    => [["", "a", "b", "", ""], ["a b"]].
term_to_atom(X, 'f(A, B, A)') ; term_to_atom(f('A', 1+2), X) ; atom_to_term('p(Y)', _, X)
    => [f(_1, _2, _1), 'f(\'A\',1+2)', ['Y'=_3]].
char_type('7', digit(X)) ; char_type(a, lower(X)) ; char_type('A', upper(X)) ; code_type(0'a, alpha), X = yes
    => [7, 'A', a, yes].
char_type(a, to_lower(X)) ; char_type('A', to_lower(X)) ; char_type(a, to_upper(X)) ; char_type('A', to_upper(X))
    => ['A', 'A', a, a].
string_code(1, "ab", X) ; normalize_space(atom(X), "  a   b ") ; string_length(abc, X)
    => [97, 'a b', 3].

% Output
format(atom(X), "~w ~q ~a ~s ~c~~~n", ['A', 'A', 'A', `ab`, 0'c]) => ['A \'A\' A ab c~\n'].
format(atom(X), "~d ~2d ~D ~2f ~0f ~e ~g ~8r ~16R", [5, 314, 1234567, 3.14159, 3, 1.5, 0.5, 8, 255])
    => ['5 3.14 1,234,567 3.14 3 1.500000e+00 0.5 10 FF'].
format(atom(X), "~w~t~6|~w~t~4+~w", [ab, c, d]) ; format(atom(X), "~t~w~6|", [ab]) ; format(atom(X), "~`-t~w~`-t~*|", [a, 6])
    => ['ab    c   d', '    ab', '--a---'].
with_output_to(string(X), (print('A'+[1]), tab(2), write_canonical(1+2), put_char(c), nl))
    => ["'A'+[1]  +(1,2)c\n"].
catch(with_output_to(string(_), (write(a), throw(x))), x, true), with_output_to(atom(X), write(b))
    => [b].

% Lists
append(A, B, [1]), X = A-B => [[]-[1], [1]-[]].
length(X, 2) ; length([a|_], X), ! => [[_1, _2], 1].
reverse(X, [1,2]) ; last([1,2], X) ; flatten([a, [[], [b]], c], X) ; append([[1], [2]], X)
    => [[2, 1], 2, [a, b, c], [1, 2]].
nth0(1, [a,b], X) ; nth1(1, [a,b], X) ; nth1(X, [a,b,a], a) ; nth1(0, [a], X) ; nth0(1, X, new, [a,b])
    => [b, a, 1, 3, [a, new, b]].
select(b, [a,b,b], X) ; selectchk(b, [a,b,b], X) ; select(a, [a,b], z, X) ; delete([a,b,a], a, X)
    => [[a, b], [a, b], [a, b], [z, b], [b]].
permutation([1,2,3], X) => [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]].
sum_list([1,2.5], X) ; max_list([1,3], X) ; min_list([1,3], X) ; numlist(1, 3, X) ; max_member(X, [a,f(x),1]) ; min_member(X, [a,1])
    => [3.5, 3, 1, [1, 2, 3], f(x), 1].
nextto(1, X, [1,2,1,3]) ; clumped([a,a,b], X) ; list_to_set([b,a,b,1,1.0], X)
    => [2, 3, [a-2, b-1], [b, a, 1, 1.0]].
subtract([1,2,3], [2], X) ; intersection([1,2,3], [3,1], X) ; union([1,2], [2,3], X) ; subset([1], [2,1]), is_set([a,b]), X = yes
    => [[1, 3], [1, 3], [1, 2, 3], yes].
sort([c,a,c], X) ; sort(0, @>=, [1,3,1], X) ; sort(1, @<, [f(2,a), f(1,b), f(2,c)], X) ; keysort([b-1, a-2, b-0], X)
    => [[a, c], [3, 1, 1], [f(1, b), f(2, a)], [a-2, b-1, b-0]].
predsort(compare, [c,a,b,a], X) => [[a, b, c]].
ord_union([a,c], [b,c], X) ; ord_subtract([a,b,c], [b], X) ; ord_intersection([a,b], [b,c], X) ; ord_symdiff([a,b], [b,c], X)
    => [[a, b, c], [a, c], [b], [a, c]].
ord_add_element([a,c], b, X) ; ord_del_element([a,c], a, X) ; ord_memberchk(c, [a,c]), ord_subset([a], [a,b]), ord_disjoint([a], [b]), X = yes
    => [[a, b, c], [c], yes].
pairs_keys_values(X, [a], [1]) ; transpose_pairs([a-2, b-1], X) ; group_pairs_by_key([a-1, a-2, b-3], X) ; map_list_to_pairs(atom_length, [ab], X)
    => [[a-1], [1-b, 2-a], [a-[1, 2], b-[3]], [2-ab]].
maplist(succ, [1,2], X) ; foldl(plus, [1,2], 0, X) ; include(integer, [1,a], X) ; exclude(integer, [1,a], X) ; partition(integer, [1,a], _, X)
    => [[2, 3], 3, [1], [a], [a]].
maplist([A, B]>>(B is 2*A), [1,2], X) ; convlist([C, C]>>atom(C), [1,a], X)
    => [[2, 4], [a]].

% Grammars
phrase(greeting, X) => [[hello, world], [hello, 97, 98]].
phrase(digits(D), [1,2,a], R), X = D-R => [[1, 2]-[a]].
phrase(peek(A), [z], R), X = A-R => [z-[z]].
member(X, [[a,b], [a], [c], [world]]), phrase(either, X) => [[a, b], [world]].
phrase(([a], ([b] ; [])), X) => [[a, b], [a]].

% The database
assertz(t1(1)), asserta(t1(0)), assertz((t1(Y) :- Y = 2 ; Y = 3)), t1(X) => [0, 1, 2, 3].
assertz((t2(Y) :- Y, b)), clause(t2(A), B), X = A-B => [_1-(call(_1), b)].
assertz(t3(1)), assertz(t3(2)), retract(t3(X)), assertz(t3(3)) => [1, 2].
retractall(t4(_)), \+ t4(_), assertz(t4(a)), current_predicate(t4/X), predicate_property(t4(_), dynamic)
    => [1].
recordz(k1, a), recorda(k1, b, R), recordz(k1, c), erase(R), recorded(k1, X) => [a, c].
nb_setval(v, f(1)), nb_getval(v, X) ; flag(c, _, 5), flag(c, X, X+1) ; gensym(fresh, X)
    => [f(1), 5, fresh1].
op(200, xfy, @@), term_to_atom(X, 'a@@b') ; current_op(X, yfx, +) => [@@(a, b), 500].

% Texts and numbers.
member(S, ["a  b", "a,  ,b", " a , b"]), split_string(S, ", ", " ", X)
    => [["a", "b"], ["a", "", "", "b"], ["a", "", "", "b"]].
member(S, ["a, ,b", "a , b", "a,, ,b"]), split_string(S, ",", ", ", X) => [["a", "b"], ["a", "b"], ["a", "b"]].
member(X, [a, '1', '_']), char_type(X, alpha) => [a].
char_type(X, to_lower(a)) ; char_type(X, to_upper(a)) ; char_type(a, to_lower(X)) => [a, 'A', 'A'].
X is max(3, 3.0) ; X is min(1.0, 1) ; X is max(0, -0.0) ; X is max(nan, 1) => [3.0, 1.0, 0, 1].
catch(sub_atom(abc, -2, _, _, _), error(X, _), true) => [domain_error(not_less_than_zero, -2)].
catch(current_op(1201, _, _), error(X, _), true) => [domain_error(operator_priority, 1201)].
divmod(-7, 2, Q, R), X = Q-R ; atomics_to_string([a, 1], X) => [-4-1, "a1"].
set_prolog_flag(verbose, silent), current_prolog_flag(verbose, X), current_prolog_flag(bounded, false) => [silent].
dynamic(t5/1), current_predicate(t5/X) => [1].

% Some of the answers.
limit(2, between(1, inf, X)) ; limit(0, X = 0) ; offset(2, member(X, [a, b, c])) => [1, 2, c].
limit(2, (member(A, [a, b]), limit(1, member(B, [1, 2])))), X = A-B => [a-1, b-1].
call_nth(member(_, [a, b]), X) ; call_nth(member(X, [a, b, c]), 2) => [1, 2, b].
distinct(A, member(A-X, [1-a, 1-b, 2-c])) ; distinct(member(X, [d, d])) => [a, c, d].
order_by([desc(A), asc(X)], member(A-X, [1-b, 2-c, 1-a])) => [c, a, b].
member(X, [2, 3]), foreach(member(A, [1, 2]), A < X) => [3].
aggregate_all(r(count, sum(A), bag(A)), member(A, [1, 2]), X) => [r(2, 3, [1, 2])].
aggregate_all(count, A, member(A-_, [1-a, 1-b, 2-c]), X) => [2].
aggregate(sum(A), A, B^member(A-B, [1-a, 1-b, 2-c]), X) => [3].
setof(A, lists:(B^member(A-B, [2-a, 1-b])), X) => [[1, 2]].

% Association lists.
list_to_assoc([b-2, a-1], A), put_assoc(c, A, 3, B), put_assoc(a, B, 0, C), \+ get_assoc(d, C, _),
    ( get_assoc(b, C, X) ; assoc_to_list(C, X) ; gen_assoc(X, C, _) ; max_assoc(C, X, _) )
    => [2, [a-0, b-2, c-3], a, b, c, c].
findall(K-K, (between(1, 100, N), K is N * 37 mod 101), Ps), empty_assoc(E),
    foldl([J-V, A, B]>>put_assoc(J, A, V, B), Ps, E, Full), include([I-_]>>(I mod 25 > 0), Ps, Gone),
    foldl([G-W, C, D]>>del_assoc(G, C, W, D), Gone, Full, Rest), map_assoc(succ, Rest, Next), assoc_to_values(Next, X)
    => [[26, 51, 76, 101]].

% Terms.
comma_list(((a, b), c), X) ; comma_list(X, [a, b]) ; semicolon_list((a ; b), X) => [[a, b, c], (a, b), [a, b]].
sub_term(X, f(a, g(b))) => [f(a, g(b)), a, g(b), b].
occurrences_of_term(a, f(a, _), X) ; occurrences_of_var(a, f(a, _), X) => [2, 1].
must_be(list(nonneg), [0]), catch(must_be(positive_integer, 0), error(X, _), true)
    => [type_error(positive_integer, 0)].
scanl(plus, [1, 2], 0, X) ; max_member(@=<, X, [1, 3, 2]) ; min_member(@=<, X, [2, 1, 3]) => [[0, 1, 3], 3, 1].
partition([N, O]>>compare(O, N, 2), [1, 2, 3], A, B, C), X = A-B-C => [[1]-[2]-[3]].
varnumbers(f('$VAR'(0), g('$VAR'(1), '$VAR'(0))), X) ; mapargs(succ, f(1), X) => [f(_1, g(_2, _1)), f(2)].
X is lcm(-4, 6) ; X is lsb(12) ; X is popcount(7) ; X is getbit(5, 2) ; X is ceil(1.5) => [12, 2, 3, 1, 2].
randset(3, 3, X) => [[1, 2, 3]].

% Asserted clauses are found wherever their variables lie.
forall(member(N-A, [1-f(g(h(a))), 2-_, 3-f(_), 4-f(g(h(b))), 5-f(b), 6-f(g(_)), 7-[f]]), assertz(t6(N, A))),
    t6(X, f(g(h(a)))) => [1, 2, 3, 6].
numlist(1, 30, L), H =.. [t7|L], assertz(H), assertz(t8(H, a)), call(H), t8(H, X) => [a].
