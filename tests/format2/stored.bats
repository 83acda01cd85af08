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

# only_fields_of EXPECTED: the dump on stdin, less the events and fields that EXPECTED never has.
only_fields_of() {
    awk -F '\t' '
        function name(field) { return substr(field, 1, index(field, "=")) }
        NR == FNR { events[$5]; for (i = 6; i <= NF; i++) fields[$5, name($i)]; next }
        $5 in events {
            line = $1
            for (i = 2; i <= NF; i++) if (i <= 5 || ($5, name($i)) in fields) line = line FS $i
            print line
        }' "$1" -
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
