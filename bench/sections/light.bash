# --light beside JFR's profile: what each costs, and how well their samples agree.
# shellcheck disable=SC2154 # measure.bash sets these

JFR_PROFILE=-XX:StartFlightRecording:settings=profile

# The shop runs in a folder of its own, so the path is absolute.
light() {
    echo "-agentpath:$AGENT=out=$PWD/raw,light"
}

# add_cpu NAME WORKLOAD [JVM_FLAG]: adds the CPU seconds of one run to sum[NAME]. Half of them go to
# compiling, which varies either way, so the least of some runs would say less than their mean.
add_cpu() {
    if [[ $2 == H2 ]]; then
        workload H2 20
        measure java "${@:3}" "${program[@]}"
    else
        JAVA_TOOL_OPTIONS=${3:-} JDK=$jdk into=printed measure "$SHOP" "$(scaled 6000)"
        cpu=$(calc "$(sed -n 's/^cpu_ms //p' printed) / 1000")
    fi
    sum[$1]=$(calc "${sum[$1]:-0} + $cpu")
}

# Each of these prints lines of METHOD AMOUNT, for the innermost frame.
our_samples() {
    jrastro-stat --report hot --format json raw | jq -r '.[] | select(.samples > 0) | "\(.method) \(.self_ns)"'
}

jfr_samples() {
    command jfr print --events jdk.ExecutionSample --stack-depth 1 recording.jfr |
        sed -n '/stackTrace = \[/ { n; s/^ *\([^(]*\)(.*/\1 1/p }'
}

# Prints each method's share, largest first.
shares() {
    awk '{ sum[$1] += $2; all += $2 } END { for (name in sum) print name, sum[name] / all }' |
        sort -k 2,2gr -k 1,1
}

# agreement LABEL SHARES SHARES
agreement() {
    figure "$1: top ten in common" \
        "$({ sed 10q "$2" && sed 10q "$3"; } | cut -d ' ' -f 1 | sort | uniq -d | wc -l)" methods
    figure "$1: time put down alike" \
        "$(awk 'NR == FNR { first[$1] = $2; next }
            { both += $2 < first[$1] ? $2 : first[$1] } END { print 100 * both }' "$2" "$3")" %
}

compare_samples() {
    local run
    workload H2 100
    measure java "$(light)" "${program[@]}"
    our_samples | shares >ours
    for run in first second; do
        measure java "$JFR_PROFILE,filename=recording.jfr" "${program[@]}"
        jfr_samples | shares >$run
    done
    agreement "H2, hot and JFR" ours first
    agreement "H2, two runs of JFR" second first
}

measure_idle_growth() {
    local seconds job before
    seconds=$(scaled 60)
    rm -rf raw printed
    JAVA_TOOL_OPTIONS=$(light) JDK=$jdk \
        "$SHOP" 100 100 $((seconds + 2)) >printed &
    job=$!
    until grep -qs slowest_ms printed; do
        kill -0 "$job"
        sleep 0.1
    done
    before=$(bytes_of raw)
    sleep "$seconds"
    target "the idle shop's trace grows by" "($(bytes_of raw) - $before) / 1e6 * 60 / $seconds" MB/min '< 1'
    wait "$job"
}

section_light() {
    local name round
    local -A sum
    for name in H2 shop; do
        sum=()
        for ((round = 0; round < 2 * REPEATS; round++)); do
            add_cpu bare "$name"
            add_cpu ours "$name" "$(light)"
            add_cpu theirs "$name" "$JFR_PROFILE,filename=$PWD"
        done
        figure "$name, CPU time untraced" "${sum[bare]} / $round" s
        target "$name, --light / untraced" "${sum[ours]} / ${sum[bare]}" x '<= 1.05'
        target "$name, --light / JFR's profile" "${sum[ours]} / ${sum[theirs]}" x '<= 1'
    done
    compare_samples
    measure_idle_growth
}
