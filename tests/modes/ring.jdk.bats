# A ring that stays on, in a server that never uses a name twice.
load ../helpers
load ../attach/attach

# start_churn AGENT_OPTIONS: with a heap and compiler whose memory stays as it is.
start_churn() {
    start_jvm -XX:+UseSerialGC -Xms32m -Xmx32m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1 \
        "-agentpath:$AGENT=out=raw,$1" Churn
}

anonymous_kib() {
    awk '/^RssAnon/ { print $2 }' "/proc/$JVM/status"
}

# Every event in the dump has its names, and no method has another's.
assert_named() {
    assert_equal "$(awk -F '\t' '
        $3 ~ /^(GET|helper|virtual|main|idler)/ && $5 == "wait" && !/lock=[A-Za-z]/ ||
        $3 ~ /^GET/ && $5 == "io" && !/target=[^\t]/ ||
        $5 == "task" && $3 == "auditor" && !/executor=auditor.*task=Churn/ ||
        $5 == "exception" && !/class_name=[A-Za-z]/ ||
        $5 == "enter" && !/method=Churn/ { print }
        $5 == "io" && match($0, /upload-[0-9]+/) { request = substr($0, RSTART + 7, 8) }
        $5 == "enter" && request && /Page[0-9]/ && !index($0, "Page" request) { print }' "$1")" ""
}

@test "a ring's disk and memory level off, and it keeps the names of all that it holds" {
    only_on_ends
    # Twenty requests fill the main thread's ring, and the names of 1,500 would fill max-size.
    start_churn ring=16K,max-size=2M
    tell 1500
    memory=$(anonymous_kib)
    tell 3250
    assert_between "$(anonymous_kib)" 0 $((memory + 4096))
    kill -KILL "$JVM"
    wait "$JVM" || true

    jrastro-dump raw >dump 2>warnings
    assert_contains "$(<warnings)" killed
    assert_named dump
    # shellcheck disable=SC2016 # nested classes
    for name in 'method=Churn$Page10003250.render10003250' /upload-10003250 helper-10003250 \
        'GET /orders/10003250/19' /access.log 'task=Churn$Audit' \
        'lock=Churn$Veteran@' 'lock=Churn$Relic@'; do
        grep -qF "$name" dump || fail "the ring lacks $name"
    done
    assert_contains "$(report_cell raw waits site)" Churn.pause
    run -1 grep -e upload-10001000 -e Page10001000 raw/*/names.raw
}

@test "a running ring can be copied at any moment, and every report reads the copy" {
    require_jdk 25
    start_churn ring=64K,max-size=4M
    tell 250
    echo 100000000 >&7
    for _ in {1..4}; do
        jrastro-merge -o copy.rst raw 2>warnings
        jrastro-dump copy.rst >dump 2>warnings
        assert_contains "$(<warnings)" "still recording"
        assert_named dump
        grep -q 'method=Churn.Page.*render' dump
    done
    while read -r report column value; do
        assert_contains "$(report_cell copy.rst "$report" "$column" 2>warnings)" "$value"
    done <<-'END'
	methods method Churn.serve
	callers caller Churn.serve
	threads thread helper-1
	waits site Churn.
	io target upload-1
	tasks task Churn
	time activity cpu
	slowest method Churn.serve
	END
    assert_contains "$(jrastro-explain --call Churn::serve copy.rst 2>warnings)" "Churn.serve took"
}

@test "a ring that is dropping names is whole after kill -9 at any moment" {
    require_jdk 25
    RANDOM=2006
    for _ in {1..4}; do
        rm -rf raw in out
        start_churn ring=16K,max-size=2M
        tell 100
        echo 100000000 >&7
        sleep "0.$((RANDOM % 3))$((RANDOM % 100))"
        kill -KILL "$JVM"
        wait "$JVM" || true
        jrastro-dump raw >dump 2>warnings
        assert_named dump
        grep -q 'method=Churn.Page.*render' dump
    done
}

@test "a later attach inherits no names but those of classes that are still loaded" {
    only_on_ends
    start_jvm Churn
    tell 1
    begin first
    tell 250
    finish
    begin second
    tell 251
    run -1 grep -e upload-10000100 -e Page10000100 second.rst.d/*/names.raw
    finish
    assert_equal "$(report_cell second.rst methods calls method=Churn.serve)" 1
    assert_equal "$(report_cell second.rst methods calls "method=Churn\$Page10000251.run")" 1
}
