load ../helpers

ODD_CLASSES=$BUILD/tests/classfile/classes

# same_output OPTIONS JAVA_ARGUMENT...: on both streams, with and without the agent.
same_output() {
    "$JAVA" -cp "$CLASSES" "${@:2}" &>untraced
    traced "$@" 2>&1 | diff untraced -
    assert_between "$(summary_value raw calls)" 1 1000000000
}

# same_classes OPTIONS CLASS_PATH MAIN [ARGUMENT...]: a compiler writes the same files.
same_classes() {
    local source=$BATS_TEST_DIRNAME/java/Tricky.java
    mkdir plain probed
    "$JAVA" -cp "$2" "${@:3}" -d plain "$source"
    traced "$1" -Xverify:all -cp "$2" "${@:3}" -d probed "$source"
    diff -r plain probed
    assert_between "$(summary_value raw calls)" 10000 1000000000
}

@test "-Xcheck:jni finds nothing" {
    same_output "" -Xcheck:jni Scene
}

@test "tracing every class is safe" {
    same_output 'include=*' -Xverify:all -Xcheck:jni Tricky
    assert_between "$(method_cell java.util.HashMap.hash calls)" 1 1000000
    assert_contains "$(report_cell raw skipped reason 'method=java.lang.Object.<init>')" intrinsic
    jrastro-check raw
}

@test "class data sharing stays on, with no warning" {
    "$JAVA" -Xshare:on -version || skip "this JDK has no shared archive"
    same_output "" -Xshare:on Tricky
}

@test "a named module is traced" {
    require_jdk 11
    echo 'module shop {}' >module-info.java
    echo 'package shop; class Main { public static void main(String[] a) {} }' >Main.java
    javac -d shop module-info.java Main.java
    same_output "" -p shop -m shop/shop.Main
    assert_equal "$(report_cell raw methods method)" shop.Main.main
}

@test "Rhino gives the same output" {
    require "$RHINO_JAR"
    same_output "" -Xverify:all -cp "$RHINO_JAR" "$RHINO_MAIN" -opt 9 "$RHINO_SCRIPT" 2000 15
}

@test "H2 gives the same output" {
    only_on_ends
    require_jdk 11 # the packaged H2 is too new for 8
    require "$H2_JAR"
    same_output "" -Xverify:all -cp "$H2_JAR:$WORKLOAD_CLASSES" H2Bank 4 100
}

@test "javac writes the same classes" {
    only_on_ends
    same_classes 'include=com.sun.tools.javac.*' "$JDK/lib/tools.jar" com.sun.tools.javac.Main
}

@test "ecj writes the same classes" {
    ((JDK_VERSION == 17)) || skip "runs on JDK 17"
    require "$ECJ_JAR"
    same_classes "" "$ECJ_JAR" "$ECJ_MAIN" -8 -nowarn -proc:none
}

@test "awkward code keeps its results, and a hot synchronized block reaches C2" {
    compile_java tests/classfile
    same_output "" -cp "$ODD_CLASSES" -Xverify:all Awkward
    run -0 traced "" -cp "$ODD_CLASSES" -Xss256k Overflow 100
    assert_equal "$output" '100 overflows, 0 open, locked false'
    run -0 traced "" -cp "$ODD_CLASSES" -Xbatch -XX:+PrintCompilation HotLocks
    grep -qE ' 4 +HotLocks::returnsFromLock \([0-9]+ bytes\)$' <<<"$output"
    refute_contains "$output" SKIPPED
    jrastro-check raw
}

@test "classes that no compiler would write keep their results, and what is skipped is listed" {
    require "$ASM_JAR"
    compile_java tests/classfile
    mkdir generated
    "$JAVA" -cp "$ODD_CLASSES:$ASM_JAR" GenerateClasses generated
    same_output "" -cp "generated:$ODD_CLASSES" RunGenerated generated/*.class
    assert_equal "$(report_cell raw skipped method | sort | xargs)" "FullPool.run \
Limits.longBranch Limits.nearlyFull Limits.nearlyHuge OverwritesThis.<init>"
    jrastro-check raw
}

@test "an application's class archive is still used, and its classes are traced" {
    require_jdk 17
    jar cf app.jar -C "$CLASSES" .
    "$JAVA" -XX:ArchiveClassesAtExit=app.jsa -cp app.jar Tricky
    same_output "" -Xshare:on -XX:SharedArchiveFile=app.jsa -cp app.jar Tricky
    assert_equal "$(method_cell Tricky.main calls)" 1
}
