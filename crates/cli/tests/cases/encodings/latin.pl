% café
:- encoding(iso_latin_1).
word(zoë).
:- encoding(utf8).
word(cafÃ©).
