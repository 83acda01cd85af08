load ../helpers

@test "a bad option stops the JVM before main, and names the choices" {
    run -1 traced events=lock Busy calls
    assert_contains "$output" "unknown group 'lock'; choose from methods"
    refute_contains "$output" "done"
    [[ ! -e raw ]]
}

@test "an output directory that cannot be made stops the JVM" {
    touch raw
    run -1 traced "" Busy calls
    assert_contains "$output" "cannot make a directory in raw"
}

@test "exclude wins, and a glob that matched nothing is named" {
    run -0 traced 'include=Busy,exclude=*::step,include=Absent*' Busy calls
    assert_contains "$output" "'Absent*' matched nothing"
    refute_contains "$output" step
    assert_equal "$(summary_value raw calls)" 301
}

@test "loaded twice, or as two copies, it warns once and records once" {
    cp "$AGENT" copy.so
    for second in "$AGENT" "$PWD/copy.so"; do
        rm -rf raw
        run -0 traced "" "-agentpath:$second=out=raw" Busy calls
        assert_equal "$(grep -c jrastro: <<<"$output")" 1
        assert_equal "$(summary_value raw jvms) $(method_cell Busy.step calls)" "1 300000"
    done
}

@test "the trace ends at max-size, and counts what it lost" {
    run -0 traced max-size=128K Busy calls
    assert_contains "$output" "raise max-size"
    assert_between "$(cat raw/*/* | wc -c)" 100000 131072
    assert_between "$(summary_value raw lost_events)" 500000 601000
    assert_equal "$(summary_value raw complete)" no
}

@test "ended threads hand their streams on, in files that only their owner reads" {
    run -0 traced "" Busy threads
    assert_equal "$(method_cell Busy.surfaced calls)" 200
    assert_between "$(perl -0777 -ne 'print unpack "x48 Q"' raw/*/status.raw)" 2 12
    assert_equal "$(find raw -perm /077)" ""
}

@test "what a JVM cannot give is named, and the rest is recorded" {
    run -0 traced "" -XX:+UseG1GC -XX:-UsePerfData Busy calls
    assert_contains "$output" "cannot give heap use"
    assert_contains "$(summary_value raw unavailable)" "heap use (the JVM keeps no counters"
    assert_equal "$(method_cell Busy.step calls)" 300000
}

@test "the agent exports only its entry points" {
    require nm
    assert_equal "$(nm -D --defined-only "$AGENT" | grep -cvE ' (Agent|Java|JavaCritical)_')" 0
}
