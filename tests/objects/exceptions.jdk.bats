load ../helpers

counted_once_each() {
    assert_lines report_cell raw exceptions count,class,method <<'END'
10 java.lang.IllegalArgumentException Throwing.wrap
10 java.lang.UnsupportedOperationException Throwing.cleanUp
20 java.lang.ArithmeticException Throwing.divide
30 Throwing$Shared Throwing.throwShared
40 java.lang.NumberFormatException Throwing.parse
60 java.lang.IllegalStateException Throwing.origin
100000 java.lang.NullPointerException Throwing.length
END
    assert_equal "$(jrastro-dump raw | grep -c 'catch.*ArithmeticException')" 20
}

@test "each exception counts once, where it was first seen" {
    traced events=methods+exceptions -Xbatch Throwing counted
    counted_once_each
    assert_equal "$(method_cell Throwing.passOn thrown)" 10
}

@test "exceptions count the same without calls" {
    traced events=exceptions -Xbatch Throwing counted
    counted_once_each
    assert_equal "$(summary_value raw calls)" 0
}

@test "a full stack or heap is recorded like any exception, and none is kept alive" {
    run -0 traced events=methods+exceptions -Xcheck:jni -Xss256k -Xmx16m Throwing limits
    # JDK 8's launcher earns that warning by itself.
    assert_equal "$(grep -v 'WARNING.*from CallStaticObjectMethod' <<<"$output")" collected
    assert_equal "$(report_cell raw exceptions count class=java.lang.StackOverflowError)" 5
    assert_equal "$(report_cell raw exceptions count class=java.lang.OutOfMemoryError)" 8
}
