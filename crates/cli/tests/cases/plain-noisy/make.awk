# awk -v rows=5000 -v noise=10 -v numbers=1 -v seed=7 -f make.awk
# Writes noisy.pl, in which `noise` percent of the labels are wrong, and clean.f and clean.n, which
# hold 2,000 other customers with their true labels. The two planted rules have 8 literals with
# numbers, and 7 without. Each example is written `copies` times.
function below(limit) {
    state = state * 48271 % 2147483647
    return int(state / 2147483647 * limit)
}
function fact(text) { print text "." > "noisy.pl" }
BEGIN {
    state = 1000003 * seed + 12345
    split("basic plus pro", plans); split("n s e w", regions)
    split("billing outage howto", topics); split("open closed", states)
    fact(":- modeh(1,churn(+cust))")
    if (numbers) {
        fact(":- modeb(1,age(+cust,-years))")
        fact(":- modeb(1,+years =< #years)"); fact(":- modeb(1,+years >= #years)")
    } else fact(":- modeb(1,young(+cust))")
    fact(":- modeb(1,plan(+cust,#plan))"); fact(":- modeb(1,region(+cust,#region))")
    fact(":- modeb(*,ticket(+cust,-ticket))")
    fact(":- modeb(1,topic(+ticket,#topic))"); fact(":- modeb(1,status(+ticket,#status))")
    for (row = 0; row < rows + 2000; row++) {
        name = "c" row; age = 18 + below(63); plan = plans[1 + below(3)]
        if (numbers) fact("age(" name "," age ")"); else if (age < 40) fact("young(" name ")")
        fact("plan(" name "," plan ")"); fact("region(" name "," regions[1 + below(4)] ")")
        churns = plan == "basic" && age < 40
        for (left = below(4); left > 0; left--) {
            ticket = "t" row "_" left; topic = topics[1 + below(3)]; status = states[1 + below(2)]
            fact("ticket(" name "," ticket ")")
            fact("topic(" ticket "," topic ")"); fact("status(" ticket "," status ")")
            if (topic == "billing" && status == "open") churns = 1
        }
        if (row >= rows) { print "churn(" name ")." > (churns ? "clean.f" : "clean.n"); continue }
        if (below(100) < noise) churns = !churns
        for (copy = 0; copy < (copies ? copies : 1); copy++)
            fact((churns ? "pos" : "neg") "(churn(" name "))")
    }
}
