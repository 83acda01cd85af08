# A short turn of tests/mixed/run, which says what it checks.

load ../helpers

@test "a mixed program under random options and attaches gives its untraced results" {
    run -0 "$BATS_TEST_DIRNAME/run" "$((100 * JDK_VERSION))" "$JDK" 6
    assert_contains "$output" passed
}

@test "an exception that is sent to a thread in a probe reaches its handler, in compiled code too" {
    assert_equal "$(traced ring=1M "-agentpath:$BUILD/tests/mixed/libmeddler.so" Stops)" '0 missed'
}
