# A JVM in the background, whose input is descriptor 7 and whose output is the file `out`.

# start_jvm JAVA_ARGUMENT...: under the command in the array WRAPPER, if there is one.
start_jvm() {
    mkfifo in
    # The shell ignores SIGINT in its jobs, which -Xcheck:jni would remark on.
    env --default-signal=INT "${WRAPPER[@]}" "$JAVA" -cp "$CLASSES" "$@" <in >out 2>err 3>&- &
    JVM=$!
    exec 7>in
}

# start_server JVM_OPTION...
start_server() {
    start_jvm "$@" Server
    tell ready
}

# tell LINE: returns once the server has obeyed it.
tell() {
    echo "$1" >&7
    wait_until grep -qsx "$1" out
}

end_jvm() {
    exec 7>&-
    wait "$JVM"
}

is_stopped() {
    [[ $(ps -o state= -p "$JVM") == T ]]
}

stop_jvm() {
    kill -STOP "$JVM"
    wait_until is_stopped
}

# begin NAME OPTION...: returns once the JVM is recording into NAME.rst.
begin() {
    rm -f "$1.log"
    jrastro-record --pid "$JVM" -o "$1.rst" "${@:2}" 2>"$1.log" 3>&- 7>&- &
    RECORDER=$!
    wait_until test -s "$1.log"
    assert_contains "$(cat "$1.log")" 'Ctrl-C stops'
}

finish() {
    kill -INT "$RECORDER"
    wait "$RECORDER"
}

has_calls() {
    (($(summary_value "$1" calls 2>/dev/null) + 0 > 0))
}

# record_some_calls OPTION...: into run.rst.
record_some_calls() {
    begin run "$@"
    wait_until has_calls run.rst.d
    finish
}

# calls_in NAME: each METHOD=CALLS, in order of name.
calls_in() {
    report_cell "$1.rst" methods method,calls | tr ' ' = | LC_ALL=C sort | paste -sd ' '
}

maps_no_trace() {
    [[ -e /proc/$JVM/maps ]] && ! grep -q '\.raw' "/proc/$JVM/maps"
}

# refused TEXT PID
refused() {
    run -125 jrastro-record --pid "$2" --duration 1ms
    # shellcheck disable=SC2154 # set by run
    assert_contains "$output" "$1"
    [[ ! -e run.rst && ! -e run.rst.d ]]
}

kill_jobs() {
    jobs -p | xargs -r kill -KILL 2>/dev/null || true
}

teardown() {
    kill_jobs
}
