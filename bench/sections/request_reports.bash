# The reports of requests beside the simplest report, and their memory as the trace grows.
# shellcheck disable=SC2154 # measure.bash sets the results

section_request_reports() {
    local count report time_wall
    local -A first_memory
    for count in "$(scaled 30000)" "$(scaled 300000)"; do
        measure java "$(agent light)" -cp "$H2_JAR:$CLASSES" Requests "$count"
        keep_raw run.d
        measure jrastro-merge -o run.rst run.d
        target "$count requests, found / sent" "$(summary run.rst requests) / $count" x '== 1'
        figure "  jrastro-merge" "$wall" s "$(printf '%.0f MB' "$memory")"
        best jrastro-stat --report time run.rst
        time_wall=$wall
        for report in requests routes queries; do
            best jrastro-stat --report "$report" run.rst
            target "  --report $report / --report time" "$wall / $time_wall" x '<= 2'
            [[ -z ${first_memory[$report]:-} ]] ||
                target "    memory / the same in the small trace" \
                    "$memory / ${first_memory[$report]}" x '<= 1.2'
            first_memory[$report]=$memory
        done
    done
}
