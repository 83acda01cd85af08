load ../helpers
load survival

@test "2,000 live threads under a limit of 256 descriptors" {
    ulimit -n 256
    survives 0 5 Survivor crowd 10
    holds 2010 yes
}

@test "100,000 short-lived threads, in a few files" {
    ulimit -n 256
    survives 0 5 Survivor procession 10
    holds 100010 yes
    assert_between "$(summary_value raw threads)" 100001 100030
    assert_between "$(find raw -type f | wc -l)" 3 40
}

@test "threads attached through JNI" {
    survives 0 5 Survivor attach 10
    holds 210 yes
    assert_equal "$(report_cell raw threads thread calls=2 | wc -l)" 200
}

@test "child processes are traced apart, and inherit no file of the trace" {
    run -0 --separate-stderr jrastro-record --raw -o raw -- "$JAVA" "${OPTIONS[@]}" \
        Survivor 1000 spawn 100
    assert_equal "$(grep -x '[0-9]*' <<<"$output" | xargs)" '500 10 50'
    assert_contains "$output" '2 -> '
    refute_contains "$output" /raw/
    assert_equal "$(summary_value raw jvms)" 2
    holds 1120 yes
}
