# jrastro-explain on real programs whose slow step is known.
# bats file_tags=timing
load ../helpers

WAITS=$BATS_FILE_TMPDIR/waits.rst

setup_file() {
    ((JDK_VERSION < 21)) ||
        jrastro-record --light -i 'Waits::await*' -i 'Waits::cause*' -i 'Waits*Handler' -o "$WAITS" -- \
            "$JAVA" -cp "$CLASSES:$API_JAR" Waits
}

# first_cause OPTION...: its lines, as one.
first_cause() {
    jrastro-explain "$@" | awk -v RS= 'NR == 2' | tr -s ' \n' ' '
}

# ms_in METHOD OPTION...: the path's sleeps at that site.
ms_in() {
    jrastro-explain --format json "${@:2}" |
        jq --arg site "$1" 'map(select(.activity == "sleep" and (.method | startswith($site))) |
            .duration_ns) | add // 0 | . / 1e6 | floor'
}

# leads_to NAME WORDS: awaitNAME is put down to the sleep of causeNAME, in a sentence with the words.
leads_to() {
    require_jdk 21
    local cause
    cause=$(first_cause --call "*await$1" -i 'Waits::await*' -i 'Waits::cause*' "$WAITS")
    assert_contains "$cause" "slept in Waits.cause$1"
    assert_contains "$cause" "$2"
}

# job NAME FLAG...: records it at a quarter of its length.
job() {
    jrastro-record -i "jobs.$1" -- "$JAVA" -Dscale=25 "${@:2}" -cp "$WORKLOAD_CLASSES" "jobs.$1" >/dev/null
    JOB=(--call "jobs.$1::job" -x jobs.Job run.rst)
}

@test "a polling loop leads to the producer, and not to a timeout or a bystander" {
    leads_to Polled "for producer"
}

@test "the last of the readers waited for the writer" {
    leads_to Writer "held by main"
    assert_contains "$(first_cause --call '*awaitWriter' --rank 4 "$WAITS")" "held by main"
}

@test "twenty asynchronous stages are one cause" {
    leads_to Stages "a CompletableFuture"
    assert_between "$(ms_in Waits.causeStages --call '*awaitStages' -x Waits::pause "$WAITS")" 380 10000
}

@test "the JDK's HTTP client leads through its selector to the handler" {
    leads_to Handler "for data from"
}

@test "a virtual thread waits for the one that pinned its carrier" {
    leads_to Carrier "waited for a carrier"
}

@test "a virtual thread's waker is named though it then keeps the carrier" {
    leads_to Permit "a Semaphore"
}

@test "a span is put down to the thread that closes it" {
    leads_to Span "It slept"
}

@test "a method that the compiler bridged has as many calls as the program made" {
    require_jdk 21
    assert_contains "$(jrastro-explain --call '*::accept' "$WAITS")" "the slowest of 10 calls"
}

@test "a fan-out is put down to its slowest branch, in whichever order it is awaited" {
    local order
    for order in false true; do
        job FanOut -DslowFirst=$order -Dslow=1600
        assert_contains "$(first_cause "${JOB[@]}")" "slept in jobs.FanOut.slow"
        assert_equal "$(ms_in jobs.FanOut.innocent "${JOB[@]}")" 0
    done
}

@test "a pipeline is put down to its slowest stage, and not to its last" {
    job Pipeline -Ditems=20 -Dtransform=160 -Dwrite=100
    assert_between "$(ms_in jobs.Pipeline.transform "${JOB[@]}")" 600 10000
    assert_between "$(ms_in jobs.Pipeline.write "${JOB[@]}")" 0 250
}

@test "a barrier's path goes through whichever rank is last each time" {
    job Barrier
    assert_between "$(ms_in jobs.Barrier.remesh "${JOB[@]}")" 300 10000
}

@test "where a ring overwrote the cause, the answer names that ring and asks for no more groups" {
    require_jdk 21
    jrastro-record --light -i 'Overwritten::await*' --ring 16K -- "$JAVA" -cp "$CLASSES" Overwritten
    local call
    for call in awaitMonitor awaitFuture; do
        run -0 jrastro-explain --call "*::$call" run.rst
        assert_contains "$output" "The ring of busy begins later"
        refute_contains "$output" "record the group"
    done
}
