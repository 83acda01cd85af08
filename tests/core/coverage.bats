# Streams that cover different times. test_coverage.c has the property; these are its known cases.
load ../helpers

# rows REPORT COLUMN,COLUMN...: the same from the raw trace and the merged one.
rows() {
    jrastro-merge -o run.rst run.d 2>warnings || true
    assert_equal "$(jrastro-dump run.rst 2>&1 | grep -v ^jrastro)" "$(jrastro-dump run.d 2>&1 | grep -v ^jrastro)"
    { jrastro-stat --report "$1" --format csv run.rst 2>warnings || true; } | csv_cell "$2" | sort | xargs
}

@test "in a copy of a running JVM, a call lasts only as long as its own stream" {
    scene run.d <<'END'
0 early thread_start
0 late thread_start
100000000 early enter A::serve
102000000 early return
101000000 lose early end
900000000 late enter A::other
900000005 late return
END
    assert_equal "$(rows methods method,max_ns)" "A.other 5 A.serve 999999"
}

@test "a virtual thread whose end may be in a lost part of a ring lasts until its last record" {
    # Its eighth record is in the next stream, which `busy` has.
    scene run.d <<'END'
0 ~v thread_start
1 ~v enter A::serve
2 ~v sleep
3 ~v wake
4 ~v sleep
5 ~v wake
6 ~v sleep
7 ~v wake
8 ~v return
9 ~v thread_end
500 busy thread_start
0 lose busy 500
10 quiet enter A::stuck
900 exit
END
    assert_equal "$(rows methods method,max_ns)" "A.serve 5 A.stuck 890"
}

@test "a task is not said never to have started while a worker's ring begins later" {
    scene run.d <<'END'
10 main task_submit key=1 executor=1 task=Ran
20 busy task_start key=1 executor=1 task=Ran
500 busy task_end
0 lose busy 500
600 main task_submit key=2 executor=1 task=Waits
900 exit
END
    assert_equal "$(rows tasks task,count,not_started,unknown)" "Ran 0 0 1 Waits 0 1 0"
}

@test "a message or a task whose other end was lost takes no later one's" {
    scene run.d <<'END'
10 main send probe=app:mail id=1
11 main task_submit key=1 executor=1 task=Job
20 busy receive probe=app:mail id=1
21 busy task_start key=1 executor=1 task=Job
500 busy task_end
0 lose busy 500
600 main send probe=app:mail id=1
601 main task_submit key=1 executor=1 task=Job
603 busy receive probe=app:mail id=1
605 busy task_start key=1 executor=1 task=Job
END
    assert_equal "$(rows probes messages,latency_ns) $(rows tasks count,queue_ns)" "1 3 1 4"
}

@test "a thread ends where the agent began to lose its records, and begins again after" {
    scene run.d <<'END'
0 t enter A::first
10 t sleep
20 t loss duration=80
100 t switch thread=t sequence=2 depth=0
100 t enter A::second
105 t return
END
    assert_equal "$(rows methods method,total_ns) $(rows threads running_ns,sleeping_ns)" "A.first 20 A.second 5 15 10"
}

@test "a copy shows a deadlock only if it had formed by a time that every stream covers" {
    local cycle='0 a block lock=L@1 holder=b
200000000 b block lock=L@2 holder=a
200000001 - owner lock=L@1 holder=b
900000000 c thread_start'
    scene run.d <<<"$cycle"$'\n300000000 lose a end'
    assert_equal "$(rows deadlocks thread)" "a b"
    rm -r run.d
    scene run.d <<<"$cycle"$'\n100000000 lose a end'
    assert_equal "$(rows deadlocks thread)" ""
}

@test "no call in a real ring, running or ended, is longer than the program itself measured" {
    require_jdk 21
    mkfifo in out
    traced light,include=SelfTimed::serve,ring=16K -Djdk.virtualThreadScheduler.parallelism=4 SelfTimed <in >out 3>&- &
    exec 7>in 8<out
    local longest trace
    read -r _ <&8
    jrastro-merge -o copy.rst raw 2>warnings 7>&-
    exec 7>&-
    read -r longest <&8
    wait $!
    for trace in copy.rst raw; do
        # The two clocks may differ by a little.
        assert_between "$(report_cell "$trace" methods max_ns 2>warnings)" 3000000 $((longest + 200000))
    done
}
