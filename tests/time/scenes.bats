# Activities in scenes with exact times. See docs/time.md.
load ../helpers
load ../paje/viewers
load time

# play <SCRIPT: into `raw` and run.rst, as a JVM with the group `cpu`. Times are in milliseconds.
play() {
    {
        echo '0 - jvm pid=1 groups=methods+threads+locks+exceptions+gc+cpu+io+stacks'
        sed -E 's/^([1-9][0-9]*)/\1000000/; s/=([0-9]+)ms/=\1000000/g'
    } | scene raw
    jrastro-merge -o run.rst raw
}

# spent THREAD [OPTION...]: in milliseconds, which must be the same raw and merged.
spent() {
    assert_equal "$(activities_of raw "$@")" "$(activities_of run.rst "$@")"
    activities_of run.rst "$@" | sed -E 's/000000( |$)/\1/g'
}

play_a_bit_of_everything() {
    play <<END
0 - remark kind=probe-cost count=1000ms
0 main enter A::serve
1 - cpu_switch thread=main how=in
10 - cpu_switch thread=main how=preempted
13 - cpu_switch thread=main how=in
20 main enter A::fetch
20 main io operation=read duration=open kind=socket target=db:1
21 - cpu_switch thread=main how=blocked
40 - cpu_switch thread=main how=in ready_ns=4ms
41 main io_end result=done bytes=1
42 main return
50 - cpu_switch thread=main how=blocked
51 - gc duration=open
56 - end kind=gc
57 - cpu_switch thread=main how=in ready_ns=1ms
60 main sleep requested_ns=10ms
60 - cpu_switch thread=main how=blocked
72 - cpu_switch thread=main how=in
72 main overdue late_ns=2ms
72 main wake cause=timeout
80 main return
80 exit
END
}

@test "switches, I/O, pauses and sleeps tile a thread's life, in any window" {
    play_a_bit_of_everything
    assert_equal "$(spent main)" 'cpu=39 gc=5 other=1 ready=10 sleep=10 socket=15'
    assert_equal "$(spent main --from 30ms --to 53ms)" 'cpu=10 gc=2 other=1 ready=4 socket=6'
    assert_equal "$(spent main --activity SOCKET,gc --activity ready)" 'gc=5 ready=10 socket=15'
    assert_equal "$(summary_value run.rst cpu_source)" switches
}

@test "a method's own time is split into CPU, probes and I/O" {
    play_a_bit_of_everything
    assert_equal "$(method_cell A.fetch self_cpu_ns,probe_ns,self_io_ns)" '2000000 1000000 15000000'
    assert_equal "$(method_cell A.serve self_cpu_ns,probe_ns,self_io_ns)" '34000000 2000000 0'
    assert_equal "$(jrastro-export --format folded --activity cpu raw | xargs)" \
        'A.serve 36000000 A.serve;A.fetch 3000000'
    assert_equal "$(jrastro-export --format folded --activity socket,sleep raw | xargs)" \
        'A.serve 10000000 A.serve;A.fetch 15000000'
}

@test "the overview of a chosen thread has its activities and their sites" {
    play_a_bit_of_everything
    run -0 jrastro-stat --thread main run.rst
    assert_contains "$output" 'not idle: 80.0 ms (49% cpu, 19% socket, 13% ready, 13% sleep, 6% gc, 1% other)'
    assert_contains "$output" 'socket  15.0 ms  in A.fetch on db:1'
    assert_contains "$output" '--report methods --sort self_cpu_ns run.rst'
}

@test "timelines draw activities on top of Running" {
    play_a_bit_of_everything
    jrastro2paje -o run.paje run.rst
    viewers_accept run.paje
    assert_equal "$(pj_dump run.paje | awk -F ', ' '$3 == "Thread state" && $6 > 0 && $7 == 1 { print $4 + 0, $8 }' | sort -n | xargs)" \
        '0.01 Ready 0.021 Socket 0.036 Ready 0.05 Off CPU 0.051 Collecting 0.056 Ready'
    jrastro2paje --max-states 5 -o few.paje run.rst
    pajeng_accepts few.paje
    assert_equal "$(jrastro-export --format perfetto run.rst |
        jq -r '[.traceEvents[] | select(.cat == "activity") | "\(.name)=\(.dur / 1000)"] | join(" ")')" \
        'Ready=3 Socket=15 Ready=4 Off CPU=1 Collecting=5 Ready=1 Ready=2'
}

@test "a woken waiter is ready, and no longer the holder's fault" {
    play <<END
0 holder enter A::hold
0 waiter enter A::take
1 - cpu_switch thread=waiter how=in
10 waiter park lock=L@1:juc holder=holder
10 - cpu_switch thread=waiter how=blocked
30 holder unpark target=waiter
90 - cpu_switch thread=waiter how=in ready_ns=70ms
90 waiter wake
100 exit
END
    assert_equal "$(spent waiter)" 'cpu=20 lock=20 ready=60'
    assert_equal "$(report_cell raw locks wait_ns holder=holder)" 20000000
    assert_equal "$(report_cell raw threads parked_ns thread=waiter)" 80000000
}

@test "with clocks, missing time goes to the longest gaps, and a surplus to I/O" {
    play <<END
0 main enter A::main
1 - cpu_time thread=main cpu_ns=5ms
2 main enter A::short
4 main return
5 main enter A::long
20 main return
21 - cpu_time thread=main cpu_ns=15ms ready_ns=10ms
22 main io operation=read duration=open kind=file target=/data
40 main io_end result=done bytes=1
41 - cpu_time thread=main cpu_ns=23ms ready_ns=10ms
61 - cpu_time thread=main cpu_ns=24ms ready_ns=10ms
61 exit
END
    assert_equal "$(spent main)" 'cpu=20 file=12 other=19 ready=10'
    assert_equal "$(method_cell A.short self_cpu_ns) $(method_cell A.long self_cpu_ns)" '2000000 5000000'
    assert_equal "$(summary_value raw cpu_source) $(summary_value raw cpu_by_clock_ns)" 'clock 19000000'
}

@test "a virtual thread takes its carrier's time, and waits for one when started or woken" {
    play <<END
0 main enter A::main
0 carrier thread_start
1 - cpu_switch thread=carrier how=in
10 main spawn child=~task
20 ~task mount carrier=carrier duration=open
22 - cpu_switch thread=carrier how=preempted
25 - cpu_switch thread=carrier how=in
30 ~task sleep requested_ns=10ms
30 ~task end kind=mount key=carrier
90 ~task mount carrier=carrier duration=open
90 ~task overdue late_ns=50ms
90 ~task wake cause=timeout
100 exit
END
    assert_equal "$(spent task)" 'cpu=17 ready=63 sleep=10'
    assert_equal "$(spent carrier)" 'cpu=80 idle=20'
    assert_equal "$(report_cell raw threads sleeping_ns thread=task)" 10000000
}

# improvise SEED: records of scheduling in any order, whether or not they make sense.
improvise() {
    awk -v seed="$1" 'function pick(list, items) { return items[1 + int(rand() * split(list, items, "|"))] }
    BEGIN {
        srand(seed)
        for (time = 1; time < 3000; time += int(rand() * 3)) {
            other = pick("a|b|c|~v|~w")
            cpu += int(rand() * 2)
            own = pick("enter A::f|return|park|park lock=L@1:juc holder=T|block lock=M@2 holder=T|" \
                "acquire lock=M@2|sleep|wake|wake|unpark target=T|overdue late_ns=7ms|spawn child=T|" \
                "mount carrier=T duration=open|end kind=mount key=T|io duration=open|io_end")
            jvm = pick("cpu_switch thread=T how=in ready_ns=6ms|cpu_switch thread=T how=blocked|" \
                "cpu_switch thread=T how=preempted|cpu_time thread=T cpu_ns=" cpu "ms|" \
                "cpu_time thread=T cpu_ns=" cpu "ms ready_ns=" time "ms|gc duration=open|end kind=gc")
            line = rand() < 0.3 ? "- " jvm : pick("a|b|c|~v|~w") " " (rand() < 0.002 ? "thread_end" : own)
            sub(/=T/, "=" other, line)
            print time, line
        }
        print time, "exit"
    }'
}

@test "whatever the records, activities add up to each life, and read the same raw and merged" {
    local seed
    for seed in 1 2 3 4; do
        rm -rf raw
        improvise $seed | play
        assert_lives_add_up raw
        assert_lives_add_up run.rst --from 1s --to 2s
        diff <(jrastro-stat -r time -f csv --from 1s raw) <(jrastro-stat -r time -f csv --from 1s run.rst)
        jrastro2paje -o run.paje run.rst
        pajeng_accepts run.paje
    done
}

@test "a trace without the group shows running, and no CPU time" {
    local old=$ROOT/tests/format1/every-event.rst
    assert_equal "$(summary_value "$old" cpu_source)" none
    assert_equal "$(time_in "$old" '*' running)" \
        "$(jrastro-stat -r threads -f json "$old" | jq 'map(.running_ns) | add')"
    run -1 jrastro-stat -r methods --fail-if 'self_cpu_ns>1s' "$old"
    assert_contains "$output" "no 'cpu' events"
}

@test "--activity names its choices, and the reports that take it" {
    play_a_bit_of_everything
    run -2 jrastro-stat --activity busy raw
    assert_contains "$output" "unknown activity 'busy'; choose from running, cpu, ready"
    run -2 jrastro-stat --report gc --activity cpu raw
    assert_contains "$output" 'use --report time or waits'
    run -2 jrastro-export --format csv --activity cpu raw
}

# play_spinner TIME_OF_LAST_SWITCH ENDING
play_spinner() {
    rm -rf raw
    play <<END
0 main enter A::spin
0 other enter A::nap
1 - cpu_switch thread=main how=in
1 - cpu_switch thread=other how=in
$1 - cpu_switch thread=other how=preempted
$1 - cpu_switch thread=other how=in
990 other sleep requested_ns=50ms
1000 main return
1000 $2
END
}

@test "a killed JVM's last switches do not stand for those that it had yet to write" {
    play_spinner 950 kill
    assert_equal "$(spent main)" 'cpu=950 running=50'
    assert_equal "$(spent other)" 'cpu=950 running=40 sleep=10'
    play_spinner 2 kill
    assert_equal "$(spent main)" 'cpu=880 running=120'
    play_spinner 2 exit
    assert_equal "$(spent main)" 'cpu=1000'
}

@test "the overview gives one line to a site, however many peers it has" {
    play <<END
0 a enter A::read
0 b enter A::read
0 a io operation=read duration=open kind=socket target=client:1
0 b io operation=read duration=open kind=socket target=client:2
0 c enter A::save
0 c io operation=sync duration=open kind=file target=/journal
1 - cpu_switch thread=a how=blocked
1 - cpu_switch thread=b how=blocked
1 - cpu_switch thread=c how=blocked
6 - cpu_switch thread=c how=in
6 c io_end result=done
6 c thread_end
501 - cpu_switch thread=b how=in
501 b io_end result=done bytes=1
501 b thread_end
1001 exit
END
    run -0 jrastro-stat --thread '*' run.rst
    assert_contains "$output" 'socket   1.50 s  in A.read on client:1 and 1 other'
    refute_contains "$output" /journal
}
