# shellcheck disable=SC2016 # the dollars are in Java's class names
# What another agent makes of a class stays, before, during and after a recording.

load ../helpers
load console

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '%s\n' 'Premain-Class: Patcher' 'Can-Redefine-Classes: true' \
        'Can-Retransform-Classes: true' >manifest
    jar cfm patcher.jar manifest
}

PATCHER=-javaagent:$BATS_FILE_TMPDIR/patcher.jar
UNDONE='Patcher$Target.* retransforming would change what another agent made of it'

start_patcher() {
    start_jvm -Xcheck:jni "$@" "$PATCHER" Patcher
    asks show - AAAA
}

# traces_target TEXT: in a recording of its own.
traces_target() {
    begin run -i 'Patcher$*'
    asks show - "$1"
    finish
    assert_equal "$(calls_in run)" 'Patcher$Bystander.pass=1 Patcher$Target.text=1'
    asks show - "$1"
}

@test "a redefinition stays, whenever it is made, and is traced" {
    start_patcher
    asks swap BBBB BBBB
    traces_target BBBB
    asks swap CCCC CCCC
    asks retransform - CCCC
    begin run -i 'Patcher$Target'
    asks swap DDDD DDDD
    asks retransform - DDDD
    asks swap-badly EEEE DDDD
    asks retransform - DDDD
    asks swap FFFF FFFF
    asks swap-badly GGGG FFFF
    finish
    assert_equal "$(calls_in run)" 'Patcher$Target.text=6'
    asks show - FFFF
    asks retransform - FFFF
    traces_target FFFF
    end_quietly
}

@test "a redefinition stays in a JVM that is traced from its start, throttled or not" {
    start_patcher "-agentpath:$AGENT=out=raw,throttle,include=Patcher\$Target"
    asks swap BBBB BBBB
    asks retransform - BBBB
    asks heat - BBBB
    asks transform BBBB:CCCC CCCC
    end_quietly
}

@test "a transformer's change is made once, whether it comes before or during a recording" {
    start_patcher
    begin run -i 'Patcher$Target'
    asks transform AAAA:BBBB BBBB
    finish
    asks show - BBBB
    traces_target BBBB
    end_quietly
}

@test "a class whose transformer has gone is left alone, and listed" {
    start_patcher
    asks transform-once AAAA:BBBB BBBB
    begin run -i 'Patcher$*'
    asks show - BBBB
    finish
    asks show - BBBB
    assert_equal "$(calls_in run)" 'Patcher$Bystander.pass=1'
    assert_equal "$(skipped_in run.rst)" "$UNDONE"
    asks retransform - AAAA
    end_quietly
}

@test "so is one whose annotations, exception table or bootstrap arguments alone were changed" {
    local part changed original='cls0 fld0 typ0 mth0 par0 exc0 dyn0'
    start_patcher
    asks parts - "$original"
    begin run --light -i 'Patcher$Parts'
    asks parts - "$original"
    finish
    assert_equal "$(calls_in run)" 'Patcher$Parts.call=1 Patcher$Parts.caught=1'
    for part in cls fld typ mth par Exc dyn; do
        changed=${original/${part,}0/${part,}1}
        asks transform-parts-once "${part}0:${part}1" "$changed"
        jrastro-record --pid "$JVM" --duration 1ms -e methods -i 'Patcher$Parts' 7>&-
        asks parts - "$changed"
        assert_equal "$(skipped_in run.rst)" "${UNDONE/Target/Parts}"
    done
    end_quietly
}

@test "a class whose transformer came and went during a recording keeps its change" {
    start_patcher
    begin run -i 'Patcher$Target'
    asks transform-once AAAA:BBBB BBBB
    finish
    asks show - BBBB
    end_jvm
}

@test "a redefinition that another agent's cached class file would undo is left alone" {
    ((JDK_VERSION < 20)) || skip "this JVM keeps its cache fresh"
    start_patcher
    asks transform ZZZZ:YYYY AAAA
    asks swap BBBB BBBB
    begin run -i 'Patcher$Target'
    finish
    asks show - BBBB
    assert_equal "$(skipped_in run.rst)" "$UNDONE"
    end_quietly
}

@test "redefinitions that race with attaching and detaching all stay" {
    start_patcher
    tell 'race -'
    for _ in {1..8}; do
        jrastro-record --pid "$JVM" --duration 10ms 7>&-
    done
    asks rest - 'none lost'
    asks swap BBBB BBBB
    traces_target BBBB
    end_quietly
}
