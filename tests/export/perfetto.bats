# The Perfetto export, in Perfetto's own importer.

load ../helpers

setup() {
    require node "$PERFETTO_ENGINE_DIR"
}

# query SQL: on run.json.
query() {
    node "$BATS_TEST_DIRNAME/perfetto-sql.mjs" run.json "$1"
}

# Lines of KIND FROM START TO END.
arrows() {
    query "with place as (select slice.id, thread.name || ' ' || slice.ts as text from slice
               join thread_track track on track.id = slice.track_id join thread using (utid))
           select replace(extract_arg(flow.arg_set_id, 'name') || ' ' || a.text || ' ' || b.text,
                          ' state ', ' ')
           from flow join place a on a.id = slice_out join place b on b.id = slice_in"
}

dumped_arrows() {
    events_in "$1" arrow | awk -F '\t' '{
        for (i = 6; i <= NF; i++) { split($i, pair, "="); field[pair[1]] = pair[2] }
        start = $1; sub(/\./, "", start)
        printf "%s %s %.0f %s %.0f\n", field["kind"], field["from"], start, field["to"],
            start + field["duration_ns"] }'
}

@test "an arrow leaves and arrives at its own times, whatever else its threads did" {
    scene run <<'END'
0 main thread_start
1000 main exception class_name=Unrelated
2000 waiter wait lock=Gate@1
5000 main notify lock=Gate@1
6000 waiter wake
7000 main send probe=net:ping id=1
9000 exit
jvm 2 host Server
0 server thread_start
8000 server receive probe=net:ping id=1
9000 exit
END
    jrastro-export --format perfetto -o run.json run
    assert_lines arrows <<'END'
Notify main 5000 waiter 6000
Message main 7000 server 8000
END
}

@test "a random run keeps every slice and arrow, at its time and depth" {
    scene --random 7 6 6000 run
    jrastro-export --format perfetto -o run.json run
    assert_equal "$(query "select name from stats where value > 0 and severity != 'info'")" ""
    assert_equal "$(query "select count(*) || '' from slice")" \
        "$(jq '.traceEvents | map(select(.ph == "X" or .ph == "I")) | length' run.json)"

    jrastro-export --format csv run | awk -F , '$1 == "call" && $8 > 1 { print $7, $10, $8 }' >calls.txt
    assert_between "$(wc -l <calls.txt)" 500 6000
    query "select ts || ' ' || (depth + 1) || ' ' || dur from slice where category = 'call'" >slices.txt
    # The importer rounds a duration down, so it may lose a nanosecond.
    assert_equal "$(awk 'NR == FNR { found[$0]; next }
        !($0 in found) && !(($1 " " $2 " " ($3 - 1)) in found)' slices.txt calls.txt)" ""

    dumped_arrows run >arrows.txt
    assert_between "$(wc -l <arrows.txt)" 20 6000
    assert_lines arrows <arrows.txt
}
