# The Flight Recorder export, as the JDK's own tool and API read it.

load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    scene --random 3 5 300000 random.d
    jrastro-merge -o run.rst random.d
    jrastro-export --format jfr -o run.jfr run.rst
    scene every.d <"$ROOT/tests/format2/every-event.scene"
    jrastro-export --format jfr -o every.jfr every.d
}

setup() {
    require_jdk 11
    ln -s "$BATS_FILE_TMPDIR"/* .
}

# totals FILE: lines of EVENT KEY COUNT NANOSECONDS AMOUNT, through jdk.jfr.consumer.
totals() {
    "$JAVA" "$BATS_TEST_DIRNAME/Totals.java" "$1"
}

@test "jfr summary, print and view read it" {
    run -0 jfr summary run.jfr
    assert_between "$(sed -n 's/^ *Chunks: //p' <<<"$output")" 2 10
    run -0 jfr print every.jfr
    assert_contains "$output" 'monitorClass = Ledger'
    assert_contains "$output" 'previousOwner = "acceptor"'
    assert_contains "$output" 'Ledger.add() line: 3'
    assert_contains "$output" 'objectClass = byte[]'
    assert_contains "$output" 'path = "ledger.log"'
    jfr print --json every.jfr | jq -e '.recording.events | any(.type == "jdk.SocketRead" and .values.port == 4000)'
    jfr print --xml every.jfr >/dev/null
    ((JDK_VERSION >= 21)) || return 0
    assert_contains "$(jfr view hot-methods every.jfr)" Ledger.add
    assert_contains "$(jfr view contention-by-class every.jfr)" Ledger
    assert_contains "$(jfr view allocation-by-class every.jfr)" 'byte[]'
    assert_contains "$(jfr view socket-reads-by-host every.jfr)" alpha
    assert_contains "$(jfr view gc-pauses every.jfr)" 'Number of Pauses: 1'
}

@test "a collection has the cause of its pause, whichever of the two starts first" {
    scene collections <<'END'
0 main thread_start
100 - pause kind=young duration=50 cause=Allocation%20Failure
110 - gc duration=30
200 - gc duration=30
300 - gc duration=30
305 - pause kind=full duration=50 cause=System.gc()
400 - gc duration=30
500 exit
END
    jrastro-export --format jfr -o collections.jfr collections
    assert_equal "$(jfr print --json --events jdk.GarbageCollection collections.jfr |
        jq -c '[.recording.events[].values.cause]')" '["Allocation Failure","Unknown","System.gc()","Unknown"]'
}

# sum_of REPORT COLUMN [KEY=VALUE...], with the options in FILTERS.
sum_of() {
    jrastro-stat --report "$1" --format csv "${FILTERS[@]}" 2>/dev/null | csv_cell "${@:2}" |
        awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# total EVENT FIELD_NUMBER
total() {
    awk -v event="jdk.$1" -v field="$2" '$1 == event { sum += $field } END { printf "%.0f", sum }' totals.txt
}

@test "its totals are jrastro-stat's, with and without filters" {
    local choice
    only_on_ends
    for choice in run.rst '--from 2ms --to -2ms --thread t1 -x pkg.Class2 --min-duration 1us run.rst' every.d; do
        read -ra FILTERS <<<"$choice"
        jrastro-export --format jfr -o part.jfr "${FILTERS[@]}"
        totals part.jfr >totals.txt
        diff <(awk '$1 == "jdk.MethodTrace" { print $2, $3 }' totals.txt | sort) \
            <(jrastro-stat --report methods --format csv "${FILTERS[@]}" | csv_cell method,calls |
                awk '$2 > 0 { calls[$1] += $2 } END { for (name in calls) print name, calls[name] }' | sort)
        assert_equal "$(total JavaMonitorEnter 4)" "$(sum_of threads blocked_ns)"
        assert_equal "$(total JavaMonitorWait 4)" "$(sum_of threads waiting_ns)"
        assert_equal "$(total ThreadPark 4)" "$(sum_of threads parked_ns)"
        assert_equal "$(total ThreadSleep 4)" "$(sum_of threads sleeping_ns)"
    done
    assert_equal "$(total GarbageCollection 4)" "$(sum_of gc duration_ns)"
    assert_equal "$(total ObjectAllocationSample 5)" "$(sum_of alloc bytes)"
    assert_equal "$(total ExecutionSample 5)" "$(sum_of hot self_ns method=Ledger.add)"
    assert_equal "$(total SocketRead 5)" "$(sum_of io bytes kind=socket operation=read)"
    assert_equal "$(total FileForce 4)" "$(sum_of io total_ns operation=sync)"
}
