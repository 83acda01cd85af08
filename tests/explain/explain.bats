# jrastro-explain, on scenes with exact times.
load ../helpers

# steps OPTION...: of run.d.
steps() {
    jrastro-explain --format csv "$@" run.d |
        csv_cell start_ns,duration_ns,thread,method,activity,detail,via | sed -E 's/ +/ /g; s/ $//'
}

# A request waits for a connection, whose holder waits for a database in another JVM.
connection_scene() {
    scene run.d <<'END'
jvm 1 host shop.Server
0 - remark kind=sockets
0 holder enter shop.Orders::report
10 holder io operation=read duration=open kind=socket target=db:9092
100 victim enter shop.Orders::serve
100 victim value name=arg1 text=item%1b
110 victim park blocker=java.util.concurrent.SynchronousQueue
910 holder socket_read route=1 socket=2 offset=0 bytes=1
910 holder io_end bytes=1
920 holder unpark target=victim
930 victim wait_stack frame=shop.Orders::serve:7;pool.Pool::borrow:12;java.lang.Thread::park:0
930 victim wake
1100 victim return
1100 holder return
jvm 2 host db.Main
0 query thread_start
500 query sample frame=db.Table::scan:33 cpu_ns=500
900 query socket_write route=1 socket=1 offset=0
1100 exit
END
}

@test "the table follows a wait through a pool and a socket, to a line in another JVM" {
    connection_scene
    run -0 jrastro-explain --call '*::serve' run.d
    assert_contains "$output" "shop.Orders.serve took 1.00 us on victim of shop.Server 1@host"
    assert_contains "$output" 'Values: arg1=item\u001b

   790 ns   79%  It waited on a SynchronousQueue in pool.Pool.borrow:12
                     called from shop.Orders.serve:7
                 for holder, which waited on the socket to db:9092 in shop.Orders.report
                 for data from query of db.Main 2@host, which ran in db.Table.scan:33'
    assert_contains "$output" "record the groups cpu and io"
}

@test "CSV and JSON have the same steps, from a directory, a file or a pipe" {
    connection_scene
    assert_equal "$(jrastro-explain --call '*::serve' -f csv run.d | sed -n 1p)" \
        start_ns,duration_ns,jvm,thread,method,activity,detail,via
    assert_equal "$(steps --call '*::serve' | grep -v ' holder ')" "100 10 victim shop.Orders.serve running
110 790 query db.Table.scan:33 running socket
920 10 victim pool.Pool.borrow:12 wait java.util.concurrent.SynchronousQueue
930 170 victim shop.Orders.serve running"
    assert_equal "$(jrastro-merge run.d | jrastro-explain --call shop.Orders.serve -f json |
        jq -r '.[] | "\(.duration_ns) \(.via)"')" \
        "$(jrastro-explain --call '*::serve' -f csv run.d | csv_cell duration_ns,via)"
}

@test "-i and -x choose the names, and not the path" {
    connection_scene
    assert_contains "$(steps --call '*::serve' -x 'pool.*')" "920 10 victim shop.Orders.serve:7 wait"
    assert_contains "$(steps --call '*::serve' -i 'pool.*')" "110 790 query running socket"
}

@test "the command at the table's end draws the path's threads and no others" {
    scene "it's.d" <<'END'
0 a enter A::slow
0 other enter A::other
0 b enter B::hold
10 a block lock=L@1 holder=b
90 a acquire lock=L@1
100 a return
200 exit
END
    eval "$(jrastro-explain --call A::slow "it's.d" | sed -n 's/^To draw it: //p')"
    jrastro-check path.paje
    assert_contains "$(<path.paje)" B.hold
    refute_contains "$(<path.paje)" A.other
}

@test "time in a queue names what the worker ran, also where the task was given before the call" {
    scene run.d <<'END'
0 worker enter Job::long
5 main enter Main::get
10 main park blocker=Future
300 worker return
300 worker task executor=pool duration=110 from=main queue_ns=298
300 worker enter Job::ours
400 worker return
400 worker unpark target=main
400 main wake
420 main return
END
    assert_equal "$(steps --call Main::get)" "5 5 main Main.get running
10 290 worker Job.long running pool queue
300 100 worker Job.ours running wake
400 20 main Main.get running"
    assert_contains "$(jrastro-explain --call Main::get run.d)" "queue of pool"
}

@test "the path does not move to a poller, nor to a worker that had nothing to do" {
    scene run.d <<'END'
0 main park blocker=Future
0 selector io operation=poll duration=90 kind=socket
100 selector unpark target=main
105 main wake
110 main park blocker=Future
200 VirtualThread-unparker unpark target=main
205 main wake
END
    assert_equal "$(steps)" "0 90 main wait Future
90 10 selector running wake
100 5 main wait Future
105 5 main running
110 95 main wait Future"
}

@test "a message is followed where the trace has no waits for it" {
    scene run.d <<'END'
0 main enter Main::receive
0 sender enter Sender::compute
80 sender send probe=app:reply id=1
100 main receive probe=app:reply id=1
100 main return
END
    assert_equal "$(steps --call Main::receive)" "0 80 sender Sender.compute running message
80 20 main Main.receive running"
}

@test "a deadlock is named, and its call has not ended" {
    scene run.d <<'END'
0 main enter A::run
0 b enter B::run
10 main block lock=L@1 holder=b
20 b block lock=L@2 holder=main
30 - owner lock=L@1 holder=b
1000 kill
END
    run -0 jrastro-explain --call A::run run.d
    assert_contains "$output" "had not ended"
    assert_contains "$output" "held by b, which waited for the lock L@2 in B.run
                 in a deadlock"
}

# A hundred spans of 10 ns, of which five sleep for 100 to 500 ns more.
spans_scene() {
    local i start
    for ((i = 1; i <= 100; i++)); do
        start=$((i * 1000))
        echo "$start main probe_span key=$i probe=web:request duration=$((i <= 5 ? 10 + i * 100 : 10))"
        ((i > 5)) || echo "$start main sleep
$((start + i * 100)) main wait_stack frame=Web::retry:9
$((start + i * 100)) main wake cause=timeout"
    done | cat - <(echo "200000 exit") | scene run.d
}

@test "--rank and a window choose among spans" {
    spans_scene
    assert_equal "$(steps --call web:request --rank 2)" "4000 400 main Web.retry:9 sleep
4400 10 main running"
    assert_contains "$(steps --call 'web::*' --to 2500ns)" "2000 200 main"
    run -2 jrastro-explain --call request --rank 101 run.d
    assert_contains "$output" "the trace has 100 such calls"
}

@test "--tail gives the means of the slowest five and of the middle half" {
    spans_scene
    assert_equal "$(jrastro-explain --call web:request --tail -f csv run.d)" \
        "activity,method,detail,via,calls,tail_ns,typical_ns,example_rank
sleep,Web.retry:9,,,5,300,0,1
running,,,,5,10,10,1"
    run -0 jrastro-explain --call web:request --tail run.d
    assert_contains "$output" "The slowest 5 of 100 calls took 310 ns on average"
    assert_contains "$output" "jrastro-explain --call web:request --rank 1 run.d"
}

@test "a glob that matches nothing gets the nearest names, and misuse its remedy" {
    connection_scene
    run -2 jrastro-explain --call 'Orders::srve' run.d
    assert_contains "$output" "the nearest names are shop.Orders::serve"
    run -2 jrastro-explain --call '*::scan' run.d
    assert_contains "$output" "only if it was recorded"
    run -2 jrastro-explain run.d
    assert_contains "$output" "choose one with --thread"
    run -2 jrastro-explain --tail run.d
    run -2 jrastro-explain --call '*' --tail --rank 2 run.d
}

@test "a trace of version 1 is explained, and its steps add up" {
    local trace=$ROOT/tests/format1/recorded.rst
    assert_equal "$(jrastro-explain --call '*' -f json "$trace" | jq 'map(.duration_ns) | add')" \
        "$(report_cell "$trace" slowest duration_ns | sed -n 1p)"
    assert_contains "$(jrastro-explain "$trace")" "The thread main took"
}

@test "the overview ends with the command for its oddest call, which is not one that idles" {
    scene run.d <<'END'
0 a enter Server::accept
0 a io operation=accept duration=5000 kind=socket
5000 a return
5000 a enter Server::accept
5010 a return
5010 a enter Web$Page::serve
5020 a return
5020 a enter Web$Page::serve
5900 a return
END
    run -0 jrastro-stat run.d
    assert_equal "${lines[-1]}" "Why slow: jrastro-explain --call 'Web\$Page::serve' run.d"
    assert_contains "$(eval "${lines[-1]#Why slow: }")" "took 880 ns"
    rm -r run.d
    spans_scene
    assert_contains "$(jrastro-stat run.d)" "Why slow: jrastro-explain --call web:request run.d"
}

@test "a trace with too many waits to keep from the first reading gives the same path" {
    awk 'BEGIN {
        print "0 holder enter A::hold"
        for (t = 10; t < 3100000; t += 10) print t, "napper sleep\n" t + 5, "napper wake"
        print "4000000 victim enter A::serve\n4000100 victim park"
        print "4000900 holder unpark target=victim\n4000900 victim wake\n4001000 victim return"
    }' | scene run.d
    assert_equal "$(steps --call A::serve | cut -d ' ' -f 2-4)" "100 victim A.serve
800 holder A.hold
100 victim A.serve"
}
