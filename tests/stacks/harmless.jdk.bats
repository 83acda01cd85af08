# Samples of the instruction pointer disturb neither the program nor other samplers.
# bats file_tags=timing
load ../helpers

# by_timers JAVA_ARGUMENT...
by_timers() {
    "$FORBID" perf_event_open "$JAVA" "-agentpath:$AGENT=out=raw,light" -cp "$CLASSES" \
        -XX:CompileCommand=quiet -XX:CompileCommand=inline,Shares::costly \
        "-Dlibrary=$BUILD/tests/stacks/libsignals.so" "$@" 2>err
}

assert_pointers_were_taken() {
    refute_contains "$(cat err)" 'inlined methods'
    (($(report_cell raw hot self_ns method=Shares.costly) > 100000000))
}

@test "a timer's signal interrupts no system call, ends no wait early, and loses no interrupt" {
    only_on_ends
    assert_equal "$(by_timers Signals wait)" '0 0 0'
    assert_pointers_were_taken
}

@test "Flight Recorder and a sampler that uses SIGPROF get their samples beside ours" {
    local signals
    only_on_ends
    signals=$(by_timers -XX:StartFlightRecording=settings=profile,filename=run.jfr Signals profile | tail -n 1)
    assert_between "$signals" 50 1000
    assert_between "$(jfr summary run.jfr | awk '$1 == "jdk.ExecutionSample" { print $2 }')" 3 10000
    assert_pointers_were_taken
}

@test "code that is freed and whose addresses are reused gives no crash, and no wrong caller" {
    local options=(-XX:ReservedCodeCacheSize=4m -XX:-PrintWarnings -Xmx32m Recompiled 100)
    assert_equal "$(traced light "${options[@]}" | tail -n 1)" "$("$JAVA" -cp "$CLASSES" "${options[@]}" | tail -n 1)"
    # shellcheck disable=SC2016 # a nested class
    jrastro-export --format folded --samples raw | grep -F 'Guest.inner ' >inner
    assert_equal "$(grep -vc 'Guest.outer;Recompiled.Guest.inner ' inner)" 0
}
