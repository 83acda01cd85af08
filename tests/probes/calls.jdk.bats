# Trivial leaves, and the two ways of calling a probe.

load ../helpers

counts() {
    report_cell raw methods method,calls,thrown | sort
}

@test "a trivial leaf keeps its count and its exits by exception, and takes no time" {
    traced '' Leaves 20000
    assert_equal "$(method_cell Leaves.size calls,thrown,total_ns)" '20000 0 0'
    assert_equal "$(method_cell Leaves.resize calls,thrown,total_ns)" '20000 0 0'
    assert_equal "$(method_cell Leaves.cell calls,thrown)" '40000 10000'
    assert_equal "$(method_cell Leaves.sizeOf calls,thrown)" '10000 5000'
    assert_equal "$(report_cell raw exceptions count method=Leaves.cell)" 10000
    assert_equal "$(summary_value raw inferred_exits)" 0
}

@test "a method with a loop, or that may initialise a class, is no leaf" {
    traced '' Leaves 100
    assert_between "$(method_cell Leaves.sum total_ns)" 1000 10000000000
    assert_equal "$(callers_of "Leaves\$Other.<clinit>")" Leaves.seed
}

@test "leaves keep their order among their siblings" {
    traced '' Leaves 2
    order=$(events_in raw enter | sed -nE 's/.*method=Leaves\.([a-zA-Z]+).*/\1/p' | xargs)
    round='round seed sum resize size cell cell sizeOf'
    assert_equal "$order" "main $round $round"
}

@test "a leaf that throws holds its exception's constructor, when that is traced" {
    traced include=Leaves,include=java.lang.NullPointerException Leaves 1
    assert_equal "$(callers_of 'java.lang.NullPointerException.<init>')" Leaves.sizeOf
}

@test "critical calls and JNI give the same counts, and the summary says which was used" {
    local expected=jni
    [[ $JDK_VERSION != @(16|17|21|22|23|24|25|26|27) || $(uname -m) != x86_64 ]] || expected=critical
    JRASTRO_PROBE_CALL='' traced '' Leaves 20000
    assert_equal "$(summary_value raw probe_call)" "$expected"
    fast=$(counts)
    rm -r raw
    JRASTRO_PROBE_CALL=jni traced '' Leaves 20000
    assert_equal "$(summary_value raw probe_call)" jni
    assert_equal "$(counts)" "$fast"
}

@test "the interpreter alone gives the same counts" {
    traced '' -Xint -Xcheck:jni Leaves 100
    assert_equal "$(method_cell Leaves.cell calls,thrown)" '200 50'
}
