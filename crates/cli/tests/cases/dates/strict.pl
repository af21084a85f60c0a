:- modeh(1,churn(+c)).
:- modeb(1,last_order(+c,-date)).
:- modeb(1,before(+date,#date)).
before(X,Y) :- nonvar(Y), X @< Y.
last_order(c1,date(2023,1,5)). last_order(c2,date(2023,12,1)).
last_order(c3,date(2024,8,1)). last_order(c4,date(2024,11,30)).
pos(churn(c1)). pos(churn(c2)). neg(churn(c3)). neg(churn(c4)).
