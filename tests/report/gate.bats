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
0|deadlocks>1|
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

@test "a trace that lacks calls does not pass in silence" {
    calls t A 1 1 | scene whole
    { calls t A 1 1 && echo 5 kill; } | scene killed
    { calls t A 1 1 && echo 5 - remark kind=throttled method=A::f; } | scene throttled
    gives killed <<<'0|calls>5|the trace is incomplete, so --fail-if may test amounts that are too low'
    gives --diff killed whole <<<'0|calls_delta>5|killed: the trace is incomplete'
    gives throttled <<<'0|calls>5|methods were throttled'
    run -0 jrastro-stat --fail-if 'calls>5' whole
    refute_contains "$output" warning
}

@test "a gate on events that were not recorded is an error" {
    traced out=run,events=gc -version
    calls t A 1 1 | scene whole
    gives run <<<$'1|deadlocks>0|no \'locks\' events\n1|calls>0|no \'methods\' events\n0|complete=no|'
    gives --report threads run <<<"1|blocked_ns>0|no 'locks' events"
    gives --diff run whole <<<"1|calls_delta>0|the base has no 'methods' events"
}
