# The default groups on one JVM. tools/setup/test-aarch64 runs this under an emulator too.
# bats file_tags=timing
load ../helpers
load errand

@test "from the start, every default group records and none is unavailable" {
    run_errand
    assert_equal "$(cat err)" ''
    assert_errand raw
}

@test "so do they by attach" {
    attach_to_errand
    refute_contains "$(cat err)" jrastro:
    assert_errand run.rst
}
