# Which request each piece of work belongs to, and the reports that add it up. Times are exact.
load ../helpers

# serve: writes run.d from the script on stdin, whose times and lengths are in milliseconds.
serve() {
    rm -rf run.d
    sed -E 's/^[0-9]+\b/&000000/; s/(_ns=| lose \S+ )([0-9]+)/\1\2000000/g
        s/ (submit|start) key=/ task_\1 executor=1 executor_name=pool task=Job key=/' |
        awk -v groups='0 - jvm pid=1 host=host boot=host main_class=Main groups=requests+tasks+io+cpu+stacks' \
            'NR == 1 && !/^jvm/ { print groups } { print } /^jvm/ { print groups }' | scene run.d
}

# rows REPORT COLUMNS [OPTION...]: sorted, in milliseconds, and the same from a merged file.
rows() {
    local raw
    raw=$(jrastro-stat --report "$1" --format csv "${@:3}" run.d 2>/dev/null)
    assert_equal "$(jrastro-merge run.d 2>/dev/null | jrastro-stat --report "$1" --format csv "${@:3}" 2>/dev/null)" "$raw"
    csv_cell "$2" <<<"$raw" | sed -E 's/([0-9])000000\b/\1/g; s/ +$//' | LC_ALL=C sort
}

# query TIME THREAD SQL: one that takes a millisecond.
query() {
    echo "$1 $2 query_begin sql=$3"
    echo "$(($1 + 1)) $2 query_end"
}

owners() {
    rows queries sql,route "$@" | xargs -d '\n'
}

@test "a request lasts from its arrival to its answer, and adds up its queues, CPU time and queries" {
    serve <<END
1 loop thread_start
1 worker thread_start
2 - cpu_switch thread=loop how=in
2 - cpu_switch thread=worker how=in
20 loop request_begin key=7 route=/a waited_ns=15 trace_high=1 trace_low=255 text=/a?b=1
23 loop submit key=1
25 loop request_turn
40 worker start key=1
$(query 41 worker A)
43 - cpu_switch thread=worker how=blocked
50 - cpu_switch thread=worker how=in
$(query 51 worker A)
54 worker task_end
$(query 55 worker Other)
60 loop request_end key=7 status=200
99 exit
END
    assert_equal "$(rows requests route,status,start_ns,duration_ns,queue_ns,cpu_ns,queries,trace_id,values)" \
        "/a 200 5 55 32 12 2 000000000000000100000000000000ff /a?b=1"
    assert_equal "$(rows requests started_at)" 2027-01-15T08:00:00.005000Z
    assert_equal "$(rows routes route,count,errors,p50_ns,p99_ns,max_ns,queue_ns,cpu_ns,queries)" "/a 1 0 55 55 55 32 12 2"
    assert_equal "$(rows queries sql,route,count,max_per_request,total_ns,max_ns)" "A /a 2 2 2 1
Other  1  1 1"
    assert_equal "$(summary_value run.d requests) $(summary_value run.d holds_values)" "1 yes"
}

@test "the queue of the task that reads a request is part of it, and queues that overlap count once" {
    serve <<END
10 poller submit key=1
30 worker start key=1
31 worker request_begin key=1 route=/queued waited_ns=18
32 worker submit key=2
34 worker submit key=3
40 other start key=3
41 other task_end
45 other start key=2
46 other task_end
50 worker request_end key=1
51 worker request_begin key=1 route=/pipelined
55 worker request_end key=1
56 worker task_end
60 poller submit key=1
62 worker start key=1
63 worker io operation=read kind=socket duration=open
90 worker io_end bytes=1
91 worker request_begin key=1 route=/quiet-client
95 worker request_end key=1
END
    assert_equal "$(rows requests route,start_ns,duration_ns,queue_ns)" "/pipelined 51 4 0
/queued 10 40 33
/quiet-client 91 4 0"
}

@test "a request's end stops inheritance, on a kept-alive connection and in tasks that it left behind" {
    serve <<END
1 worker start key=1
2 worker request_begin key=1 route=/first
3 worker submit key=2
3 worker submit key=3
4 other start key=2
$(query 5 other During)
8 worker request_end key=1
$(query 9 other After)
$(query 9 worker Between)
11 worker request_begin key=1 route=/second
12 other start key=3
$(query 13 other Late)
$(query 13 worker Own)
20 worker request_end key=1
END
    assert_equal "$(owners)" "After Between During /first Late Own /second"
}

@test "a worker's or a loop's start is no hand-over, but a thread that ends with its request is its own" {
    serve <<END
1 main request_begin key=1 route=/a
2 main spawn child=lazy
2 main spawn child=helper
2 main task_spawn child=loop executor_name=threads task=Loop
2 main submit key=5
3 lazy thread_start
$(query 4 lazy Lazy)
3 helper thread_start
$(query 4 helper Helper)
9 helper thread_end
3 loop io operation=poll kind=socket duration=open
5 loop io_end
$(query 6 loop Loop)
3 consumer start key=5
4 consumer park
6 consumer wake
$(query 7 consumer Consumer)
20 main request_end key=1
5000 exit
END
    assert_equal "$(owners)" "Consumer Helper /a Lazy Loop"
}

@test "only the first run of a periodic task inherits, and its delay is no queue" {
    serve <<END
1 main request_begin key=1 route=/a
2 main submit key=1 delay_ns=10
14 timer start key=1
$(query 15 timer First)
17 timer submit key=1 delay_ns=10 repeats=yes
18 timer task_end
30 timer start key=1
$(query 31 timer Second)
33 timer task_end
50 main request_end key=1
END
    assert_equal "$(owners)" "First /a Second"
    assert_equal "$(rows requests queue_ns)" 2
}

@test "a task that runs within another has its own request, and the outer one goes on after it" {
    serve <<END
1 main request_begin key=1 route=/inner
2 main submit key=1
2 idle submit key=2
3 worker request_begin key=2 route=/outer
4 worker start key=1 depth=1
$(query 5 worker Inner)
7 worker start key=2 depth=2
$(query 8 worker Nobodys)
10 worker task_end depth=1
$(query 11 worker Outer)
END
    assert_equal "$(owners)" "Inner /inner Nobodys Outer /outer"
}

@test "a callback is for the request that asked for it, not for the one that releases it" {
    serve <<END
1 asker request_begin key=1 route=/asks
2 asker task_callback key=5 task=Stage
2 asker task_callback key=6 task=Stage
3 releaser request_begin key=2 route=/releases
10 releaser submit key=1 callback=5
14 worker start key=1
$(query 15 worker Handed)
20 releaser task_start key=6 kind=callback depth=1
$(query 21 releaser AtOnce)
23 releaser task_end depth=1
$(query 24 releaser Own)
END
    assert_equal "$(owners)" "AtOnce /asks Handed /asks Own /releases"
    assert_equal "$(rows requests route,queue_ns)" "/asks 4
/releases 0"
}

@test "a task that drains a queue for many requests is for none, and each inner task for its own" {
    serve <<END
1 a request_begin key=1 route=/a
2 a submit key=11
2 a submit key=1
3 b request_begin key=2 route=/b
4 b submit key=12
5 worker start key=1 kind=shared
$(query 6 worker Drain)
8 worker start key=11 depth=1
$(query 9 worker ForA)
11 worker start key=12 depth=1
$(query 12 worker ForB)
14 worker task_end depth=1
$(query 15 worker Flush)
END
    assert_equal "$(owners)" "Drain Flush ForA /a ForB /b"
}

@test "a loop's read answers the request that wrote, unless several share the connection" {
    serve <<END
1 loop request_begin key=1 route=/a
2 loop socket_write socket=10
2 loop socket_write socket=30
3 loop request_begin key=2 route=/b
4 loop socket_write socket=20
4 loop socket_write socket=30
5 loop request_turn
10 loop socket_read socket=20 bytes=1 waited_ns=3
$(query 11 loop ForB)
13 loop socket_read socket=10 bytes=1
$(query 14 loop ForA)
16 loop socket_read socket=30 bytes=1
$(query 17 loop Shared)
19 loop request_turn key=1
19 loop socket_write socket=20
20 loop request_turn
21 loop socket_read socket=20 bytes=1
$(query 22 loop Pooled)
24 loop io operation=poll kind=socket duration=open
25 loop io_end
$(query 26 loop Idle)
END
    assert_equal "$(owners)" "ForA /a ForB /b Idle Pooled /a Shared"
    assert_equal "$(rows requests route,queue_ns)" "/a 0
/b 3"
}

@test "a virtual thread's wait for a carrier is time in a queue" {
    serve <<END
1 carrier thread_start
2 ~v mount carrier=carrier duration=open
3 ~v request_begin key=1 route=/a
4 ~v park
4 ~v end kind=mount key=carrier
10 other unpark target=v
35 ~v mount carrier=carrier duration=open
35 ~v wake
40 ~v request_end key=1
END
    assert_equal "$(rows requests duration_ns,queue_ns)" "37 25"
}

@test "failed and cancelled requests are errors, and one with no answer is in no percentile" {
    serve <<END
0 t request_begin key=1 route=/a
10 t request_end key=1 status=200
10 t request_begin key=2 route=/a
30 t request_end key=2 status=500 fate=failed
30 t request_begin key=3 route=/a
60 u request_end key=3 fate=cancelled
60 t request_begin key=4 route=/a
61 t request_begin key=5 route=/b
70 t thread_end
900 exit
END
    assert_equal "$(rows requests duration_ns,status)" "10 200
20 500
30 cancelled
839 unanswered
840 unanswered"
    assert_equal "$(rows routes route,count,errors,unfinished,max_ns,p99_ns)" "/a 4 2 1 840 30
/b 1 0 1 839"
}

@test "a request whose end a ring may have lost is given no time that it is not known to have taken" {
    serve <<END
10 quiet request_begin key=1 route=/lost
20 busy request_end key=1 status=200
510 busy thread_start
0 lose busy 500
600 quiet request_begin key=2 route=/hung
900 exit
END
    assert_equal "$(rows requests route,status,duration_ns)" "/hung unanswered 300
/lost unknown 0"
}

@test "a request that another made has its trace id, through any number of JVMs and merges" {
    serve <<END
jvm 1 host Front
0 - remark kind=sockets
1 f request_begin key=1 route=/front trace_high=10 trace_low=11
2 f socket_write route=5 socket=1
30 f request_end key=1
31 f socket_write route=5 socket=1 offset=10
jvm 2 host Middle
0 - remark kind=sockets
3 m socket_read route=5 socket=2 bytes=5
4 m socket_read route=5 socket=2 offset=5 bytes=5
5 m request_begin key=1 route=/middle
6 m socket_write route=6 socket=3
20 m request_end key=1
32 m socket_read route=5 socket=2 offset=10 bytes=5
33 m request_begin key=1 route=/kept-alive
34 m request_end key=1
jvm 3 host Back
0 - remark kind=sockets
7 b socket_read route=6 socket=4 bytes=5
8 b request_begin key=1 route=/back
15 b request_end key=1
END
    local id=000000000000000a000000000000000b part
    local expected="/back $id"$'\n'"/front $id"$'\n/kept-alive\n'"/middle $id"
    assert_equal "$(rows requests route,trace_id)" "$expected"
    assert_equal "$(rows requests route,trace_id --from 10ms --to 12ms)" "$(grep -v kept <<<"$expected")"
    for part in run.d/*; do
        jrastro-merge -o "$(basename "$part").rst" "$part"
    done
    jrastro-merge -o all.both ./*.rst
    : >no-hosts.txt
    assert_equal "$(jrastro-dump --sync no-hosts.txt all.both | grep -c request_caller)" 2
    assert_equal "$(report_cell all.both requests trace_id route=/back)" "$id"
}

@test "a request that a proxy passes on counts once among those of its route" {
    local i
    {
        printf 'jvm 1 host Front\n0 - remark kind=sockets\n'
        for i in {1..9}; do
            echo "${i}00 f request_begin key=$i route=/a"
            echo "${i}01 f socket_write route=5 socket=1 offset=$((10 * i - 10))"
            echo "${i}5$i f request_end key=$i"
        done
        printf 'jvm 2 host Back\n0 - remark kind=sockets\n'
        for i in {1..9}; do
            echo "${i}02 b socket_read route=5 socket=2 offset=$((10 * i - 10)) bytes=10"
            echo "${i}03 b request_begin key=$i route=/a"
            echo "${i}$((i == 9 ? 63 : 13)) b request_end key=$i"
        done
    } | serve
    assert_contains "$(jrastro-explain --request /a --rank 2 run.d)" 'slowest of 9 requests; the median took 55.0 ms'
    assert_contains "$(jrastro-explain --request /a run.d)" 'Another of the chosen requests made it'
    assert_contains "$(jrastro-explain --request /a --rank 4 run.d)" 'number 3 among the slowest of 9 '
    assert_contains "$(jrastro-explain --request /a --tail run.d)" 'slowest 5 of 9 requests took 57.0 ms'
    assert_contains "$(jrastro-explain --request /a --jvm 'Main 2*' run.d)" 'of 9 requests; the median took 10.0 ms'
}

@test "a window keeps a request's true times, and says when it hides the totals" {
    serve <<END
10 loop request_begin key=1 route=/a waited_ns=4 text=/a?x
11 loop submit key=1
12 loop request_turn
15 worker start key=1
$(query 16 worker A)
$(query 30 worker A)
40 worker request_end key=1 status=200
50 loop request_begin key=2 route=/b
60 loop request_end key=2 status=200
END
    local columns=route,start_ns,duration_ns,values,queue_ns,queries
    assert_equal "$(rows requests $columns --from 20ms --to 45ms)" "/a 6 34 /a?x 8 2"
    assert_equal "$(rows requests $columns --from 20ms --to 25ms)" "/a 6 34 /a?x"
    assert_contains "$(jrastro-stat --report routes --to 25ms run.d 2>&1)" "window ends within 1 request"
    assert_equal "$(owners --from 20ms --thread worker)" "A /a"
    jrastro-merge --from 20ms -o cut.rst run.d
    assert_equal "$(report_cell cut.rst requests start_ns,queries route=/a)" "6000000 2"
    assert_contains "$(jrastro-dump cut.rst | grep -w work | head -n 1)" "route=/a"
    refute_contains "$(jrastro-merge --from 45ms run.d | jrastro-dump)" /a
}

@test "a checkpoint restates the open requests, and who works for them" {
    {
        echo "1 t request_begin key=1 route=/long"
        awk 'BEGIN { for (i = 2; i < 120000; i += 2) print i, "u request_begin key=2 route=/short\n" i + 1, "u request_end key=2" }'
        query 120000 t A
        echo "120005 t request_end key=1"
    } | serve
    assert_equal "$(rows requests route,start_ns,queries --from 120s)" "/long 1 1"
    assert_equal "$(rows routes route,count)" "/long 1
/short 59999"
}

@test "a query with no stack borrows its statement's, and a transaction lasts until any thread ends it" {
    serve <<END
1 t request_begin key=1 route=/a
2 t query_begin sql=UPDATE frame=Dao::save:7
3 t query_end transaction=9
4 t query_begin sql=UPDATE
6 t query_end transaction=9 failed=yes
20 u transaction_end transaction=9
30 exit
END
    assert_equal "$(rows queries site,count,max_per_request,total_ns)" "Dao.save:7 2 2 3"
    assert_equal "$(events_in run.d query | grep -oE '(inferred|outcome)=\w+' | xargs)" \
        "outcome=ok inferred=yes outcome=error"
    assert_contains "$(events_in run.d transaction)" $'id=9\tduration_ns=18000000\trequest=1\troute=/a'
}
