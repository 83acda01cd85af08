# Threads that are still inside the agent when a recording ends.
load ../helpers
load ../attach/attach

start_stragglers() {
    # glibc then overwrites what is freed, so that using it fails every time.
    # shellcheck disable=SC2034 # start_jvm reads it
    WRAPPER=(env MALLOC_PERTURB_=165)
    start_jvm "-agentpath:$BUILD/tests/mixed/libmeddler.so" -XX:+UseSerialGC Stragglers
}

has_sampled() {
    [[ -n $(events_in "$1" sample 2>/dev/null) ]]
}

@test "a sampler that was held up does not look at threads that have gone since" {
    start_stragglers
    tell spin
    begin run --light
    wait_until has_sampled run.rst.d
    tell suspend
    finish
    tell end
    tell resume
    end_jvm
}

@test "a pause that outlasts the recording leaves no thread waiting for its end" {
    start_stragglers
    tell collect
    for round in 1 2 3; do
        jrastro-record --pid "$JVM" -e tasks --duration 100ms -o "$round.rst" 7>&-
    done
    tell end
    end_jvm
}
