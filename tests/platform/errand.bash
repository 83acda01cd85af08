# Runs Errand, and checks its trace.

load ../attach/attach

# run_errand [WRAPPER...]: traced from its start, into `raw`.
run_errand() {
    "$@" "$JAVA" "-agentpath:$AGENT=out=raw,include=Errand::step" -cp "$CLASSES" Errand <<<'' >out 2>err
}

# attach_to_errand [WRAPPER...]: into run.rst.
attach_to_errand() {
    # shellcheck disable=SC2034 # for start_jvm
    local WRAPPER=("$@")
    start_jvm Errand
    wait_until grep -qs ready out
    begin run -i Errand::step
    tell 'done'
    finish
    end_jvm
}

# assert_errand TRACE
assert_errand() {
    local waits
    assert_equal "$(report_cell "$1" methods calls method=Errand.step)" 30000
    # A waiter that is slow to get a CPU has a row with no holder too.
    assert_equal "$(report_cell "$1" locks kind,holder waiter=waiter | awk 'NF > 1' | sort | xargs)" \
        'juc main monitor main'
    waits=$(report_cell "$1" waits activity,site | sed 's/:[0-9]*$//')
    assert_contains "$waits" 'sleep Errand.contend'
    assert_contains "$waits" 'wait Errand.work'
    assert_contains "$waits" 'lock Errand.enter'
    assert_contains "$(arrows_in "$1")" 'Notify:waiter>main'
    assert_contains "$(arrows_in "$1")" 'Unpark:main>waiter'
    assert_contains "$(report_cell "$1" hot method)" Errand.work
}
