# Programs that answer commands through Console.java.

load ../attach/attach

# asks VERB OPERAND ANSWER
asks() {
    tell "$1 $2 $((++ASKED))" || fail "$(cat err)"
    assert_equal "$(sed -n 's/^= //p' out | tail -n 1)" "$3"
}

# skipped_in TRACE: lines of METHOD REASON.
skipped_in() {
    report_cell "$1" skipped method,reason
}

# The JVM ends well, and neither it nor -Xcheck:jni has had anything to say.
end_quietly() {
    end_jvm
    refute_contains "$(cat out err)" 'WARNING in native'
    refute_contains "$(cat out err)" 'JNI local refs'
    refute_contains "$(cat err)" 'keeps its probes'
}
