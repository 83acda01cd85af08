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

@test "suspending a thread that is numbering an object or a lock freezes no other" {
    require_thread_control
    for group in objects locks; do
        run -0 play "$group,events=$group,include=Bystanders*" platform Bystanders suspend
        assert_equal "$output" "done"
    done
}

@test "a lock that several threads meet at once gets one number" {
    play run,events=locks platform -Xcheck:jni Bystanders meet
    jrastro-dump --thread meeting run | only_events park | grep -o 'lock=[^[:space:]]*Owned[^[:space:]]*' >locks
    assert_equal "$(sort locks | uniq -c | awk '{ print $1 }' | uniq -c | xargs)" "5000 4"
}

reads_in_turn() {
    [[ $(summary_value run unavailable) == *"their locks were read in turn"* ]]
}

@test "more locks than one tick can read are read in turn, and the trace says so" {
    wait_until reads_in_turn 2>/dev/null | play run,events=locks "${KINDS[-1]}" Bystanders crowd
    reads_in_turn
}

@test "monitors have their holders in each locking mode" {
    require_jdk 21
    ((JDK_VERSION < 26)) || skip "this JDK has only one"
    for mode in 0 1 2; do
        play "$mode,events=locks" platform -XX:+UnlockExperimentalVMOptions "-XX:LockingMode=$mode" \
            Bystanders hold
        assert_equal "$(report_cell "$mode" locks holder waiter=waiter | sort -u | grep .)" main
    done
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
