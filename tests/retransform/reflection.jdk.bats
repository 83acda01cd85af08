# shellcheck disable=SC2016 # the dollars are in Java's class names
# Reflection sees the same of every class before, during and after a recording.

load ../helpers
load console

setup_file() {
    local sources=("$BATS_TEST_DIRNAME/sources/Till.java")
    ((JDK_VERSION < 17)) || sources+=("$BATS_TEST_DIRNAME/sources/Receipts.java")
    cd "$BATS_FILE_TMPDIR" || return
    javac -J-XX:TieredStopAtLevel=1 -parameters -d . "${sources[@]}"
    jar cf shop.jar shop
}

SHOP_JAR=$BATS_FILE_TMPDIR/shop.jar

# start_mirror JAR JVM_OPTION...: and writes what an untraced JVM sees to `untraced`.
start_mirror() {
    printf '%s\n' "load $1" 'write untraced' | "$JAVA" -cp "$CLASSES:$1" Mirror
    start_jvm -XX:TieredStopAtLevel=1 "${@:2}" -cp "$CLASSES:$1" Mirror
    asks wait - ok
}

looks_untraced() {
    tell "write $1" || fail "$(cat err)"
    diff untraced "$1" >&2
}

@test "parameters, annotations, records, nests and line numbers stay" {
    start_mirror "$SHOP_JAR" -Xcheck:jni
    assert_contains "$(cat untraced)" ' amount 16 payees 0'
    assert_contains "$(cat untraced)" 'shop.Till.call(Till.java:'
    asks load "$SHOP_JAR" ok
    for name in first second; do
        begin $name -i 'shop.*'
        looks_untraced "during-$name"
        finish
        looks_untraced "after-$name"
        assert_contains "$(calls_in $name)" 'shop.Till.pay=1'
    done
    end_quietly
    ((JDK_VERSION >= 17)) || return 0
    assert_contains "$(calls_in second)" 'shop.Receipts$Plain.<init>=1'
    if ((JDK_VERSION >= 27)); then
        assert_contains "$(calls_in second)" 'shop.Receipts$Typed.<init>=1'
    else
        assert_contains "$(skipped_in second.rst)" 'shop.Receipts$Typed.* a record with type annotations'
    fi
}

@test "they stay in classes that are loaded during a recording" {
    start_mirror "$SHOP_JAR"
    begin run -i 'shop.*' -e methods,classes
    asks load "$SHOP_JAR" ok
    finish
    looks_untraced after
    begin run -i 'shop.*'
    looks_untraced during
    finish
    end_quietly
}

@test "they stay in every class of Rhino, and none is left out" {
    require "$RHINO_JAR"
    start_mirror "$RHINO_JAR"
    assert_between "$(wc -l <untraced)" 5000 100000
    asks load "$RHINO_JAR" ok
    begin run -i 'org.mozilla.*'
    looks_untraced during
    finish
    looks_untraced after
    end_quietly
    refute_contains "$(skipped_in run.rst)" retransform
}
