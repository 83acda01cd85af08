load ../helpers

largest_reading() {
    events_in "$1" heap | sed 's/.*used_bytes=//' | sort -n | tail -n 1
}

has_grown() {
    (($(largest_reading "$1") + 0 >= 36000000))
}

@test "heap use is followed between collections, under each collector" {
    collectors=(Serial Parallel G1)
    ((JDK_VERSION < 17)) || collectors+=(Z)
    for collector in "${collectors[@]}"; do
        wait_until has_grown "$collector" 2>/dev/null |
            traced "out=$collector,events=gc" "-XX:+Use${collector}GC" -Xms1g -Xmx1g -Xmn600m Grows
        assert_between "$(largest_reading "$collector")" 36000000 100000000
        assert_equal "$(summary_value "$collector" unavailable)" ""
    done
}
