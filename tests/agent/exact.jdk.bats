# What is recorded is what happened.

load ../helpers

WITNESS=$BUILD/tests/agent/libwitness.so

# matches_witness PREFIX JAVA_ARGUMENT...: calls and throws of each method equal JVMTI's own count.
matches_witness() {
    traced "include=$1*" "-agentpath:$WITNESS=$1" "${@:2}"
    jrastro-stat --report methods --format json raw |
        jq -r '.[] | [.method, .descriptor, .calls, .thrown] | @tsv' | sort >traced.tsv
    assert_equal "$(summary_value raw skipped_methods)" 0
    [[ -s witness.tsv ]]
    sort witness.tsv | diff - traced.tsv
}

@test "calls and throws equal JVMTI's count on awkward code, and a throwing super() keeps the stack" {
    matches_witness Tricky Tricky
    assert_equal "$(callers_of Tricky.afterFailure)" Tricky.construct
    jrastro-check raw
}

@test "calls and throws equal JVMTI's count on Rhino" {
    only_on_ends
    require "$RHINO_JAR"
    matches_witness org/mozilla/ -cp "$RHINO_JAR" "$RHINO_MAIN" -opt 9 "$RHINO_SCRIPT" 200 10
}

@test "counts stay exact in C2's code, and intrinsics are listed instead" {
    run -0 traced 'include=Busy,include=java.util.Arrays' -Xbatch -XX:-TieredCompilation \
        -XX:+PrintCompilation Busy calls
    assert_contains "$output" Busy::batch
    assert_equal "$(method_cell Busy.step calls,thrown)" "300000 300"
    assert_contains "$(report_cell raw skipped reason method=java.util.Arrays.copyOf)" intrinsic
}

@test "the stack is right after 1,000 overflows" {
    run -0 traced "" Busy overflow
    assert_equal "$(method_cell Busy.surfaced calls)" 1000
    assert_equal "$(callers_of Busy.surfaced)" Busy.overflow
    assert_equal "$(method_cell Busy.dive thrown)" "$(method_cell Busy.dive calls)"
}

@test "a killed JVM leaves every call" {
    "$JAVA" "-agentpath:$AGENT=out=raw" -cp "$CLASSES" Busy hang >out 3>&- &
    wait_until grep -q ready out
    kill -KILL $!
    wait $! || true
    assert_equal "$(method_cell Busy.step calls) $(method_cell Busy.hang calls)" "300000 1"
    assert_equal "$(summary_value raw complete)" no

    # A kill is no damage, but a cut is, even between two blocks or of the whole file.
    local stream size
    stream=$(echo raw/*/streams.raw)
    run -0 jrastro-check raw
    for size in 256K 4K 0; do
        truncate -s "$size" "$stream"
        run -1 jrastro-check raw
        assert_contains "$output" "damaged: trace"
        assert_contains "$output" "$stream: cut short"
    done
}

@test "another agent's retransformations leave one probe pair, and attached threads are seen" {
    run -0 traced 'include=Outsider,include=java.lang.Thread' "-agentpath:$WITNESS" Outsider
    assert_equal "$output" 00
    assert_equal "$(method_cell Outsider.step calls) $(method_cell Outsider.visit calls)" "4 2"
    assert_equal "$(report_cell raw threads thread | grep -cxE 'first|second')" 2
    assert_equal "$(report_cell raw skipped method | grep -c Outsider)" 0
}

@test "a loader that delegates only java.* is traced" {
    run -0 traced "" Isolated "$CLASSES/Busy.class"
    assert_equal "$(method_cell Busy.step calls)" 300000
}

@test "monitor holders, waits, renaming, pauses and heap use are recorded" {
    run -0 traced "" Scene
    assert_equal "$(report_cell raw locks holder waiter=thin | sort -u | grep .)" keeper
    assert_equal "$(report_cell raw locks holder waiter=inflated | sort -u | grep .)" keeper
    assert_between "$(report_cell raw threads waiting_ns thread=keeper)" 5000000 60000000000
    assert_between "$(report_cell raw gc duration_ns | wc -l)" 1 10
    jrastro-dump raw | grep -qi heap
    assert_equal "$(summary_value raw complete)" yes
    jrastro-check raw
}

@test "the holder of a thin lock is known under ZGC" {
    require_jdk 17
    run -0 traced "" -XX:+UseZGC Scene
    assert_equal "$(report_cell raw locks holder waiter=thin | sort -u | grep .)" keeper
}
