# shellcheck disable=SC2016 # the dollars are in Java's class names
# Mockito's inline mocks and JaCoCo change the classes that are traced, whichever comes first.

load ../helpers
load console

LIBRARIES=$(printf '/usr/share/java/%s.jar:' mockito-core byte-buddy byte-buddy-agent objenesis)

setup_file() {
    require /usr/share/java/mockito-core.jar "$JACOCO_JAR" unzip
    cd "$BATS_FILE_TMPDIR" || return
    mkdir mockito-extensions
    echo mock-maker-inline >mockito-extensions/org.mockito.plugins.MockMaker
    "$(jdk_home 8)/bin/javac" -J-XX:TieredStopAtLevel=1 -parameters -source 8 -target 8 \
        -cp "$LIBRARIES$CLASSES" -d . "$BATS_TEST_DIRNAME/sources/Mocker.java"
    unzip -q "$JACOCO_JAR" jacocoagent.jar
}

JACOCO="-javaagent:$BATS_FILE_TMPDIR/jacocoagent.jar=includes=Mocker*"

start_mocker() {
    start_jvm -XX:TieredStopAtLevel=1 -Dnet.bytebuddy.experimental=true \
        -Djdk.attach.allowAttachSelf=true "$@" -cp "$LIBRARIES$CLASSES:$BATS_FILE_TMPDIR" Mocker
    asks show - '1 1 account'
}

@test "a mock made during a recording outlasts it, and the next" {
    start_mocker "$JACOCO"
    begin first -i '*Bank::balance'
    asks mock 7 '7 1 account'
    finish
    asks show - '7 1 account'
    begin second -i '*Bank::balance'
    asks show - '7 1 account'
    finish
    asks mock 8 '8 1 account'
    end_quietly
    assert_equal "$(calls_in second)" 'Mocker$Bank.balance=2'
    grep -qaF 'Mocker$Bank' jacoco.exec
}

@test "a mock made before a recording is traced, and outlasts it" {
    local answer
    start_mocker
    # Mockito's own retransformation loses the name on some JDKs.
    tell 'mock 7'
    answer=$(sed -n 's/^= //p' out | tail -n 1)
    assert_contains "$answer" '7 1 a'
    begin run -i '*Bank::balance'
    asks show - "$answer"
    finish
    asks show - "$answer"
    end_quietly
    assert_equal "$(calls_in run)" 'Mocker$Bank.balance=2'
}

@test "a mock works in a JVM that is traced from its start, with JaCoCo first" {
    only_on_ends
    start_mocker "$JACOCO" "-agentpath:$AGENT=out=raw,include=*Bank::balance"
    asks mock 7 '7 1 account'
    end_quietly
    # Mockito comes later, so it answers for a mock before the probe is reached.
    assert_equal "$(method_cell 'Mocker$Bank.balance' calls)" 3
    grep -qaF 'Mocker$Bank' jacoco.exec
}
