# Lines of Kotlin's inline functions. See docs/stacks.md.
# bats file_tags=timing
load ../helpers
load ../attach/attach
load sites

assert_lines_of_cart() {
    local source=$BATS_TEST_DIRNAME/kotlin/Cart.kt
    assert_lines report_cell "$1" waits site activity=sleep <<END
CartKt.checkout:$(line_of 'site: own' "$source")
CartKt.checkout:$(line_of 'site: inlined' "$source")
END
}

@test "a wait in an inline function has the line that called it, from the start and by attach" {
    require "$KOTLIN_HOME/bin/kotlinc"
    local path=$CLASSES-kotlin:$KOTLIN_JARS
    compile_kotlin "$BATS_TEST_DIRNAME/kotlin" "$CLASSES-kotlin" "$KOTLIN_JARS"
    traced light -cp "$path" CartKt <<<once
    assert_lines_of_cart raw
    start_jvm -cp "$path" CartKt
    tell warm
    begin run --light
    tell once
    finish
    assert_lines_of_cart run.rst
    end_jvm
}
