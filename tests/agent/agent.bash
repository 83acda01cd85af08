# What the agent's tests share. Each trace is the raw directory `raw`.

WITNESS=$BUILD/tests/agent/libwitness.so

# traced OPTIONS JAVA_ARGUMENT...
traced() {
    "$JAVA" "-agentpath:$AGENT=out=raw,$1" -cp "$CLASSES" "${@:2}"
}

# method_cell METHOD COLUMN
method_cell() {
    report_cell raw methods "$2" "method=$1"
}

# callers_of METHOD
callers_of() {
    report_cell raw callers caller "method=$1"
}

# matches_witness PREFIX JAVA_ARGUMENT...: calls and throws of each method equal JVMTI's own count.
matches_witness() {
    traced "include=$1*" "-agentpath:$WITNESS=$1" "${@:2}"
    jrastro-stat --report methods --format json raw |
        jq -r '.[] | [.method, .descriptor, .calls, .thrown] | @tsv' | sort >traced.tsv
    assert_equal "$(summary_value raw skipped_methods)" 0
    [[ -s witness.tsv ]]
    sort witness.tsv | diff - traced.tsv
}

# only_on_ends: skips a heavy test on all but the oldest and the newest JDK.
only_on_ends() {
    local version
    version=$(cut -d ' ' -f 1 <<<"$JDKS" | sed -n '1p;$p' | grep -x "$JDK_VERSION" || true)
    [[ -n $version ]] || skip "runs on the oldest and the newest JDK"
}
