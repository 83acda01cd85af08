# Each report's exact rows.

load ../helpers
load scenes

@test "each report starts with its fixed columns" {
    calls_scene run
    while read -r report columns; do
        header=$(jrastro-stat --report "$report" --format csv run </dev/null | sed -n 1p),
        assert_equal "${header:0:${#columns}+1}" "$columns,"
    done <<'END'
summary key,value
methods method,descriptor,calls,thrown,total_ns,self_ns,self_running_ns,min_ns,max_ns,p50_ns,p99_ns
callers caller,method,calls,total_ns
slowest thread,method,start_ns,duration_ns
threads thread,virtual,calls,running_ns,blocked_ns,waiting_ns,parked_ns,sleeping_ns
locks lock,kind,waiter,waiter_method,holder,holder_method,count,wait_ns
stacks thread,state,lock,depth,method
deadlocks cycle,thread,lock,holder
exceptions class,method,count
gc jvm,start_ns,duration_ns
pauses kind,cause,start_ns,reach_ns,duration_ns,last_thread,site
cpu part,cpu_ns
alloc class,objects,bytes,freed_objects,estimated
classes class,thread,load_ns,init_ns,outcome
jit method,tier,start_ns,duration_ns,code_bytes
probes provider,probe,count,total_ns
skipped method,reason
END
}

@test "summary is what CSV gives with no report" {
    calls_scene run
    expect_csv run <<'END'
jvms,1
threads,2
calls,8
duration_ns,120
lost_events,0
dropped_calls,0
inferred_exits,0
skipped_methods,0
unavailable,
complete,yes
throttled_methods,0
repairs,0
unmatched_messages,0
ignored_log_lines,0
unblamed_holders,0
unmatched_globs,
deadlocks,0
not_recorded,
probe_call,jni
holds_values,no
cpu_source,none
started_at,2027-01-15T08:00:00.000000Z
requests,
END
}

@test "methods counts recursion once in each thread, and open calls" {
    calls_scene run
    expect_csv --report methods run <<'END'
A.fib,(I)I,4,0,75,75,65,10,45,30,45,no,,,
B.spin,()V,1,0,74,74,74,74,74,74,74,no,,,
A.run,()V,1,0,120,63,43,120,120,120,120,no,,,
A.fib,(J)J,1,0,7,7,7,7,7,7,7,no,,,
A.fail,()V,1,1,5,5,5,5,5,5,5,no,,,
END
}

@test "a wait is taken from the running time of whichever method was innermost" {
    scene run <<'END'
0 main enter A::outer ()V
10 main park blocker=Future
20 main enter A::inner ()V
50 main return
55 main wake
60 main sleep
100 exit
END
    expect_csv --report methods run <<'END'
A.outer,()V,1,0,100,70,15,100,100,100,100,no,,,
A.inner,()V,1,0,30,30,0,30,30,30,30,no,,,
END
}

@test "callers" {
    calls_scene run
    expect_csv --report callers run <<'END'
,A.run,1,120,,()V,no
,B.spin,1,74,,()V,no
A.run,A.fib,1,45,()V,(I)I,no
,A.fib,1,30,,(I)I,no
A.fib,A.fib,2,30,(I)I,(I)I,no
A.run,A.fib,1,7,()V,(J)J,no
A.run,A.fail,1,5,()V,()V,no
END
}

@test "callers keeps the real callers of what -i selects, and passes over what -x leaves out" {
    calls_scene run
    expect_csv --report callers -i '*::fail' run <<<'A.run,A.fail,1,5,()V,()V,no'
    expect_csv --report callers -i '*::fail' -x '*::run' run <<<',A.fail,1,5,,()V,no'
}

@test "--top gives the first rows of the whole report" {
    scene --random 6 30 20000 run
    for request in locks 'locks --sort holder' 'callers --sort calls' threads gc; do
        read -ra words <<<"$request"
        jrastro-stat --format csv --report "${words[@]}" run >all.csv
        assert_between "$(wc -l <all.csv)" 10 100000
        jrastro-stat --format csv --report "${words[@]}" --top 3 run | diff <(head -n 4 all.csv) -
    done
    assert_contains "$(jrastro-stat --report threads --top 3 run)" "3 of $(report_cell run threads thread | wc -l) rows"
}

@test "locks counts a wait once for a holder that has several shares of it" {
    awk 'BEGIN { for (t = 0; t < 1000; t += 100) {
        print t, "waiter block lock=Gate@1 holder=a"
        for (i = 1; i < 10; i++) print t + 10 * i, "- owner lock=Gate@1 holder=" (i % 2 ? "b" : "a")
        print t + 100, "waiter acquire lock=Gate@1" } }' | scene run
    assert_equal "$(report_cell run locks holder,count,wait_ns)" $'a 10 500\nb 10 500'
}

@test "the first rows of a queue of 2,000 threads fit in 100 MB" {
    require /usr/bin/time
    awk 'BEGIN { for (i = 1; i <= 2000; i++) print i, "t" i, "block lock=Gate@1 holder=first"
        for (i = 1; i <= 2000; i++) print 3000 + i, "t" i, "acquire lock=Gate@1" }' | scene run
    /usr/bin/time -f %M -o kilobytes jrastro-stat --report locks --top 5 run >table.txt
    assert_contains "$(<table.txt)" 'Showing 5 of '
    assert_equal "$(grep -c 'first  *1  3.00 us' table.txt)" 5
    assert_between "$(<kilobytes)" 1 100000
}

@test "slowest keeps the longest calls, and the earlier of two that tie" {
    calls_scene run
    expect_csv --report slowest --top 4 run <<'END'
main,A.run,0,120,JVM,1,()V,,2027-01-15T08:00:00.000000Z
worker,B.spin,46,74,JVM,2,()V,,2027-01-15T08:00:00.000000Z
main,A.fib,10,45,JVM,1,(I)I,,2027-01-15T08:00:00.000000Z
worker,A.fib,15,30,JVM,2,(I)I,,2027-01-15T08:00:00.000000Z
END
}

@test "slowest lists 20 calls unless told otherwise" {
    scene --random 1 4 2000 run
    all=$(jrastro-stat --report slowest --format csv --top 100000 run)
    assert_equal "$(jrastro-stat --report slowest --format csv run)" "$(head -n 21 <<<"$all")"
    assert_equal "$(wc -l <<<"$all")" $(($(summary_value run calls) + 1))
}

@test "threads gives all five states, and tells virtual threads and twins" {
    scene run <<'END'
0 t enter A::run ()V
1 t block lock=L@1
3 t acquire lock=L@1
4 t wait lock=L@1 timed=1
8 t wake cause=timeout
9 t park blocker=Future
17 t wake
18 t sleep
34 t wake
40 t#2 sleep
90 ~v enter A::run ()V
100 exit
END
    expect_csv --report threads run <<'END'
t,no,1,70,2,4,8,16,JVM,1
v,yes,1,10,0,0,0,0,JVM,3
t,no,0,0,0,0,0,60,JVM,2
END
}

@test "locks splits a wait among its holders, and leaves out a park on a future" {
    locks_scene run
    expect_csv --report locks run <<'END'
Account@1,monitor,b,Bank.pay,a,Bank.audit,1,400,JVM,2,1,()V,()V,Bank.pay,Bank.audit,no
Account@1,monitor,c,Bank.look,a,Bank.audit,1,300,JVM,3,1,()V,()V,Bank.look,Bank.audit,no
Account@1,monitor,c,Bank.look,b,Bank.pay,2,150,JVM,3,2,()V,()V,Bank.look,Bank.pay,no
END
}

@test "a holder with two shares of one wait counts it once" {
    scene run <<'END'
0 a enter A::a ()V
0 b enter A::b ()V
10 w block lock=L@1 holder=a
20 b block lock=L@1 holder=a
30 b acquire lock=L@1
40 a block lock=L@1 holder=b
50 a acquire lock=L@1
90 w acquire lock=L@1
END
    assert_equal "$(report_cell run locks count waiter=w holder=a)" 1
    assert_equal "$(report_cell run locks wait_ns waiter=w holder=a)" 60
}

@test "an unknown holder is empty" {
    scene run <<'END'
0 w park lock=ReadLock@1:juc
70 w wake
70 w acquire lock=ReadLock@1:juc
END
    expect_csv --report locks run <<<'ReadLock@1,juc,w,,,,1,70,JVM,1,,,,,,no'
}

@test "stacks shows the end of the trace or of the window" {
    deadlock_scene run
    expect_csv --report stacks run <<'END'
left,Blocked,Fork@1,2,Table.take,JVM,1,right,2,()V
left,Blocked,Fork@1,1,Table.dine,JVM,1,right,2,()V
right,Parked,Knife@1,1,Table.dine,JVM,2,left,1,()V
idle,Sleeping,,0,,JVM,3,,,
END
    expect_csv --report stacks --to 5ns --thread left run <<<'left,Running,,1,Table.dine,JVM,1,,,()V'
}

@test "deadlocks lists a whole cycle once it has formed, if it has a selected thread" {
    deadlock_scene run
    expect_csv --report deadlocks run <<'END'
1,left,Fork@1,right,JVM,1,2,monitor,200,Table.take,()V
1,right,Knife@1,left,JVM,2,1,juc,200,Table.dine,()V
END
    assert_equal "$(jrastro-stat -r deadlocks -f json --thread left run | jq length)" 2
    expect_csv --report deadlocks --thread idle run </dev/null
    expect_csv --report deadlocks --to 150ns run </dev/null
}

@test "exceptions" {
    scene run <<'END'
0 main enter A::run ()V
1 main exception class_name=Boom
2 main exception class_name=Boom
3 main exception class_name=Boom method=B::other
4 main exception class_name=Bang
END
    assert_equal "$(report_cell run exceptions count class=Boom method=A.run)" 2
    assert_equal "$(report_cell run exceptions count class=Boom method=B.other)" 1
    expect_csv --report exceptions -x B run <<'END'
Boom,A.run,2,()V
Bang,A.run,1,()V
END
}

@test "gc lists pauses in order, clipped to the window" {
    scene run <<'END'
0 main enter A::run ()V
10 - gc duration=open
30 - end kind=gc key=0
50 - gc duration=40
100 exit
END
    expect_csv --report gc run <<<$'JVM,10,20\nJVM,50,40'
    expect_csv --report gc --from 25ns --to 60ns run <<<$'JVM,25,5\nJVM,50,10'
}

@test "alloc keeps samples apart from exact counts" {
    scene run <<'END'
0 main alloc object=1 class_name=Node bytes=24
1 main alloc object=2 class_name=Node bytes=24
2 main alloc class_name=Node bytes=2400 objects=100
3 main alloc class_name=Node bytes=2400 objects=100
4 - free object=1
5 exit
END
    expect_csv --report alloc run <<<$'Node,200,4800,0,yes\nNode,2,48,1,no'
}

@test "classes" {
    scene run <<'END'
0 main class_load class_name=Good duration=10 loader=app
10 main class_init class_name=Good duration=30 outcome=ok
40 main class_init class_name=Bad duration=5 outcome=error
50 main class_load class_name=Idle duration=7 loader=app
100 exit
END
    expect_csv --report classes run <<'END'
Good,main,10,30,ok,JVM,1,app,30
Bad,main,0,5,error,JVM,1,,5
Idle,main,7,0,none,JVM,1,app,0
END
}

@test "classes ranks an initialiser by its own time, without the classes that it brought in" {
    scene run <<'END'
0 main class_init class_name=Outer duration=100 outcome=ok
10 main class_init class_name=Middle duration=70 outcome=ok
12 other class_init class_name=Aside duration=20 outcome=ok
15 main class_load class_name=Slow duration=5
20 main class_init class_name=Slow duration=55 outcome=ok
100 exit
END
    assert_equal "$(report_cell run classes class,self_init_ns | xargs)" 'Slow 55 Outer 30 Aside 20 Middle 15'
}

@test "a window takes its share of cpu, and clips pauses" {
    scene run <<'END'
0 main enter A::run ()V
0 - cpu_use duration=100 period_ns=100 program_ns=80 compiler_ns=40
20 - pause kind=safepoint duration=50 cause=ThreadDump reach_ns=10
100 - cpu_use duration=100 period_ns=100 program_ns=20 collector_ns=10
200 exit
END
    assert_equal "$(report_cell run cpu part,cpu_ns | head -n 3 | xargs)" 'program 100 compiler 40 collector 10'
    assert_equal "$(jrastro-stat -r cpu -f csv --from 50ns --top 2 run | cut -d , -f 1,2 | xargs)" \
        'part,cpu_ns program,60 compiler,20'
    expect_csv --report pauses run <<<'safepoint,ThreadDump,20,10,50,,,JVM,'
    expect_csv --report pauses --to 25ns run <<<'safepoint,ThreadDump,20,5,5,,,JVM,'
    expect_csv --report pauses --from 25ns run <<<'safepoint,ThreadDump,25,5,45,,,JVM,'
    expect_csv --report pauses --from 40ns run <<<'safepoint,ThreadDump,40,0,30,,,JVM,'
}

@test "jit" {
    scene run <<'END'
0 main enter A::run
10 - compile method=A::run duration=5 compiler=C1 tier=3 code_bytes=100
20 - compile method=A::run duration=50 compiler=C2 tier=4 code_bytes=64
100 exit
END
    expect_csv --report jit run <<<$'A.run,4,20,50,64,JVM,C2,()V\nA.run,3,10,5,100,JVM,C1,()V'
}

@test "probes counts uses, but not the value that a window opens with" {
    scene run <<'END'
0 main probe_set probe=shop:queue value=1
10 main probe_span key=1 duration=30 probe=shop:pay
20 main probe_fire probe=shop:pay
50 main send probe=shop:order id=1
60 other receive probe=shop:order id=1
70 main send probe=shop:order id=2
100 exit
END
    expect_csv --report probes run <<<$'shop,pay,2,30,0,0\nshop,order,3,0,1,10\nshop,queue,1,0,0,0'
    expect_csv --report probes --from 30ns --to 45ns run <<<'shop,pay,1,10,0,0'
    assert_equal "$(summary_value run unmatched_messages)" 1
}

@test "fields" {
    scene run <<'END'
0 main enter A::run ()V
1 main field field=A.size write=1 text=1
2 main field field=A.size
3 main field field=A.size write=1 text=22
END
    expect_csv --report fields run <<<'A.size,main,A.run,1,2,22,JVM,1,()V'
}

@test "what the agent left out shows in skipped, summary, methods and the overview" {
    scene run <<'END'
0 main enter A::tiny
1 main inferred
2 - remark kind=skipped method=A::huge text=too%20large
2 - remark kind=throttled method=A::tiny
2 - remark kind=unavailable text=alloc
2 - remark kind=unavailable text=jit
2 - remark kind=unmatched text=com.typo.*
2 - remark kind=ignored count=3 text=log%20lines
END
    expect_csv --report skipped run <<<$'A.huge,too large,()V\nA.tiny,throttled,()V'
    expect_csv --report methods run <<<'A.tiny,()V,1,1,1,1,1,1,1,1,1,yes,,,'
    summary=$(jrastro-stat --format csv run)
    for row in inferred_exits,1 skipped_methods,1 throttled_methods,1 'unavailable,alloc; jit' \
        'unmatched_globs,com.typo.*' ignored_log_lines,3; do
        assert_contains "$summary" "$row"
    done
    assert_contains "$(jrastro-stat run)" \
        "Gaps: 1 inferred exit, 1 skipped method, 1 throttled method, 3 ignored log lines
Unavailable in this JVM: alloc; jit
Matched nothing: com.typo.*"
}

@test "methods are summed over JVMs, which jvms lists and --jvm selects" {
    scene run <<'END'
0 main enter A::run ()V
100 exit
jvm 7 host Server
20 main enter A::run ()V
50 kill
END
    assert_equal "$(report_cell run methods total_ns)" 130
    assert_equal "$(report_cell run threads jvm)" $'Main 1@host\nServer 7@host'
    assert_equal "$(jrastro-stat -r jvms -f csv run | cut -d , -f 1-4,6-15 | sed 1d)" \
        "Main 1@host,host,1,Main,exited,yes,0,100,0,0,0,0,0,0
Server 7@host,host,7,Server,killed,no,0,50,0,0,0,0,0,0"
    assert_equal "$(summary_value run complete)" no
    assert_contains "$(jrastro-stat --format csv --jvm Main run)" complete,yes
}

@test "a glob must miss in every selected JVM to be unmatched, and the duration is theirs" {
    scene run <<'END'
jvm 1 host Build
0 - remark kind=unmatched text=com.acme.*
0 - remark kind=unmatched text=com.typo.*
1000 exit
jvm 2 host Tests 300
0 - remark kind=unmatched text=com.typo.*
200 exit
END
    assert_equal "$(summary_value run unmatched_globs) $(summary_value run duration_ns)" 'com.typo.* 1000'
    jrastro-merge --jvm Build -o build.rst run
    assert_equal "$(summary_value build.rst unmatched_globs)" 'com.acme.*; com.typo.*'
    assert_equal "$(jrastro-stat -f csv --jvm Tests run | csv_cell value key=duration_ns)" 200
}

@test "parallelism counts the threads that wait for no other" {
    scene run <<'END'
0 main thread_start
100 a thread_start
100 b thread_start
110 main park blocker=Latch
200 a sleep
300 a wake
300 b block lock=L@1 holder=a
400 a thread_end
450 b acquire lock=L@1
500 b thread_end
500 main wake
600 exit
END
    expect_csv --report parallelism run <<<$'0,50\n1,350\n2,190\n3,10'
    expect_csv --report parallelism --from 250ns --to 420ns run <<<$'0,20\n1,100\n2,50'
    expect_csv --report parallelism --thread a --activity running run <<<$'0,100\n1,200'
}
