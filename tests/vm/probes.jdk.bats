load ../helpers
load ../attach/attach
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
    run -0 traced events=probes+threads -Xcheck:jni Shop
    assert_equal "$output" $'true\nfalse'
    assert_equal "$(probe_count sale) $(probe_count checkout) $(probe_count copies)" '4 3 2'
    assert_equal "$(count_events probe_fire value=-7 has_value=yes)" 1
    assert_equal "$(count_events probe_fire 'text=order 12')" 1
    assert_equal "$(events probe_set)" 'main probe=shop:queue value=2.5'
    assert_equal "$(count_events arrow kind=Message from=main to=courier)" 1
    # A span that was not closed would still be open when the last probe fires.
    local night
    night=$(events_in raw probe_fire probe=street:night | cut -f 1)
    assert_equal "$(jrastro-dump --from "$night" raw | cut -f 5 | grep -xE 'probe_(span|fire)')" probe_fire
}

has_said() {
    [[ $(xargs <out) == "$1" ]]
}

@test "probes follow each attach and each stop" {
    local round changes=false
    start_jvm -cp "$CLASSES:$API_JAR" Ticker
    wait_until has_said "$changes"
    for round in 1 2; do
        begin "$round" -e probes,jit,classes
        wait_until has_said "$changes true"
        finish
        changes+=' true false'
        wait_until has_said "$changes"
        assert_between "$(report_cell "$round.rst" probes count probe=tick)" 1 1000000
    done
    refute_contains "$(ls -l "/proc/$JVM/fd")" jrastro-log
    touch "done"
    end_jvm
    has_said "$changes"
}
