# JVMs that belong to another user, or live in a container: the cases that no JDK differs in.
# shellcheck disable=SC2016 # the names of nested classes have a dollar sign

load ../helpers
load attach
load others

@test "a JVM with an ambient capability is recorded by its owner, and by root" {
    PRIVILEGES='--inh-caps +net_bind_service --ambient-caps +net_bind_service' \
        as_service start_server
    share_recorder
    as_user "$SERVICE" "$PUBLIC/jrastro-record" --pid "$JVM" --duration 1ms -o "$PUBLIC/own.rst"
    assert_equal "$(summary_value "$PUBLIC/own.rst" complete)" yes
    begin run -i '*Apples'
    tell pick
    finish
    assert_equal "$(calls_in run)" 'Server$Apples.pick=20000'
    end_jvm
    assert_equal "$(xargs <out)" 'ready pick'
}

@test "root needs no CAP_SYS_PTRACE or CAP_SYS_ADMIN, which a container's root lacks" {
    as_service start_server
    setpriv --bounding-set -sys_ptrace,-sys_admin jrastro-record --pid "$JVM" --duration 1ms
    assert_equal "$(summary_value run.rst complete)" yes
}

@test "an unprivileged user gets into no one else's JVM, and sends it nothing" {
    as_service start_server
    share_recorder
    run -125 as_user $((SERVICE + 10000)) "$PUBLIC/jrastro-record" --pid "$JVM" -o "$PUBLIC/run.rst"
    assert_contains "$output" 'belongs to another user'
    [[ ! -e /tmp/.java_pid$JVM && ! -e $PUBLIC/run.rst.d ]]
    end_jvm
    assert_equal "$(cat out)" ready
}

@test "a user records their own rootless container" {
    share_with_users
    start_container true
    share_recorder
    as_user "$SERVICE" "$PUBLIC/jrastro-record" --pid "$JVM" --duration 1ms -o "$PUBLIC/run.rst"
    assert_equal "$(summary_value "$PUBLIC/run.rst" complete)" yes
    assert_equal "$(left_in_container)" .java_pid1
}

@test "root records a container that has no user namespace, whose root is the real one" {
    share_with_users
    require_namespaces
    # shellcheck disable=SC2034 # for start_jvm
    WRAPPER=("$PUBLIC/container" true)
    start_contained_server
    begin run -i '*Apples'
    tell pick
    finish
    assert_equal "$(calls_in run) $(left_in_container)" 'Server$Apples.pick=20000 .java_pid1'
}

@test "what was recorded survives the container's being killed" {
    start_container true
    begin run -i '*Apples'
    tell pick
    kill -KILL "$JVM"
    wait "$RECORDER"
    assert_equal "$(calls_in run)" 'Server$Apples.pick=20000'
    assert_contains "$(cat run.log)" incomplete
}

@test "a container's JVM holds no directory of ours, and outlasts a stopped and a killed recorder" {
    start_container true
    begin run -i '*Apples'
    kill -STOP "$RECORDER" "$(pgrep -P "$RECORDER")"
    tell 'pick 1'
    assert_equal "$(find -L "/proc/$JVM/fd" -mindepth 1 -maxdepth 1 -type d)" ""
    kill -KILL "$RECORDER"
    wait_until maps_no_trace
    tell 'pick 2'
    # The thread needed many new blocks while nobody answered it.
    assert_equal "$(summary_value run.rst.d calls) $(summary_value run.rst.d lost_events)" "20000 0"
    assert_equal "$(left_in_container)" .java_pid1
}

@test "a /tmp that is a link is followed inside the container's root, not ours" {
    share_with_users
    mkdir -m 1777 "$PUBLIC/outside"
    touch -d 2001-01-01 "$PUBLIC/outside"
    start_container "umount tmp && rmdir tmp && mkdir -p var/scratch &&
        mount -t tmpfs none var/scratch && ln -s /../../var/./scratch tmp"
    jrastro-record --pid "$JVM" --duration 1ms -o linked.rst
    assert_equal "$(ls -A -I 'hsperfdata_*' "/proc/$JVM/root/var/scratch")" .java_pid1
    kill_jobs

    rm in out
    start_container "umount tmp && rmdir tmp && ln -s '../../..$PUBLIC/outside' tmp"
    refused 'cannot open its /tmp' "$JVM"
    assert_equal "$(date -r "$PUBLIC/outside" +%Y)" 2001
}

@test "a link in the place of the request file is not written through, and no signal is sent" {
    start_container "ln -s '$PWD/precious' tmp/.attach_pid1"
    refused .attach_pid1 "$JVM"
    [[ ! -e precious ]]
    tell pick
    assert_equal "$(xargs <out)" 'ready pick'
    assert_equal "$(left_in_container)" .attach_pid1
}

@test "root writes in a container only where its user may" {
    share_with_users
    mkdir -m 755 "$PUBLIC/of-root"
    start_container "mount --bind '$PUBLIC/of-root' tmp"
    refused 'Permission denied' "$JVM"
    assert_equal "$(ls -A "$PUBLIC/of-root")" ""
    tell pick
    assert_equal "$(xargs <out)" 'ready pick'
}

@test "with a noexec /tmp, the agent goes to another scratch folder, or the cause is named" {
    start_container 'mount -o remount,noexec,bind tmp && mkdir dev/shm && mount -t tmpfs none dev/shm'
    jrastro-record --pid "$JVM" --duration 1ms -o elsewhere.rst
    assert_equal "$(ls -A "/proc/$JVM/root/dev/shm")" ""
    kill_jobs

    rm in out
    start_container 'mount -o remount,noexec,bind tmp'
    refused noexec "$JVM"
    assert_equal "$(left_in_container)" ""
}

@test "a JVM on musl is refused before anything is sent to it" {
    require musl-gcc
    musl-gcc -shared -o libjvm.so -x c - <<<'int unused;'
    musl-gcc -o java -x c - <<<'int pause(void); int main(void) { return pause(); }'
    LD_PRELOAD=$PWD/libjvm.so ./java 3>&- &
    wait_until grep -q libjvm.so "/proc/$!/maps"
    refused musl $!
    kill $!
    wait $! || assert_equal $? 143
}
