:- modeh(1,ok(+t)).
:- modeb(1,small(+t)).
:- modeb(1,red(+t)).
small(a). small(b). small(e).
red(a). red(c). red(f).
