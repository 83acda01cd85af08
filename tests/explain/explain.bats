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
The best single change, method:db.Table::scan=0%, would gain at best 820 ns (82%).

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
0 worker task_start key=1 executor=1 executor_name=pool task=Job by_worker=yes
0 worker enter Job::long
2 main task_submit key=2 executor=1
5 main enter Main::get
10 main park blocker=Future
300 worker return
300 worker task_start key=2 executor=1 executor_name=pool by_worker=yes
300 worker enter Job::ours
400 worker return
400 worker unpark target=main
400 main wake
410 worker task_end
420 main return
END
    assert_equal "$(steps --call Main::get)" "5 295 worker Job.long running pool queue
300 100 worker Job.ours running wake
400 20 main Main.get running"
    run -0 jrastro-explain --call Main::get run.d
    assert_contains "$output" "It spent 295 ns (71%) in queues, waiting for a pool's worker."
    assert_contains "$output" "for worker, which had the task waiting in the queue of pool
                 behind the task Job on worker, which ran in Job.long"
}

@test "a worker whose tasks each sleep is not taken for a loop that was told to stop" {
    scene run.d <<'END'
0 main task_submit key=1 executor=1
0 main task_submit key=2 executor=1
0 main task_submit key=3 executor=1
1 main enter Main::other
10 worker task_start key=1 executor=1 executor_name=worker by_worker=yes
10 worker sleep
100 worker wake cause=timeout
100 worker task_start key=2 executor=1 executor_name=worker by_worker=yes
102 worker sleep
200 worker wake cause=timeout
200 worker task_start key=3 executor=1 executor_name=worker by_worker=yes
202 worker sleep
500 main return
500 main park blocker=Future
900 worker wake cause=timeout
900 worker unpark target=main
900 worker task_end
901 main wake
910 main thread_end
1000 exit
END
    assert_contains "$(jrastro-explain --format csv run.d | csv_cell start_ns,duration_ns,thread)" '202 698 worker'
    assert_equal "$(jrastro-explain --what-if 'method:*::other=0%' --format csv run.d | csv_cell predicted_ns)" 910
}

@test "the path stays out of a selector's poll, a worker's idleness and the JVM's own threads" {
    scene run.d <<'END'
0 main park blocker=Future
0 selector io operation=poll duration=90 kind=socket
0 worker worker
0 worker park
100 selector unpark target=main
105 main wake
110 main park blocker=Future
200 VirtualThread-unparker unpark target=main
205 main wake
210 main park blocker=Future
290 worker wake cause=timeout
300 worker unpark target=main
305 main wake
END
    assert_equal "$(steps | grep -v '^[0-9]* [0-9]* main')" "90 10 selector running wake
290 10 worker running wake"
    assert_contains "$(jrastro-explain run.d)" "for a timer, or for something from outside the trace"
}

@test "a result's maker keeps the path from before the wait, and a permit's holder does not" {
    local blocker
    for blocker in FutureTask Semaphore; do
        scene run.d <<END
0 other enter Other::make
100 main enter Main::get
400 main park blocker=java.util.concurrent.$blocker
900 other unpark target=main
900 main wake
1000 main return
END
        steps --call Main::get | grep other >"$blocker"
        rm -r run.d
    done
    assert_equal "$(<FutureTask)" "100 800 other Other.make running wake"
    assert_equal "$(<Semaphore)" "400 500 other Other.make running wake"
}

@test "a background thread that is stopped and joined is not blamed for the job" {
    local worked
    for worked in 'sleeper 7500' 'spinner 9950'; do
        scene run.d <<END
0 main enter Main::job
0 spinner enter Load::spin
$(for at in 0 2000 4000 6000; do echo -e "$at sleeper sleep\n$((at + 1990)) sleeper wake cause=timeout"; done)
7995 sleeper thread_end
9990 spinner thread_end
${worked#* } main park joined=${worked% *}
10000 main wake
10000 main return
END
        assert_equal "$(steps --call Main::job | sed -n 1p)" "0 ${worked#* } main Main.job running"
        rm -r run.d
    done
}

@test "what a peer did before it was asked is not on the path" {
    scene run.d <<'END'
0 - remark kind=sockets
0 server enter Server::other
100 main enter Main::get
400 main socket_write route=1 socket=1 offset=0
410 main io operation=read duration=open kind=socket target=server:80
900 server socket_write route=2 socket=2 offset=0
910 main socket_read route=2 socket=1 offset=0 bytes=1
910 main io_end bytes=1
910 main return
END
    assert_equal "$(steps --call Main::get | sed -n 1,2p)" "100 300 main Main.get running
400 500 server Server.other running socket"
}

@test "a thread that reads for many is not blamed for the time before it was asked" {
    scene run.d <<'END'
0 reader io operation=read duration=890 kind=socket target=db:1
100 main enter Main::get
400 main park blocker=Future
900 reader unpark target=main
900 main wake
1000 main return
END
    assert_equal "$(steps --call Main::get)" "100 300 main Main.get running
400 490 reader socket db:1 wake
890 10 reader running wake
900 100 main Main.get running"
}

@test "tries for a permit that time out are one wait" {
    scene run.d <<'END'
0 other enter Other::hold
0 main enter Main::get
100 main park timed=yes blocker=java.util.concurrent.Semaphore
400 main wake cause=timeout
410 main park timed=yes blocker=java.util.concurrent.Semaphore
500 other unpark target=main
500 main wake
500 main return
END
    assert_equal "$(steps --call Main::get)" "0 100 main Main.get running
100 400 other Other.hold running wake"
}

@test "readers that only pass a wake-up on do not hold the lock" {
    scene run.d <<'END'
0 writer enter Writer::write
10 first park lock=RW@1:juc
20 main enter Main::read
20 main park lock=RW@1:juc
900 writer unpark target=first
910 first wake
920 first unpark target=main
930 main wake
930 main return
END
    run -0 jrastro-explain --call Main::read run.d
    assert_contains "$output" "880 ns   97%  It waited for the lock RW@1 in Main.read
                 held by writer, which ran in Writer.write"
}

@test "a client's loop leads to the server, and to what kept the loop from the answer" {
    scene run.d <<'END'
jvm 1 host Client
0 - remark kind=sockets
0 loop io operation=poll duration=20 kind=socket
10 main enter Main::get
10 main task_submit key=1 executor=1
15 main park blocker=Future
20 loop task_start key=1 executor=1 executor_name=loop by_worker=yes
30 loop socket_write route=1 socket=1 offset=0
40 loop task_end
40 loop io operation=poll duration=360 kind=socket
400 loop enter Other::block
900 loop return
900 loop io operation=read duration=open kind=socket target=server:80
900 loop socket_read route=2 socket=1 offset=0 bytes=1
900 loop io_end bytes=1
910 loop unpark target=main
910 main wake
910 main return
jvm 2 host Server
0 handler io operation=read duration=open kind=socket target=client:1
30 handler socket_read route=1 socket=2 offset=0 bytes=1
30 handler io_end bytes=1
30 handler enter Server::handle
600 handler return
600 handler socket_write route=2 socket=2 offset=0
END
    assert_equal "$(steps --call Main::get)" "10 10 loop idle loop
20 10 loop running wake
30 570 handler Server.handle running socket
600 300 loop Other.block running loop
900 10 loop running wake"
}

@test "a virtual thread's wait for a carrier goes to the thread that had it" {
    scene run.d <<'END'
0 carrier thread_start
0 ~pinned mount carrier=carrier duration=500
0 ~pinned enter Legacy::pin
0 ~pinned sleep
100 main enter Main::get
100 main spawn child=~child
110 main park joined=~child
500 ~pinned wake
510 ~child mount carrier=carrier duration=20
530 ~child thread_end
535 main wake
535 main return
END
    assert_equal "$(steps --call Main::get | sed -n 1p)" "100 400 pinned Legacy.pin sleep carrier"
    assert_contains "$(jrastro-explain --call Main::get run.d)" "waited for a carrier"
}

# helper_scene STACK: the call sleeps in a helper, and then waits for a holder that sleeps at STACK.
helper_scene() {
    scene run.d <<END
0 main enter Main::get
0 main sleep
300 main wait_stack frame=Main::get:3;Cache::load:5;Util::pause:9
300 main wake cause=timeout
300 holder sleep
300 main block lock=L@1 holder=holder
1000 holder wait_stack frame=$1;Util::pause:9
1000 holder wake cause=timeout
1000 main acquire lock=L@1
1000 main return
END
}

@test "one sleep is one cause however it was reached" {
    helper_scene 'Cron::run:2;Cache::load:5'
    assert_contains "$(jrastro-explain --call Main::get run.d)" "1.00 us  100%  It waited for the lock L@1 in Main.get
                 held by holder, which slept in Util.pause:9
                     called from Cache.load:5
                     300 ns of this was its own"
}

@test "a helper's sleep is a cause for each method that calls it" {
    helper_scene Cache::evict:8
    run -0 jrastro-explain --call Main::get run.d
    assert_contains "$output" "called from Cache.evict:8"
    assert_contains "$output" "300 ns   30%  It slept in Util.pause:9
                     called from Cache.load:5"
}

@test "a bridge and its target are one call, and an overload that does more is not" {
    scene run.d <<'END'
0 main enter Handler::accept (Ljava/lang/Object;)V
10 main enter Handler::accept (Ljava/lang/Integer;)V
200 main return
210 main return
300 main enter Handler::accept (Ljava/util/List;)V
310 main enter Handler::accept (Ljava/lang/Integer;)V
350 main return
350 main enter Handler::accept (Ljava/lang/Integer;)V
380 main return
400 main return
END
    assert_equal "$(report_cell run.d slowest duration_ns | xargs)" "190 100 40 30"
    assert_contains "$(jrastro-explain --call Handler::accept run.d)" "the slowest of 4 calls"
}

@test "a call that the window cuts took at least that long, and keeps its peer" {
    connection_scene
    run -0 jrastro-explain --call '*::serve' --from 200ns --to 600ns run.d
    assert_contains "$output" "took at least 400 ns and had begun earlier and not ended"
    assert_contains "$output" "for data from query of db.Main"
}

@test "damage is named and fails the command, whatever was asked" {
    local size at
    connection_scene
    jrastro-merge -o run.rst run.d
    size=$(stat -c %s run.rst)
    for ((at = 40; at < size; at += 23)); do
        cp run.rst changed.rst
        printf '\252\125' | dd of=changed.rst bs=1 seek=$at conv=notrunc status=none
        head -c $((size - at / 8)) run.rst >cut.rst
        run -1 jrastro-explain --thread victim cut.rst
        ! jrastro-check changed.rst >/dev/null 2>&1 || continue
        run -1 jrastro-explain --call '*::serve' changed.rst
        grep -qE 'damaged|cut short' <<<"$output"
    done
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
    assert_contains "$output" "at least 1.00 us and had not ended"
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
    assert_equal "$(steps --call A::serve | cut -d ' ' -f 2-4)" "900 holder A.hold
100 victim A.serve"
}

@test "--tail does not walk the whole cascade of wake-ups for each waiter of a latch" {
    awk 'BEGIN {
        n = 5000
        print "0 main enter Main::load\n100000 main unpark target=w1"
        for (i = 1; i <= n; i++) {
            print i, "w" i, "enter Web::serve\n" i, "w" i, "park blocker=java.util.concurrent.CountDownLatch"
            print 100000 + 10 * i, "w" i, "wake"
            if (i < n) print 100005 + 10 * i, "w" i, "unpark target=w" i + 1
            print 100006 + 10 * i, "w" i, "return"
        }
    }' | scene run.d
    assert_equal "$(steps --call Web::serve | cut -d ' ' -f 3)" "main
w5000
w5000"
    run -0 jrastro-explain --call Web::serve --tail run.d
    refute_contains "$output" "even sample"
}

@test "a thread that lacked a CPU is told who had them" {
    scene run.d <<'END'
0 - cpu_use duration=1000 period_ns=1000 program_ns=100 compiler_ns=500 others_ns=1400 throttled_ns=300
0 main enter Main::get
0 main spawn child=child
0 main park joined=child
900 child thread_end
901 main wake
1000 main return
END
    assert_contains "$(jrastro-explain --call Main::get run.d)" "was ready to run, but had no CPU
                 while its container's CPU quota held the JVM back for 30% of the time
                 while the CPUs ran other processes (70%), the JIT's compilers (25%)
"
}
