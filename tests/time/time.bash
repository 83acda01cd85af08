# Reads activities.

# time_in TRACE THREAD ACTIVITY [OPTION...]: nanoseconds, over all threads that the glob matches.
time_in() {
    jrastro-stat --report time --format json --thread "$2" --activity "$3" "${@:4}" "$1" |
        jq 'map(.time_ns) | add // 0'
}

# activities_of TRACE THREAD [OPTION...]: each ACTIVITY=NANOSECONDS, in order of name.
activities_of() {
    jrastro-stat --report time --format json --thread "$2" "${@:3}" "$1" |
        jq -r 'map("\(.activity)=\(.time_ns)") | sort | join(" ")'
}

# assert_lives_add_up TRACE [OPTION...]
assert_lives_add_up() {
    diff <(jrastro-stat --report time --format json "${@:2}" "$1" |
        jq -c 'group_by(.thread_id)[] | [.[0].thread_id, (map(.time_ns) | add)]') \
        <(jrastro-stat --report threads --format json "${@:2}" "$1" | jq -c 'sort_by(.thread_id)[] |
        [.thread_id, .running_ns + .blocked_ns + .waiting_ns + .parked_ns + .sleeping_ns] |
        select(.[1] > 0)')
}
