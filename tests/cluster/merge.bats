load ../helpers
load cluster

# talk DIRECTORY AHEAD DRIFT [one-way]: a and b trade messages that take 100 us, for 10 s. The
# clock of b is AHEAD ns off, and gains DRIFT.
talk() {
    awk -v ahead="$2" -v drift="$3" -v one_way="${4:-}" 'BEGIN {
        for (host = 0; host < 2; host++) {
            print "jvm", 7 + host, host ? "b" : "a", "Main"
            for (id = 0; id < 20; id++) {
                t = 6e9 + id * 5e8
                line(t + host * 1e5, host ? "receive" : "send", "question")
                if (!one_way)
                    line(t + 3e5 - host * 1e5, host ? "send" : "receive", "answer")
            }
        }
    }
    function line(time, kind, probe) {
        printf "%.0f main %s probe=p:%s id=%d\n", time + host * (ahead + drift * time), kind, probe, id
    }' | scene "$1"
}

three_hosts() {
    scene --random 1 4 3000 a.d
    scene b.d <<'END'
jvm 1 diner Stuck
100 left enter A::one
200 right enter A::two
300 left block lock=Fork@1 holder=right
400 right block lock=Fork@2 holder=left
500 - owner lock=Fork@1 holder=right
500 - owner lock=Fork@2 holder=left
900 kill
END
    talk c.d 5000000000 0
}

@test "merging in steps gives the same reports as merging at once" {
    three_hosts
    for name in a b c; do
        jrastro-merge -o "$name.rst" "$name.d"
    done
    jrastro-merge -o ab.rst a.rst b.d
    mkdir folder && cp ab.rst c.rst folder
    reports a.d b.d c.d >once
    assert_equal "$(report_cell ab.rst deadlocks cycle jvm='Stuck 1@diner' | wc -l)" 2
    diff once <(reports a.rst b.rst c.rst)
    diff once <(reports folder)
    diff once <(reports ab.rst a.rst b.d c.rst c.rst)
    diff <(jrastro-dump a.d b.d c.d | sort) <(jrastro-dump ab.rst - <c.rst | sort)
    jrastro2paje -o all.paje ab.rst c.rst "$OLD/monitors" --to 20s
    pajeng_accepts all.paje
}

@test "a cut file passes through as it is, though its evidence is gone" {
    scene --random 3 5 4000 run.d
    : >no-hosts.txt
    local middle=$(($(summary_value run.d duration_ns) / 2))
    for filter in "--from=${middle}ns" "--to=${middle}ns" '--thread=*1' --min-duration=1us; do
        jrastro-merge "$filter" -o cut.rst run.d
        # Messages are paired again, and a filter may have taken one half.
        diff -I unmatched_messages <(reports cut.rst) <(reports --sync no-hosts.txt cut.rst)
    done
}

@test "two cuts of one JVM are refused, and the original wins over a cut" {
    scene --random 3 5 4000 run.d
    local middle=$(($(summary_value run.d duration_ns) / 2))
    jrastro-merge --to "${middle}ns" -o early.rst run.d
    jrastro-merge --from "${middle}ns" -o late.rst run.d
    run -1 jrastro-stat early.rst late.rst
    assert_contains "$output" "late.rst: holds another cut of the JVM"
    diff <(reports run.d) <(reports early.rst run.d late.rst)
}

@test "JVMs that were left out are skipped, and their messages pair again" {
    talk run.d 0 0
    jrastro-merge --jvm a -o a.rst run.d
    jrastro-merge --jvm b -o b.rst run.d
    diff <(reports run.d) <(reports a.rst b.rst)
    assert_equal "$(message_times a.rst b.rst | uniq -c | xargs)" "40 100000"
}

@test "damage to one file is reported, and the other is whole" {
    scene --random 1 4 3000 a.d
    talk b.d 0 0
    jrastro-merge -o b.rst b.d
    truncate -s -200 b.rst
    run -1 --separate-stderr jrastro-stat --report summary --format csv a.d b.rst
    assert_contains "${stderr:?}" "b.rst: cut short"
    assert_equal "$(csv_cell value key=calls <<<"$output")" "$(summary_value a.d calls)"
}

@test "200 JVMs of one pid merge under 256 descriptors, at once and again" {
    for host in {1..200}; do
        printf 'jvm 7 h%s Main\n1 main enter A::a\n2 other enter A::b\n3 main return\n' "$host"
    done | scene run.d
    scene --random 1 2 10 more.d
    ulimit -n 256
    jrastro-merge -o run.rst run.d
    assert_equal "$(report_cell run.rst threads jvm | sort -u | wc -l)" 200
    jrastro-merge -o again.rst run.rst more.d
    assert_equal "$(report_cell again.rst methods calls method=A.b)" 200
}

@test "messages set a clock that is ahead or behind, and the correction is reported" {
    for ahead in 5000000000 -3000000000; do
        talk "run$ahead.d" "$ahead" 0
        run -0 jrastro-merge -o run.rst "run$ahead.d"
        assert_contains "$output" "the clock of b is set"
        assert_contains "$output" "give or take 100 us"
        assert_equal "$(message_times run.rst | uniq -c | xargs)" "40 100000"
    done
}

@test "messages show a drift that no offset explains" {
    talk run.d 5000000000 0.001
    message_times run.d | sort -n >durations
    assert_equal "$(wc -l <durations)" 40
    assert_between "$(head -n 1 durations)" 90000 100000
    assert_between "$(tail -n 1 durations)" 100000 110000
}

@test "clocks that agree with their messages are left alone" {
    talk run.d 30000 0
    run -0 jrastro-merge -o run.rst run.d
    assert_equal "$output" ""
    assert_equal "$(message_times run.rst | sort -nu | xargs)" "70000 130000"
}

@test "messages that go one way give the least correction, and say so" {
    talk run.d -3000000000 0 one-way
    run -0 jrastro-merge -o run.rst run.d
    assert_contains "$output" "one way only"
    assert_equal "$(message_times run.rst | uniq -c | xargs)" "20 0"
}

@test "a ring of hosts is set by the whole ring" {
    scene run.d <<'END'
jvm 1 a Main
5000000 main send probe=p:token id=1
5003000 main receive probe=p:token id=3
jvm 2 b Main
1001000 main receive probe=p:token id=1
1001000 main send probe=p:token id=2
jvm 3 c Main
9002000 main receive probe=p:token id=2
9002000 main send probe=p:token id=3
END
    assert_equal "$(message_times run.d | sort -n | xargs)" "750 750 1500"
}
