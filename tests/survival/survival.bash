# Each trace is the raw directory `raw`.

OPTIONS=(-cp "$CLASSES" "-Dnatives=$BUILD/tests/survival/libnatives.so")
TRACED=("$JAVA" "-agentpath:$AGENT=out=raw" "${OPTIONS[@]}")

# survives STATUS OUTPUT JAVA_ARGUMENT...: OUTPUT is the standard output, on one line.
survives() {
    run "-$1" --separate-stderr "${TRACED[@]}" "${@:3}"
    # shellcheck disable=SC2154 # set by run
    assert_equal "$(xargs <<<"$output")" "$2"
}

steps() {
    method_cell Work.step calls
}

# holds STEPS COMPLETE
holds() {
    assert_equal "$(steps) $(summary_value raw complete)" "$1 $2"
    assert_equal "$(summary_value raw lost_events)" 0
    jrastro-check raw
}

# was_cut_short STEPS: the entry and exit of each call are in the trace, or counted as lost.
was_cut_short() {
    local missing=$(($1 - $(steps)))
    assert_between "$missing" 1 $(($1 - 1))
    assert_between "$(summary_value raw lost_events)" $((2 * missing)) $((2 * missing + 1000))
    assert_equal "$(summary_value raw complete)" no
}
