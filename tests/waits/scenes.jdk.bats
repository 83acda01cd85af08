# bats file_tags=timing
load ../helpers
load waits

setup_file() {
    for kind in "${KINDS[@]}"; do
        play "$BATS_FILE_TMPDIR/$kind,include=Scenes" "$kind" -Xcheck:jni Scenes
    done &>"$BATS_FILE_TMPDIR/said"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "the JVM has nothing to warn of, and nothing is unavailable" {
    assert_equal "$(cat said)" ""
    assert_equal "$(summary_value platform unavailable)" ""
}

@test "a wait is split among the holders, with what each was running" {
    for kind in "${KINDS[@]}"; do
        for lock in reentrant write custom; do
            assert_equal "$(holders "$kind" $lock-second)" "$lock-first"
            assert_equal "$(holders "$kind" $lock-third)" "$lock-first $lock-second"
        done
        # A monitor may go to either waiter first.
        assert_equal "$(report_cell "$kind" locks holder kind=monitor | grep -c '^monitor-')" 3
        for lock in monitor reentrant write custom; do
            assert_equal "$(report_cell "$kind" locks holder_method holder=$lock-first | paste -sd ' ')" \
                "Scenes.holdFirst Scenes.holdFirst"
        done
    done
}

@test "a shared wait has no holder" {
    for kind in "${KINDS[@]}"; do
        assert_equal "$(report_cell "$kind" locks kind waiter=read-second holder=)" juc
        assert_equal "$(holders "$kind" read-second)" ""
    done
}

@test "conditions, latches, semaphores, futures and idle workers park, and wait for no lock" {
    for kind in "${KINDS[@]}"; do
        refute_contains "$(report_cell "$kind" locks waiter kind=juc)" idle-
        for thread in condition latch semaphore future worker; do
            assert_between "$(report_cell "$kind" threads parked_ns thread=idle-$thread)" 1 60000000000
        done
    done
}

@test "each kind of arrow joins the right threads" {
    for kind in "${KINDS[@]}"; do
        drawn=$(arrows_in "$kind")
        for arrow in 'Thread start:parent>child' 'Thread join:parked>joiner' 'Unpark:unparker>parked' \
            'Unpark:reentrant-first>reentrant-second' 'Monitor hand-off:monitor-first>monitor-'; do
            grep -qF "$arrow" <<<"$drawn" || fail "no $arrow"
        done
        assert_equal "$(grep '^Notify:.*>notified' <<<"$drawn" | sort | paste -sd ' ')" \
            "Notify:broadcaster>notified-three Notify:broadcaster>notified-two Notify:notifier>notified-one"
        assert_equal "$(grep -vE '^(Thread start|Monitor)' <<<"$drawn" | grep -E '>(park|wait|sleep)-')" ""
    done
}

@test "timeouts, interrupts and permits end waits, and are told apart" {
    for kind in "${KINDS[@]}"; do
        for wait in sleep park wait; do
            for cause in timeout interrupt; do
                assert_equal "$wait $(field_of "$kind" $wait-$cause wake cause | sed 's/.* //')" "$wait $cause"
            done
        done
        assert_equal "$(field_of "$kind" park-permit wake cause)" other
        assert_between "$(report_cell "$kind" threads sleeping_ns thread=sleep-timeout)" 19000000 60000000000
    done
}

@test "states add up to each thread's lifetime" {
    for kind in "${KINDS[@]}"; do
        lifetimes=$(jrastro-dump "$kind" | awk -F '\t' '{ sub(/\./, "", $1) }
            $5 == "thread_start" { start[$4] = $1 }
            $5 == "thread_end" && $4 in start { printf "%s %.0f\n", $4, $1 - start[$4] }' | sort)
        sums=$(jrastro-stat --report threads --format json "$kind" | jq -r '.[] |
            "\(.thread_id) \(.running_ns + .blocked_ns + .waiting_ns + .parked_ns + .sleeping_ns)"' | sort)
        assert_contains "$sums" " "
        assert_equal "$(comm -23 <(echo "$sums") <(echo "$lifetimes"))" ""
    done
}

@test "the viewers accept the timelines" {
    require pj_dump vite
    for kind in "${KINDS[@]}"; do
        jrastro2paje -o "$kind.paje" "$kind"
        viewers_accept "$kind.paje"
    done
}
