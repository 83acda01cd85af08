# JVMs that belong to another user, or live in a container.
# shellcheck disable=SC2016 # the names of nested classes have a dollar sign

load ../helpers
load attach
load others

@test "root records another user's JVM, into a trace that only root can read" {
    as_service start_server
    for name in first second; do
        begin $name -i '*Apples'
        tell "pick $name"
        assert_equal "$(find $name.rst.d -perm /077 -o ! -user 0)" ""
        finish
        assert_equal "$(calls_in $name)" 'Server$Apples.pick=20000'
        assert_equal "$(stat -c '%u %a' $name.rst)" '0 600'
    done
    maps_no_trace
    end_jvm
    assert_equal "$(xargs <out)" 'ready pick first pick second'
    assert_equal "$(find /tmp -maxdepth 1 -user "$SERVICE" -name '.*' ! -name '.java_pid*')" ""
}

@test "a JVM in a container is recorded twice from outside, and nothing is left in it" {
    start_container true -Djava.io.tmpdir=/elsewhere
    for name in first second; do
        begin $name -i '*Apples'
        tell "pick $name"
        finish
        assert_equal "$(calls_in $name)" 'Server$Apples.pick=20000'
        assert_equal "$(summary_value $name.rst complete)" yes
    done
    maps_no_trace
    assert_equal "$(left_in_container)" .java_pid1
    [[ ! -e first.rst.d && ! -e second.rst.d ]]
}
