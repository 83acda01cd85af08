# What keeps a server's timeline readable: order, names, arrows, edges and the marked path.

load ../helpers
load timeline

setup() {
    require pj_dump vite
}

rows_as_made() {
    sed -nE 's/^6 [^ ]+ [^ ]+ [TMQ] [^ ]+ "(.*)"$/\1/p' run.paje
}

record_two_pools() {
    scene run <<'END'
0 main thread_start
1 Finalizer thread_start
10 http-80-exec-10 thread_start
20 main block lock=Gate@1 holder=http-80-exec-10
30 main acquire lock=Gate@1
40 http-80-Poller thread_start
50 pool-1-thread-1 thread_start
60 pool-2-thread-1 thread_start
70 http-80-exec-9 thread_start
80 pool-1-thread-2 thread_start
90 pool-2-thread-2 thread_start
100 exit
END
}

@test "a pool's threads lie together, and threads before monitors" {
    record_two_pools
    draw run
    assert_equal "$(rows_as_made | xargs)" "main http-80-exec-9 http-80-exec-10 http-80-Poller \
pool-1-thread-1 pool-1-thread-2 pool-2-thread-1 pool-2-thread-2 Finalizer Gate@1"
}

@test "--short-names drops shared starts, but none that tells two pools apart" {
    record_two_pools
    draw --short-names run
    assert_equal "$(rows_as_made | xargs)" "main exec-9 exec-10 Poller \
pool-1-thread-1 pool-1-thread-2 pool-2-thread-1 pool-2-thread-2 Finalizer Gate@1"
}

@test "--arrows long keeps few, and among them the one that ends the longest wait" {
    awk 'BEGIN {
        for (t = 1000; t < 1000000; t += 1000)
            print t + (t == 500000 ? 0 : 800), "b park\n" t + 900, "a unpark target=b\n" t + 910, "b wake"
        print "1000000 exit" }' | scene run
    draw --arrows all --max-states 100000 run
    assert_equal "$(links | wc -l)" 999
    draw --max-states 100000 run
    assert_equal "$(links | wc -l)" 40
    assert_contains "$(links)" "|500900|500910|a|b"
    assert_contains "$(<said.txt)" "left out 959 of 999 arrows; see --arrows"
    jrastro-merge run | draw --arrows long
    assert_equal "$(links | wc -l)" 40
    draw --arrows none run
    assert_equal "$(links)" ""
    run -2 jrastro2paje --arrows some run
}

@test "a worker that is parked for want of work shows as idle" {
    scene run <<'END'
0 worker thread_start
0 worker worker
10 worker park
50 worker wake
60 exit
END
    draw run
    assert_lines states "Thread state" <<'END'
worker|0|10|0|Running
worker|10|50|0|Parked
worker|10|50|1|Idle
worker|50|60|0|Running
END
}

@test "no state has zero length at a window's edge" {
    scene run <<'END'
0 main enter A::outer
10 main enter A::ending
20 sleeper sleep
30 waiter block lock=Gate@1 holder=main
40 brief thread_start
50 main return
50 waiter acquire lock=Gate@1
50 brief thread_end
50 main enter A::beginning
60 main return
70 main enter A::late
70 sleeper wake
100 exit
END
    draw --from 50ns --to 70ns run
    assert_lines states "" <<'END'
main stack|50|60|1|A.beginning
main stack|50|70|0|A.outer
main|50|70|0|Running
sleeper|50|70|0|Sleeping
waiter|50|70|0|Running
END
}

@test "jrastro-explain's command draws just the path's threads, and marks the path" {
    scene run <<'END'
0 bystander enter Other::run
0 auditor enter Audit::write
1000 worker enter Shop::serve
2000 worker block lock=Ledger@1 holder=auditor
8000 worker acquire lock=Ledger@1
9000 worker return
10000 exit
END
    sh -c "$(jrastro-explain --call Shop::serve run | sed -n 's/^To draw it: //p')"
    viewers_accept path.paje
    pj_dump -l 9 path.paje | tr -d '"' >entities.txt
    assert_equal "$(row_names Thread | xargs)" "auditor worker"
    assert_lines states "Path state" <<'END'
auditor path|1000|7000|0|On the path
worker path|0|1000|0|On the path
worker path|7000|8000|0|On the path
END
    assert_lines links <<'END'
Program|Critical path|1000|1000|worker path|auditor path
Program|Critical path|7000|7000|auditor path|worker path
END
    run -2 jrastro2paje --path 1:999 run
    assert_contains "$output" "no thread with the id 999"
    run -2 jrastro2paje --path worker run
}
