# Predictions against programs that are then really changed, and the options' own rules.
# bats file_tags=timing
load ../helpers

# job NAME FLAG...: runs it at a reduced size, and prints its own timing.
job() {
    "${recorder[@]}" java -Ditems=30 -Dsteps=8 -Dload=0 "${@:2}" -cp "$WORKLOAD_CLASSES" "jobs.$1"
}

record() {
    local recorder=(jrastro-record --light -i "jobs.$2::job" -o "$BATS_FILE_TMPDIR/$1.rst" --)
    job "${@:2}" &>/dev/null
}

setup_file() {
    record pipeline Pipeline
    record barrier Barrier
    record fan-out FanOut
    record slow-first FanOut -DslowFirst=true
    jrastro-record --light -o "$BATS_FILE_TMPDIR/thumbnails.rst" -- \
        java -cp "$BUILD/examples/classes" Thumbnails &>/dev/null
}

setup() {
    ln -s "$BATS_FILE_TMPDIR"/*.rst .
}

# prediction TRACE COLUMN OPTION...
prediction() {
    jrastro-explain --format csv "${@:3}" "$1.rst" | csv_cell "$2"
}

# assert_predicts TRACE CHANGE REAL_NS: a busy machine delays both runs, by up to a tenth of a second.
assert_predicts() {
    assert_between "$(prediction "$1" predicted_ns --call '*::job' --what-if "$2")" \
        $(($3 * 85 / 100 - 100000000)) $(($3 * 115 / 100 + 100000000))
}

@test "a stage that does not limit a pipeline gains nothing, and the next takes over from one that does" {
    assert_predicts pipeline 'method:*::write=0%' "$(job Pipeline -Dwrite=0)"
    assert_predicts pipeline 'method:*::transform=0% + method:*::write=50%' \
        "$(job Pipeline -Dtransform=0 -Dwrite=8)"
}

@test "the last thread at a barrier still awaits the others" {
    assert_predicts barrier 'method:*::remesh=0%' "$(job Barrier -Dremesh=0)"
}

@test "a branch that was done already is awaited, in either order" {
    local real
    real=$(job FanOut -Dslow=0)
    assert_predicts fan-out 'method:*::slow=0%' "$real"
    assert_predicts slow-first 'method:*::slow=0%' "$real"
}

@test "a real trace replays as it was recorded" {
    local trace
    for trace in *.rst; do
        assert_between "$("$BUILD/tests/gains/unchanged" "$trace")" 0 \
            $(($(summary_value "$trace" duration_ns) / 100))
    done
}

@test "--gains leads with the largest, and --what-if takes each of its rows" {
    local change predicted
    jrastro-explain --gains --format json thumbnails.rst >gains.json
    jq -e 'map(.predicted_ns) | . == sort and length >= 4' gains.json
    while IFS=$'\t' read -r change predicted; do
        assert_equal "$(prediction thumbnails predicted_ns --what-if "$change")" "$predicted"
    done < <(jq -r '.[] | "\(.change)\t\(.predicted_ns)"' gains.json)
}

@test "a larger pool and no lock pay only together, as the changed program shows" {
    local real
    real=$(java -Dthreads=8 -Dbuffered=true -cp "$BUILD/examples/classes" Thumbnails | cut -d ' ' -f 4)
    run -0 jrastro-explain --gains thumbnails.rst
    assert_contains "$output" 'pay mainly together: pool:pool-1-thread=8 + lock:java.lang.Object@'
    # The main thread's life also has the JVM's start.
    assert_between "$(prediction thumbnails predicted_ns -w 'pool:pool-*=8' -w 'lock:*=off')" \
        $(((real - 150) * 1000000)) $(((real + 350) * 1000000))
}

@test "the plain answer leads with the best change, and gives each cause's gain" {
    run -0 jrastro-explain --call '*::job' barrier.rst
    assert_contains "$output" 'The best single change, method:jobs.Barrier::remesh=0%, would gain'
    assert_contains "$output" '%), from method:jobs.Barrier::remesh=0%'
    run -0 jrastro-explain --call '*::job' fan-out.rst
    assert_contains "$output" 'together: method:jobs.FanOut::slow=0% + method:jobs.FanOut::innocent=0%'
}

@test "a change is read as people type it" {
    local text
    for text in ' Method: *::remesh = 50 % ' 'METHOD:jobs.Barrier.remesh=50.0%' 'method:jobs/Barrier::rem*=50%'; do
        assert_equal "$(prediction barrier predicted_ns -w "$text")" \
            "$(prediction barrier predicted_ns -w 'method:*::remesh=50%')"
    done
}

@test "a change that is mistyped or names nothing is an error that names the choices" {
    local text advice
    while IFS='|' read -r text advice; do
        run -2 jrastro-explain --what-if "$text" thumbnails.rst
        assert_contains "$output" "$advice"
    done <<'END'
metod:*::fetch=0%|write method:GLOB=PERCENT, sql:GLOB=PERCENT, gc=PERCENT, lock:GLOB=off or pool
method:*::fetch|write method:GLOB=PERCENT
method:=0%|write method:GLOB=PERCENT
method:*::fetch=0.5|such as 50%
method:*::fetch=-1%|such as 50%
method:*::fetch=2000%|to 1000%
lock:*=0|write off
pool:*=0|a number of threads
method:*::fetsh=0%|Thumbnails::fetch
lock:Ledger=off|java.lang.Object@
pool:http=8|pool-1-thread
sql:select*=0%|there is none
END
    run -2 jrastro-explain --gains --what-if gc=0% thumbnails.rst
}

@test "a window that cuts the call gives only a bound, and says why" {
    assert_equal "$(prediction barrier certainty --call '*::job' -w 'method:*::remesh=0%')" estimate
    run -0 jrastro-explain --call '*::job' --to -300ms -w 'method:*::remesh=0%' barrier.rst
    assert_contains "$output" at-best
    assert_contains "$output" 'the trace lacks a part of the run'
}

# slowest_for_client SERVER FLAGS: by the client's own clock.
slowest_for_client() {
    JAVA_FLAGS=$2 "$SERVERS/$1/run" | csv_cell duration_ns | sort -n | tail -n 1
}

@test "a server's p99 with a larger pool, and then with no lock, is what its client then sees" {
    local flags change real
    jrastro-record --light -o server.rst -- "$SERVERS/whatif/run" &>/dev/null
    assert_between "$("$BUILD/tests/gains/unchanged" server.rst)" 0 10000000
    while IFS='|' read -r flags change; do
        real=$(slowest_for_client whatif "$flags" </dev/null)
        assert_between "$(prediction server predicted_ns --request 'GET /buy' --tail -w "$change")" \
            $((real - 150000000)) $((real + 100000000))
    done <<'END'
-Dpool=4|pool:pool-*=4
-Dpool=4 -Dlock=false|pool:pool-*=4 + lock:*Ledger=off
END
}
