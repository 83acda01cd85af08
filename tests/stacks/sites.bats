# From stacks to sites, on scenes with exact times. See docs/stacks.md.
load ../helpers
load sites

PARK='java.LockSupport::park:9'

waits_of() {
    jrastro-stat --report waits --format csv "$@" | tail -n +2 | cut -d , -f 1-7
}

pool_scene() {
    scene run <<END
0 a park blocker=Queue
10 b unpark target=a frame=App::give:7;Pool::put:30;java.Queue::add:1
20 a wait_stack frame=App::take:5;Pool::get:20;$PARK
20 a wake
30 a park blocker=Queue timed=1
40 b unpark target=a frame=App::give:7;Pool::put:30
70 a wait_stack frame=App::take:5;Pool::get:20;$PARK
70 a wake cause=timeout
70 a enter App::take
80 a sleep
85 a wake cause=timeout
90 a return
100 exit
END
}

@test "a wait has its site and its waker's, or else its traced method" {
    pool_scene
    assert_lines waits_of run <<'END'
wait,Queue,Pool.get:20,Pool.put:30,1,20,20
wait,Queue,Pool.get:20,,1,40,40
sleep,,App.take,,1,5,5
END
    assert_lines waits_of -i App --to 25ns run <<<'wait,Queue,App.take:5,App.give:7,1,20,20'
    assert_lines waits_of --activity sleep run <<<'sleep,,App.take,,1,5,5'
}

@test "each holder's share has that holder's site, from its start and in any window" {
    scene run <<END
0 first enter A::a
0 second enter A::a
10 second block lock=L@1 holder=first
20 late block lock=L@1 holder=first
21 - holder_stack lock=L@1 holder=first frame=A::early:1
30 - holder_stack lock=L@1 holder=first frame=A::slow:2
50 second wait_stack frame=A::enter:3
50 second acquire lock=L@1
70 - holder_stack lock=L@1 holder=second frame=A::next:4
80 - wait_stack thread=late frame=A::stuck:5
100 kill
END
    jrastro-merge -o run.rst run
    for trace in run run.rst; do
        assert_lines rows_of $trace locks waiter,holder,wait_ns,waiter_site,holder_site <<'END'
second first 40 A.enter:3 A.slow:2
late first 30 A.stuck:5 A.slow:2
late second 50 A.stuck:5 A.next:4
END
        assert_lines waits_of --from 55ns --to 60ns $trace <<<'lock,L,A.stuck:5,A.next:4,1,5,5'
    done
}

@test "a holder's later stack is not put down to an earlier wait, and a stack can be taken back" {
    scene run <<END
0 holder enter A::a
10 w block lock=L@1 holder=holder
12 - wait_stack thread=w frame=A::other:9
13 - wait_stack thread=w frame=0
20 w acquire lock=L@1
30 w park lock=J@2:juc holder=holder
40 holder unpark target=w frame=A::unlock:6
45 w wait_stack frame=A::lock:7;$PARK
45 w wake
50 w block lock=L@1 holder=holder
55 - holder_stack lock=L@1 holder=holder frame=A::hold:2
70 w wait_stack frame=A::enter:3
70 w acquire lock=L@1
80 - skipped_stacks count=2 inferred=3
100 exit
END
    assert_lines waits_of run <<'END'
lock,L,,A.a,1,10,10
lock,J,A.lock:7,A.unlock:6,1,15,15
lock,L,A.enter:3,A.hold:2,1,20,20
END
    assert_equal "$(report_cell run locks count,waiter_site,holder_site lock=L@1)" "2 A.enter:3 A.hold:2"
    run -0 jrastro-stat --report waits run
    assert_contains "$output" "2 stacks went untaken"
}

@test "a site that was only inferred is marked in its row, with no warning" {
    scene run <<END
0 - jvm pid=1 groups=locks+stacks+io
0 w sleep
5 w wait_stack frame=A::routine:1 inferred=1
5 w wake
6 w sleep
8 w wait_stack frame=A::taken:2
8 w wake
10 w io operation=read duration=open kind=socket target=db:1
15 w wait_stack frame=A::read:3 inferred=1
15 w io_end
20 w block lock=L@1 holder=h
25 w wait_stack frame=A::enter:4 inferred=1
25 w acquire lock=L@1
30 - skipped_stacks inferred=3
END
    assert_lines report_cell run waits site,inferred <<<$'A.routine:1 yes\nA.taken:2 no\nA.read:3 yes\nA.enter:4 yes'
    assert_equal "$(report_cell run io inferred) $(report_cell run locks inferred)" 'yes yes'
    assert_equal "$(jrastro-stat --report waits run 2>&1 | wc -l)" 5
}

@test "hot and the folded samples add up, count recursion once, and join JVMs" {
    scene run <<'END'
0 t thread_start
10 - sample thread=t cpu_ns=7 frame=A::main:1;A::walk:2;A::walk:3
20 - sample thread=t cpu_ns=5 frame=A::main:1;A::walk:2;java.Map::get:8
30 exit
jvm 2 beta B
0 t thread_start
10 - sample thread=t cpu_ns=4 frame=A::main:1;A::walk:2;A::walk:4
30 exit
END
    assert_lines rows_of run hot method,self_ns,total_ns,samples,site <<'END'
A.walk 11 16 2 A.walk:3
java.Map.get 5 5 1 A.walk:2
A.main 0 16 0 
END
    assert_equal "$(rows_of run hot method,self_ns -x 'java.*' --top 1)" "A.walk 16"
    assert_lines jrastro-export --format folded --samples run <<'END'
A.main;A.walk;A.walk 11
A.main;A.walk;java.Map.get 5
END
}

@test "with --activity, the folded samples have the stacks of those waits" {
    pool_scene
    assert_lines jrastro-export --format folded --samples --activity wait,sleep run <<'END'
App.take;Pool.get;java.LockSupport.park 60
[unknown] 5
END
}

@test "--samples says what it needs" {
    scene run <<<$'0 t enter A::a\n10 exit'
    run -2 jrastro-export --format folded --samples run
    assert_contains "$output" "the trace has no stacks"
    run -2 jrastro-export --format csv --samples run
    assert_contains "$output" "--samples needs --format folded"
}

@test "a frame's name stays text" {
    local frame='A%0A%1B[31m%22,%3B::b%2012:3'
    scene run <<<"0 t sleep
10 t wait_stack frame=$frame
10 t wake
20 t sample cpu_ns=5 frame=$frame
30 exit"
    assert_equal "$(jrastro-stat --report waits --format json run | jq -r '.[0].site')" $'A\n\e[31m",;.b 12:3'
    assert_equal "$(jrastro-export --format folded --samples run | awk -F '[; ]' '{ print NF, $NF }')" "2 5"
    for command in jrastro-dump "jrastro-stat --report waits" "jrastro-stat --report hot"; do
        refute_contains "$($command run)" $'\e[31m'
    done
}
