# A real server, recorded as in production: the reports name the line of each planted cause.
# bats file_tags=timing
load ../helpers
load sites

# at CLASS.METHOD CAUSE
at() {
    echo "shop.$1:$(line_of "cause: $2" "$ROOT"/tests/workloads/shop/*.java)"
}

# longest REPORT COLUMNS ROW: the longest time, in milliseconds, in the rows that read so.
longest() {
    rows_of run.rst "$1" "$2,max_ns" -i 'shop.*' | awk -v row="$3" '
        { ms = int($NF / 1e6); sub(/ [0-9]+$/, "") }
        $0 == row && ms > most { most = ms }
        END { print most + 0 }'
}

@test "--light finds the SQL, the pool, the socket, the fsync and the logger" {
    local ever=600000
    require_jdk 17
    require /usr/share/java/{tomcat10-embed-core,HikariCP}.jar "$H2_JAR"
    jrastro-record --light -o run.rst -- "$SHOP" 400 20

    assert_between "$(longest io operation,site "read $(at Orders.query sql)")" 10 $ever
    assert_between "$(report_cell run.rst hot total_ns method=org.h2.command.query.Select.gatherGroup)" 1 $((ever * 1000000))
    assert_between "$(longest waits activity,site "wait $(at Orders.query pool)")" 30 $ever
    assert_contains "$(rows_of run.rst waits waker_site -i 'shop.*')" shop.Orders.export:
    assert_between "$(longest waits activity,site "sleep $(at Orders.export export)")" 100 $ever
    assert_between "$(longest io operation,site "read $(at Orders.enrich socket)")" 100 $ever
    # A folder in memory has nothing to sync.
    [[ $(stat -f -c %T "${TMPDIR:-/tmp}") == tmpfs ]] ||
        has_rows run.rst io operation,site "sync $(at Orders.enrich fsync)"
    assert_between "$(longest waits object,waker_site "shop.AuditLog $(at AuditLog.rotate rotation)")" 20 $ever
}
