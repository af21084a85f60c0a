:- modeh(1,ok(+t)).
:- modeb(1,small(+t)).
:- ['t.f'].
small(a). small(b).
