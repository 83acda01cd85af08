# What reading derives from raw events: states, blame, arrows, deadlocks and repairs.
load ../helpers

# rows REPORT COLUMN,COLUMN...
rows() {
    report_cell run.d "$@" | sort
}

arrows() {
    events_in run.d arrow | awk -F '\t' '{ print $1 * 1e9, $6, $7, $8, $10 }' | sed -E 's/[a-z_]+=//g'
}

@test "a wait is split among the holders, each with what it was running" {
    scene run.d <<'END'
0 a enter A::first
5 b enter B::second
10 b block lock=L@1 holder=a
20 c enter C::wants
20 c block lock=L@1 holder=a
30 b acquire lock=L@1
35 d enter D::barges
50 - owner lock=L@1 holder=d
400 c acquire lock=L@1
END
    assert_equal "$(rows locks waiter,holder,holder_method,wait_ns)" "b a A.first 20
c a A.first 10
c b B.second 20
c d D.barges 350"
    assert_equal "$(arrows)" "30 Monitor hand-off 0 a b
400 Monitor hand-off 0 d c"
}

@test "a holder from before a quiet spell is not blamed" {
    scene run.d <<'END'
0 a block lock=L@1 holder=b
10 a acquire lock=L@1
100 c block lock=L@1
150 c acquire lock=L@1
END
    assert_equal "$(report_cell run.d locks holder waiter=c)" ""
    assert_equal "$(report_cell run.d locks wait_ns waiter=c)" 50
}

@test "notify wakes the longest waiter, who is Blocked until it runs" {
    scene run.d <<'END'
0 a wait lock=L@1
5 b wait lock=L@1 timed=yes
10 n notify lock=L@1
40 a wake
50 n notify lock=L@1
52 b wake cause=timeout
END
    assert_equal "$(arrows)" "10 Notify 30 n a"
    assert_equal "$(rows threads thread,waiting_ns,blocked_ns)" "a 10 30
b 47 0
n 0 0"
}

@test "a virtual thread that wakes before it has its monitor stays Blocked" {
    scene run.d <<'END'
0 ~v wait lock=L@1
10 n notify lock=L@1 all=yes
20 ~v wake
90 ~v acquire lock=L@1
END
    assert_equal "$(report_cell run.d threads blocked_ns thread=v)" 80
}

@test "only an unpark that ends a park is an arrow" {
    scene run.d <<'END'
0 t park timed=yes
10 t wake cause=timeout
20 u unpark target=t
30 t park
31 t wake
40 t park
50 u unpark target=t
51 w unpark target=t
60 t wake
70 u unpark target=t
END
    assert_equal "$(arrows)" "20 Unpark 11 u t
50 Unpark 10 u t"
}

@test "start and join are arrows, also when the join comes first" {
    scene run.d <<'END'
0 main spawn child=child
1 main wait lock=Thread@1 joined=child
10 child thread_start
50 child thread_end
60 main wake
END
    assert_equal "$(arrows)" "0 Thread start 10 main child
50 Thread join 10 child main"
}

@test "a cycle is a deadlock only once its readings are sure" {
    local cycle='0 a block lock=L@1 holder=b
10 b park lock=S@2:juc holder=a'
    scene run.d <<<"$cycle"$'\n20 kill'
    assert_equal "$(rows deadlocks thread,lock,holder)" ""
    rm -r run.d
    scene run.d <<<"$cycle"$'\n15 - owner lock=L@1 holder=b\n20 kill'
    assert_equal "$(rows deadlocks thread,lock,holder)" "a L@1 b
b S@2 a"
    rm -r run.d
    scene run.d <<<"$cycle timed=yes"$'\n15 - owner lock=L@1 holder=b\n20 kill'
    assert_equal "$(rows deadlocks thread,lock,holder)" ""
}

@test "a huge convoy stays linear, and says that it blames nobody" {
    awk 'BEGIN {
        for (i = 1; i <= 6000; i++) print i, "~w" i, "block lock=L@1 holder=first"
        for (i = 1; i <= 6000; i++) print 10000 + i, "~w" i, "acquire lock=L@1"
    }' | scene run.d
    jrastro-merge -o run.rst run.d
    assert_equal "$(report_cell run.rst threads blocked_ns thread=w6000)" 10000
    assert_between "$(summary_value run.rst unblamed_holders)" 1 6000
}

@test "stray exits are dropped, and exits lost at a thread's end are inferred" {
    scene run.d <<'END'
0 t return
10 t enter A::outer
20 t enter A::inner
30 t thread_end
END
    assert_equal "$(summary_value run.d repairs) $(summary_value run.d inferred_exits)" "1 2"
    assert_equal "$(rows methods method,calls,thrown)" "A.inner 1 1
A.outer 1 1"
}

@test "a constructor gets its receiver, however long super() took" {
    scene run.d <<'END'
0 t enter A::<init>
10 t enter B::<init>
11 t constructed receiver=7
12 t return
9000000000 t constructed receiver=7
9000000001 t return
END
    assert_equal "$(jrastro-dump run.d | grep enter | grep -c '=7')" 2
}

@test "more arrows than a page of questions all find their ends" {
    awk 'BEGIN {
        print "0 first park\n1 u unpark target=first"
        for (i = 1; i <= 70000; i++) print i * 10, "t park\n" i * 10 + 1, "u unpark target=t\n" i * 10 + 3, "t wake"
        print "800001 first wake"
    }' | scene run.d
    assert_equal "$(arrows | cut -d ' ' -f 2- | sort | uniq -c | xargs)" "70000 Unpark 2 u t 1 Unpark 800000 u first"
}

@test "a span finds its end in a JVM whose ids are not the catalogue's" {
    scene run.d <<'END'
0 t enter A::first
jvm 2 host Other
10 u class_init class_name=Outer duration=open
20 u class_init class_name=Inner duration=open
30 u end kind=class_init key=Inner outcome=error
50 u end kind=class_init key=Outer outcome=ok
90 exit
END
    assert_equal "$(rows classes class,init_ns,outcome)" "Inner 10 error
Outer 40 ok"
}
