# What recording costs the traced program.
# shellcheck disable=SC2154 # measure.bash sets the results

lower() {
    if holds "$2 < ${least[$1]:-1e9}"; then least[$1]=$2; fi
}

# keep_least NAME COMMAND...: lowers least[NAME] to what one run prints.
keep_least() {
    lower "$1" "$(REPEATS=1 least_printed "${@:2}")"
}

# keep_fastest NAME COMMAND...: lowers least[NAME] to how long one run takes.
keep_fastest() {
    measure "${@:2}"
    lower "$1" "$wall"
}

# measure_call VERSION THREADS: on that JDK. The runs take turns, so that a slow spell of the machine
# cannot fall on one of them alone.
measure_call() {
    local label="JDK $1, threads: $2" java round calls timed leaf theirs
    local -A least=()
    java=$(jdk_home "$1")/bin/java calls=(-cp "$CLASSES" Calls "$2" "$(scaled 10000000)")
    # As many clock readers at once as there are threads, since two CPUs may share one core.
    seq "$2" >copies
    for ((round = 0; round < 2 * REPEATS; round++)); do
        keep_least clock xargs -P "$2" -n 1 -a copies "$BUILD/bench/floor"
        keep_least bare "$java" "${calls[@]}"
        keep_least timed "$java" "$(agent include=Calls::tiny)" "${calls[@]}"
        keep_least bare_leaf "$java" "${calls[@]}" leaf
        keep_least leaf "$java" "$(agent include=Calls::leaf)" "${calls[@]}" leaf
        (($1 < 25)) || keep_least theirs "$java" "$(jfr Calls::tiny)" "${calls[@]}"
    done
    timed="(${least[timed]} - ${least[bare]})" leaf="(${least[leaf]} - ${least[bare_leaf]})"
    figure "$label, two bare clock reads" "${least[clock]}" ns
    figure "$label, added to a timed call" "$timed" ns
    target "$label, that / the clock reads" "$timed / ${least[clock]}" x '<= 1.5'
    figure "$label, added to a trivial leaf" "$leaf" ns
    target "$label, that / the clock reads" "$leaf / ${least[clock]}" x '<= 0.8'
    (($1 >= 25)) || return 0
    theirs="(${least[theirs]} - ${least[bare]})"
    figure "$label, JFR adds to a call" "$theirs" ns
    target "$label, a timed call / JFR's" "$timed / $theirs" x '<= 0.4'
}

section_call() {
    local version versions
    mapfile -t versions < <(cut -d ' ' -f 1 <<<"$JDKS")
    for version in "${versions[@]}"; do
        measure_call "$version" 1
    done
    measure_call "$version" 2
}

# JFR's filter has no wildcard, so it gets the list of the classes that a trace has calls of.
classes_in() {
    jrastro-stat --report methods --format json "$1" |
        jq -r '[.[].method | sub("\\.[^.]*$"; "")] | unique | join(";")'
}

section_programs() {
    local name calls bare_wall traced_wall
    for name in Rhino H2; do
        workload "$name"
        best java "${program[@]}"
        bare_wall=$wall
        best java "$(agent)" "${program[@]}"
        traced_wall=$wall
        keep_raw run.d
        calls=$(summary run.d calls)
        figure "$name, calls" "$calls / 1e6" million
        figure "$name, untraced" "$bare_wall" s
        figure "$name, traced / untraced" "$wall / $bare_wall" x

        best jrastro-merge -o run.rst run.d
        target "$name, jrastro-merge / traced run" "$wall / $traced_wall" x '<= 0.6'
        target "$name, raw size of a call" "$(bytes_of run.d) / $calls" bytes '<= 6'
        target "$name, merged size of a call" "$(bytes_of run.rst) / $calls" bytes '<= 3'

        measure java "$(jfr "$(classes_in run.rst)")" "${program[@]}"
        calls=$(command jfr summary recording.jfr | awk '$1 == "jdk.MethodTrace" { print $2 }')
        figure "$name under JFR, calls" "$calls / 1e6" million
        figure "$name under JFR, traced / untraced" "$wall / $bare_wall" x
        figure "$name under JFR, size of a call" "$(bytes_of recording.jfr) / $calls" bytes
    done
}

# event_groups all|default: those that the agent has, a line each.
event_groups() {
    local pattern='s/.* any of ([^(]*) \(default: ([^)]*)\).*/' field='\1'
    [[ $1 == all ]] || field='\2'
    jrastro-record --help | tr -s ' \n' ' ' | sed -E "$pattern$field/" | tr -d , | xargs -n 1
}

# Sets `times` to how much of a workload runs for over ten seconds, and `wall` to how long it does.
lengthen() {
    times=8
    while true; do
        workload "$1" "$times"
        measure java "${program[@]}"
        holds "$wall < 10 * $SCALE" || break
        times=$(calc "$times * 13 * $SCALE / $wall")
    done
}

# measure_long NAME: in each mode, in turns.
measure_long() {
    local round without_methods
    local -A least
    without_methods=events=$(event_groups default | grep -vx methods | paste -sd +)
    lengthen "$1"
    least=([bare]=$wall)
    for ((round = 0; round < REPEATS; round++)); do
        keep_fastest no_methods java "$(agent "$without_methods")" "${program[@]}"
        keep_fastest throttled java "$(agent throttle)" "${program[@]}"
        keep_fastest counted java "$(agent count)" "${program[@]}"
        ((round + 1 == REPEATS)) || keep_fastest bare java "${program[@]}"
    done
    figure "$1, untraced" "${least[bare]}" s
    figure "$1, calls" "$(summary raw calls) / 1e9" billion
    target "$1, default groups but methods / untraced" \
        "${least[no_methods]} / ${least[bare]}" x '<= 1.05'
    target "$1, --throttle / untraced" "${least[throttled]} / ${least[bare]}" x '<= 1.2'
    target "$1, --count / untraced" "${least[counted]} / ${least[bare]}" x '<= 1.6'
}

# measure_every_call NAME TIMES: the traced run takes over ten seconds, and its calls still fit a trace.
measure_every_call() {
    local round added
    local -A least
    workload "$1" "$2"
    for ((round = 0; round < REPEATS; round++)); do
        keep_least clock "$BUILD/bench/floor"
        keep_fastest bare java "${program[@]}"
        keep_fastest traced java "$(agent)" "${program[@]}"
    done
    added="(${least[traced]} - ${least[bare]}) * 1e9 / $(summary raw calls)"
    figure "$1, with every call recorded" "${least[traced]}" s
    figure "$1, time added to a call" "$added" ns
    target "$1, that / two bare clock reads" "$added / ${least[clock]}" x '<= 1.3'
}

section_long() {
    local name times
    for name in Rhino H2 Clojure; do
        measure_long "$name"
    done
    measure_every_call Rhino 13
    measure_every_call H2 13
    measure_every_call Clojure 1
}

# CPU time is counted in hundredths of a second, so one measurement is of ten starts.
ten_starts() {
    best bash -c 'for _ in {1..10}; do "$@" || exit; done' - \
        java "$@" -cp "$CLASSES" Hello
}

section_startup() {
    local bare
    ten_starts
    bare=$cpu
    figure "one-line program, untraced CPU time" "$bare * 100" ms
    ten_starts "$(agent)"
    target "JRastro / untraced" "$cpu / $bare" x '<= 2'
    REPEATS=1 ten_starts "$(jfr Hello)"
    figure "JFR / untraced" "$cpu / $bare" x
}

section_groups() {
    local group bare traced throws
    workload H2
    best java "${program[@]}"
    bare=$wall
    figure "H2, untraced" "$bare" s
    for group in $(event_groups all); do
        REPEATS=2 best java "$(agent "events=$group")" "${program[@]}"
        figure "H2, only $group / untraced" "$wall / $bare" x
    done
    throws=(-cp "$CLASSES" Calls 1 "$(scaled 1000000)" throw)
    bare=$(least_printed java "${throws[@]}")
    traced=$(least_printed java "$(agent events=methods+exceptions)" "${throws[@]}")
    target "time added to a throw" "$traced - $bare" ns '<= 1000'
    measure_probes
}

measure_probes() {
    local fire span
    into=printed measure java -cp "$CLASSES:$API_JAR" Probes "$(scaled 10000000)"
    read -r _ fire _ span <printed
    target "firing a disabled probe" "$fire" ns '< 2'
    target "a disabled span" "$span" ns '< 2'
    into=printed measure java "$(agent events=probes)" -cp "$CLASSES:$API_JAR" Probes "$(scaled 100000)"
    read -r _ fire _ span <printed
    figure "firing a probe that records" "$fire" ns
    figure "a span that records" "$span" ns
}

# measure_event LABEL GROUPS CLASS KIND: what those groups add to each of the class's operations.
measure_event() {
    local round operations=(-cp "$CLASSES" "$3" "$4" "$(scaled 1000000)")
    local -A least=()
    for ((round = 0; round < REPEATS; round++)); do
        keep_least bare java "${operations[@]}"
        keep_least ours java "$(agent "events=$2")" "${operations[@]}"
    done
    figure "$1, untraced" "${least[bare]}" ns
    target "JRastro adds to it" "${least[ours]} - ${least[bare]}" ns '<= 500'
}

# Whole runs of 3.5 million forks, in CPU time, with the JVM's and the agent's start.
measure_forks() {
    local round forks=(-cp "$WORKLOAD_CLASSES" Forks 32)
    local -A least=()
    for ((round = 0; round < 3 * REPEATS; round++)); do
        measure java "${forks[@]}"
        lower bare "$cpu"
        measure java "$(agent light)" "${forks[@]}"
        lower light "$cpu"
    done
    figure "3.5 million forks, untraced CPU time" "${least[bare]} * 1000" ms
    target "--light / untraced" "${least[light]} / ${least[bare]}" x '<= 1.5'
}

section_tasks() {
    local kind
    for kind in ThreadPoolExecutor ForkJoinPool; do
        measure_event "a task of a $kind" tasks+stacks Tasks "$kind"
    done
    measure_forks
    for kind in G1 Z; do
        target "a hand-over after a collection by $kind, 500,000 waiting" \
            "$(least_printed java "-XX:+Use${kind}GC" "$(agent light)" -cp "$CLASSES" Backlog \
                "$(scaled 500000)")" us '<= 1000'
    done
}

section_io() {
    local kind
    for kind in pipe socket; do
        measure_event "an operation on a $kind" io+stacks Operations "$kind"
    done
}
