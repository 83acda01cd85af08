load ../helpers
load waits

CYCLES=$(for name in handoff locks mixed monitors reentry; do
    echo "$name-a>$name-b $name-b>$name-a"
done | paste -sd ' ')

@test "every deadlock is found, while the JVM hangs and after kill -9" {
    for kind in "${KINDS[@]}"; do
        mkfifo "$kind.in"
        "$JAVA" "-agentpath:$AGENT=out=$kind" "-Dkind=$kind" -cp "$CLASSES" \
            -Djdk.virtualThreadScheduler.parallelism=16 Deadlocks <>"$kind.in" >"$kind.out" 3>&- &
        wait_until grep -q hung "$kind.out"
        hung=$(deadlocks "$kind")
        kill -KILL $!
        wait $! || true
        assert_equal "$hung" "$CYCLES"
        assert_equal "$(deadlocks "$kind")" "$CYCLES"
        sampled=$(jrastro-dump "$kind" | grep $'\towner\t')
        assert_contains "$sampled" holder=locks-a
        [[ $kind == virtual ]] || assert_contains "$sampled" holder=monitors-a
    done
}

@test "notifies, parks and unparks are all counted once C2 has compiled their caller" {
    for kind in "${KINDS[@]}"; do
        traced "$kind,events=locks" "$kind" -Xbatch -XX:-TieredCompilation -XX:+PrintCompilation \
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
        assert_equal "$(traced "$kind" "$kind" -Xcheck:jni Refusals 2>&1)" "$expected"
    done
}

@test "on H2, a holder is named for 95% of monitor wait time" {
    require_jdk 11
    require "$H2_JAR" pj_dump
    "$JAVA" "-agentpath:$AGENT=out=run,events=threads+locks" -cp "$WORKLOAD_CLASSES:$H2_JAR" H2Bank 4 400
    named=$(jrastro-stat --report locks --format json run | jq 'map(select(.kind == "monitor")) |
        100 * (map(select(.holder // "" | . != "").wait_ns) | add) / (map(.wait_ns) | add) | floor')
    assert_between "$named" 95 100
    jrastro2paje -o run.paje run
    pajeng_accepts run.paje
}

@test "the examples show what their page says" {
    for example in Bank Philosophers ProducerConsumer; do
        "$JAVA" "-agentpath:$AGENT=out=$example,exclude=Work" -cp "$BUILD/examples/classes" $example
    done
    assert_contains "$(report_cell Bank locks holder_method holder=auditor | cut -c 1-4 | sort -u)" Bank
    assert_contains "$(report_cell Bank locks lock kind=juc)" ReentrantLock
    assert_equal "$(report_cell Philosophers deadlocks cycle | paste -sd ' ')" "1 1 1 1 1"
    assert_contains "$(arrows ProducerConsumer)" "Notify:producer>consumer"
    assert_contains "$(arrows ProducerConsumer)" "Notify:consumer>producer"
}

# Probes are put in last, so a call from the loop in Late.main shows that all is ready.
is_recording() {
    jrastro-dump --thread main "$1" 2>/dev/null | grep -q 'enter.*Late.lambda'
}

@test "a live attach sees new waits, and those that had begun" {
    for kind in "${KINDS[@]}"; do
        rm -f go
        "$JAVA" "-Dkind=$kind" -Djdk.virtualThreadScheduler.parallelism=16 -cp "$CLASSES" Late \
            >"$kind.out" 2>&1 3>&- &
        wait_until grep -q ready "$kind.out"
        jrastro-record --raw -o "$kind" -i Late --pid $! 3>&- &
        wait_until is_recording "$kind"
        touch go
        wait
        assert_equal "$(report_cell "$kind" methods calls method=Late.resume)" 1
        assert_equal "$(events "$kind" early sleep requested_ns)" 5000000
        assert_contains "$(arrows "$kind")" "Notify:notifier>notified-one"
        assert_contains "$(arrows "$kind")" "Unpark:unparker>parked"
        assert_whole "$kind"
    done
    assert_equal "$(deadlocks platform)" "old-a>old-b old-b>old-a"
}
