# Times of day. A scene starts at 2027-01-15 08:00:00 UTC.
# shellcheck disable=SC2030,SC2031 # each test sets a zone of its own

load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    scene run <<'END'
0 t enter A::early
7000000000 t return
7250000000 t enter A::logged
7260000000 t return
20000000000 exit
END
}

# starts_at TIME [TRACE]: where the window begins, as a time of day.
starts_at() {
    jrastro-stat --report summary --format csv --from "$1" "${2:-$BATS_FILE_TMPDIR/run}" | sed -n 's/^started_at,//p'
}

@test "a time as a log prints it leads to its instant" {
    local time
    export TZ=CET-1CEST,M3.5.0,M10.5.0/3
    while read -r time; do
        assert_equal "$time $(starts_at "$time")" "$time 2027-01-15T08:00:07.250000Z"
    done <<'END'
09:00:07.250
9:00:07,25
09:00:07:250
2027-01-15 09:00:07,250
[2027-01-15 09:00:07.250]
2027/01/15 09:00:07.250000000
2027-01-15T08:00:07.250Z
2027-01-15t08:00:07.250z
2027-01-15 08:00:07.250 UTC
2027-01-15T09:00:07.250+01:00[Europe/Paris]
2027-01-15T03:00:07.250-0500
2027-01-14T23:00:07.250-09
13:30:07.250 +05:30
09:00:07.250 CET
15-Jan-2027 09:00:07.250
15 JAN 2027 09:00:07,250
[15/Jan/2027:08:00:07.250 +0000]
Jan 15, 2027 9:00:07.250 AM
Jan 15 09:00:07.250
Fri Jan 15 09:00:07.250 CET 2027
8:00:07.250 pm +12:00
END
    assert_equal "$(starts_at $' 09:00:07.250 \r')" 2027-01-15T08:00:07.250000Z
    assert_equal "$(starts_at 09:00)" 2027-01-15T08:00:00.000000Z
}

@test "started_at is the witness's time, and gives its call back" {
    local run=$BATS_FILE_TMPDIR/run started
    started=$(report_cell "$run" slowest started_at method=A.logged)
    assert_equal "$started" "$(date -u -d @1800000007.25 +%FT%T.%6NZ)"
    assert_equal "$(report_cell "$run" jvms started_at pid=1)" "$(date -u -d @1800000000 +%FT%T.%6NZ)"
    jrastro-merge --from 7100ms -o cut.rst "$run"
    assert_equal "$(jrastro-stat -r slowest -f json --from "$started" --to '08:00:07.255Z' cut.rst | jq -c 'map([.started_at, .duration_ns])')" \
        "[[\"$started\",5000000]]"
    assert_equal "$(starts_at 08:00:07Z cut.rst)" 2027-01-15T08:00:07.100000Z
}

@test "a time outside the trace is refused with its span, and one that is unclear with the cause" {
    local run=$BATS_FILE_TMPDIR/run time
    export TZ=EST5
    run -2 jrastro-stat --to 08:00:07 "$run"
    assert_contains "$output" 'is outside the trace, which runs from 2027-01-15 03:00:00.000-05:00 to 2027-01-15 03:00:20.000-05:00'
    for time in 02:59:59 03:00:21 '2027-01-16 03:00:07' '2026-01-15 03:00:07'; do
        run -2 jrastro-stat --from "$time" "$run"
        assert_contains "$output" 'is outside the trace'
    done
    for time in '01/15/2027 03:00:07' '15/01/27 03:00:07' '03:00:07 CST' 25:00 03:00:07x; do
        run -2 jrastro-stat --from "$time" "$run"
        assert_contains "$output" 'is not a time of day'
    done
}

@test "midnight needs no date, but a time that comes twice does" {
    printf '0 t sleep\n7200000000000 exit\n' | scene hours
    printf '0 t sleep\n90000000000000 exit\n' | scene day
    assert_equal "$(TZ=XXX-15 starts_at 00:30 hours)" 2027-01-15T09:30:00.000000Z
    TZ=UTC run -2 jrastro-stat --from 08:30 day
    assert_contains "$output" 'comes more than once'
    assert_equal "$(TZ=UTC starts_at 'Jan 16 08:30' day)" 2027-01-16T08:30:00.000000Z
    # This zone's summer time ends at 09:00 UTC, when its clocks go from 10:00 back to 09:00.
    TZ=WIN0SUM,J300,J15/10 run -2 jrastro-stat --from 09:30 hours
    assert_contains "$output" 'comes more than once'
}
