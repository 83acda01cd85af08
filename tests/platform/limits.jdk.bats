# What the agent must not take for granted. See docs/platforms.md.
load ../helpers
load errand

@test "a recursion that waits for a socket at its last levels ends in a StackOverflowError" {
    # The natives of the old sockets keep a buffer of 64 KiB on the stack.
    run -0 traced light -Djdk.net.usePlainSocketImpl=true -Xint Deep
    assert_equal "$(xargs <<<"$output")" 'overflowed overflowed'
    assert_contains "$(report_cell raw waits site activity=socket)" Deep.ask:
}

@test "a filter that kills for unusual system calls leaves the JVM and every group working" {
    run_errand "$FORBID" all
    assert_errand raw
    assert_contains "$(cat err)" 'a seccomp filter forbids timers'
}
