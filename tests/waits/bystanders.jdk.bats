load ../helpers
load waits

require_thread_control() {
    ((JDK_VERSION < 20)) || skip "this JDK neither stops nor suspends threads"
}

@test "a thread that is stopped while the agent looks at its lock dies" {
    require_thread_control
    run -0 play run,events=locks platform Bystanders stop
    assert_equal "$output" "done"
}

@test "an exception counts once, though its thread sleeps on the way out" {
    for kind in "${KINDS[@]}"; do
        play "$kind,include=Bystanders" "$kind" Bystanders throw
        assert_equal "$(report_cell "$kind" exceptions count class=java.lang.IllegalStateException)" 100
    done
}

@test "virtual threads that each have an OS thread run and end" {
    require_jdk 21
    run -0 play run,include=Bystanders virtual -Xcheck:jni -XX:+UnlockExperimentalVMOptions \
        -XX:-VMContinuations Bystanders throw
    assert_equal "$output" "done"
    assert_equal "$(jrastro-dump --thread thrower run | only_events thread_end | wc -l)" 100
}
