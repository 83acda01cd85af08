load ../helpers

KILLS=200
MODES=(events=methods 'events=methods,ring=32K' 'events=methods,min-duration=250us')

# killed_run MODE SECONDS: kills the JVM that long after its first step, and sets `steps`.
killed_run() {
    local pid output
    rm -rf raw
    exec {output}< <(exec "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
        "-agentpath:$AGENT=out=raw,$1" -cp "$CLASSES" Steps -1 5)
    pid=$!
    read -r -u "$output" steps
    sleep "$2"
    kill -KILL "$pid"
    steps=$({ echo "$steps" && cat; } <&"$output" | tail -n 1)
    exec {output}<&-
    wait "$pid" || true
}

# Sets `figure` from the summary, and `calls` by caller and method.
read_trace() {
    local key value caller method
    jrastro-stat --report summary --format csv raw >summary.csv 2>warnings
    jrastro-stat --report callers --format csv raw >callers.csv 2>warnings
    while IFS=$',\r' read -r key value; do figure[$key]=$value; done <summary.csv
    while IFS=, read -r caller method value _; do calls[$caller/$method]=$value; done <callers.csv
}

check_trace() {
    local -A figure calls
    local pair
    read_trace
    assert_equal "${figure[repairs]} ${figure[complete]}" "0 no"
    for pair in "${!calls[@]}"; do
        assert_contains " caller/method /main main/descend descend/descend descend/run run/brief \
brief/leaf run/lasting " " ${pair//Steps./} "
    done
    assert_equal "${calls[Steps.descend/Steps.descend]}" 4
    # At most one step was under way, and a ring may have counted a block that it had yet to erase.
    assert_between $((figure[calls] + figure[dropped_calls] + figure[lost_events] / 2)) \
        $((7 + 1001 * steps)) $((7 + 1001 * (steps + 3)))
    [[ $1 == *ring* ]] || assert_between "${calls[Steps.run/Steps.lasting]}" "$steps" $((steps + 1))
}

@test "after kill -9 at any moment, in any mode, the trace holds every call reported done" {
    RANDOM=2006
    for ((round = 0; round < KILLS; round++)); do
        mode=${MODES[round % ${#MODES[@]}]}
        printf -v delay '0.%05d' $((RANDOM % 3000))
        echo "round $round: $mode, after $delay s"
        killed_run "$mode" "$delay"
        check_trace "$mode"
    done
}

@test "a ring reads while it is being written over" {
    "$JAVA" "-agentpath:$AGENT=out=raw,ring=64K" -cp "$CLASSES" Steps -1 5 >steps 3>&- &
    echo $! >writer.pid
    wait_until grep -qx 100 steps
    for _ in {1..20}; do
        jrastro-stat --report callers --format csv raw >>callers.csv 2>warnings
    done
    assert_equal "$(grep ',Steps.leaf,' callers.csv | cut -d , -f 1 | sort -u)" Steps.brief
}

teardown() {
    [[ ! -e writer.pid ]] || kill "$(<writer.pid)"
}
