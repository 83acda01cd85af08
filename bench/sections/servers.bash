# The cost of --light on warm servers under wrk, and on programs that do one tiny thing for ever.
# shellcheck disable=SC2154 # measure.bash sets these

# Two JVMs differ by 5% through their compilers alone, so each tool takes turns in one JVM.
# A shared machine's speed drifts by more, so an untraced twin is measured after each measurement.
TURNS=(untraced light again default profile)

# load_server SECONDS: sets `requests` and `p99_us`.
load_server() {
    wrk --threads 1 --connections 16 --duration "$(scaled "($1 - 0.5)")s" --latency "$url" >loaded
    ! grep -E 'Non-2xx|Socket errors' loaded >&2 || return 1
    requests=$(awk '/requests in/ { print $1 }' loaded)
    p99_us=$(awk '$1 == "99%" { print $2 * ($2 ~ /us/ ? 1 : $2 ~ /ms/ ? 1e3 : 1e6) }' loaded)
}

# The kernel's count for the whole process, in microseconds.
server_cpu_us() {
    sed 's/.*) //' "/proc/$server/stat" | awk -v hz="$(getconf CLK_TCK)" '{ printf "%.0f", ($12 + $13) * 1e6 / hz }'
}

# Blocks are reserved before they are written, and their zeros do not count.
written_bytes() {
    perl -0777 -ne 's/\0{16,}//g; $sum += length; END { print $sum }' turn.rst.d/*/*.raw
}

begin_turn() {
    case $1 in
    light)
        rm -rf turn.rst turn.rst.d attached
        jrastro-record --pid "$server" --light -o turn.rst 2>attached &
        recorder=$!
        until grep -qs 'Ctrl-C stops' attached; do
            kill -0 "$recorder"
            sleep 0.05
        done
        ;;
    default | profile) jcmd "$server" JFR.start name=turn "settings=$1" >/dev/null ;;
    esac
}

end_turn() {
    case $1 in
    light) kill -INT "$recorder" && wait "$recorder" ;;
    default | profile) jcmd "$server" JFR.stop name=turn >/dev/null ;;
    esac
}

compiler_ticks() {
    cat "/proc/$server"/task/*/stat 2>/dev/null |
        awk '/CompilerThre/ { sub(/.*\) /, ""); sum += $12 + $13 } END { print sum + 0 }' || true
}

# Starting or ending a tool makes the JVM compile methods again. This loads the server until its
# compilers take under 3% of a CPU, or for at most so many seconds.
settle() {
    local second before
    for ((second = 0; second < $(scaled "$1"); second++)); do
        before=$(compiler_ticks)
        load_server 1
        (($(compiler_ticks) - before >= 3)) || break
    done
}

# Sets `cpu_us` to the CPU time of a request, over one second.
time_requests() {
    local before
    before=$(server_cpu_us)
    load_server 1
    cpu_us=$(calc "($(server_cpu_us) - $before) / $requests")
}

# take_turn TURN: adds lines to the file of that name. Each has a request's CPU time against the
# twin's, the p99, and a request's bytes and CPU time.
take_turn() {
    local bytes_before=0 bytes=0 cpu_us own_us rest
    begin_turn "$1"
    settle 6
    for _ in 1 2 3; do
        [[ $1 != light ]] || bytes_before=$(written_bytes)
        time_requests
        [[ $1 != light ]] || bytes=$(($(written_bytes) - bytes_before))
        own_us=$cpu_us rest="$p99_us $((bytes / requests)) $cpu_us"
        server=$twin url=$twin_url time_requests
        echo "$(calc "$own_us / $cpu_us") $rest" >>"$1"
    done
    end_turn "$1"
}

# median_of TURN COLUMN
median_of() {
    cut -d ' ' -f "$2" "$1" | jq -s 'sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2'
}

# against_untraced TURN COLUMN
against_untraced() {
    echo "$(median_of "$1" "$2") / $(median_of untraced "$2")"
}

show_server() {
    figure "$1, CPU time a request untraced" "$(median_of untraced 4)" us
    figure "$1, CPU time: untraced again / untraced" "$(against_untraced again 1)" x 'the noise'
    target "$1, CPU time: --light / untraced" "$(against_untraced light 1)" x '<= 1.05'
    figure "$1, CPU time: JFR's default / untraced" "$(against_untraced default 1)" x
    figure "$1, CPU time: JFR's profile / untraced" "$(against_untraced profile 1)" x
    target "$1, CPU time: --light / JFR's default" "$(median_of light 1) / $(median_of default 1)" x '<= 1'
    figure "$1, p99 untraced" "$(median_of untraced 2) / 1000" ms
    figure "$1, p99: untraced again / untraced" "$(against_untraced again 2)" x 'the noise'
    figure "$1, p99: --light / untraced" "$(against_untraced light 2)" x
    figure "$1, p99: JFR's default / untraced" "$(against_untraced default 2)" x
    figure "$1, p99: JFR's profile / untraced" "$(against_untraced profile 2)" x
    if [[ $1 == Jetty ]]; then
        target "$1, raw trace a request" "$(median_of light 3)" bytes '<= 120'
    else
        figure "$1, raw trace a request" "$(median_of light 3)" bytes
    fi
}

# start_server CLASS: sets `server` and `url` once it is warm. It ends when `stay` is closed.
start_server() {
    rm -f serving
    java -XX:+EnableDynamicAgentLoading -cp "$class_path" "shop.$1" <stay >serving 2>errors {stay}>&- &
    server=$!
    until grep -qs '^port ' serving; do
        kill -0 "$server"
        sleep 0.1
    done
    url=http://127.0.0.1:$(sed -n 's/^port //p' serving)/items/7
    load_server 5
    settle 15
}

measure_server() {
    local server url twin twin_url recorder requests p99_us round turn stay
    rm -f stay "${TURNS[@]}"
    mkfifo stay
    exec {stay}<>stay
    start_server "$1"
    twin=$server twin_url=$url
    start_server "$1"
    for ((round = 0; round < 2 * REPEATS; round++)); do
        for turn in "${TURNS[@]}"; do
            take_turn "$turn"
        done
    done
    exec {stay}>&-
    wait "$server" "$twin"
    show_server "$1"
    local stat_wall
    best jrastro-stat turn.rst
    stat_wall=$wall
    best jrastro-export --format otlp -o /dev/null turn.rst
    target "$1, --format otlp / jrastro-stat" "$wall / $stat_wall" x '<= 3'
    target "$1, memory of --format otlp" "$memory" MB '< 100'
}

section_servers() {
    local class_path
    type -P wrk >/dev/null || refuse "install the package wrk"
    class_path=$("$SERVERS/warm/class-path")
    measure_server Jetty
    measure_server Netty
}

section_storms() {
    local storm times bare
    for storm in writes:3000000 notifications:10000000 unparks:10000000 monitor:20000000 \
        fair-lock:300000 queue:200000; do
        times=$(scaled "${storm#*:}")
        best java -cp "$WORKLOAD_CLASSES" Storms "${storm%:*}" "$times"
        bare=$cpu
        best java "$(agent light)" -cp "$WORKLOAD_CLASSES" Storms "${storm%:*}" "$times"
        figure "${storm%:*}, CPU time: --light / untraced" "$cpu / $bare" x \
            "$(printf '%.0f ns and %.2f bytes more for each' "$(calc "($cpu - $bare) * 1e9 / $times")" \
                "$(calc "$(bytes_of raw) / $times")")"
    done
}
