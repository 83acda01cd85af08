# Rewritten classes verify, behave as they did, and still compile.

load ../helpers
load rewriting

# ecj is slow to start, so its classes are made once for all JDKs.
setup_file() {
    export ECJ_CLASSES=$CLASSES-ecj
    # shellcheck disable=SC2094 # the folder is opened only to lock it
    {
        flock 9
        [[ $ECJ_CLASSES/Awkward.class -nt $CLASSES/Awkward.class ]] ||
            compile_with_ecj "$ECJ_CLASSES" Awkward HotLocks
    } 9<"$CLASSES"
}

# assert_unchanged FOLDER JAVA_ARGUMENTS...: with probes that work, and with probes that throw.
assert_unchanged() {
    local expected
    expected=$(run_from "$@")
    rewrite Probes "$ALL_KINDS" "$1"
    assert_equal "$(run_from "$@" 2>probes.log)" "$expected"
    assert_equal "$(run_from "$1" -Dfail=true "${@:2}" 2>/dev/null)" "$expected"
}

# assert_compiles CLASS_FOLDER
assert_compiles() {
    local method tier total log=-Xlog:monitormismatch=info
    ((JDK_VERSION > 8)) || log=-XX:+PrintCompilation
    copy_program "$1" HotLocks hot
    total=$(run_from hot HotLocks)
    rewrite CountingProbes calls hot
    run -0 run_from hot -Xbatch -XX:+PrintCompilation "$log" -XX:CompileCommand=quiet \
        '-XX:CompileCommand=compileonly,HotLocks::*' '-XX:CompileCommand=dontinline,HotLocks::*' \
        HotLocks
    for method in returnsFromLock catchesInsideLocks lockedMethod '<init>'; do
        for tier in 3 4; do
            grep -qE " $tier +HotLocks::$method \([0-9]+ bytes\)$" <<<"$output" ||
                fail "$method did not reach tier $tier"
        done
    done
    refute_contains "$output" 'SKIPPED'
    refute_contains "$output" 'mismatch'
    assert_contains "$output" "$total"
    assert_contains "$output" 'depth 0, misnested 0'
}

@test "javac's classes keep their results, stack traces and null pointer messages" {
    copy_program "$CLASSES" Awkward program
    assert_unchanged program Awkward
    assert_equal "$(skipped_in program)" ''
}

@test "ecj's classes keep their results, stack traces and null pointer messages" {
    copy_program "$ECJ_CLASSES" Awkward program
    assert_unchanged program Awkward
    assert_equal "$(skipped_in program)" ''
}

@test "generated classes keep their results, and only what cannot take probes is skipped" {
    require "$ASM_JAR"
    mkdir generated
    java -cp "$CLASSES:$ASM_JAR" GenerateClasses generated
    assert_unchanged generated RunGenerated generated/*.class
    assert_equal "$(skipped_in generated)" "\
FullPool.run: no room in the constant pool
Limits.allLocals: too many locals or stack slots
Limits.longBranch: probes would stretch a branch past 32767 bytes
Limits.nearlyFull: probes would take it past 65535 bytes
Limits.nearlyHuge: probes would take it past the JIT's limit of 8000 bytes
OverwritesThis.<init>: bytecode too unusual to probe safely"
    assert_equal "$(grep -o '(' probes.log | wc -l)" "$(grep -o ')' probes.log | wc -l)"
    refute_contains "$(cat probes.log)" '?)'
    assert_contains "$(cat probes.log)" 'SuperComesLast.<init>( before after !ArithmeticException)'
    assert_contains "$(cat probes.log)" 'CatchBeforeSuper.<init>( before ^ArithmeticException @'
    assert_contains "$(cat probes.log)" 'fallIntoHandler( before after )'
    run -0 javap -v generated/Version45.class
    refute_contains "$output" StackMapTable
}

@test "javac's locks and handlers still reach both compilers" {
    assert_compiles "$CLASSES"
}

@test "ecj's locks and handlers still reach both compilers" {
    assert_compiles "$ECJ_CLASSES"
}

@test "stack overflows through synchronized and finally end, and stay nested" {
    copy_program "$CLASSES" Overflow program
    rewrite CountingProbes calls program
    run -0 run_from program -Xss256k Overflow 100
    assert_equal "$output" $'100 overflows, 0 open, locked false\ndepth 0, misnested 0'
}
