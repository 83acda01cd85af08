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

@test "a wakeup is an arrow to the poll that it ends, and to no later one" {
    scene run.d <<'END'
0 loop io operation=poll duration=open
10 u wakeup channel=5
11 w wakeup channel=6
15 loop io_end ended_by=wakeup channel=5
20 loop io operation=poll duration=open
30 loop io_end ended_by=wakeup channel=6
END
    assert_equal "$(arrows)" "10 Unpark 5 u loop"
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

# convoy THREADS: each holds the lock for a microsecond, but the one in the middle for a second.
convoy() {
    rm -rf run.d
    awk -v n="$1" 'BEGIN {
        for (i = 1; i <= n; i++) print i, "~w" i, "block lock=L@1 holder=first"
        for (i = 1; i <= n; i++) printf "%.0f ~w%d acquire lock=L@1\n", 10000 + 1000 * i + (i > n / 2) * 1e9, i
    }' | scene run.d
    jrastro-merge -o run.rst run.d
}

@test "a huge convoy stays linear, says that it blames few, and still names a long holder" {
    local rows
    convoy 1000
    rows=$(jrastro-stat --report locks --format csv run.rst | wc -l)
    convoy 2000
    assert_between "$(jrastro-stat --report locks --format csv run.rst | wc -l)" 2000 $((2 * rows))
    assert_equal "$(report_cell run.rst threads blocked_ns thread=w2000)" $((1002010000 - 2000))
    assert_between "$(summary_value run.rst unblamed_holders)" 1 2000
    assert_between "$(jrastro-stat --report locks --format csv --thread w2000 run.rst | csv_cell wait_ns holder=w1000)" 990000000 1000001000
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

@test "a span keeps the thread that closes it, and a task its id and its parent" {
    scene run.d <<'END'
0 a probe_span key=1 duration=open probe=app:work
1 a task_submit key=1 executor=1 task=Outer
2 b task_start key=1 executor=1 task=Outer
3 b task_submit key=2 executor=1 task=Inner
4 c task_start key=2 executor=1 task=Inner
5 c end kind=probe_span key=1
END
    assert_contains "$(events_in run.d probe_span)" closer=c
    assert_equal "$(events_in run.d task | grep -oE '\b(id|parent)=\w+' | xargs)" "id=1 parent=0 id=2 parent=1"
}

@test "a repeated stack and a borrowed site are marked as inferred, and no other" {
    scene run.d <<'END'
0 a park
5 b unpark target=a frame=B::wake:2 inferred=yes
9 a wait_stack frame=A::wait:1
10 a wake
20 a io operation=read duration=open
29 a wait_stack frame=A::read:3 inferred=yes
30 a io_end
40 a task_submit key=1 executor=1 task=Job frame=A::give:4
41 a task_submit key=2 executor=1 task=Job
50 b task_start key=1 executor=1 task=Job
60 b task_start key=2 executor=1 task=Job
END
    jrastro-merge -o run.rst run.d
    assert_equal "$(jrastro-dump run.rst | grep -E $'\t(state|io|task)\t' | grep -oE '\w*(frame|inferred)=\S+' | xargs)" \
        "frame=A.wait:1 waker_frame=B.wake:2 waker_inferred=yes frame=A.read:3 inferred=yes frame=A.give:4 frame=A.give:4 inferred=yes"
}

@test "a thread's role comes from its name only where the trace states none" {
    scene run.d <<'END'
0 Cleaner-1 io operation=read kind=socket duration=30
0 Cleaner-2 io operation=read kind=socket duration=30
0 plain io operation=read kind=socket duration=30
0 - thread id=1 java_id=1 role=program text=Cleaner-1
0 - thread id=3 java_id=3 role=service text=plain
30 exit
END
    jrastro-merge -o run.rst run.d
    assert_equal "$(report_cell run.rst time thread,activity | sort | xargs)" "Cleaner-1 socket Cleaner-2 idle plain idle"
}

@test "an event that only reading derives is skipped in a raw trace" {
    scene run.d <<<$'0 t activity activity=idle\n0 t task duration=5\n10 t thread_end'
    assert_equal "$(summary_value run.d unknown_records) $(rows time activity)" "2 running"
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
