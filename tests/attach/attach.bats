# shellcheck disable=SC2016 # the names of nested classes have a dollar sign

load ../helpers
load attach

holdings() {
    awk '$6 ~ /^\// { print $6 }' "/proc/$JVM/maps" | sort -u
    find "/proc/$JVM/fd" -type l -printf '%l\n' | grep -v '^/sys/\|^/proc/' | sort
}

@test "twenty recordings leave a busy H2 correct, with no more files mapped or open" {
    require_jdk 11
    require "$H2_JAR"
    start_jvm -XX:TieredStopAtLevel=1 -cp "$CLASSES:$H2_JAR" BusyBank
    wait_until grep -qs ready out
    local selections=('org.h2.mvstore.tx.*' 'org.h2.jdbc.*' 'org.h2.command.dml.*')
    for cycle in {0..20}; do
        record_some_calls -i "${selections[cycle % 3]}"
        has_calls run.rst
        ((cycle > 0)) || holdings >before
    done
    holdings | diff before -
    maps_no_trace
    end_jvm
    assert_equal "$(xargs <out)" 'ready off by 0 0'
}

@test "the probes are gone afterwards" {
    require_jdk 11
    start_server -Xbatch -XX:+PrintCompilation -XX:CompileCommand=quiet \
        '-XX:CompileCommand=compileonly,*Apples::pick'
    begin first
    tell 'pick 1'
    finish
    tell 'pick 2'
    end_jvm
    # The method is a lone return instruction.
    refute_contains "$(grep 'pick.*bytes)$' out | head -n 1)" '(1 bytes)'
    assert_contains "$(grep 'pick.*bytes)$' out | tail -n 1)" '(1 bytes)'
}

@test "a JVM under a debugger and JaCoCo is recorded twice, and its coverage survives" {
    require "$JACOCO_JAR" unzip
    unzip -q "$JACOCO_JAR" jacocoagent.jar
    start_server '-javaagent:jacocoagent.jar=includes=Server*' "$DEBUGGER"
    for name in first second; do
        begin $name -i '*Apples::pick'
        tell "pick $name"
        finish
        assert_equal "$(calls_in $name)" 'Server$Apples.pick=20000'
    done
    tell pick
    end_jvm
    grep -qaF 'Server$Apples' jacoco.exec
}

@test "--duration ends a recording, and so does --max-size" {
    start_server
    run -0 jrastro-record --pid "$JVM" --duration 300ms
    assert_contains "$output" 'runs on'
    assert_between "$(summary_value run.rst duration_ns)" 300000000 30000000000
    begin full --max-size 64K
    tell pick
    wait "$RECORDER"
    assert_equal "$(summary_value full.rst complete)" no
    maps_no_trace
}

@test "a JVM that was started with the agent is refused while it records" {
    start_server "-agentpath:$AGENT=out=raw"
    refused 'being recorded already' "$JVM"
    tell pick
    end_jvm
    assert_equal "$(report_cell raw methods calls 'method=Server$Apples.pick')" 20000
}

@test "a JVM with another copy of the agent is refused" {
    cp "$AGENT" copy.so
    start_server "-agentpath:$PWD/copy.so=out=raw"
    refused 'another copy' "$JVM"
    end_jvm
}

@test "a JVM that forbids agents says so" {
    require_jdk 11
    start_server -XX:-EnableDynamicAgentLoading
    refused EnableDynamicAgentLoading "$JVM"
}

@test "disabled attaching is seen without the JVM's counters too" {
    start_server -XX:-UsePerfData -XX:+DisableAttachMechanism
    refused 'attaching is disabled' "$JVM"
    end_jvm
    assert_equal "$(cat out)" ready
}

@test "a process that is no JVM is not signalled, and a thread or a dead process is refused" {
    perl -e '$SIG{QUIT} = sub { exit 9 }; $| = 1; print "ready\n"; sleep 100' >perl.out 3>&- &
    local bystander=$!
    wait_until test -s perl.out
    refused 'is not a JVM' "$bystander"
    kill -TERM "$bystander"
    wait "$bystander" || assert_equal $? 143
    refused 'no such process' "$bystander"

    start_server
    refused "give its process, $JVM" \
        "$(find "/proc/$JVM/task" -mindepth 1 -maxdepth 1 ! -name "$JVM" -printf '%f' -quit)"
}

@test "wrong usage is named" {
    run -2 jrastro-record --pid $$ -- true
    assert_contains "$output" 'not both'
    run -2 jrastro-record --duration 1s -- true
    assert_contains "$output" 'with --pid'
    run -2 jrastro-record --pid $$ --duration 0
    run -2 jrastro-record --pid 0
    run -2 jrastro-record --pid 4294967297
    run -2 jrastro-record --pid java
}
