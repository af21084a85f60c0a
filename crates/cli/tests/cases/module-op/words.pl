:- module(words,[op(700,xfx,likes)]).
:- set_prolog_flag(double_quotes,codes).
