# A ring by age, and the snapshots that a trigger saves.

# bats file_tags=timing
load ../helpers
load ../attach/attach

NAMED=light,include=Desk::serve,include=Desk::quick,include=Desk::seldom

# start_desk AGENT_OPTIONS
start_desk() {
    CLASSES=$CLASSES:$API_JAR start_jvm "-agentpath:$AGENT=out=raw,$NAMED,$1" Desk
    tell ready
}

# has_snapshots COUNT [DIRECTORY]
has_snapshots() {
    (($(find "${2:-raw}/snapshots" -mindepth 1 -maxdepth 1 -name '2*' 2>/dev/null | wc -l) == $1))
}

latest_snapshot() {
    find raw/snapshots -mindepth 1 -maxdepth 1 -name '2*' | sort | tail -n 1
}

quietly() {
    "$@" 2>/dev/null
}

# past_ms TRACE THREAD: from its first call to its last.
past_ms() {
    quietly events_in "$1" enter | awk -F '\t' -v thread="$2" '
        $3 == thread { last = $1; if (!first) first = $1 } END { printf "%d", (last - first) * 1000 }'
}

@test "--keep gives a busy thread and a quiet one the same past, and its files level off" {
    start_desk keep=1s
    tell "rest 2500"
    local size
    size=$(wc -c <raw/*/streams.raw)
    tell "rest 1500"
    assert_between "$(wc -c <raw/*/streams.raw)" "$size" $((size * 3 / 2))
    kill -KILL "$JVM"
    wait "$JVM" || true
    assert_between "$(quietly summary_value raw duration_ns)" 990000000 1500000000
    assert_between "$(past_ms raw busy)" 700 1500
    assert_between "$(past_ms raw quiet)" 700 1500
    quietly jrastro-merge -o run.rst raw
    assert_equal "$(quietly report_cell run.rst methods method,calls)" \
        "$(quietly report_cell raw methods method,calls)"
    jrastro-check raw
}

@test "where --max-size cannot hold the past, it gets shorter for all alike" {
    start_desk keep=60s,max-size=512K
    tell "rest 2500"
    end_jvm
    local reach
    reach=$(($(quietly summary_value raw duration_ns) / 1000000))
    assert_between "$reach" 100 2000
    assert_between "$(past_ms raw busy)" $((reach - 200)) "$reach"
    assert_between "$(past_ms raw quiet)" $((reach - 200)) "$reach"
    assert_between "$(cat raw/*/* | wc -c)" 1 $((512 << 10))
}

@test "a slow call saves one snapshot with all of it, and those that follow soon are counted" {
    start_desk keep=400ms,trigger=300ms
    tell "serve 5"
    tell "serve 1200"
    wait_until has_snapshots 1
    tell "serve 310"
    tell "order 310"
    end_jvm
    has_snapshots 1
    assert_equal "$(quietly summary_value raw skipped_triggers) $(quietly summary_value raw jvms)" "2 1"
    # The call is three times as long as the past that is kept.
    run -0 jrastro-explain --call Desk::serve "$(latest_snapshot)"
    assert_contains "$output" "Desk.serve took 1."
    assert_contains "$output" "slept in Desk.pause"
    assert_between "$(past_ms "$(latest_snapshot)" busy)" 2100 4500
    jrastro-check "$(latest_snapshot)"
}

@test "a hang is caught, and its snapshot outlasts kill -9" {
    start_desk trigger=100ms
    tell hang
    wait_until has_snapshots 1
    kill -KILL "$JVM"
    assert_contains "$(quietly jrastro-explain --call Desk::serve "$(latest_snapshot)")" \
        "took at least 5."
}

@test "a deadlock saves a snapshot, and only the latest snapshots stay" {
    mkdir -p raw/snapshots/{20200101T000000Z,20210101T000000Z,notes}
    start_desk trigger=1s,max-snapshots=2
    tell deadlock
    wait_until test ! -e raw/snapshots/20200101T000000Z
    assert_equal "$(quietly report_cell "$(latest_snapshot)" deadlocks thread | sort | xargs)" "left right"
    has_snapshots 2
    [[ -d raw/snapshots/notes ]]
}

@test "a full disk costs only that snapshot" {
    require_namespaces
    mkdir -p raw/snapshots
    # shellcheck disable=SC2016,SC2034 # for the inner shell, and for start_jvm
    WRAPPER=(unshare --map-root-user --mount sh -ec \
        'mount -t tmpfs -o size=32k none raw/snapshots; exec "$@"' sh)
    start_desk trigger=100ms
    tell "order 150"
    wait_until grep -q 'cannot save a snapshot: No space left' err
    assert_equal "$(ls -A "/proc/$JVM/root$PWD/raw/snapshots")" .latest
    tell "serve 1"
    end_jvm
    assert_equal "$(quietly summary_value raw failed_snapshots) $(quietly method_cell Desk.serve calls)" "1 1"
}

@test "jrastro-record takes the snapshots of a JVM in a container" {
    cp -r "$CLASSES" classes
    (cd classes && jar xf "$API_JAR")
    CLASSES=$PWD/classes
    require_namespaces
    # shellcheck disable=SC2034 # for start_jvm
    WRAPPER=(unshare --map-root-user "$ROOT/tests/attach/container" true)
    start_jvm -cp /classes Desk
    tell ready
    JVM=$(pgrep -P "$JVM")
    begin run --light -i Desk::serve --trigger 100ms
    tell "serve 200"
    wait_until grep -q 'Desk.serve took 2' run.log
    finish
    assert_equal "$(quietly report_cell run.2*.rst methods calls)" 1
}

@test "one slow request among many gives one merged snapshot, whose cause is printed" {
    # The limit is well above the first request's time, even on a busy machine.
    JAVA_FLAGS=-Drotation=2000 run -0 --separate-stderr \
        jrastro-record --light --keep 3s --trigger 1500ms -- "$SERVERS/rare/run" 7
    assert_equal "$(echo run.* | sed 's/2[0-9]*T[0-9]*Z/STAMP/')" "run.STAMP.rst run.rst"
    assert_contains "${stderr:?}" "GET /login took"
    assert_contains "$stderr" "held by cron"
    assert_contains "$stderr" "Rare.rotateKeys"
}

@test "a snapshot has every JVM, and explains a victim across them" {
    # On a busy machine the warm-up takes the first snapshot, so the load lasts until a second.
    run -0 --separate-stderr jrastro-record --light --trigger 200ms -- "$SERVERS/gateway/run" 14
    local snapshots=(run.2*.rst)
    assert_equal "$(quietly summary_value "${snapshots[-1]}" jvms)" 2
    run -0 quietly jrastro-explain --request 'GET /pay' "${snapshots[-1]}"
    assert_contains "${lines[0]}" 'of shop.Gateway'
    assert_contains "$output" 'of shop.Backend'
    assert_contains "$output" 'while GET /settle had a transaction open'
}

@test "options that do not go together are refused" {
    run -2 jrastro-record --keep 1s --trigger 2s -- true
    assert_contains "$output" "would lose the start"
    run -2 jrastro-record --max-snapshots 3 -- true
    assert_contains "$output" "only a trigger makes snapshots"
    run -2 jrastro-record --trigger 1s --max-snapshots 0 -- true
    assert_contains "$output" "from 1 to"
}
