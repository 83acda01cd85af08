# Attaching when the file system, the JVM or another tool is not as one would hope.
# shellcheck disable=SC2016 # the names of nested classes have a dollar sign

load ../helpers
load attach

# records_until_asked: with its output in `fs`.
records_until_asked() {
    begin fs/run -i '*Apples'
    tell pick
    assert_equal "$(report_cell fs/run.rst.d jvms ending)" running
    finish
    assert_equal "$(calls_in fs/run)" 'Server$Apples.pick=20000'
    assert_equal "$(summary_value fs/run.rst complete)" yes
}

# records_on SETUP: the JVM and the recorder share a mount namespace, where SETUP mounts `fs`.
records_on() {
    require_namespaces
    mkdir fs
    # shellcheck disable=SC2034 # for start_jvm
    local WRAPPER=(unshare --map-root-user --mount sh -ec "$1; exec \"\$@\"" sh)
    start_server
    local inside="nsenter --target $JVM --user --mount --preserve-credentials --wd"
    mkdir bin
    for tool in jrastro-record jrastro-stat; do
        printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$inside" "$BUILD/$tool" >bin/$tool
    done
    chmod +x bin/*
    PATH=$PWD/bin:$PATH records_until_asked
}

@test "the output may be on overlayfs" {
    records_on 'mount -t tmpfs none fs; mkdir fs/lower fs/upper fs/work
        mount -t overlay -o lowerdir=fs/lower,upperdir=fs/upper,workdir=fs/work none fs'
}

@test "the output may be on tmpfs" {
    records_on 'mount -t tmpfs none fs'
}

@test "the output may be where locks work as on NFS" {
    start_server
    mkdir fs
    LD_PRELOAD=$BUILD/tests/attach/libnfs_locks.so records_until_asked
}

@test "an agent that cannot start says why to the recorder, and nothing to the program" {
    start_server -XX:+EnableDynamicAgentLoading
    prlimit --pid "$JVM" --fsize=1024
    refused 'File too large' "$JVM"
    tell pick
    assert_equal "$(cat err)" ""
}

@test "a frozen JVM is refused without a signal" {
    local group=/sys/fs/cgroup/unified
    [[ -d $group ]] || group=/sys/fs/cgroup
    group+=/jrastro-test.$$
    [[ -f ${group%/*}/cgroup.controllers && -w ${group%/*} ]] || lacking "a cgroup that it may divide"
    start_server
    mkdir "$group"
    echo "$JVM" >"$group/cgroup.procs"
    echo 1 >"$group/cgroup.freeze"
    wait_until grep -q 'frozen 1' "$group/cgroup.events"
    run jrastro-record --pid "$JVM" --duration 1ms
    echo 0 >"$group/cgroup.freeze"
    end_jvm
    rmdir "$group"
    assert_equal "$status $(cat out)" '125 ready'
    assert_contains "$output" 'is frozen'
}

@test "a JVM that is stopped while it records gives a trace and 125, and later detaches" {
    start_server
    begin stopped -i '*Apples'
    tell pick
    stop_jvm
    kill -INT "$RECORDER"
    wait "$RECORDER" || ended=$?
    assert_equal "$ended $(calls_in stopped)" '125 Server$Apples.pick=20000'
    assert_contains "$(cat stopped.log)" 'still has its probes'
    [[ ! -e stopped.rst.d ]]
    kill -CONT "$JVM"
    wait_until maps_no_trace
}

# The listener serves one connection at a time, so a silent one keeps every other waiting.
occupy_listener() {
    perl -MIO::Socket::UNIX -e '$socket = IO::Socket::UNIX->new(shift) or die; $| = 1;
        print "connected\n"; sleep' "/tmp/.java_pid$JVM" >occupied 3>&- 7>&- &
    OCCUPIER=$!
    wait_until test -s occupied
}

# begin_waiting: a recorder whose first request stays unanswered.
begin_waiting() {
    jrastro-record --pid "$JVM" 2>log 3>&- 7>&- &
    RECORDER=$!
    wait_until has_socket "$RECORDER"
}

has_socket() {
    [[ -n $(find "/proc/$1/fd" -lname 'socket:*' 2>/dev/null) && -e run.rst.d/agent.conf ]]
}

# failed_with TEXT
failed_with() {
    local ended=0
    wait "$RECORDER" || ended=$?
    assert_equal "$ended" 125
    assert_contains "$(cat log)" "$1"
    [[ ! -e run.rst && ! -e run.rst.d ]]
}

@test "a wait for a busy listener ends at Ctrl-C, at a timeout and at the JVM's exit" {
    start_server -Xrs
    wait_until test -S "/tmp/.java_pid$JVM"
    occupy_listener
    begin_waiting
    kill -INT "$RECORDER"
    failed_with interrupted
    begin_waiting
    failed_with 'does not answer within'

    kill "$OCCUPIER"
    jrastro-record --pid "$JVM" --duration 1ms -o later.rst
    rm occupied
    occupy_listener
    begin_waiting
    end_jvm
    failed_with "--pid $JVM"
}

@test "a request file that another tool left is used, and removed" {
    start_server
    touch "/tmp/.attach_pid$JVM"
    jrastro-record --pid "$JVM" --duration 1ms
    [[ ! -e /tmp/.attach_pid$JVM ]]
    end_jvm
    assert_equal "$(cat out)" ready
}

@test "the time that goes on putting the probes in is marked, and is not the duration" {
    start_server
    run -0 jrastro-record --pid "$JVM" --duration 200ms -i '*'
    assert_contains "$output" 'putting the probes in took'
    local attach duration
    attach=$(summary_value run.rst attach_ns)
    duration=$(summary_value run.rst duration_ns)
    assert_between "$attach" 1000000 120000000000
    assert_between "$duration" 200000000 30000000000
    assert_equal "$((attach + duration))" "$(report_cell run.rst jvms duration_ns)"
    assert_equal "$(events_in run.rst attached | wc -l)" 1
    assert_contains "$(jrastro-stat run.rst)" 'The attach took the first'
}
