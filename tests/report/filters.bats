# Each report applies a filter, or refuses it.

load ../helpers
load scenes

# refused OPTION...: the reports that refuse the filter.
refused() {
    local report
    for report in $(report_names); do
        run jrastro-stat --report "$report" "$@" run
        if ((status == 2)); then
            assert_contains "$output" "$1"
            echo "$report"
        fi
    done | sort | xargs
}

@test "a filter that a report cannot apply is an error" {
    calls t A 2 10 | scene run
    assert_equal "$(refused --from 1ns)" 'jvms skipped'
    assert_equal "$(refused --to 15ns)" 'jvms skipped'
    assert_equal "$(refused --jvm 1)" ''
    assert_equal "$(refused --thread t)" 'cpu gc jit jvms memory pauses skipped'
    assert_equal "$(refused -i A)" 'alloc classes cpu gc jvms parallelism pauses probes requests routes time'
    assert_equal "$(refused -x A)" "$(refused -i A)"
    assert_equal "$(comm -3 <(refused --min-duration 5ns | xargs -n 1) <(report_names | xargs -n 1 | sort) | xargs)" \
        'callers jvms methods slowest stacks summary threads values'
}
