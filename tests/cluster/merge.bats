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

@test "long runs that overlap are joined whole, with no temporary file" {
    for pid in 1 2 3; do
        scene --random "$pid" 4 $((pid * 50000)) "$pid.d" "$pid"
        jrastro-merge -o "$pid.rst" "$pid.d"
    done
    gzip 3.rst
    jrastro-dump 1.d 2.d 3.d | sort >raw
    TMPDIR=/nowhere jrastro-dump 1.rst 2.d 3.rst.gz >joined
    sort joined | cmp raw
    sort -c -s -n -k 1,1 joined
    TMPDIR=/nowhere jrastro-stat "$OLD"/*/ >/dev/null
}

@test "a sync file moves the hosts of one merged file apart, read from a file or a pipe" {
    talk run.d 0 0
    jrastro-merge -o run.rst run.d
    # The first shift is small enough for both hosts to share a reader.
    for shift in 50 7000000; do
        echo "a 1800000000000000 b $((1800000000000000 - shift))" >sync.txt
        jrastro-dump --sync sync.txt run.d >raw
        assert_equal "$(only_events arrow <raw | wc -l)" 40
        diff raw <(jrastro-dump --sync sync.txt run.rst)
        diff raw <(jrastro-dump --sync sync.txt <(cat run.rst))
    done
}

@test "a sync file in another unit is refused, and the unit is named" {
    talk run.d 0 0
    local line cause
    while IFS='|' read -r line cause; do
        echo "$line" >sync.txt
        run -1 jrastro-stat --sync sync.txt run.d
        assert_contains "$output" "sync.txt:1: $cause"
    done <<'END'
a 1800000000 b 1800000005|'1800000000' is a time in seconds
a 1800000000.25 b 1800000005.25|'1800000000.25' is a time in seconds
a 1800000000000 b 1800000005000|'1800000000000' is a time in milliseconds
a 1800000000000000000 b 1800000005000000000|'1800000000000000000' is a time in nanoseconds
a 1800000000000000 b 1800000005000|'1800000005000' is a time in milliseconds
a 1800000000000000 b 180000000500000|'1800000000000000' and '180000000500000' are decades apart
END
}

@test "a sync file reads the same as a spreadsheet saves it, unless its times were rounded" {
    talk run.d 5000123000 0
    local text
    for text in 'a 1800000000000010 b 1800000005000133' \
        '"a" "1800000000000010" "b" "1800000005000133"' \
        'reference,time,host,time\r\n,,,\r\n"a",1.80000000000001E+15,"b",1800000005000133.0,' \
        'a;1,80000000000001E+15;b;1,800000005000133e15' 'a\t0\tb\t5.000123e6' \
        'sep=,\na,"1,800,000,000,000,010",b,"1 800 000 005 000 133"'; do
        printf '%b' "$text" >sync.txt
        assert_equal "$(message_times --sync sync.txt run.d | uniq -c | xargs)" "40 100000"
    done
    echo 'a,1.8E+15,b,1.8E+15' >sync.txt
    run -1 jrastro-stat --sync sync.txt run.d
    assert_contains "$output" "sync.txt:1: '1.8E+15' may have been rounded"
}

@test "small times in a sync file are right for a plain offset, and for a clock that was never set" {
    talk offset.d 3600000000000 0
    echo 'a 0 b 3600000000' >sync.txt
    assert_equal "$(message_times --sync sync.txt offset.d | uniq -c | xargs)" "40 100000"
    scene unset.d <<'END'
jvm 1 a Main
1000 main send probe=p:m id=1
jvm 2 b Main -1799998000000000000
3000 main receive probe=p:m id=1
END
    echo 'a 1800000000000000 b 2000000000' >sync.txt
    assert_equal "$(message_times --sync sync.txt unset.d)" 2000
}

@test "a cut file passes through as it is, though its evidence is gone" {
    scene --random 3 5 4000 run.d
    : >no-hosts.txt
    local middle=$(($(summary_value run.d duration_ns) / 2))
    for filter in "--from=${middle}ns" "--to=${middle}ns" '--thread=*1' --min-duration=1us; do
        jrastro-merge "$filter" -o cut.rst run.d
        # Messages are paired again, and a filter may have taken one half.
        diff -I unmatched_messages -I '^app,mail,' <(reports cut.rst) <(reports --sync no-hosts.txt cut.rst)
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

@test "damage in the middle of one file is laid to its JVM alone" {
    scene --random 1 4 150000 a.d
    talk b.d 0 0
    jrastro-merge -o a.rst a.d
    jrastro-merge -o b.rst b.d
    printf damage | dd of=a.rst bs=1 seek=$(($(stat -c %s a.rst) / 2)) conv=notrunc status=none
    run -1 jrastro-merge -o both.rst a.rst b.rst
    assert_contains "$output" "a.rst: damaged at offset"
    assert_equal "$(summary_value both.rst complete)" no
    jrastro-merge --jvm a --jvm b -o rest.rst both.rst
    assert_equal "$(summary_value rest.rst complete)" yes
}

@test "more merged and 2006 files than descriptors are read at once" {
    for host in {1..110}; do
        printf 'jvm 7 h%s Main\n1 main send probe=p:m id=%s\n9 main receive probe=p:m id=%s\n' \
            "$host" "$host" $((host % 110 + 1))
    done | scene run.d
    for jvm in run.d/*; do
        jrastro-merge -o "${jvm#*/}.rst" "$jvm"
    done
    ulimit -n 100
    assert_equal "$(jrastro-dump ./*.rst "$OLD"/*/ | grep -c 'arrow.*[Mm]essage')" 110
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
