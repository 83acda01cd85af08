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

# assert_cells NAME: each line of stdin is REPORT COLUMNS KEY=VALUE, and then the cells of those rows.
assert_cells() {
    local form report columns key expected
    while read -r report columns key expected; do
        for form in d rst; do
            assert_equal "$report $(report_cell "$STORED/$1.$form" "$report" "$columns" "$key" | sort | xargs)" \
                "$report $expected"
        done
    done
}

# The expected files show that nothing has changed. The values in the next two tests were worked out
# from the scripts and programs, and show that it was right.
@test "the scene of release 1.1 gives the times and sites that its script has" {
    assert_cells every-event <<'END'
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
}

@test "the traces of release 1.2 give what their script and their program did" {
    assert_cells requests <<'END'
requests start_ns,duration_ns,queue_ns,values status=200 60 500 60 /orders/7?all
requests duration_ns,queue_ns,cpu_ns,queries,trace_id status=500 280 40 240 2 000000000000000a000000000000000b
requests start_ns,duration_ns status=unknown 410 40
queries site,max_per_request,total_ns count=2 Backend.save:21 2 40
tasks site,queue_ns,run_ns task=Reply.send Gateway.forward:9 20 50
tasks count task=Sum.compute 1000
io count,bytes,total_ns target=orders.db 5 500 25
cpu cpu_ns part=compiler 50
pauses start_ns,reach_ns,duration_ns,last_thread cause=ThreadDump 300 20 50 worker
memory site,bytes,live_bytes class=Row Backend.save:22 4096 1024
END
    assert_cells served <<<'routes route,count errors=0 GET /orders/{id} 20'
    assert_equal "$(events_in "$STORED/served.d" io operation=write bytes=27 | wc -l)" 20
}

@test "every kind of event reads the same, raw and merged" {
    local form expected
    for expected in "$STORED"/*.expected/dump.tsv; do
        for form in d rst; do
            jrastro-dump "${expected%.expected/*}.$form" | only_fields_of "$expected" | diff - "$expected"
        done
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
