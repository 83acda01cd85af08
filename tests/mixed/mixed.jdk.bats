# A short turn of tests/mixed/run, which says what it checks.

load ../helpers

@test "a mixed program under random options and attaches gives its untraced results" {
    run -0 "$BATS_TEST_DIRNAME/run" "$((100 * JDK_VERSION))" "$JDK" 6
    assert_contains "$output" passed
}

@test "an exception that is sent to a thread in a probe reaches its handler, in compiled code too" {
    assert_equal "$(traced ring=1M "-agentpath:$BUILD/tests/mixed/libmeddler.so" Stops)" '0 missed'
}

@test "a thread that is stopped while it waits to start a collection dies" {
    ((JDK_VERSION == 8)) || skip "later JDKs start a collection without a monitor"
    assert_equal "$(traced light -Xint -Xmx32m "-agentpath:$BUILD/tests/mixed/libmeddler.so" Collector)" \
        java.lang.ThreadDeath
}

@test "a method id from freed memory, as in the stacks of a redefined method, does not crash the JVM" {
    ((JDK_VERSION == 17 || JDK_VERSION == 21)) || skip "the JVM gives such ids on JDK 17 and 21"
    assert_equal "$(traced light "-agentpath:$BUILD/tests/mixed/libmeddler.so" Obsolete)" survived
    assert_contains "$(report_cell raw waits site 2>/dev/null)" doze
}
