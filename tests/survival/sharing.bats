# The agent gives way to the program, and a shortage that passes costs only what happened in it.

load ../helpers
load ../attach/attach

# start_tenant AGENT_OPTIONS [JVM_OPTION...]
start_tenant() {
    start_jvm "-agentpath:$AGENT=out=raw,$1" "${@:2}" Tenant
    tell ready
}

# The JVM's `raw` is a disk of 4 MiB, which the test reaches as $DISK.
start_on_small_disk() {
    require_namespaces
    mkdir raw
    # shellcheck disable=SC2016,SC2034 # for the inner shell, and for start_jvm
    WRAPPER=(unshare --map-root-user --mount sh -ec 'mount -t tmpfs -o size=4m none raw; exec "$@"' sh)
    start_tenant "$1"
    DISK=/proc/$JVM/root$PWD/raw
}

fill_disk() {
    run -1 dd if=/dev/zero of="$DISK/filler" bs=4K
}

records_again() {
    tell "afterwards $((++tries))"
    jrastro-dump "$DISK" 2>/dev/null | grep -F "method=Tenant\$Newcomer.afterwards" >/dev/null
}

@test "a disk that is full for a while costs a counted loss, and the recording goes on" {
    start_on_small_disk ""
    tell doze
    tell "steps 1000"
    fill_disk
    tell "steps 200000"
    tell wake
    tell outlast
    wait_until grep -q 'No space left on device; events are lost until' err
    rm "$DISK/filler"
    wait_until records_again
    tell "steps 3000"
    jrastro-merge -o run.rst "$DISK" 2>warnings
    end_jvm

    local steps
    steps=$(report_cell run.rst methods calls method=Work.step)
    assert_between "$steps" 4000 200000
    assert_between "$(summary_value run.rst lost_events)" $((2 * (204000 - steps))) 420000
    assert_equal "$(summary_value run.rst complete)" no
    # This class was loaded, and this call began, while nothing could be written.
    assert_equal "$(report_cell run.rst callers caller method=Tenant.obeyAll | LC_ALL=C sort | xargs)" \
        "Tenant\$Newcomer.outlast Tenant.main"
    assert_equal "$(events_in run.rst thread_start | grep -F resumed | cut -f 3 | sort -u | grep -cxE 'main|helper')" 2
}

@test "a ring on a full disk writes over its past, and loses nothing new" {
    start_on_small_disk ring=1M,events=methods
    tell "steps 50000"
    tell "afterwards 0"
    fill_disk
    tell "steps 1000000"
    tell "afterwards 1"
    assert_equal "$(report_cell "$DISK" methods calls "method=Tenant\$Newcomer.afterwards")" 1
    assert_equal "$(<err)" ""
}

@test "the agent leaves the last of a disk to the program" {
    start_on_small_disk ""
    tell "steps 3000000"
    wait_until grep -q 'No space left' err
    tell "write raw/report"
    assert_equal "$(wc -c <"$DISK/report")" 32768
}

@test "a moment with no free descriptor costs the trace nothing" {
    ulimit -n 256
    start_tenant ""
    tell "steps 0"
    tell hoard
    tell "steps 1000000"
    tell relent
    end_jvm
    assert_equal "$(method_cell Work.step calls) $(summary_value raw complete)" "1000000 yes"
}

has_no_perf_buffer() {
    ! grep -q perf_event "/proc/$JVM/maps"
}

@test "a program near the limit of mappings starts its threads, and gets the buffers' back" {
    (($(</proc/sys/vm/max_map_count) < 2000000)) || lacking "a vm.max_map_count under two million"
    start_tenant events=-io -Xmx1g
    # A thread's stack takes two.
    tell "map 4600"
    tell crowd
    assert_between "$(grep -c '\.raw$' "/proc/$JVM/maps")" 3 10
    wait_until has_no_perf_buffer
    end_jvm
    assert_equal "$(method_cell Work.step calls)" 2000
}

# A full copy-on-write file system raises the same signal.
@test "a raw file that is shortened ends the trace, and the JVM still handles its own faults" {
    start_tenant ""
    tell "steps 1000"
    truncate -s 0 raw/*/streams.raw
    tell "steps 100000"
    wait_until grep -q 'the trace ends here, and the program runs on' err
    truncate -s 0 raw/*/*.raw
    tell fault
    end_jvm
    assert_contains "$(<out)" InternalError
}

@test "a raw file that is shortened while it is read gives a message" {
    echo "steps 1000000" | traced "" Tenant
    # The dump waits for its reader, long before it has read everything.
    run -1 bash -o pipefail -c \
        'jrastro-dump raw | { read -r && truncate -s 0 raw/*/streams.raw && cat >/dev/null; }'
    assert_contains "$output" "streams.raw: was shortened while it was being read"
}
