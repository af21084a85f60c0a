:- dynamic absent/0.
:- prolog_load_context(directory, D), asserta(user:file_search_path(mine, D)).
:- ( exists_source(mine(facts)) -> consult(mine(facts)), small(a) ; assertz(absent) ).
:- if(exists_file('nothing.pl')).
absent.
:- endif.
