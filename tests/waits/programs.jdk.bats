# bats file_tags=timing
load ../helpers
load waits

sees_reentry() {
    [[ $1 != virtual ]] || ((JDK_VERSION < 27))
}

# cycles KIND
cycles() {
    local name
    for name in handoff locks mixed monitors $(! sees_reentry "$1" || echo reentry); do
        echo "$name-a>$name-b $name-b>$name-a"
    done | paste -sd ' '
}

# is_sampled KIND: the agent has read the holders of the locks that will never be released.
is_sampled() {
    local sampled
    sampled=$(events_in "$1" owner 2>/dev/null)
    [[ $sampled == *holder=locks-a* && ($1 == virtual || $sampled == *holder=monitors-a*) ]] &&
        [[ $(deadlocks "$1" 2>/dev/null) == "$(cycles "$1")" ]]
}

@test "every deadlock is found, while the JVM hangs and after kill -9" {
    for kind in "${KINDS[@]}"; do
        mkfifo "$kind.in"
        "$JAVA" "-agentpath:$AGENT=out=$kind" "-Dkind=$kind" -cp "$CLASSES" \
            "$CARRIERS" Deadlocks <>"$kind.in" >"$kind.out" 3>&- &
        wait_until grep -q hung "$kind.out"
        wait_until is_sampled "$kind"
        hung=$(deadlocks "$kind")
        kill -KILL $!
        wait $! || true
        assert_equal "$hung" "$(cycles "$kind")"
        assert_equal "$(deadlocks "$kind")" "$hung"
        sees_reentry "$kind" ||
            assert_contains "$(report_cell "$kind" summary value key=unavailable)" 're-entry after Object.wait'
        sampled=$(events_in "$kind" owner)
        assert_contains "$sampled" holder=locks-a
        [[ $kind == virtual ]] || assert_contains "$sampled" holder=monitors-a
    done
}

@test "notifies, parks and unparks are all counted once C2 has compiled their caller" {
    for kind in "${KINDS[@]}"; do
        play "$kind,events=locks" "$kind" -Xbatch -XX:-TieredCompilation -XX:+PrintCompilation \
            Counts 30000 >compiled
        assert_contains "$(cat compiled)" Counts::round
        counts=$(jrastro-dump --thread counted "$kind" | cut -f 5 | grep -xE 'notify|park|unpark' |
            sort | uniq -c | xargs)
        assert_equal "$counts" "60000 notify 30000 park 30000 unpark"
    done
}

@test "refused and interrupted waits look the same as untraced" {
    for kind in "${KINDS[@]}"; do
        expected=$("$JAVA" "-Dkind=$kind" -cp "$CLASSES" Refusals)
        assert_contains "$expected" IllegalMonitorStateException
        assert_equal "$(play "$kind" "$kind" -Xcheck:jni Refusals 2>&1)" "$expected"
    done
}

@test "on H2, a holder is named for 95% of monitor wait time" {
    require_jdk 11
    require "$H2_JAR" pj_dump
    traced out=run,events=threads+locks -cp "$WORKLOAD_CLASSES:$H2_JAR" H2Bank 4 400
    named=$(jrastro-stat --report locks --format json run | jq 'map(select(.kind == "monitor")) |
        100 * (map(select(.holder // "" | . != "").wait_ns) | add) / (map(.wait_ns) | add) | floor')
    assert_between "$named" 95 100
    jrastro2paje -o run.paje run
    pajeng_accepts run.paje
}

# Probes are put in last, so a call from the loop in Late.main shows that all is ready.
is_recording() {
    jrastro-dump --thread main "$1" 2>/dev/null | grep -q 'enter.*Late.lambda'
}

@test "a live attach sees new waits, and those that had begun" {
    for kind in "${KINDS[@]}"; do
        rm -f go
        "$JAVA" "-Dkind=$kind" "$CARRIERS" -cp "$CLASSES" Late \
            >"$kind.out" 2>&1 3>&- &
        wait_until grep -q ready "$kind.out"
        jrastro-record --raw -o "$kind" -i Late --pid $! 3>&- &
        wait_until is_recording "$kind"
        touch go
        wait
        assert_equal "$(report_cell "$kind" methods calls method=Late.resume)" 1
        assert_equal "$(field_of "$kind" early sleep requested_ns)" 5000000
        assert_contains "$(arrows_in "$kind")" "Notify:notifier>notified-one"
        assert_contains "$(arrows_in "$kind")" "Unpark:unparker>parked"
        assert_whole "$kind"
    done
    assert_equal "$(deadlocks platform)" "old-a>old-b old-b>old-a"
}
