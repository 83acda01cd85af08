# shellcheck disable=SC2016 # the dollars are in Java's class names
load ../helpers

# has_waiters TRACE COUNT
has_waiters() {
    (($(report_cell "$1" stacks thread method=Renumbered.take holder=main 2>/dev/null | wc -l) == $2))
}

@test "--diff joins the locks, pools, lambdas and proxies that a real JVM numbers anew" {
    wait_until has_waiters before 2 | traced out=before Renumbered
    wait_until has_waiters after 3 | traced out=after Renumbered first
    jrastro-stat --report stacks --format csv --diff before after |
        csv_cell lock,depth_base method=Renumbered.take >rows.txt
    assert_lines sed -E 's/.*(\$Lambda|\$Proxy|StringBuilder)[^ ]*/\1/' rows.txt <<'END'
$Lambda 2
$Proxy 2
StringBuilder 0
END
}
