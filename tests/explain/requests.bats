# jrastro-explain --request, on scenes with exact times.
load ../helpers

TRACE_ID=000000000000abcd0000000000001234

# steps OPTION...: of run.d.
steps() {
    jrastro-explain --format csv "$@" run.d |
        csv_cell start_ns,duration_ns,thread,method,activity,detail,via | sed -E 's/ +/ /g; s/ $//'
}

# /report blocks the loop. /item lies in its socket meanwhile, and then asks a peer that is not traced.
loop_scene() {
    scene run.d <<'END'
0 loop io operation=poll duration=10 kind=socket
10 loop request_begin key=1 route=GET%20/report
10 loop sleep
500 loop wait_stack frame=Gateway::sign:48
500 loop wake cause=timeout
500 loop request_end key=1 status=200
500 loop request_begin key=2 route=GET%20/item/{id} waited_ns=400 trace_high=43981 trace_low=4660
510 loop socket_write socket=7
510 loop request_turn key=0
510 loop io operation=poll duration=190 kind=socket
700 loop io operation=read duration=open kind=socket target=stock:80
700 loop socket_read socket=7 bytes=1
700 loop io_end bytes=1
720 loop request_end key=2 status=200
800 exit
END
}

@test "a victim's path goes to the request that held its loop, and to the peer that it asked" {
    loop_scene
    assert_equal "$(steps --request '/item/*')" "100 400 loop Gateway.sign:48 sleep loop
500 10 loop running
510 190 loop socket stock:80
700 20 loop running"
    assert_contains "$(jrastro-explain --request '/item/*' run.d)" "GET /item/{id} took 620 ns on loop, from 0.000000 s.
Values: status=200, trace_id=$TRACE_ID
It spent 400 ns (65%) in queues, waiting for an event loop.

   400 ns   65%  It waited for the event loop
                 behind GET /report on loop, which slept in Gateway.sign:48"
}

@test "a request is chosen by its route, its path or its trace id, as people type them" {
    local glob
    loop_scene
    for glob in 'GET /item/{id}' 'get /item/*' '*item*' $TRACE_ID "${TRACE_ID^^}" '*abcd0000*' \
        "00-$TRACE_ID-00000000000000ff-01"; do
        assert_contains "$(jrastro-explain --request "$glob" run.d)" "GET /item/{id} took"
    done
    assert_contains "$(jrastro-explain --request '*' --rank 2 run.d)" "GET /report took 490 ns"
    run -2 jrastro-explain --request '*a*' run.d
    assert_contains "$output" "the routes are GET /report, GET /item/{id}"
    run -2 jrastro-explain --request '*' --rank 3 run.d
    assert_contains "$output" "has 2 such requests"
    run -2 jrastro-explain --request '*' --call '*' run.d
}

@test "a request keeps its length and its path in a window that cuts it" {
    loop_scene
    assert_equal "$(steps --request '/item/*' --from 550ns --to 600ns)" "$(steps --request '/item/*')"
}

@test "the overview's command names the route of the slowest request" {
    loop_scene
    assert_contains "$(jrastro-stat run.d)" "jrastro-explain --request 'GET /item/{id}' run.d"
}

# /settle has a transaction open while /pay's update waits. /late waits for the one free worker.
database_scene() {
    scene run.d <<'END'
0 one request_begin key=1 route=/settle
10 one query_begin sql=select%20for%20update frame=Shop::settle:63
20 one query_end transaction=1
90 selector task_submit key=1 executor=1
100 two task_start key=1 executor=1 executor_name=workers by_worker=yes
100 two request_begin key=2 route=/pay
110 two query_begin sql=update%20account frame=Shop::pay:70
110 two io operation=read duration=790 kind=socket target=db:5432
200 selector task_submit key=2 executor=1
890 one transaction_end transaction=1
890 one request_end key=1 status=200
900 two query_end
910 two request_end key=2 status=200
910 two task_start key=2 executor=1 executor_name=workers by_worker=yes
910 two request_begin key=3 route=/late
920 two request_end key=3 status=200
1000 exit
END
}

@test "a wait for a database is named by its statement, with the transaction that was open" {
    database_scene
    assert_contains "$(steps --request /pay)" "110 790 two Shop.pay:70 socket update account"
    assert_contains "$(jrastro-explain --request /pay run.d)" 'It waited for the query "update account"
                     in Shop.pay:70
                 while /settle had a transaction open until just then, begun in Shop.settle:63'
}

@test "a request's time in a pool's queue names the request that had the worker" {
    database_scene
    assert_contains "$(jrastro-explain --request /late run.d)" 'It waited in the queue of workers
                 behind /pay on two, which waited for the query "update account"'
    assert_contains "$(jrastro-explain --request /late run.d)" \
        "It spent $(report_cell run.d requests queue_ns route=/late) ns"
}

# in_milliseconds: the script on stdin, with its times and durations in nanoseconds.
in_milliseconds() {
    sed -E 's/^[1-9][0-9]*\b/&000000/; s/(duration=|_ns=)([0-9]+)/\1\2000000/g'
}

@test "a new connection waits in the pool's queue, though a later one's task wakes the selector" {
    in_milliseconds <<'END' | scene run.d
0 selector io operation=poll duration=8 kind=socket
1 selector task_submit key=1 executor=1
2 worker task_start key=1 executor=1 executor_name=workers by_worker=yes
2 worker request_begin key=1 route=/export
2 worker sleep
10 selector task_submit key=2 executor=1
11 selector io operation=poll duration=open kind=socket
379 acceptor wakeup channel=5
380 selector io_end ended_by=wakeup channel=5
381 selector task_submit key=3 executor=1
382 selector io operation=poll duration=open kind=socket
400 worker wait_stack frame=Shop::export:9
400 worker wake cause=timeout
400 worker request_end key=1 status=200
400 worker task_start key=2 executor=1 executor_name=workers by_worker=yes
401 worker task_start key=3 executor=1 executor_name=workers by_worker=yes
402 worker wakeup channel=5
402 worker task_end
403 selector io_end ended_by=wakeup channel=5
403 selector task_submit key=4 executor=1
403 selector io operation=poll duration=90 kind=socket
404 worker task_start key=4 executor=1 executor_name=workers by_worker=yes
404 worker io operation=read duration=open kind=socket target=client:1
404 worker socket_read socket=7 bytes=1 waited_ns=394
404 worker io_end bytes=1
404 worker request_begin key=2 route=/item waited_ns=394
405 worker request_end key=2 status=200
500 exit
END
    assert_contains "$(jrastro-explain --request /item run.d)" '390 ms   99%  It waited in the queue of workers
                 behind /export on worker, which slept in Shop.export:9'
}

@test "a request that its client gave up on is put down to its own work, and not to the loop's" {
    in_milliseconds <<'END' | scene run.d
0 loop io operation=poll duration=10 kind=socket
10 loop request_begin key=1 route=/stuck
11 loop task_submit key=1 executor=1
12 loop request_turn key=0
12 loop io operation=poll duration=8 kind=socket
13 worker task_start key=1 executor=1 executor_name=worker by_worker=yes
14 worker enter Shop::price
14 worker sleep
20 loop request_turn key=1
21 loop request_turn key=0
21 loop io operation=poll duration=279 kind=socket
300 loop request_begin key=2 route=/quick
301 loop socket_write socket=7
302 loop request_end key=2 status=200
302 loop io operation=poll duration=198 kind=socket
500 loop io operation=read duration=open kind=socket target=client:1
500 loop socket_read socket=7 bytes=1
500 loop io_end bytes=1
501 loop request_end key=1 fate=cancelled
900 worker wait_stack frame=Shop::price:9
900 worker wake cause=timeout
901 worker return
901 worker task_end
910 loop request_begin key=3 route=/forgotten
911 loop request_turn key=0
920 loop request_begin key=4 route=/quick
930 loop request_end key=4 status=200
990 loop request_end key=3 fate=cancelled
1000 exit
END
    assert_equal "$(steps --request /stuck | tail -n 1)" '14000000 487000000 worker Shop.price:9 sleep'
    refute_contains "$(jrastro-explain --request /stuck run.d)" /quick
    assert_equal "$(jrastro-explain --request /stuck -w 'method:*::price=0%' -f csv run.d |
        csv_cell predicted_ns,certainty)" '4000000 at-best'
    assert_contains "$(jrastro-explain --request /forgotten run.d)" '79.0 ms   99%  It waited
                 with no thread at work for it'
}

@test "a wait that a ready socket ends is put down to that, and one that times out says so" {
    in_milliseconds <<'END' | scene run.d
0 selector io operation=poll duration=299 kind=socket
10 worker request_begin key=1 route=/download
20 worker park blocker=Blocker
300 selector task_start key=1 task=EndPoint kind=channel
301 selector unpark target=worker
302 selector task_end
303 worker wake
310 worker request_end key=1 status=200
400 worker request_begin key=2 route=/impatient
410 worker park blocker=Future timed=yes
600 worker wake cause=timeout
610 worker request_end key=2 status=503
700 exit
END
    assert_contains "$(jrastro-explain --request /download run.d)" 'until a socket was ready'
    assert_contains "$(jrastro-explain --request /impatient run.d)" 'until that timed out'
}

@test "a monitor's holder is named by the request that held it, and not by its next" {
    scene run.d <<'END'
0 one request_begin key=1 route=/recount
10 one sleep
100 two request_begin key=2 route=/reserve
110 two block lock=Shelves@1 holder=one
800 one wake cause=timeout
810 one request_end key=1 status=200
820 one request_begin key=3 route=/check
900 two acquire lock=Shelves@1
910 two request_end key=2 status=200
950 one request_end key=3 status=200
1000 exit
END
    assert_contains "$(jrastro-explain --request /reserve run.d)" 'held by /recount on one, which slept'
}

@test "a request that another one wakes is held up only while it waits" {
    scene run.d <<'END'
0 one request_begin key=1 route=/load
0 one enter Cache::load
100 two request_begin key=2 route=/get
300 two park blocker=Future
900 one unpark target=two
905 two wake
910 two request_end key=2 status=200
1000 exit
END
    assert_equal "$(steps --request /get | sed -n 1,2p)" "100 200 two running
300 600 one Cache.load running wake"
    assert_contains "$(jrastro-explain --request /get run.d)" "for /load on one"
    assert_contains "$(jrastro-explain --request /load run.d)" "took at least 1.00 us and had not ended"
}

@test "a request goes back through each hand-over from the thread that answered" {
    scene run.d <<'END'
0 front request_begin key=1 route=/quote
10 front task_submit key=1 executor=1
10 front request_turn key=0
10 front enter Other::work
20 store task_start key=1 executor=1 executor_name=stores by_worker=yes
20 store enter Store::price
500 store task_submit key=2 executor=2
510 writer task_start key=2 executor=2 executor_name=writers by_worker=yes
520 writer request_end key=1 status=200
600 exit
END
    assert_equal "$(steps --request /quote | cut -d ' ' -f 2-4)" "10 front running
10 store ready
480 store Store.price
10 writer ready
10 writer running"
}

@test "the command at the table's end draws the request's path and time, and no other" {
    database_scene
    eval "$(jrastro-explain --request '*' --rank 3 run.d | sed -n 's/^To draw it: //p')"
    jrastro-check path.paje
    assert_equal "$(pj_dump -l 9 path.paje | awk -F ', ' '$8 == "On the path" { print $2, $6 }')" \
        "two path 0.000000720"
}

@test "--tail compares requests" {
    awk 'BEGIN {
        for (i = 1; i <= 100; i++) {
            print 1000 * i, "main request_begin route=/a key=" i
            if (i <= 5) print 1000 * i, "main sleep\n" 1000 * i + 300, "main wake cause=timeout"
            print 1000 * i + (i <= 5 ? 310 : 10), "main request_end status=200 key=" i
        }
    }' | scene run.d
    assert_equal "$(jrastro-explain --request /a --tail -f csv run.d | sed -n 2p)" "sleep,,,,5,300,0,1"
    assert_contains "$(jrastro-explain --request /a --tail run.d)" "jrastro-explain --request /a --rank 1 run.d"
}

# /refresh holds a coroutines' mutex while it waits for a timer. /convert is suspended until then.
@test "a suspended request leads to the holder of its mutex, and that one's timer" {
    scene run.d <<'END'
0 one request_begin key=1 route=/refresh
10 one task_submit key=1 executor=1 delay_ns=800 frame=Rates::refresh:25
10 one request_turn key=0
100 two request_begin key=2 route=/convert
110 two task_callback key=2 blocker=Mutex frame=Rates::convert:30
110 two request_turn key=0
810 timer task_start key=1 executor=1 executor_name=timer by_worker=yes
820 timer task_submit key=3 executor=2 callback=2
825 timer request_end key=1 status=200
830 two task_start key=3 executor=2 executor_name=pool by_worker=yes
840 two request_end key=2 status=200
900 exit
END
    assert_contains "$(jrastro-explain --request /convert run.d)" "700 ns   95%  It waited for the lock Mutex in Rates.convert:30
                 held by /refresh on timer, which waited for a timer that was set in Rates.refresh:25"
    assert_equal "$(steps --request /convert | sed -n 1p)" "100 10 two running"
    assert_contains "$(steps --request /refresh)" "10 800 timer Rates.refresh:25 sleep timer"
}

# random_scene SEED: requests, tasks, callbacks, polls, sockets and waits, in no sensible order.
random_scene() {
    awk -v seed="$1" 'function any(n) { return 1 + int(rand() * n) }
    BEGIN {
        srand(seed)
        split("request_begin route=/a waited_ns=300 key=K,request_end key=K,request_turn key=K," \
            "task_submit key=K executor=1,task_submit key=K executor=1 delay_ns=50 callback=K," \
            "task_start key=K executor=1 by_worker=yes,task_start key=K depth=1,task_end," \
            "task_callback key=K,task_callback key=K blocker=Mutex,park,wake,unpark target=tK," \
            "io operation=poll duration=40 kind=socket,socket_write socket=K,block lock=L@1 holder=tK," \
            "acquire lock=L@1,socket_read socket=K bytes=1 waited_ns=30,mount carrier=t1 duration=60", records, ",")
        for (i = 0; i < 3000; i++) {
            record = records[any(length(records))]
            while (sub(/K/, any(4), record)) {}
            print time += 20 * (any(3) - 1), "t" any(4), record
        }
    }' | scene "$1.d"
}

@test "the steps of any request add up to it, whatever the trace holds" {
    local seed
    for seed in 1 2 3 4 5 6; do
        random_scene $seed
        jrastro-explain --request '*' --tail --format json "$seed.d" >tail.json
        jrastro-stat --report requests --format json "$seed.d" >requests.json
        assert_equal "$(jrastro-explain --request '*' --format json "$seed.d" | jq 'map(.duration_ns) | add')" \
            "$(jq '.[0].duration_ns' requests.json)"
        jq -e --slurpfile all requests.json '(map(.tail_ns) | add) - ($all[0][:5] | map(.duration_ns) | add / 5) |
            fabs < 50' tail.json
    done
}
