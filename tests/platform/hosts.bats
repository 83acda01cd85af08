# Kernels and JVMs other than the usual. See docs/platforms.md.
# bats file_tags=timing
load ../helpers
load ../time/time
load errand

@test "a filter that kills for unusual system calls allows an attach" {
    attach_to_errand "$FORBID" all
    assert_errand run.rst
}

@test "the JVM's log is read under that filter too" {
    require_jdk 11
    "$FORBID" all "$JAVA" "-agentpath:$AGENT=out=raw,events=jit" -cp "$CLASSES" Errand <<<''
    assert_between "$(events_in raw compile | grep -vc duration=0)" 10 100000
}

@test "a time namespace changes neither CPU time nor the distance between two JVMs" {
    local kernel offset
    require_root
    require_perf_events
    unshare --time true || lacking "time namespaces"
    for offset in 1000 -1; do
        run_errand unshare --time --monotonic "$offset" --fork
        kernel=$((kernel + $(sed -n 's/^cpu //p' out)))
    done
    assert_equal "$(summary_value raw cpu_source)" switches
    assert_between "$(time_in raw worker cpu)" \
        $((kernel * 9 / 10)) $((kernel * 11 / 10))
    assert_between "$(summary_value raw duration_ns)" 1 $(((SECONDS + 1) * 1000000000))
}

@test "a JDK newer than those tested says so, and goes without what could crash it" {
    JRASTRO_TESTED_JDK=$((JDK_VERSION - 1)) run_errand
    assert_contains "$(cat err)" 'monitor holders (this JDK is newer than'
    assert_contains "$(report_cell raw summary value key=unavailable)" 'this JDK is newer than'
    assert_equal "$(summary_value raw probe_call)" jni
    assert_equal "$(method_cell Errand.step calls)" 30000
    assert_contains "$(report_cell raw waits site activity=sleep)" Errand.contend:
}

@test "a JVM other than HotSpot is refused, and not signalled" {
    cp "$BUILD/tests/attach/libnfs_locks.so" libjvm.so
    LD_PRELOAD=$PWD/libjvm.so perl -e '$SIG{QUIT} = sub { exit 9 }; $| = 1; print "ready\n"; sleep 100' >out 3>&- &
    wait_until test -s out
    refused 'other than HotSpot' $!
    kill -TERM $!
    wait $! || assert_equal $? 143
}

@test "a JVM in a container is refused, and not signalled, if the kernel hides its pid there" {
    require_root
    # shellcheck disable=SC2034 # for start_jvm
    local WRAPPER=(unshare --pid --fork --kill-child --mount-proc) inner
    start_jvm -XX:-UsePerfData Errand
    wait_until grep -qs ready out
    inner=$(pgrep -P "$JVM")
    grep -v ^NS "/proc/$inner/status" >status
    # shellcheck disable=SC2016 # for the inner shell
    run -125 unshare --mount sh -ec 'mount --bind status /proc/$1/status; jrastro-record --pid $1' sh "$inner"
    assert_contains "$output" 'does not tell its pid there'
    end_jvm
    assert_equal "$(cat out)" ready
}
