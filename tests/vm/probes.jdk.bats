load ../helpers
load vm

probe_count() {
    report_cell raw probes count provider=shop "probe=$1"
}

@test "without the agent, probes are disabled and silent" {
    run -0 "$JAVA" -cp "$CLASSES:$API_JAR" Shop
    assert_equal "$output" $'false\nfalse'
}

@test "with the group off, probes are disabled, and the jar has no call probes" {
    run -0 traced events=methods Shop
    assert_equal "$output" $'false\nfalse'
    assert_equal "$(count_events probe_fire)" 0
    assert_equal "$(count_events enter method=Shop.main)" 1
    refute_contains "$(events enter)" method=org.jrastro
}

@test "every kind of probe is recorded, from two copies of the jar" {
    run -0 traced events=probes+threads -Xcheck:jni -Dpause=1000 Shop
    assert_equal "$output" $'true\nfalse'
    assert_equal "$(probe_count sale) $(probe_count checkout) $(probe_count copies)" '4 3 2'
    assert_equal "$(count_events probe_fire value=-7 has_value=yes)" 1
    assert_equal "$(count_events probe_fire 'text=order 12')" 1
    assert_equal "$(events probe_set)" 'main probe=shop:queue value=2.5'
    assert_equal "$(count_events arrow kind=Message from=main to=courier)" 1
    # A span that was not closed would outlast the pause that ends the program.
    assert_between "$(report_cell raw probes total_ns probe=checkout)" 1 999999999
}

@test "probes follow each attach and each stop" {
    "$JAVA" -cp "$CLASSES:$API_JAR" Ticker >said &
    local pid=$! round
    wait_until grep -q false said
    for round in 1 2; do
        jrastro-record -o "$round.rst" -e probes,jit,classes --pid "$pid" --duration 300ms
        assert_between "$(report_cell "$round.rst" probes count probe=tick)" 1 100000
    done
    refute_contains "$(ls -l "/proc/$pid/fd")" jrastro-log
    touch "done"
    wait "$pid"
    assert_equal "$(xargs <said)" 'false true false true false'
}
