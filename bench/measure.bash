# What the benchmark's sections share: measuring a command, and printing rows.
# shellcheck disable=SC2034 # the sections read what these functions set

calc() {
    awk "BEGIN { printf \"%.6f\", $1 }"
}

holds() {
    awk "BEGIN { exit !($1) }"
}

scaled() {
    awk "BEGIN { printf \"%.0f\", $1 * $SCALE + 0.5 }"
}

# measure COMMAND...: one run sets `wall` and `cpu` in seconds, and `memory` in MB.
# Its output goes to the file named by `into`, or nowhere.
measure() {
    local start user system kilobytes
    rm -rf raw recording.jfr
    start=$EPOCHREALTIME
    if ! command time -f '%U %S %M' -o usage "$@" >"${into:-/dev/null}" 2>errors; then
        echo "failed: $*"
        cat errors
        return 1
    fi >&2
    wall=$(calc "$EPOCHREALTIME - $start")
    read -r user system kilobytes <usage
    cpu=$(calc "$user + $system") memory=$(calc "$kilobytes * 1024 / 1e6")
}

# best COMMAND...: as measure, for the fastest of REPEATS runs.
best() {
    local i kept=()
    for ((i = 0; i < REPEATS; i++)); do
        measure "$@"
        if ((i == 0)) || holds "$wall < ${kept[0]}"; then kept=("$wall" "$cpu" "$memory"); fi
    done
    wall=${kept[0]} cpu=${kept[1]} memory=${kept[2]}
}

# least_printed COMMAND...: the least number that REPEATS runs end their output with.
least_printed() {
    local i
    for ((i = 0; i < REPEATS; i++)); do
        into=printed measure "$@"
        tail -n 1 printed
    done | sort -g | sed -n 1p
}

# agent [OPTION]: the JVM's flag to record into the folder `raw`, which the next run removes.
agent() {
    echo "-agentpath:$AGENT=out=raw${1:+,$1}"
}

# jfr FILTER: the JVM's flag for JFR's method tracing at its cheapest, and no other event.
jfr() {
    cat >methods.jfc <<END
<configuration version="2.0"><event name="jdk.MethodTrace">
<setting name="enabled">true</setting><setting name="stackTrace">false</setting>
<setting name="threshold">0 ns</setting><setting name="filter">$1</setting>
</event></configuration>
END
    echo -XX:StartFlightRecording:settings=methods.jfc,maxsize=0,filename=recording.jfr
}

# workload NAME [TIMES]: sets `program` to the JVM's arguments for TIMES the usual work.
workload() {
    case $1 in
    Rhino)
        program=(-cp "$RHINO_JAR" "$RHINO_MAIN" -opt 9 "$RHINO_SCRIPT" "$(scaled "60000 * ${2:-1}")")
        ;;
    Clojure)
        program=(-cp "$CLOJURE_JAR" clojure.main "$CLOJURE_SCRIPT" "$(scaled "120000 * ${2:-1}")")
        ;;
    H2) program=(-cp "$H2_JAR:$WORKLOAD_CLASSES" H2Bank 4 "$(scaled "3000 * ${2:-1}")") ;;
    esac
}

# Moves the last recording to where later runs leave it alone.
keep_raw() {
    rm -rf "$1"
    mv raw "$1"
}

summary() {
    jrastro-stat --report summary --format csv "$1" | tr -d '\r' | sed -n "s/^$2,//p"
}

bytes_of() {
    du -sb "$1" | cut -f 1
}

# figure LABEL EXPRESSION UNIT [REMARK]
figure() {
    printf '  %-54s %10.2f %s\n' "$1" "$(calc "$2")" "$(printf '%-8s %s' "$3" "${4:-}")" |
        sed 's/ *$//'
}

# target LABEL EXPRESSION UNIT CONDITION, where the condition is like '<= 1.4'.
target() {
    local verdict=MISSED
    if holds "$2 $4"; then verdict=met; fi
    echo "$verdict" >>verdicts
    figure "$1" "$2" "$3" "$(printf 'target %-8s %s' "$4" "$verdict")"
}
