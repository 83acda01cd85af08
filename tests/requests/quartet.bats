# Jetty, Tomcat, Netty and the JDK's server: whose work is whose, what is kept, and attaching.
# bats file_tags=timing
load ../helpers
load ../attach/attach
load requests

setup_file() {
    require "$NETTY_JARS" /usr/share/java/{jetty9-server,tomcat10-embed-core}.jar
    JAVA_FLAGS=-Xcheck:jni record_scene quartet quartet
}

@test "queries and CPU time go to the request that asked for them, and a timer's to none" {
    work_is_right quartet
    assert_equal "$(report_cell "$SCENES/quartet.rst" queries site 'sql=select ?, ? + ?' | sort -u)" \
        "$(site desk Desk work query)"
}

@test "pipelined, failed, cancelled and never-answered requests have their fates" {
    local server piped='piped/direct=200 piped/direct=200 piped/fail=502' users='users/{id}/{id}=200'
    for server in jetty tomcat netty plain; do
        pipelined_are_right quartet $server
    done
    # Only Netty reads from a connection while its request is open, and so sees its client go.
    assert_equal "$(fates quartet netty)" "fail=502 late=cancelled never=cancelled $piped throw=500 $users"
    for server in jetty tomcat; do
        assert_equal "$(fates quartet $server)" "fail=502 late=200 never=unanswered $piped throw=500 $users"
    done
}

@test "no id, query string, header or literal reaches the trace" {
    assert_equal "$(secrets_in "$SCENES/quartet.rst")" ''
    assert_equal "$(summary_value "$SCENES/quartet.rst" holds_values)" no
    assert_equal "$(jq '[.[] | select(.route | contains("/users/")) | .trace_id // ""] | add' \
        "$SCENES/quartet.json")" '""'
}

@test "the JVM finds no fault with the hooks' use of JNI, and no server is left out" {
    refute_contains "$(cat "$SCENES"/quartet.{log,csv})" WARNING
    assert_equal "$(summary_value "$SCENES/quartet.rst" unavailable)" ''
}

has_requests() {
    (($(report_cell run.rst.d routes route 2>/dev/null | grep -c handed || true) == 4))
}

# ATTACHES=100 TEST_TIMEOUT=1800 is the long form.
@test "the servers answer as they do untraced through attaches and detaches under load" {
    local class_path regulars round
    class_path=$(EPOLL=1 "$SERVERS/quartet/run" --class-path)
    start_jvm -cp "$class_path" -Depoll=true shop.Quartet
    wait_until grep -q '^servers ' out
    mkfifo until
    "$JAVA" -cp "$class_path" shop.Regulars "$(sed -n 's/^servers //p' out)" <until >answers 3>&- 7>&- &
    regulars=$!
    exec 8>until
    for ((round = 0; round < ${ATTACHES:-3}; round++)); do
        begin run --light 8>&-
        wait_until has_requests
        finish
        assert_equal "$(summary_value run.rst unavailable | grep -E 'requests|I/O')" ''
        assert_equal "$(summary_value run.rst lost_events)" 0
        # Each server has one client, so at most one of its requests is open at the end.
        jrastro-stat --report routes --format json run.rst |
            none_where '.unfinished > 1 or (.errors > 0 and (.route | endswith("/fail") | not))'
        rm run.rst
    done
    exec 8>&-
    wait "$regulars"
    assert_between "$(cut -d ' ' -f 2 answers)" 100 100000000
    assert_equal "$(cut -d ' ' -f 3 answers)" 0
    end_jvm
}
