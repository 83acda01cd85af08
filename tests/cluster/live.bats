load ../helpers
load cluster

# as_in_2006 CASE MAIN OPTIONS: runs the case's program, and leaves run.rst.d.
as_in_2006() {
    [[ -e $2.class ]] || javac -d . "$OLD/$1/$2.java"
    rm -rf run.rst.d
    LD_LIBRARY_PATH=$BUILD "$JAVA" "-agentlib:JRastro=$3" -cp . "$2"
}

@test "two JVMs' messages are arrows in Pajé and Perfetto" {
    require pj_dump vite jq
    run -0 --separate-stderr jrastro-record -o run.rst -- \
        "$JAVA" -cp "$BUILD/examples/classes:$API_JAR" PingPong
    assert_equal "$output" 385
    assert_equal "$(summary_value run.rst jvms)" 2
    assert_equal "$(message_times run.rst | grep -c '^[1-9]')" 20
    viewers_accept messages.paje
    jrastro-export --format perfetto -o run.json run.rst
    assert_equal "$(jq '[.traceEvents[] | select(.name == "Message" and (.ph == "s" or .ph == "f"))] | group_by(.id) |
        map(select(length == 2 and .[0].pid != .[1].pid)) | length' run.json)" 20
}

@test "the options of 2006 select what they did then, however their files were saved" {
    as_in_2006 monitors Monitors "$OLD/monitors/events.conf,$OLD/monitors/methods.conf"
    method_counts run.rst.d >plain
    diff <(awk '$1 == "method" { print $2, $3 }' "$OLD/monitors/expected.tsv") <(grep -v '<\|access\$' plain)
    mkdir events && (cd events && as_users_save "$OLD/monitors/events.conf")
    as_users_save "$OLD/monitors/methods.conf"
    tr '[:lower:]' '[:upper:]' <"$OLD/monitors/events.conf" >events/variant-case.txt
    sed 's/^C /c/; s/ M / m/' "$OLD/monitors/methods.conf" >variant-case.txt
    for variant in variant-*.txt; do
        as_in_2006 monitors Monitors "events/$variant,$variant"
        diff plain <(method_counts run.rst.d)
        assert_between "$(events_in run.rst.d wait | wc -l)" 1 1000
    done
}

@test "a file that is left out selects nothing but threads" {
    printf 'Method\nNoTraces\nall\n' >none.conf
    for options in "$OLD/calls/events.conf" ",$OLD/calls/methods.conf" "none.conf,$OLD/calls/methods.conf"; do
        as_in_2006 calls Calls "$options"
        assert_equal "$(summary_value run.rst.d calls)" 0
        assert_equal "$(report_cell run.rst.d threads thread thread=main)" main
    done
}

@test "a bad line in either file stops the JVM, and is named" {
    printf 'Method\n\nMonitors\n' >events.conf
    printf 'C A M *\nX A\n' >methods.conf
    run -1 "$JAVA" "-agentpath:$AGENT=events.conf," -version
    assert_contains "$output" "events.conf:3: unknown word 'Monitors'"
    run -1 "$JAVA" "-agentpath:$AGENT=,methods.conf" -version
    assert_contains "$output" "methods.conf:2: cannot use 'X'"
    run -1 "$JAVA" "-agentpath:$AGENT=missing.conf,methods.conf" -version
    assert_contains "$output" "missing.conf: cannot open"
}
