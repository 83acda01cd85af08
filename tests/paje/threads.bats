# The threads view, on scenes with one right picture.

load ../helpers
load timeline

hand_off() {
    scene run <<'END'
0 main enter Bank::main
100 main spawn child=worker
200 worker enter Bank::transfer (I)V
300 worker enter Bank::transfer (J)V
400 main block lock=Account@1 holder=worker
600 worker return
700 main acquire lock=Account@1
800 worker exception class_name=java.io.IOException
800 worker throw
900 worker thread_end
1000 - gc duration=100
1100 - heap used_bytes=3145728
1200 main return
END
}

lasting_states() {
    states '' | awk -F '|' '$3 > $2'
}

@test "rows come in the documented order" {
    hand_off
    draw run
    assert_equal "$(grep '^6 ' run.paje | cut -d '"' -f 2 | sed 2d | paste -s -d ,)" \
        "Program,Heap,GC,main,main stack,worker,worker stack,Account@1"
    assert_equal "$(<said.txt)" ""
}

@test "calls nest, and only overloads show their descriptors" {
    hand_off
    draw run
    assert_lines states Method <<'END'
main stack|0|1200|0|Bank.main
worker stack|200|800|0|Bank.transfer(I)V
worker stack|300|600|1|Bank.transfer(J)V
END
}

@test "a lock wait, an exception, a collection and the heap are drawn" {
    hand_off
    draw run
    assert_lines states 'Thread state' <<'END'
main|0|400|0|Running
main|400|700|0|Blocked
main|700|1200|0|Running
worker|200|900|0|Running
END
    assert_equal "$(states 'Monitor state')" "Account@1|400|700|0|Contended"
    assert_equal "$(instants Exception)" "worker|800|java.io.IOException"
    assert_equal "$(states 'GC state')" "GC|1000|1100|0|Collecting"
    assert_equal "$(levels 'Heap used (MiB)')" "Heap|1100|3"
}

@test "a window clips every span" {
    hand_off
    draw --from 500ns --to 650ns run
    assert_lines lasting_states <<'END'
Account@1|500|650|0|Contended
main stack|500|650|0|Bank.main
main|500|650|0|Blocked
worker stack|500|650|0|Bank.transfer(I)V
worker stack|500|600|1|Bank.transfer(J)V
worker|500|650|0|Running
END
}

@test "--rebase counts from the window's start, and a late window is told of it" {
    hand_off
    draw --from 1050ns --to 1150ns run
    assert_contains "$(<said.txt)" "try --rebase"
    draw --from 1050ns --to 1150ns --rebase run
    assert_equal "$(<said.txt)" ""
    assert_lines states '' <<'END'
GC|0|50|0|Collecting
main stack|0|100|0|Bank.main
main|0|100|0|Running
END
}

@test "only selected threads get rows, and no arrow hangs loose" {
    hand_off
    draw --thread worker run
    assert_equal "$(row_names Thread)" worker
    assert_equal "$(links)" ""
}

@test "all five states and all six arrows" {
    scene run <<'END'
0 main sleep requested_ns=10
10 main wake cause=timeout
20 main spawn child=worker
30 worker wait lock=Queue@1
40 main notify lock=Queue@1
50 worker wake
60 worker park
70 main unpark target=worker
80 worker wake
90 main block lock=Queue@1 holder=worker
100 main acquire lock=Queue@1
110 main send probe=net:ping id=1
120 main wait lock=Thread@2 joined=worker
130 worker thread_end
140 main wake
200 exit
jvm 2 host Server
0 server thread_start
150 server receive probe=net:ping id=1
END
    draw run
    assert_equal "$(states 'Thread state' | cut -d '|' -f 5 | sort -u | paste -s -d ' ')" \
        "Blocked Parked Running Sleeping Waiting"
    assert_equal "$(links | cut -d '|' -f 2,5,6 | sort -u)" "Message|main|server
Monitor hand-off|worker|main
Notify|main|worker
Thread join|worker|main
Thread start|main|worker
Unpark|main|worker"
    assert_equal "$(links Message)" "Program|Message|110|150|main|server"
    draw --jvm Server run
    assert_equal "$(row_names Thread)" server
    assert_equal "$(row_names JVM | wc -l)" 1
}

@test "probe spans that overlap or outlive their thread keep their own times" {
    scene run <<'END'
0 main thread_start
0 other thread_start
10 main probe_span key=1 duration=90 probe=shop:order
20 main probe_span key=2 duration=20 probe=shop:pay
30 main probe_span key=3 duration=100 probe=shop:ship
50 main probe_fire probe=shop:note text=hello
55 main probe_set probe=shop:queue value=2.5
56 main probe_set probe=shop:queue value=nan
57 main probe_set probe=shop:queue value=-3e20
60 main thread_end
200 exit
END
    draw run
    assert_lines states Span <<'END'
main spans|10|100|0|shop:order
main spans|20|40|1|shop:pay
main spans (2)|30|130|0|shop:ship
END
    assert_equal "$(instants Probe)" "main|50|shop:note = hello"
    assert_equal "$(levels shop:queue | cut -d '|' -f 2 | paste -s -d ' ')" "55 57"
    assert_contains "$(levels shop:queue)" "shop:queue|55|2.5"
}

@test "class loading, compilation and the JVM's own events are drawn" {
    scene run <<'END'
0 main class_init class_name=Bank duration=50 outcome=error
10 main class_load class_name=Account duration=20
20 - compile method=Bank::a duration=40 compiler=C2 tier=4
30 - compile method=Bank::b duration=10 compiler=C2 tier=4
70 - code change=deoptimised method=Bank::a
80 main field field=Bank.total write=yes text=7
100 exit
END
    draw run
    assert_lines states 'Class state' <<'END'
main classes|0|50|0|failed init Bank
main classes|10|30|1|load Account
END
    assert_lines states Compilation <<'END'
C2 compiler|20|60|0|compile Bank.a (tier 4)
C2 compiler (2)|30|40|0|compile Bank.b (tier 4)
END
    assert_equal "$(instants 'JVM event')" "JVM events|70|deoptimised Bank.a"
    assert_equal "$(instants 'Thread event')" "main|80|write Bank.total = 7"
}

@test "only the most contended monitors get rows" {
    for n in $(seq 30); do
        echo "$((n * 100)) main block lock=Lock$n@$n"
        echo "$((n * 101)) main acquire lock=Lock$n@$n"
    done | scene run
    draw run
    assert_equal "$(row_names Monitor | cut -d @ -f 1)" "$(printf 'Lock%s\n' $(seq 21 30))"
}

@test "a killed run says so in the picture" {
    printf '0 main enter A::a\n100 main enter A::b\n100 kill\n' | scene run
    draw run
    assert_equal "$(states 'Trace state')" "INCOMPLETE: the JVM was killed or crashed|0|100|0|Incomplete"
}

@test "a method has the same colour in every trace" {
    printf '0 main enter A::a\n1 main enter A::b\n' | scene one
    printf '0 main enter A::b\n' | scene two
    draw one
    local first
    first=$(grep -o '"A.b" .*' run.paje)
    refute_contains "$(grep '"A.a"' run.paje)" "${first#* }"
    draw two
    assert_equal "$(grep -o '"A.b" .*' run.paje)" "$first"
}

@test "awkward names are cleaned, shortened and made unique" {
    local long
    long=$(printf 'é%.0s' $(seq 4500))
    scene run <<END
0 say%22hi%22 enter A::x%22y
1 say'hi' enter A::x'y
2 a,b%0Ac enter A::new%0Aline
3 nul%C0%80 enter A::%ED%A0%80
4 %ED%A0%BD%ED%B8%80 enter A::$long
5 twin thread_start
6 twin#2 thread_start
7 twin%20(2) thread_start
8 <b>&%23 exception class_name=Late
9 <b>&%23 exception class_name=v8
9 <b>&%23 exception class_name=v7
9 <b>&%23 exception class_name=v6
10 $long thread_start
END
    draw run
    assert_lines row_names Thread <<END
say'hi'
say'hi' (2)
a;b\\nc
nul\\u0000
😀
twin
twin (2)
twin (2) (2)
[b]+#
$(printf 'é%.0s' $(seq 500))...
END
    assert_equal "$(states Method | cut -d '|' -f 5 | sort -u | wc -l)" 5
    assert_equal "$(instants Exception | cut -d '|' -f 3 | sort -u | wc -l)" 4
    iconv -f UTF-8 -t UTF-8 run.paje >/dev/null
}

@test "an activity that outlasts a change of state is drawn on the new one" {
    scene run <<'END'
0 - jvm pid=1 groups=threads+locks+cpu
1 t sleep
2 - cpu_switch thread=t how=preempted
10 t wake
30 - cpu_switch thread=t how=in
40 exit
END
    draw run
    assert_equal "$(states "Thread state" | grep Ready)" "t|10|30|1|Ready"
}
