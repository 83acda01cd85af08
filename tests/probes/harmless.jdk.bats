# What a probe may catch, and what it may not.

load ../helpers

@test "Thread.stop reaches a thread that is in any probe" {
    ((JDK_VERSION < 20)) || skip "this JDK has no Thread.stop"
    assert_equal "$(traced ring=1M Stopped)" '0 survived'
    assert_equal "$(traced ring=1M,events=exceptions+objects Stopped)" '0 survived'
}

@test "a memory fault reaches the program" {
    assert_equal "$(traced '' -Xbatch Faulting)" "$("$JAVA" -Xbatch -cp "$CLASSES" Faulting)"
}

@test "closing an Arena stops its readers, with every class traced" {
    require_jdk 22
    javac -J-XX:TieredStopAtLevel=1 -d . "$BATS_TEST_DIRNAME/java22/Closing.java"
    assert_equal "$(traced 'ring=1M,include=*' -cp . Closing 300)" survived
}

full_stack_calls() {
    echo "$(method_cell FullStack.descend calls) $(method_cell FullStack.next calls)"
}

@test "on a full stack only a call overflows, and what returns is counted" {
    local groups
    for groups in objects methods+objects methods+exceptions+locks; do
        rm -rf raw
        assert_equal "$(traced "events=$groups" -Xss256k FullStack 2>begun)" '0 broken off, true'
    done
    assert_equal "$(full_stack_calls)" "$(<begun)"
}

@test "a call whose interpreted probe overflows is not counted" {
    assert_equal "$(traced events=methods -Xint -Xss256k FullStack 2>begun)" '0 broken off, true'
    assert_equal "$(full_stack_calls)" "$(<begun)"
}

@test "probes do not hold up a collection" {
    assert_equal "$(traced ring=1M -Xmx32m Collecting)" '0 failed'
}
