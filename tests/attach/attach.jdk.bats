# shellcheck disable=SC2016 # the names of nested classes have a dollar sign

load ../helpers
load attach
load ../time/time

@test "a running JVM is recorded exactly, and again with another selection until it exits" {
    start_server -Xcheck:jni
    tell 'pick 1'
    begin first -i '*Apples' -i 'Server::main'
    tell 'pick 2'
    finish
    assert_equal "$(calls_in first)" 'Server$Apples.pick=20000'
    assert_equal "$(summary_value first.rst complete)" yes
    maps_no_trace
    tell 'pick 3'

    begin second -i '*Pears'
    tell 'pick 4'
    end_jvm
    wait "$RECORDER"
    assert_equal "$(calls_in second)" 'Server$Pears.pick=20000'
    assert_equal "$(xargs <out)" 'ready pick 1 pick 2 pick 3 pick 4'
    [[ ! -e first.rst.d && ! -e second.rst.d ]]
}

@test "frames left from one recording do not disturb the next" {
    start_server
    begin first
    tell linger
    finish
    assert_contains "$(calls_in first)" 'Server$Sleeper.sink=5'

    begin second -i '*Pears'
    tell wake
    finish
    # The queued call begins only now, in code that still has the first recording's probes.
    assert_equal "$(calls_in second)" 'Server$Pears.pick=6 Server$Sleeper.queue=1'
    assert_equal "$(summary_value second.rst inferred_exits)" 0
    jrastro-check second.rst
    end_jvm
}

@test "the recording ends when jrastro-record is killed, and every class can be traced after it" {
    start_server
    begin killed -i '*Apples'
    tell 'pick 1'
    refused 'being recorded already' "$JVM"
    kill -KILL "$RECORDER"
    wait_until maps_no_trace
    tell 'pick 2'
    assert_equal "$(summary_value killed.rst.d calls)" 20000

    begin all -i '*' -e all
    tell 'pick 3'
    finish
    assert_contains "$(calls_in all)" 'Server$Apples.pick=20000 Server$Pears.pick=20000'
    assert_contains "$(calls_in all)" java.io.PrintStream.println=
    tell 'pick 4'
    end_jvm
}

@test "a JVM that takes no attach is refused without a signal" {
    start_server -XX:+DisableAttachMechanism
    refused 'attaching is disabled' "$JVM"
    end_jvm
    assert_equal "$(cat out)" ready
}

@test "under -Xrs it attaches with no signal, or not at all" {
    start_server -Xrs
    wait_until test -S "/tmp/.java_pid$JVM"
    jrastro-record --pid "$JVM" --duration 1ms -o brief.rst
    rm "/tmp/.java_pid$JVM"
    refused -Xrs "$JVM"
    end_jvm
}

@test "virtual threads that are running already are recorded as themselves, with every group" {
    require_jdk 21
    start_jvm Swarm
    wait_until grep -qs ready out
    for _ in {1..5}; do
        record_some_calls -e all
        jrastro-check run.rst
        assert_equal "$(report_cell run.rst threads calls virtual=no | sort -u)" 0
        assert_between "$(report_cell run.rst threads calls thread=bee | grep -cvx 0)" 1 20
    done
    end_jvm
    assert_equal "$(xargs <out)" 'ready off by 0'
}

@test "an ended recording leaves no event on but those of the JVM's own life" {
    require_jdk 17
    start_server -XX:TraceJVMTI=ec+ -Xlog:jvmti=trace:file=events.log
    begin run -e all
    finish
    left_on=$(awk -F ' user (en|dis)abled event ' 'NF == 2 { on[$2] += /user enabled/ ? 1 : -1 }
        END { for (event in on) if (on[event] > 0) print event }' events.log | sort | xargs)
    assert_equal "$left_on" 'VMDeath VMInit'
    end_jvm
}

@test "a stopped JVM is refused, with or without its socket, and prints no thread dump later" {
    start_server
    for _ in without with; do
        stop_jvm
        refused 'is stopped' "$JVM"
        [[ ! -e /tmp/.attach_pid$JVM ]]
        kill -CONT "$JVM"
        jrastro-record --pid "$JVM" --duration 1ms -o resumed.rst
    done
    end_jvm
    assert_equal "$(cat out)" ready
}

all_have_spoken() {
    [[ -s a.log && -s b.log && -s c.log && -s d.log ]]
}

@test "of several first attaches at once, one records, and no thread dump is printed" {
    start_server
    local recorders=() statuses=()
    for name in a b c d; do
        jrastro-record --pid "$JVM" -o $name.rst 2>$name.log 3>&- 7>&- &
        recorders+=($!)
    done
    wait_until all_have_spoken
    end_jvm
    for pid in "${recorders[@]}"; do
        wait "$pid" && statuses+=(0) || statuses+=($?)
    done
    assert_equal "$(printf '%s\n' "${statuses[@]}" | sort | xargs)" '0 125 125 125'
    assert_equal "$(cat ./*.log | grep -c 'being recorded already')" 3
    assert_equal "$(cat out) $(find . -name '*.rst*' | wc -l)" 'ready 1'
    [[ ! -e /tmp/.attach_pid$JVM ]]
}

@test "a JVM that exits during an attach ends as it would have, and no file is left unnamed" {
    start_server
    jrastro-record --pid "$JVM" -i '*' 2>log 3>&- 7>&- &
    wait_until compgen -G 'run.rst.d/*/status.raw'
    end_jvm
    if wait $!; then
        jrastro-check run.rst
    else
        assert_contains "$(cat log)" "--pid $JVM"
        [[ ! -e run.rst ]]
    fi
    [[ ! -e run.rst.d ]]
}

@test "the probes come out under a security manager that allows no new thread" {
    ((JDK_VERSION < 24)) || skip "this JDK has no security manager"
    local options=(-XX:+StartAttachListener)
    ((JDK_VERSION < 12)) || options+=(-Djava.security.manager=allow)
    start_jvm "${options[@]}" Guarded main system
    tell ready
    for name in first second; do
        begin $name -i '*Apples'
        tell "pick $name"
        finish
        maps_no_trace
        assert_equal "$(calls_in $name)" 'Server$Apples.pick=20000'
    done
    end_jvm
}

@test "a killed recorder's probes come out under a security manager that guards the main group" {
    ((JDK_VERSION < 24)) || skip "this JDK has no security manager"
    local options=()
    ((JDK_VERSION < 12)) || options+=(-Djava.security.manager=allow)
    start_jvm "${options[@]}" Guarded main
    tell ready
    begin killed
    kill -KILL "$RECORDER"
    wait_until maps_no_trace
    end_jvm
}

@test "--light by attach follows earlier threads, and leaves no buffer behind" {
    only_on_ends
    start_server
    begin run --light
    tell 'pick 1'
    finish
    assert_equal "$(summary_value run.rst calls)" 0
    (($(time_in run.rst main cpu) > 0))
    (($(time_in run.rst 'Signal Dispatcher' idle) > 0))
    run ! grep perf_event "/proc/$JVM/maps"
    begin named --light -i '*Apples'
    tell 'pick 2'
    finish
    assert_equal "$(calls_in named)" 'Server$Apples.pick=20000'
}
