# What the overview leads with, for a server and for a batch job. Times are exact.

load ../helpers

# play GROUPS: writes `run` from the script on stdin, whose times and lengths are in milliseconds.
play() {
    { echo "0 - jvm pid=1 host=host main_class=Main groups=$1" &&
        sed -E 's/^[0-9]+\b/&000000/; s/(_ns=|duration=)([0-9]+)/\1\2000000/g' | sort -s -n -k 1,1; } | scene run
}

# on_cpu THREAD...: they never lack a CPU.
on_cpu() {
    local thread
    for thread; do
        echo "0 $thread thread_start"
        echo "1 - cpu_switch thread=$thread how=in"
    done
}

# sleeps THREAD FROM TO SITE
sleeps() {
    echo "$2 $1 sleep"
    echo "$2 - cpu_switch thread=$1 how=blocked"
    echo "$3 - cpu_switch thread=$1 how=in"
    echo "$3 $1 wait_stack frame=$4"
    echo "$3 $1 wake"
}

# waits_for_ever THREAD FROM SITE
waits_for_ever() {
    echo "$2 $1 park blocker=Queue"
    echo "$2 - cpu_switch thread=$1 how=blocked"
    echo "$(($2 + 1)) - wait_stack thread=$1 frame=$3"
}

@test "a server has its routes, each slow one's cause and its N+1, and no idle thread or trifling lock" {
    local i
    {
        on_cpu main worker timer
        waits_for_ever main 2 App::main:1
        sleeps timer 2 990 Framework::tick:9
        echo '10 worker request_begin key=1 route=/slow'
        sleeps worker 11 311 App::report:12
        echo '312 worker request_end key=1 status=200'
        echo '320 worker request_begin key=2 route=/slow'
        sleeps worker 321 521 App::report:12
        echo '522 worker request_end key=2 status=200'
        echo '600 worker request_begin key=3 route=/orders'
        for ((i = 601; i < 613; i++)); do
            echo "$i worker query_begin sql=SELECT%20line frame=Dao::line:7"
            echo "$i worker query_end"
        done
        echo '613 worker block lock=Trifle@1 holder=timer'
        echo '614 worker acquire lock=Trifle@1'
        echo '620 worker request_end key=3 status=200'
        waits_for_ever worker 621 Framework::take:5
        echo '1000 exit'
    } | play locks+requests+tasks+cpu+stacks
    run -0 jrastro-stat run
    assert_equal "$(awk '$1 ~ /^\// { print $1, $2 }' <<<"$output" | xargs)" '/slow 2 /orders 1'
    assert_contains "$output" $'The slowest /slow took 302 ms, from 10.0 ms:\n   99%  It slept in App.report:12\n\n'
    assert_contains "$output" $'N+1: one /orders ran this 12 times, in Dao.line:7:\n        SELECT line'
    assert_contains "$output" 'sleep    500 ms  in App.report:12'
    refute_contains "$output" Framework
    refute_contains "$output" App.main
    refute_contains "$output" 'Worst lock'
    assert_equal "${lines[-1]}" 'Why slow: jrastro-explain --request /slow run'
    assert_contains "$(eval "${lines[-1]#Why slow: }")" 'took 302 ms'
    assert_equal "$(jrastro-merge run | jrastro-stat | head -n -2)" "$(jrastro-stat run | head -n -2)"
}

@test "a job has its own path, its serial part and its best change, and no idle thread" {
    {
        on_cpu main idler
        waits_for_ever idler 1 Framework::take:5
        sleeps main 1 301 Job::load:3
        echo '301 main spawn child=a'
        echo '301 main spawn child=b'
        echo '301 a thread_start'
        echo '301 b thread_start'
        echo '301 main wait lock=Thread@1 joined=a'
        echo '301 - cpu_switch thread=main how=blocked'
        sleeps a 301 400 Job::solve:8
        sleeps b 301 400 Job::solve:8
        echo '400 a thread_end'
        echo '400 b thread_end'
        echo '401 - cpu_switch thread=main how=in'
        echo '401 main wake'
        echo '401 main thread_end'
        echo '401 exit'
    } | play threads+locks+cpu+stacks
    run -0 jrastro-stat run
    assert_contains "$output" $'The thread main took 401 ms:\n   75%  It slept in Job.load:3\n   25%  '
    assert_contains "$output" 'Job.solve:8'
    assert_contains "$output" 'Serial part: 301 ms (75%)'
    assert_contains "$output" 'The best single change, method:Job::load=0%, would gain'
    refute_contains "$output" Framework
    assert_equal "${lines[-1]}" 'Why slow: jrastro-explain run'
}

@test "a main thread that waits for ever, or only starts the others, is no job" {
    { on_cpu main worker && waits_for_ever main 2 App::main:1 && echo '100 exit'; } | play locks+cpu+stacks
    refute_contains "$(jrastro-stat run)" 'main took'
    rm -r run
    { on_cpu main worker && printf '5 main io operation=read duration=open kind=file target=stdin\n95 main io_end\n100 exit\n'; } | play io
    refute_contains "$(jrastro-stat run)" 'main took'
    rm -r run
    { on_cpu main worker && printf '10 main thread_end\n100 exit\n'; } | play locks+cpu+stacks
    refute_contains "$(jrastro-stat run)" 'main took'
}

# heap MEBIBYTES...: what each collection leaves, one every 100 ms.
heap() {
    local time=0 left
    for left; do
        echo "$((time += 50)) - heap used_bytes=$(((left + 50) << 20))"
        echo "$((time += 50)) - heap used_bytes=$((left << 20))"
    done
    echo "$((time + 1)) exit"
}

@test "a heap is said to grow only if no collection brings it back" {
    heap 10 20 30 40 50 60 70 80 | play gc
    assert_contains "$(jrastro-stat run)" $'after collections it held 10.0 MiB at first, and 70.0 MiB at last.\n  To see which line allocates, record with -e +alloc.'
    rm -r run
    heap 10 20 30 40 50 60 10 80 | play gc
    refute_contains "$(jrastro-stat run)" heap
}
