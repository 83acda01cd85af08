# Beside other tools, whichever comes first, each call still has one pair of probes.

load ../helpers

# in_either_order CHECK JVM_OPTION
in_either_order() {
    local ours=-agentpath:$AGENT=out=raw
    beside "$1" "$ours" "$2"
    beside "$1" "$2" "$ours"
}

# beside CHECK JVM_OPTION...
beside() {
    rm -rf raw other.*
    run -0 "$JAVA" "${@:2}" -cp "$CLASSES" Busy calls
    assert_contains "$output" "done"
    assert_equal "$(method_cell Busy.step calls,thrown)" "300000 300"
    assert_equal "$(method_cell Busy.batch calls)" 300
    assert_equal "$(callers_of Busy.step)" Busy.batch
    assert_equal "$(summary_value raw complete)" yes
    "$1"
}

debugger_listened() {
    assert_contains "$output" 'Listening for transport'
}

coverage_was_written() {
    grep -qa Busy other.exec
}

flight_was_recorded() {
    jfr summary other.jfr | grep -E 'jdk.JVMInformation +[1-9]' >/dev/null
}

@test "beside a debugger" {
    in_either_order debugger_listened "$DEBUGGER"
}

@test "beside JaCoCo" {
    require "$JACOCO_JAR" unzip
    unzip -q "$JACOCO_JAR" jacocoagent.jar
    in_either_order coverage_was_written \
        -javaagent:jacocoagent.jar=destfile=other.exec,includes=Busy
}

@test "beside JFR" {
    [[ -x $JDK/bin/jfr ]] || skip "this JDK has no JFR"
    in_either_order flight_was_recorded -XX:StartFlightRecording=filename=other.jfr
}

@test "beside JFR's own probes in the same methods" {
    require_jdk 25
    in_either_order flight_was_recorded \
        -XX:StartFlightRecording=filename=other.jfr,method-timing=Busy::batch
    jfr print --events jdk.MethodTiming other.jfr | grep 'invocations = 300$' >/dev/null
}
