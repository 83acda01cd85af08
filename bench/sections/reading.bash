# How fast the commands read a trace, and in how much memory.
# shellcheck disable=SC2154 # measure.bash sets the results

# Sets `report_rate` and `chrome_rate`, in calls a second.
measure_uftrace() {
    local calls
    calls=$(scaled 3000000)
    measure uftrace record --no-libcall --no-event -d uftrace.data "$BUILD/bench/calls" "$calls"
    figure "uftrace record, a call of the loop in C" "$wall * 1e9 / $calls" ns
    best uftrace report -d uftrace.data
    report_rate=$(calc "$calls / $wall")
    figure "uftrace report" "$report_rate / 1e6" Mcalls/s
    measure uftrace dump --chrome -d uftrace.data
    chrome_rate=$(calc "$calls / $wall")
    figure "uftrace dump --chrome" "$chrome_rate / 1e6" Mcalls/s
}

# measure_window NAME SECONDS_FOR_THE_WHOLE: the mean of windows spread over run.rst.
measure_window() {
    local hundredth percent total=0
    hundredth=$(($(summary run.rst duration_ns) / 100))
    for percent in 10 30 50 70 90; do
        best jrastro2paje --from $((percent * hundredth))ns --to $(((percent + 1) * hundredth))ns \
            run.rst
        total=$(calc "$total + $wall")
    done
    target "$1, a 1% window / the whole conversion" "100 * $total / 5 / $2" % '<= 5'
}

measure_memory() {
    measure "${@:2}"
    target "$1, memory of $2" "$memory" MB '< 100'
}

# The four JVMs run at once, so that their slices have to be interleaved.
measure_joining() {
    local part pids=() reading=0
    workload Rhino 0.25
    for part in 1 2 3 4; do
        jrastro-record -o "part$part.rst" -- java "${program[@]}" &>/dev/null &
        pids+=($!)
    done
    for part in "${pids[@]}"; do wait "$part"; done
    for part in part?.rst; do
        best jrastro-stat --report methods "$part"
        reading=$(calc "$reading + $wall")
    done
    best jrastro-merge -o joined.rst part?.rst
    local joining=$wall
    target "merging four merged files, memory" "$memory" MB '< 100'
    best jrastro-merge -o again.rst joined.rst
    target "merging four merged files / reading them and writing one" \
        "$joining / ($reading + $wall)" x '<= 1'
}

# The hardest case for the conversion: two busy threads, whose calls interleave closely.
measure_tiny_method() {
    local calls
    calls=$(scaled 10000000)
    measure java "$(agent include=Calls::tiny)" -cp "$CLASSES" Calls 2 "$calls"
    keep_raw run.d
    measure jrastro-merge -o run.rst run.d
    best jrastro2paje run.rst
    figure "one tiny method in two threads, jrastro2paje" "2 * $calls / $wall / 1e6" Mcalls/s
    target "that / uftrace dump --chrome" "2 * $calls / $wall / $chrome_rate" x '>= 20'
}

# measure_explain NAME SECONDS_FOR_STAT: on a short call, and on the longest of all.
measure_explain() {
    local -A short=([Rhino]='*ScriptRuntime::toString' [H2]='*JdbcPreparedStatement::executeUpdate')
    local call label=short
    for call in "${short[$1]}" '*'; do
        best jrastro-explain --call "$call" run.rst
        target "$1, jrastro-explain on a $label call / jrastro-stat" "$wall / $2" x '<= 2'
        target "  memory" "$memory" MB '< 100'
        label=long
    done
}

section_reading() {
    local name calls stat_wall
    measure_uftrace
    for name in Rhino H2; do
        workload "$name"
        measure java "$(agent)" "${program[@]}"
        keep_raw run.d
        measure_memory "$name" jrastro-merge -o run.rst run.d
        calls=$(summary run.rst calls)

        best jrastro-stat --report methods run.rst
        figure "$name, jrastro-stat" "$calls / $wall / 1e6" Mcalls/s
        target "$name, that / uftrace report" "$calls / $wall / $report_rate" x '>= 10'
        target "$name, memory of jrastro-stat" "$memory" MB '< 100'

        stat_wall=$wall
        measure_explain "$name" "$wall"

        best jrastro-export --format jfr -o /dev/null run.rst
        target "$name, --format jfr / jrastro-stat" "$wall / $stat_wall" x '<= 3'
        target "$name, memory of --format jfr" "$memory" MB '< 100'
        best jrastro2paje --fit -o fit.paje run.rst
        target "$name, size of jrastro2paje --fit" "$(stat -c %s fit.paje) / 1e6" MB '< 10'

        REPEATS=2 best jrastro2paje run.rst
        figure "$name, jrastro2paje" "$calls / $wall / 1e6" Mcalls/s
        target "$name, that / uftrace dump --chrome" "$calls / $wall / $chrome_rate" x '>= 20'
        target "$name, memory of jrastro2paje" "$memory" MB '< 100'
        measure_window "$name" "$wall"
    done
    measure_memory H2 jrastro-check run.rst
    measure_memory H2 jrastro-dump run.rst
    measure_memory H2 jrastro-export --format perfetto run.rst
    measure_joining
    measure_tiny_method
}

# run_tool NAME: on run.d, or on the run.rst that jrastro-merge has made of it.
run_tool() {
    case $1 in
    jrastro-merge) measure "$1" -o run.rst run.d ;;
    jrastro-explain) measure "$1" --call Calls::tiny run.rst ;;
    *) measure "$1" run.rst ;;
    esac
}

section_scaling() {
    local threads millions tool calls label
    local -A first_cost first_memory
    for threads in 10 5000; do
        for millions in 35 350; do
            measure java "$(agent include=Calls::tiny)" \
                -cp "$CLASSES" Calls "$threads" "$(scaled "$millions * 1e6 / $threads")"
            keep_raw run.d
            for tool in jrastro-merge jrastro-stat jrastro-explain jrastro2paje; do
                run_tool "$tool"
                calls=$(summary run.rst calls)
                label="$threads threads, $((calls / 1000000))M calls, $tool"
                figure "$label" "$wall" s "$(printf '%.0f MB' "$memory")"
                if ((millions == 35)); then
                    first_cost[$tool]=$(calc "$wall * 1e9 / $calls") first_memory[$tool]=$memory
                    continue
                fi
                # The margins are for the noise of single runs.
                target "  time a call / the same in the small trace" \
                    "$wall * 1e9 / $calls / ${first_cost[$tool]}" x '<= 1.2'
                target "  memory / the same in the small trace" \
                    "$memory / ${first_memory[$tool]}" x '<= 1.2'
            done
        done
    done
}

section_virtual() {
    local threads count tool bare_wall
    local -A first_memory
    threads=$(scaled 1000000)
    for count in $((threads / 10)) "$threads"; do
        program=(-Xms64m -Xmx64m -XX:+AlwaysPreTouch -cp "$CLASSES" ShortThreads "$count")
        measure java "${program[@]}"
        bare_wall=$wall
        for tool in agent jrastro-merge jrastro-stat; do
            if [[ $tool == agent ]]; then
                measure java "$(agent)" "${program[@]}"
                keep_raw run.d
            else
                run_tool "$tool"
            fi
            first_memory[$tool]=${first_memory[$tool]:-$memory}
            ((count == threads)) || continue
            figure "$count virtual threads, $tool" "$wall" s "$(printf '%.0f MB' "$memory")"
            figure "  memory for each thread" \
                "($memory - ${first_memory[$tool]}) * 1e6 / ($threads * 0.9)" bytes
        done
    done
    figure "the same program, untraced" "$bare_wall" s
    target "threads in the trace / threads started" "$(summary run.rst threads) / $threads" x '>= 1'
}
