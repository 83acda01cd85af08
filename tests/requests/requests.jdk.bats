# The JDK's own server and JDBC, on each JDK.
# bats file_tags=timing
load ../helpers
load requests

setup_file() {
    RECORDING=--literals record_scene desk desk
}

@test "the JDK's server: each request has its route, fate, trace id and work" {
    work_is_right desk
    pipelined_are_right desk plain
    # The write of a late answer may or may not find that its client has gone.
    assert_equal "$(fates desk plain | sed 's/ late=[^ ]*//')" \
        'fail=502 never=unanswered piped/direct=200 piped/direct=200 piped/fail=502 throw=failed users/{id}/{id}=200'
}

@test "--literals keeps a request's target and a statement's literals, but no header" {
    assert_equal "$(report_cell "$SCENES/desk.rst" requests values 'route=GET /plain/users/{id}/{id}')" \
        '/plain/users/8675309/ann.secret@example.com;jsessionid=secret?token=secret'
    assert_contains "$(report_cell "$SCENES/desk.rst" queries sql)" "select 'secret', 8675309 + 0"
    assert_equal "$(summary_value "$SCENES/desk.rst" holds_values)" yes
    refute_contains "$(secrets_in "$SCENES/desk.rst")" -secret
}
