# Every class of some real libraries still verifies with every kind of probe in it.

load ../helpers
load rewriting

JDK_SKIPS='empty finalizer|Object.<init>: the JIT|limit of 8000 bytes'

# assert_all_link FOLDER LEAST JAVA_ARGUMENTS...
assert_all_link() {
    run -0 --separate-stderr "$JAVA" -Xverify:all -XX:TieredStopAtLevel=1 "${@:3}" LinkAll "$1"
    assert_between "${output#linked }" "$2" 100000
}

# assert_jar_links JAR: as many classes link as did before.
assert_jar_links() {
    require "$1" unzip
    unzip -q "$1" '*.class' -d jar
    local before
    before=$(java -XX:TieredStopAtLevel=1 -cp "jar:$CLASSES" LinkAll jar)
    rewrite Probes "$ALL_KINDS" jar
    assert_equal "$(skipped_in jar | grep -v 'limit of 8000 bytes')" ''
    assert_all_link jar 500 -cp "jar:$CLASSES"
    assert_equal "$output" "$before"
}

# rewrite_jdk FOLDER JAVAC_ARGUMENTS...
rewrite_jdk() {
    rewrite java/lang/IdleProbes "$ALL_KINDS" "$1"
    assert_equal "$(skipped_in "$1" | grep -vE "$JDK_SKIPS")" ''
    "$JDK/bin/javac" "${@:2}" -d "$1" "$BATS_TEST_DIRNAME/boot/java/lang/IdleProbes.java"
}

count_classes() {
    find "$1" -name '*.class' | wc -l
}

@test "Rhino verifies" {
    assert_jar_links "$RHINO_JAR"
}

@test "H2 verifies" {
    assert_jar_links "$H2_JAR"
}

@test "Guava verifies" {
    assert_jar_links "$GUAVA_JAR"
}

@test "the newest java.base verifies and runs, and its annotations are seen" {
    require_jdk 21
    jimage extract --include 'regex:/java.base/.*' "$JDK/lib/modules"
    rm java.base/module-info.class
    rewrite_jdk java.base --patch-module "java.base=$BATS_TEST_DIRNAME/boot"
    assert_all_link java.base "$(count_classes java.base)" \
        --patch-module java.base=java.base -cp "$CLASSES"
    grep -q 'java/lang/Math.sqrt intrinsic$' java.base.methods
    grep -q 'java/lang/Math.floorDiv$' java.base.methods
    grep -q 'java/lang/VirtualThread.mount changes-thread' java.base.methods
    grep -qE 'java/lang/VirtualThread.* mount$' java.base.methods
}

@test "rt.jar of JDK 8 verifies and runs" {
    JDK=$(jdk_home 8) JAVA=$JDK/bin/java
    require "$JDK/jre/lib/rt.jar" unzip
    unzip -q "$JDK/jre/lib/rt.jar" '*.class' -d rt
    rewrite_jdk rt
    assert_all_link rt "$(count_classes rt)" -Xbootclasspath/p:rt -cp "$CLASSES"
}
