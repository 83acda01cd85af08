# The examples show what their page says.

# bats file_tags=timing
load ../helpers

record_example() {
    run -0 jrastro-record -x Work java -cp "$BUILD/examples/classes:." "$1"
}

@test "the bank's tellers contend for its locks" {
    record_example Bank
    assert_contains "$output" "24 transfers, 3000 in the bank"
    assert_equal "$(report_cell run.rst methods calls method=Bank.transfer)" 24
    assert_contains "$(report_cell run.rst locks holder)" teller-
    assert_contains "$(report_cell run.rst locks holder_method holder=auditor)" Bank
    assert_contains "$(report_cell run.rst locks lock kind=juc)" ReentrantLock
}

@test "the philosophers' deadlock is in the closing lines" {
    record_example Philosophers
    assert_contains "$output" "5 threads in a deadlock"
    assert_contains "$output" "try: jrastro-stat --report deadlocks run.rst"
    assert_equal "$(report_cell run.rst deadlocks cycle | xargs)" "1 1 1 1 1"
}

@test "the producer and the consumer exchange every item" {
    record_example ProducerConsumer
    assert_contains "$output" "add up to 210"
    assert_equal "$(report_cell run.rst methods calls "method=ProducerConsumer\$Buffer.take")" 20
    assert_contains "$(arrows_in run.rst)" "Notify:producer>consumer"
    assert_contains "$(arrows_in run.rst)" "Notify:consumer>producer"
}

@test "the convoy handles every request, and its waits are blamed on those ahead" {
    require_jdk 21
    javac -Xlint:all -Werror -d . "$ROOT/examples/Work.java" "$ROOT/examples/java21/Convoy.java"
    record_example Convoy
    assert_equal "$(report_cell run.rst methods calls method=Convoy.handle)" 16
    assert_between "$(arrows_in run.rst | grep -c '^Unpark:request-.*>request-')" 8 100
    assert_between "$(report_cell run.rst locks holder kind=juc | grep -c '^request-')" 30 500
}
