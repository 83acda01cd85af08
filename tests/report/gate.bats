# jrastro-stat --fail-if

load ../helpers
load scenes

# gives OPTION... < LINES of STATUS|CONDITION|PART OF THE OUTPUT
gives() {
    local expected condition part
    while IFS='|' read -r expected condition part; do
        run jrastro-stat --fail-if "$condition" "$@" </dev/null
        assert_equal "$status $condition" "$expected $condition"
        assert_contains "$output" "$part"
    done
}

@test "each operator, with units and in any letter case" {
    calls t A 2 1500 t B 10 1 | scene run
    gives --report methods run <<'END'
3|calls>9|B.f
0|calls>10|Passed: tested 2 rows.
3|calls>=10|failed: calls>=10, in 1 row
3|calls<3|A.f
0|calls<2|
3|calls<=2|
3|calls=10|
0|calls==3|
3|calls!=2|
3| MAX_NS >= 1.5 US |
0|max>1.5us|
3|max_ns>1499|
3|max>0|2 rows
3|method=A.*|A.f
0|method=A|
0|partial!=NO|
END
}

@test "only the failing rows are printed, in any format, and --top hides none from the test" {
    calls t A 2 1500 t B 10 1 t C 1 1 | scene run
    run -3 jrastro-stat -r methods -f csv --fail-if 'calls>5' --fail-if 'calls<2' -o rows.csv run
    assert_equal "$(csv_cell method <rows.csv | xargs)" 'B.f C.f'
    run -3 jrastro-stat -r methods --top 1 --fail-if calls=1 run
    assert_equal "$(jrastro-stat -r methods -f json --fail-if calls=0 run)" '[]'
}

@test "the summary's keys serve as columns" {
    deadlock_scene run
    assert_equal "$(summary_value run deadlocks 2>/dev/null)" 1
    gives run <<'END'
3|deadlocks>0|deadlocks      1
1|deadlocks>1|cannot pass: the trace is incomplete
3|complete=no|
0|complete=yes|
0|unavailable!=|
3|duration>=1us|
3|p99_ns>10ns|Table.dine
END
    gives --to 150ns run <<<'0|deadlocks>0|'
}

@test "under --diff, a percentage is of the base" {
    calls t Same 5 1 t More 10 1 t Gone 4 1 | scene before
    calls t Same 5 9 t More 11 1 t New 1 1 | scene after
    gives --diff before -x New after <<'END'
0|calls_delta>10%|
3|calls_delta>=10%|in 1 row
3|calls_delta>9.99%|More.f
3|calls_delta<-99%|Gone.f
0|calls_delta<-4|
3|calls_delta=0%|Same.f
3|calls_base=4|Gone.f
3|max_ns_delta>+5ns|max_delta
0|complete=no|
END
    gives --diff before -i New after <<<'3|calls_delta>1000%|New.f'
    gives --diff before --report summary after <<'END'
3|calls_delta<-10%|calls
0|calls_delta<-11%|
0|complete_base=no|
END
}

@test "a mistake is an error that names the choices, even where there are no rows" {
    gives --report methods missing.rst <<'END'
2|cals>1|'cals' is not one of method, descriptor, calls
2|calls_delta>1|without --diff
2|calls|in quotes
2|calls=>1|> >= < <= = !=
2|calls>|a whole number
2|calls>5ms|a whole number
2|calls>1.5|a whole number
2|calls>99999999999999999999|a whole number
2|calls>10%|needs --diff
2|p99_ns>20mx|250us, 20ms
2|p99>20|250us, 20ms
2|p99_ns>1.5|250us, 20ms
2|method>5|= or !=
2|partial=true|not one of no, yes
END
    gives missing.rst <<<$'2|deadlock>0|jvms, threads\n2|complete=false|no, yes'
    gives --report alloc missing.rst <<<'2|bytes>1s|512K'
    gives --diff a missing.rst <<<$'2|calls>10%|calls_delta\n2|calls_delta>ten%|2.5%'
}

@test "a filter that matches nothing is an error that names the nearest" {
    calls worker Dao 1 1 main Shop 1 1 | scene run
    gives -i 'Shpo::*' run <<<"2|calls>5|matches nothing in the trace; the nearest names are Shop::f, Dao::f"
    gives -x Nothing run <<<'2|calls>5|matches nothing'
    gives --thread mian run <<<'2|calls>5|worker'
    gives --jvm Other run <<<'2|calls>5|Main 1@host'
}

@test "counts that may be too low cannot pass, but they can fail" {
    calls t A 1 1 | scene whole
    { calls t A 1 1 && echo 5 kill; } | scene killed
    { calls t A 1 1 t B 1 1 && echo 5 - remark kind=throttled method=A::f; } | scene throttled
    { calls t B 1 1 && echo 5 - remark kind=skipped method=A::f text=huge; } | scene skipped
    { calls t A 1 1 && echo 5 - remark kind=unmatched text=Dao; } | scene mistyped
    gives killed <<<$'1|calls>5|the trace is incomplete for Main 1@host: the JVM was killed\n3|calls>0|\n0|lost_events>0|Passed'
    gives --diff killed whole <<<'1|calls_delta>5|the base is incomplete'
    gives -r methods throttled <<<$'1|calls>5|A.f, which was throttled\n3|partial=yes|'
    gives -r methods skipped <<<'1|calls>5|A.f, which was skipped (huge)'
    gives -r methods mistyped <<<'1|calls>5|a glob that matched nothing: Dao'
    gives -r methods -x A throttled <<<'0|calls>5|Passed'
    gives -r methods -i B skipped <<<'0|calls>5|Passed'
    gives -r gc throttled <<<'0|duration_ns>0|Passed'
    run -1 jrastro-stat --fail-if 'calls>5' killed
    refute_contains "$output" Passed
    run -0 jrastro-stat --fail-if 'calls>5' whole
    refute_contains "$output" warning
}

@test "dropped short calls leave only a test for long ones" {
    calls t A 1 1 t B 1 500 | scene whole
    jrastro-merge --min-duration 100ns -o run.rst whole
    gives -r methods run.rst <<<$'1|calls>5|lacks the calls under 100 ns\n0|max_ns>1us|\n1|max_ns<50ns|\n1|total_ns>1us|'
    gives -r methods --min-duration 100ns run.rst <<<'0|calls>5|Passed'
}

@test "a method that ran untraced cannot pass, but one that was only not called can" {
    scene run <<'END'
0 main enter Shop::serve
10 - sample thread=main cpu_ns=5 frame=Shop::serve:1;OrderDao::find:2;java.Map::get:3
20 main return
30 other enter UserDao::get
35 - sample thread=other cpu_ns=5 frame=UserDao::get:1
40 other return
END
    gives -r methods -i '*Dao' run <<<'1|calls>5|no calls of OrderDao.find, which ran untraced'
    gives -r methods run <<<$'1|method=OrderDao.*|ran untraced\n0|calls>5|'
    gives -r methods -i '*Dao' --diff run run <<<'1|calls_delta>10%|ran untraced'
    gives -r methods -i '*Dao' -x OrderDao run <<<'0|calls>5|tested 1 row'
    gives -r methods -i '*::get' run <<<'0|calls>5|tested 1 row'
    gives -r methods -i UserDao --thread main run <<<'0|calls>0|tested 0 rows'
    gives -r methods -i UserDao --to 25ns run <<<'0|calls>0|tested 0 rows'
}

@test "what a JVM could not give counts by its group and extent, not by its words" {
    local remark='0 - remark kind=unavailable text=method%20calls'
    { echo "$remark group=gc extent=whole" && calls t A 1 1; } | scene whole
    { echo "$remark group=locks extent=part" && calls t A 1 1; } | scene part
    { echo "$remark group=locks extent=detail" && calls t A 1 1; } | scene detail
    { echo "$remark" && calls t A 1 1; } | scene released
    jrastro-merge -o whole.rst whole
    gives whole.rst <<<'0|calls>5|'
    gives -r gc whole.rst <<<"1|duration_ns>0|no 'gc' events"
    gives part <<<$'0|calls>5|\n1|deadlocks>0|lacks method calls'
    gives detail <<<'0|deadlocks>0|'
    gives released <<<"1|calls>5|no 'methods' events"
}

@test "every selected JVM must have the group" {
    { calls t A 1 1 && printf 'jvm 2 host Other\n0 - jvm pid=2 groups=gc\n0 u sleep\n9 exit\n'; } | scene run
    gives run <<<"1|calls>5|no 'methods' events of"
    gives --jvm 1 run <<<'0|calls>5|'
}

@test "no amount of the program passes on a trace that recorded none of it" {
    local report column columns
    printf '0 - jvm pid=1 groups=threads\n0 t thread_start\n9 exit\n' | scene bare
    for report in $(report_names); do
        [[ $report != @(summary|jvms|time) ]] || continue
        columns=$(jrastro-stat -r "$report" -f csv bare 2>/dev/null | sed -n 1p | tr , ' ')
        for column in $columns; do
            [[ $report/$column != @(threads|stacks)/@(thread|virtual|jvm|*_id|descriptor) ]] || continue
            run jrastro-stat -r "$report" --fail-if "$column=999999" bare
            [[ $status == [12] ]] || fail "$report passes $column"
        done
    done
    for column in cpu ready gc socket,file lock; do
        gives -r time --activity "$column" bare <<<'1|time_ns>1s|events to test'
    done
    gives -r time bare <<<$'0|time_ns>1s|\n1|activity=cpu|'
    gives bare <<<$'1|unpaired_writes>0|\n1|switch_overflows>0|\n1|unblamed_holders>0|\n3|counted_calls=0|'
}

@test "a value that the trace cannot tell does not pass" {
    calls t A 1 1 | scene run
    gives -r methods run <<<'1|probe_ns>1s|cannot tell probe_ns'
    gives -r values run <<<"1|duration_ns>0|no 'values' events"
    gives -r fields run <<<"1|writes>0|no 'watch' events"
    gives -r pauses run <<<'1|duration_ns>1s|lacks some or all of what duration_ns needs'
    gives -r cpu --jvm Shop "$ROOT/tests/format2/every-event.rst" <<<'1|cpu_ns>1s|cannot pass'
    gives -r waits run <<<"1|total_ns>1s|no 'io' events"
    gives -r waits --activity lock,wait,sleep run <<<'0|total_ns>1s|'
}

@test "a gate on events that were not recorded is an error" {
    traced out=run,events=gc -version
    calls t A 1 1 | scene whole
    gives run <<<$'1|deadlocks>0|no \'locks\' events\n1|calls>0|no \'methods\' events\n0|complete=no|'
    gives --report threads run <<<"1|blocked_ns>0|no 'locks' events"
    gives --diff run whole <<<"1|calls_delta>0|the base has no 'methods' events"
}
