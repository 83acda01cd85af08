# However the JVM ends, its status is its own and the trace has every call.

load ../helpers
load survival

@test "System.exit, with a shutdown hook" {
    survives 7 '500 5' Survivor hook 1000 exit
    holds 1010 yes
}

@test "the calls that lead to System.exit are open, not thrown" {
    survives 7 500 Survivor 1000 exit
    assert_equal "$(report_cell raw methods thrown method=Survivor.main)" 0
    assert_equal "$(summary_value raw inferred_exits)" 0
    assert_equal "$(report_cell raw stacks method thread=main | xargs)" "Survivor.obey Survivor.main"
}

@test "a file size limit that leaves no room to begin" {
    run -0 bash -c 'ulimit -f 1 && exec "$@"' bash "${TRACED[@]}" -XX:-UsePerfData Survivor 1000
    assert_contains "$output" $'this JVM runs untraced\n500'
}

@test "Runtime.halt" {
    survives 8 500 Survivor hook 1000 halt
    holds 1000 yes
}

@test "SIGTERM" {
    "${TRACED[@]}" Survivor hook 1000 sleep >out 3>&- &
    wait_until grep -q 500 out
    local status=0
    kill -TERM $!
    wait $! || status=$?
    assert_equal "$status $(xargs <out)" '143 500 5'
    holds 1010 yes
}

@test "OutOfMemoryError" {
    survives 1 500 -Xmx16m Survivor 1000 oom
    # shellcheck disable=SC2154 # set by run
    assert_contains "$stderr" 'java.lang.OutOfMemoryError'
    holds 1001 yes
    assert_equal "$(report_cell raw methods thrown method=Survivor.fillHeap)" 1
}

@test "a crash in native code" {
    ulimit -c 0
    run -134 "${TRACED[@]}" Survivor 1000 crash
    assert_contains "$output" Java_Natives_crash
    holds 1000 no
    assert_contains "$(report_cell raw stacks method thread=main)" Survivor.obey
}

@test "daemon threads busy in traced code at exit, 200 times" {
    local run ending
    for run in {1..200}; do
        ending=(exit)
        ((run % 2)) || ending=()
        "${TRACED[@]}" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 Survivor daemons 10 "${ending[@]}" \
            >>out 2>&1 || echo "status $?" >>out
    done
    assert_equal "$(sort out | uniq -c | xargs)" '200 5 100 status 7'
    assert_equal "$(summary_value raw jvms)" 200
    holds 2000 yes
}
