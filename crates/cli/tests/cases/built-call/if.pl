:- if((current_prolog_flag(version, V), V >= 70000)).
new.
:- endif.
