# The overview, formats, options and mistakes of jrastro-stat.

load ../helpers
load scenes

REPORTS=(summary methods callers slowest threads locks stacks deadlocks exceptions gc alloc classes
    jit probes io fields skipped jvms)

@test "the overview names the worst lock, its holders and the costliest methods" {
    locks_scene run
    assert_equal "$(jrastro-stat run)" "Main 1@host: 1.00 us, 3 threads, 3 calls

Worst lock: Account@1, 850 ns in 3 waits
   82% held by a in Bank.audit
   18% held by b in Bank.pay

costliest methods  self_running     self    total  calls
Bank.audit               900 ns  1.00 us  1.00 us      1
Bank.pay                 600 ns  1.00 us  1.00 us      1
Bank.look                550 ns  1.00 us  1.00 us      1

Thread time: 2.05 us Running, 850 ns Blocked, 100 ns Parked
Next: jrastro-stat --report locks run"
}

@test "the overview puts a deadlock before the worst lock, and says that the JVM was killed" {
    deadlock_scene run
    run -0 --separate-stderr jrastro-stat run
    assert_contains "$output" "The trace is incomplete: the JVM was killed"
    assert_contains "$output" "Deadlock of 2 threads since 200 ns:
  left in Table.take waits for Fork@1, held by right
  right in Table.dine waits for Knife@1, held by left

Worst lock: Fork@1"
}

@test "the overview of a busy trace fits a screen" {
    scene --random 2 40 20000 run
    assert_between "$(jrastro-stat run | wc -l)" 10 23
}

@test "a table has units, and only the columns that tell something" {
    calls_scene run
    assert_equal "$(jrastro-stat --report threads run)" \
        "thread  calls  running  blocked  waiting  parked  sleeping
main        6   100 ns        0        0       0     20 ns
worker      2    95 ns        0        0       0     10 ns"
    assert_equal "$(jrastro-stat --report deadlocks run)" "No deadlock."
}

@test "a table says when it leaves rows out, and CSV leaves none out" {
    seq -f '0 t%g sleep' 45 | scene run
    assert_contains "$(jrastro-stat --report threads run)" "Showing 30 of 45 rows"
    refute_contains "$(jrastro-stat --report threads --top 45 run)" "Showing"
    assert_equal "$(report_cell run threads thread | wc -l)" 45
}

@test "JSON and CSV agree in every report, and a merged file gives the same" {
    scene --random 3 6 3000 run
    jrastro-merge -o run.rst run
    for report in "${REPORTS[@]}"; do
        jrastro-stat --report "$report" --format csv run >rows.csv
        jrastro-stat --report "$report" --format json <run.rst >rows.json
        for column in $(head -n 1 rows.csv | cut -d , -f 1-4 | tr , ' '); do
            assert_equal "$(jq -r ".[].$column // \"\"" rows.json)" "$(csv_cell "$column" <rows.csv)"
        done
    done
}

@test "the reports agree on calls and times" {
    scene --random 4 8 20000 run
    total() { jrastro-stat --report "$1" --format json run | jq "map($2) | add"; }
    calls=$(summary_value run calls)
    for report in methods callers threads; do
        assert_equal "$(total "$report" .calls)" "$calls"
    done
    assert_equal "$(total methods .self_ns)" "$(total callers 'select(.caller == "").total_ns')"
}

@test "a window clips calls, and counts those that overlap it" {
    calls_scene run
    expect_csv --report methods --from 48ns --to -27ns --thread main run <<'END'
A.run,()V,1,0,45,35,15,45,45,45,45,no,,,
A.fib,(I)I,2,0,7,7,7,2,7,2,7,no,,,
A.fail,()V,1,0,3,3,3,3,3,3,3,no,,,
END
}

@test "a call that is filtered out leaves its time to its caller" {
    calls_scene run
    expect_csv --report methods -i A -x '*::f*' run <<<'A.run,()V,1,0,120,120,100,120,120,120,120,no,,,'
    assert_contains "$(jrastro-stat --format csv --min-duration 20ns run)" dropped_calls,3
}

@test "--sort takes any column, in any letter case, with or without its unit" {
    calls_scene run
    first() { jrastro-stat -r methods -f csv --top 2 --sort "$1" run | csv_cell method | xargs; }
    assert_equal "$(first method)" "A.fail A.fib"
    assert_equal "$(first total_ns)" "A.run A.fib"
    assert_equal "$(first MIN)" "A.run B.spin"
}

@test "--diff puts the largest change first, and joins threads across pids" {
    scene before <<'END'
0 main enter A::gone ()V
50 main return
50 main enter A::kept ()V
60 main return
END
    scene after <<'END'
jvm 2 host Main
0 main enter A::kept ()V
30 main return
END
    expect_csv --report callers --diff before after <<'END'
,A.gone,0,0,,()V,,1,-1,50,-50,no
,A.kept,1,30,,()V,no,1,0,10,20,no
END
    assert_equal "$(jrastro-stat -r threads -f csv --diff before after | csv_cell calls_delta)" -1
    assert_equal "$(jrastro-stat -f csv --diff before after | csv_cell value_delta key=calls)" -1
    assert_equal "$(jrastro-stat -f json -r methods --sort self_ns_delta --diff before after |
        jq -r '.[0].method')" A.kept
    for report in "${REPORTS[@]}"; do
        jrastro-stat --report "$report" --diff before after
    done
}

awkward_scene() {
    local name
    for name in 'a%22b,c' 'two%0Alines' 'nul%C0%80' '%ED%A0%BD%ED%B8%80' 'lone%ED%A0%BD' '=1+1' \
        '%1B[2J' "$(printf 'x%.0s' {1..9000})" twin 'twin#2'; do
        echo "0 $name enter A::${name%#2} ()V"
    done | scene "$1"
}

@test "awkward names stay text in CSV and JSON" {
    awkward_scene run
    long=$(printf 'x%.0s' {1..9000})
    assert_equal "$(report_cell run stacks thread)" \
        "$(printf '%s\n' 'a"b,c' two lines 'nul\u0000' 😀 'lone\ud83d' "'=1+1" '\u001b[2J' "$long" \
            twin twin)"
    jrastro-stat --report stacks --format json run | jq -e --arg long "$long" \
        'map(.thread) == ["a\"b,c", "two\nlines", "nul\u0000", "😀", "lone\\ud83d", "=1+1",
            "\u001b[2J", $long, "twin", "twin"] and .[1].method == "A.two\nlines"'
}

@test "awkward names put no control character or endless line before people" {
    awkward_scene run
    for report in "" methods threads slowest stacks; do
        jrastro-stat ${report:+--report "$report"} run >table.txt
        run -1 grep -aP '[\x00-\x1f\x7f]|.{400}' table.txt
        iconv -f UTF-8 -t UTF-8 table.txt >/dev/null
    done
    assert_equal "$(jrastro-stat --report threads run | awk '$1 == "twin" { print $NF }')" $'9\n10'
}

@test "CSV on a terminal escapes line breaks" {
    require script
    awkward_scene run
    assert_contains "$(script -qec 'jrastro-stat -r threads -f csv run' /dev/null)" '"two\nlines"'
}

@test "damage met while reading makes the summary incomplete" {
    scene --random 5 4 20000 run
    jrastro-merge -o run.rst run
    printf 'damage' | dd of=run.rst bs=1 seek=$(($(stat -c %s run.rst) / 2)) conv=notrunc status=none
    run -1 --separate-stderr jrastro-stat --format csv run.rst
    assert_contains "$output" complete,no
    run -1 jrastro-stat --report methods --diff run.rst run
    assert_contains "$output" run.rst
}

@test "wrong usage is refused before any trace is read" {
    while IFS='|' read -r options message; do
        read -ra words <<<"$options"
        run -2 jrastro-stat "${words[@]}" missing.rst
        assert_contains "$output" "$message"
    done <<'END'
--report nope|not one of summary, methods
--format xml|table, csv, json
--top 0|--top
--report gc --sort calls|jvm, start_ns, duration_ns
--report methods --sort calls_delta|not a column of the methods report
--diff - -|standard input
END
}

@test "a missing base leaves no output file" {
    calls_scene run
    run -1 jrastro-stat --diff missing.rst -o out.txt run
    assert_contains "$output" missing.rst
    [[ ! -e out.txt ]]
}

@test "an event group that was not recorded is named, rather than shown as empty" {
    traced out=run,events=threads -version
    assert_contains "$(jrastro-stat --report locks run)" "The event group 'locks' was not recorded"
    assert_contains "$(jrastro-stat run)" "Not recorded: methods, locks, exceptions, gc"
}

@test "a group that only some columns or JVMs lack is named too, in every format" {
    traced out=run,events=methods -version
    assert_contains "$(jrastro-stat --report threads run)" \
        "'locks' was not recorded: add it to jrastro-record -e to measure running_ns, blocked_ns"
    jrastro-stat --report gc --format json run >rows.json 2>said.txt
    assert_equal "$(<rows.json)" '[]'
    assert_contains "$(<said.txt)" "warning: the event group 'gc' was not recorded"
    assert_equal "$(summary_value run not_recorded)|$(summary_value run deadlocks)" \
        'threads, locks, exceptions, gc|'

    traced out=run,events=methods+gc -version
    assert_contains "$(jrastro-stat --report gc run)" "'gc' was not recorded in 1 of 2 JVMs"
    assert_contains "$(jrastro-stat run)" 'exceptions, gc (in 1 of 2 JVMs)'
}

@test "a source that was unavailable is named under the reports that need it" {
    scene run <<'END'
0 - remark kind=unavailable text=GC%20pauses
0 - remark kind=unavailable text=monitor%20holders:%20a%20cause
0 - remark kind=unavailable text=something%20new
0 main sleep
END
    assert_equal "$(jrastro-stat --report gc run)" "Unavailable in this JVM: GC pauses.
Unavailable in this JVM: something new."
    assert_equal "$(jrastro-stat --report locks run)" "No thread waited for a lock.
Unavailable in this JVM: monitor holders: a cause.
Unavailable in this JVM: something new."
    assert_contains "$(jrastro-stat run)" 'GC pauses; monitor holders: a cause; something new'
}
