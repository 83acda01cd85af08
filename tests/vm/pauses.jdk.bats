# The JVM's own time. The witnesses are its log, the kernel, and the program's own timing.

# bats file_tags=timing
load ../helpers
load ../attach/attach

# logged JAVA_ARGUMENT...: into `raw`, with the JVM's log in `log` and the kernel's times in `kernel`.
logged() {
    local flags=("-Xlog:safepoint,gc:file=log") TIMEFORMAT='%3U %3S'
    ((JDK_VERSION > 8)) || flags=(-XX:+PrintGCApplicationStoppedTime -Xloggc:log)
    rm -rf raw log
    { time traced "light,$1" "${flags[@]}" "${@:2}" >out 2>err; } 2>kernel
}

logged_ns() {
    perl -ne '$sum += $1 * 1e9 if /were stopped: ([\d.]+) s/; $sum += $1 if /Safepoint .*Total: (\d+)/;
        $sum += $1 * 1e6 if /Stall \(.*\) ([\d.]+)ms/; END { printf "%d\n", $sum }' "$@"
}

sum() {
    awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# assert_within PERCENT ACTUAL EXPECTED
assert_within() {
    assert_between "$2" $(($3 * (100 - $1) / 100)) $(($3 * (100 + $1) / 100))
}

time_of() {
    report_cell raw time time_ns "thread=$1" "activity=$2" 2>/dev/null | sum
}

# On a busy machine the loop's thread can end before its sample, and its site is then unknown.
# shellcheck disable=SC2034 # for bats
BATS_TEST_RETRIES=2

check_straggler() {
    logged include=Straggler::tick -XX:+UseParallelGC -Xbatch Straggler "$@"
    assert_within 10 "$(report_cell raw pauses duration_ns 2>/dev/null | sum)" "$(logged_ns log)"
    local reach thread site
    read -r reach thread site < <(report_cell raw pauses reach_ns,last_thread,site 2>/dev/null)
    assert_equal "$thread" cruncher
    assert_contains "$site" Straggler.crunch
    assert_between "$reach" 50000000 "$(<out)"
    assert_between "$(jrastro-explain --call Straggler::tick -f json raw | jq 'map(select(.via == "safepoint" and
        .thread == "cruncher") | .duration_ns) | add')" $((reach * 8 / 10)) "$reach"
    assert_between "$(time_of ticker safepoint)" $((reach * 8 / 10)) $((reach * 2))
}

@test "a safepoint that a loop holds up names that thread, and is the others' activity" {
    check_straggler ending
    assert_contains "$(jrastro-explain --call Straggler::tick raw 2>/dev/null)" Straggler.crunch
    assert_contains "$(report_cell raw pauses kind,cause 2>/dev/null)" 'full System.gc()'
    assert_contains "$(jrastro2paje raw 2>/dev/null)" Safepoint
}

@test "the same under a seccomp filter" {
    only_on_ends
    printf '#!/bin/sh\nexec "%s" perf_event_open,memfd_create "%s" "$@"\n' "$FORBID" "$JAVA" >filtered
    chmod +x filtered
    JAVA=./filtered check_straggler
}

@test "samples that need a safepoint stop asking for one once a loop has held the others up" {
    assert_between "$(traced light -XX:+UseParallelGC -Xbatch -XX:+UnlockDiagnosticVMOptions \
        -XX:GuaranteedSafepointInterval=0 Loops)" 0 $((JDK_VERSION < 16 ? 2 : 0))
    assert_contains "$(report_cell raw hot site 2>/dev/null | head -n 1)" Straggler.crunch
    ((JDK_VERSION >= 16)) || assert_contains "$(summary_value raw unavailable)" 'callers in samples'
}

@test "the safepoints that samples need have their cause, though the JVM only counts them" {
    ((JDK_VERSION == 8)) || skip "this JVM logs its safepoints"
    compile_java tests/time
    traced light -XX:+PrintSafepointStatistics -XX:PrintSafepointStatisticsCount=1 \
        -cp "$BUILD/tests/time/classes" Timed busy >out
    local printed
    printed=$(grep -c GetStackTrace out)
    assert_between "$(report_cell raw pauses start_ns cause=GetStackTrace | wc -l)" $((printed / 2 + 1)) "$printed"
}

# check_collector NAME KIND: some pause is of that kind.
check_collector() {
    logged "" "-XX:+Use$1GC" -Xmx64m Hoarder
    assert_within 10 "$(report_cell raw pauses duration_ns 2>/dev/null | sum)" "$(logged_ns log)"
    assert_contains "$(report_cell raw pauses kind 2>/dev/null)" "$2"
    # The kernel also counts the JVM's exit, which comes after the trace.
    assert_within 8 "$(report_cell raw cpu cpu_ns 2>/dev/null | sum)" \
        "$(awk '{ printf "%.0f", ($1 + $2) * 1e9 }' kernel)"
}

@test "under G1, pauses and CPU time add up, and the collector's threads have their part" {
    check_collector G1 young
    local collected
    collected=$(report_cell raw pauses duration_ns 2>/dev/null | sum)
    assert_between "$(time_of main gc)" $((collected * 7 / 10)) "$collected"
    assert_between "$(report_cell raw cpu cpu_ns part=collector 2>/dev/null)" 20000000 $((collected * 64))
    assert_between "$(report_cell raw cpu cpu_ns part=compiler 2>/dev/null)" 100000 1000000000
    assert_between "$(report_cell raw cpu cpu_ns part=native 2>/dev/null)" 0 50000000
    assert_within 20 "$(report_cell raw cpu cpu_ns part=program 2>/dev/null)" "$(time_of main cpu)"
}

@test "under ZGC, a stall for memory is the stalled thread's time in gc" {
    require_jdk 17
    check_collector Z stall
    local stalled
    stalled=$(logged_ns <(grep 'Stall (main)' log))
    assert_within 2 "$(report_cell raw pauses duration_ns kind=stall last_thread=main | sum)" "$stalled"
    assert_within 20 "$(time_of main gc)" "$stalled"
}

@test "under the other collectors too" {
    require_jdk 25
    check_collector Serial full
    (($(report_cell raw cpu cpu_ns part=collector) > $(report_cell raw cpu cpu_ns part=vm)))
    check_collector Parallel full
    check_collector Shenandoah cycle
    assert_contains "$(summary_value raw unavailable)" 'stalls (Shenandoah'
}

assert_deadlocked() {
    assert_lines report_cell "$1" deadlocks thread,holder <<<$'input output\noutput input'
    assert_contains "$(report_cell "$1" deadlocks lock thread=input)" "Drivers\$Target"
    run -3 jrastro-stat --fail-if 'deadlocks>0' "$1"
}

@test "a wait for a class's initialiser is a lock wait, and two that wait for each other deadlock" {
    traced light Drivers </dev/null >out
    assert_deadlocked raw
    assert_between "$(report_cell raw locks wait_ns kind=class-init holder=main | sum)" 100000000 \
        "$(head -n 1 out)"
    assert_contains "$(report_cell raw waits site activity=lock)" Drivers.lookUp
}

@test "an attach finds such a deadlock too" {
    start_jvm Drivers
    wait_until grep -qs stuck out
    jrastro-record --pid "$JVM" --light -e +classes --duration 200ms 2>log
    assert_deadlocked run.rst
}
