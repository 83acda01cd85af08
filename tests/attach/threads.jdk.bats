load ../helpers
load attach

# count_short NAME KIND
count_short() {
    jrastro-dump "$1.rst" | only_events "$2" | awk -F '\t' '$3 == "short"' | wc -l
}

has_short_threads() {
    (($(report_cell "$1.rst.d" threads thread thread=short 2>/dev/null | wc -l) >= 20))
}

@test "every thread that ends around an attach has its end in the trace" {
    start_jvm Turnover
    for round in 1 2 3; do
        tell "go $round"
        begin "$round" -e threads,locks
        wait_until has_short_threads "$round"
        tell "rest $round"
        finish
        assert_between "$(count_short "$round" thread_start)" 20 10000000
        assert_equal "$(count_short "$round" thread_end)" "$(count_short "$round" thread_start)"
    done
    end_jvm
}

@test "a thread that ended in an earlier recording does not come back as it leaves the JVM" {
    start_jvm Turnover
    tell ready
    begin first -e threads,locks
    tell hold
    finish
    begin second -e threads,locks
    tell release
    finish
    assert_equal "$(count_short first thread_end) $(count_short second thread_start)" "1 0"
    end_jvm
}
