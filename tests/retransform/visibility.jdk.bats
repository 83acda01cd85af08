# shellcheck disable=SC2016 # the dollars are in Java's class names
# Class loaders, security managers and modules decide whether a class can reach the probes.

load ../helpers
load console

HIDDEN='Plugins$Plugin.* its class loader hides the classes that probes need'

start_guarded() {
    ((JDK_VERSION < 24)) || skip "this JDK has no security manager"
    ((JDK_VERSION < 12)) || set -- -Djava.security.manager=allow "$@"
    start_jvm -Xcheck:jni "$@" Guarded
}

@test "a plug-in whose loader refuses the probes' classes runs untraced, and is listed" {
    start_jvm -Xcheck:jni "-agentpath:$AGENT=out=raw" Plugins
    for kind in hiding errors throwing null; do
        asks load $kind ran
    done
    end_quietly
    assert_equal "$(method_cell 'Plugins$Plugin.run' calls)" ''
    assert_equal "$(skipped_in raw)" "$HIDDEN"
}

@test "so does one that is there before an attach, and its loader is asked only once" {
    start_jvm -Xcheck:jni Plugins
    asks load hiding ran
    for name in first second; do
        begin $name
        asks run - ran
        finish
        assert_equal "$(skipped_in $name.rst)" "$HIDDEN"
    done
    end_quietly
}

@test "a loader that defines and runs a class while it is asked does not recurse" {
    start_jvm -Xcheck:jni "-agentpath:$AGENT=out=raw" Plugins
    asks load defining ran
    end_quietly
    assert_equal "$(method_cell 'Plugins$Plugin.run' calls)" 1
    assert_contains "$(skipped_in raw)" 'Plugins$Helper.* its class loader could not be asked'
}

@test "a security manager is traced from the start" {
    start_guarded "-agentpath:$AGENT=out=raw"
    asks guard - ran
    asks load - ran
    end_quietly
    assert_equal "$(method_cell 'Guarded$Job.run' calls)" 1
    assert_equal "$(callers_of 'Guarded$Rule.apply')" Guarded.checkPackageAccess
}

@test "a security manager is traced after an attach" {
    start_guarded
    asks guard - ran
    begin run
    asks load - ran
    finish
    asks load - ran
    end_quietly
    assert_contains "$(calls_in run)" 'Guarded$Job.run=1'
    assert_contains "$(calls_in run)" 'Guarded.checkPackageAccess='
}

@test "a class that the security manager keeps from the probes runs untraced, and is listed" {
    start_guarded
    asks guard - ran
    asks load - ran
    asks forbid - ran
    begin run -i '*Job'
    asks run - ran
    finish
    end_quietly
    assert_equal "$(skipped_in run.rst)" \
        'Guarded$Job.* the security manager forbids the classes that probes need'
}

@test "a named module that reads only java.base is traced, from the start and after an attach" {
    require_jdk 9
    echo 'module closed {}' >module-info.java
    javac -J-XX:TieredStopAtLevel=1 -d modules/closed module-info.java \
        "$BATS_TEST_DIRNAME/sources/Echo.java"
    "$JAVA" "-agentpath:$AGENT=out=raw" -p modules -m closed/closed.Echo <<<line
    assert_equal "$(method_cell 'closed.Echo.echo' calls)" 1
    start_jvm -p modules -m closed/closed.Echo
    tell before
    begin run
    tell during
    finish
    end_quietly
    assert_contains "$(calls_in run)" 'closed.Echo.echo=1'
}
