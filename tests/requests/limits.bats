# JDBC's calls, the bounds on routes and statements, and libraries of another shape.
load ../helpers

with_h2() {
    "$JAVA" "-agentpath:$AGENT=out=raw,light" -Xcheck:jni -cp "$CLASSES:$H2_JAR" "$@"
}

@test "only the outermost JDBC call is a query, and each is in its transaction" {
    with_h2 Ledger >out
    assert_equal "$(<out)" ''
    # H2's setAutoCommit calls its commit.
    diff - <(events_in raw query | sed -E 's/.*\tsql=([^\t]*)\t.*/\1/') <<'END'
create table entry(amount int)
insert into entry values (?)
insert into entry values (?)
COMMIT
insert into entry values (?)
ROLLBACK
COMMIT
begin
[batch]
commit
select ? from nowhere
END
    assert_equal "$(events_in raw transaction | wc -l)" 3
}

@test "statements and routes past their limits are counted as {other}" {
    with_h2 Ledger many
    assert_equal "$(report_cell raw queries count 'sql={other}' | jq -s add)" 100
    assert_contains "$(summary_value raw unavailable)" 'statements after the first 5,000'
    rm -r raw
    assert_equal "$(traced light Stranger)" 2100
    assert_equal "$(report_cell raw routes count 'route={other}')" 100
    assert_equal "$(summary_value raw requests)" 2100
    assert_contains "$(summary_value raw unavailable)" 'routes after the first 2,000'
}

@test "a server of another shape runs as it is, and is listed as unavailable" {
    assert_equal "$(traced light later.jetty.server.HttpChannel | xargs)" 'jetty served tomcat served'
    assert_contains "$(summary_value raw unavailable)" 'requests of Jetty (the agent does not know'
    assert_contains "$(summary_value raw unavailable)" 'requests of Tomcat (the agent does not know'
    run ! jrastro-stat --report routes --fail-if 'errors>0' raw
}
