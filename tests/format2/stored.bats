# Traces of format version 2 read as they always have. Only the columns, events and fields that
# the expected files name are compared, so a later release may add others.
load ../helpers

STORED=$BATS_TEST_DIRNAME

@test "the reports of each trace are the same, raw and merged" {
    local expected report columns form
    for expected in "$STORED"/*.expected/*.csv; do
        report=$(basename "$expected" .csv)
        read -r columns <"$expected"
        for form in d rst; do
            echo "$expected from .$form"
            csv_cell "$columns" <"$expected" |
                assert_lines report_cell "${expected%.expected/*}.$form" "$report" "$columns"
        done
    done
}

# The expected files show that nothing has changed. These values, worked out from the lines of
# every-event.scene, show that it was right.
@test "the stored scene gives the times and sites that its script has" {
    local form report columns key expected
    for form in d rst; do
        while read -r report columns key expected; do
            assert_equal "$report $(report_cell "$STORED/every-event.$form" "$report" "$columns" "$key" | sort | xargs)" \
                "$report $expected"
        done <<'END'
methods total_ns,self_ns method=Shop.main 440 370
methods total_ns,thrown method=Shop.serve 120 0 60 1
locks wait_ns,holder,holder_method waiter=main 30 clerk Shop.serve
locks wait_ns,holder,waiter_site,holder_site waiter=pool-1 40 acceptor Order.run:7 Server.accept:17
deadlocks lock,holder,since_ns thread=left Till@1 right 470
threads blocked_ns,waiting_ns,sleeping_ns thread=main 30 20 40
time thread,time_ns activity=file pool-1 30
io total_ns,bytes,site operation=read 40 12 Server.accept:12
tasks site,count,queue_ns,run_ns,rejected task=Order.run Server.accept:14 1 20 170 0 Server.accept:15 0 0 0 1
tasks queue_ns,run_ns task=Audit.run 10 10
values duration_ns method=Order.run 150
hot self_ns method=Ledger.add 60
gc duration_ns start_ns=270 10
classes load_ns,init_ns class=Shop 10 8
probes total_ns probe=checkout 30
probes messages,latency_ns probe=order 1 20
alloc objects,bytes class=byte[] 16 524288
END
    done
}

@test "every kind of event reads the same, raw and merged" {
    local form expected=$STORED/every-event.expected/dump.tsv
    for form in d rst; do
        jrastro-dump "$STORED/every-event.$form" | only_fields_of "$expected" | diff - "$expected"
    done
}

@test "the stored traces hold every kind of record, and every short form" {
    local kinds held
    kinds=$(perl -ne 'print eval($1), " $2\n" while /X\((\d\w*), (\w+),/g' "$ROOT/lib/format/events.h")
    assert_contains "$kinds" "64 UNKNOWN"
    held=$("$STORED/list-records" "$STORED"/*.rst "$STORED"/*.d/*/*.raw)
    assert_equal "$(printf '%s\n' "$kinds" return-{1,3} entry-{3,6} leaf-{4,7} |
        awk 'NR == FNR { held[$1]; next } !($1 in held)' <(echo "$held") -)" ""
}

@test "the stored ring has dropped names, and has kept its counts" {
    local form
    # Its status has the feature of sparse ids, and a first block of names that has moved on.
    assert_equal "$(perl -0777 -ne 'print join " ", map { $_ > 0 } unpack "x56 V2"' "$STORED"/recorded.d/*/status.raw)" "1 1"
    for form in d rst; do
        assert_equal "$(report_cell "$STORED/recorded.$form" threads calls thread=passing-1499)" 3
        assert_equal "$(report_cell "$STORED/recorded.$form" methods partial method=Recorded.hot)" timing
    done
}

@test "a merged file keeps the count of what its writer skipped" {
    assert_equal "$(summary_value "$STORED/later.rst" unknown_values)" 1
}
