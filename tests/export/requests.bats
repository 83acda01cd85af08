# Requests in Pajé, the dump, CSV, Perfetto and OTLP.

load ../helpers
load ../paje/timeline
load shop

setup() {
    serve_the_shop
}

@test "Pajé has a row of routes for each thread that worked for a request" {
    require pj_dump vite
    local options
    for options in '' --fit '--max-states 100'; do
        # shellcheck disable=SC2086 # the options are to be split
        draw $options run
        assert_lines states Request <<'END'
http-1 requests|10000000|80000000|0|GET /pay
http-1 requests|85000000|90000000|0|GET /open
http-2 requests|20000000|74000000|0|GET /'<b>;=x
worker requests|15000000|69000000|0|POST /charge
END
    done
    draw --from 30ms --to 40ms --thread worker run
    assert_equal "$(states Request)" "worker requests|30000000|40000000|0|POST /charge"
    draw --request 'GET /pay' run
    assert_equal "$(sed -nE 's/^6 .* "(http-1.*|worker.*)"$/\1/p' run.paje | paste -s -d ,)" \
        "http-1 path,http-1,http-1 requests,worker path,worker,worker requests"
}

@test "the dump has trace ids as a header has them, and times of day" {
    assert_contains "$(events_in run request 'route=GET /pay')" \
        $'trace_id=000000000000000a000000000000000b\tparent_span=000000000000000c\ttext=/pay?card=1'
    assert_equal "$(jrastro-dump --wall-clock run | only_events query | cut -f 1,6)" \
        $'2027-01-15T08:00:00.016000Z\tsql=select ?'
}

@test "CSV has a row for each request and query" {
    jrastro-export --format csv --to 75ms run >run.csv
    assert_lines csv_cell_of_file <<'END'
GET /"<b>,=x 20000000 54000000 failed
GET /pay 10000000 65000000 answered
POST /charge 15000000 54000000 answered
END
    assert_equal "$(csv_cell name,duration_ns kind=query <run.csv)" "select ? 50000000"
}

csv_cell_of_file() {
    csv_cell name,start_ns,duration_ns,outcome kind=request <run.csv
}

@test "Perfetto's importer finds the requests, their work and their queries" {
    require node "$PERFETTO_ENGINE_DIR"
    jrastro-export --format perfetto -o run.json run
    assert_lines node "$BATS_TEST_DIRNAME/perfetto-sql.mjs" run.json \
        "select category || ' ' || name || ' ' || (ts / 1000000) || ' ' || ((dur + 1) / 1000000)
         from slice where category in ('request', 'query') or (category = 'work' and name = 'GET /pay')" <<'END'
request GET /pay 10 70
request GET /"<b>,=x 20 54
request GET /open 85 5
request POST /charge 15 54
query select ? 16 50
work GET /pay 10 70
END
}

# Lines of PARENT > NAME START END, in milliseconds, for the spans of run.otlp that FILTER selects.
span_tree() {
    jq -rs '[.[].resourceSpans[].scopeSpans[].spans[]] | . as $all | .[] | select('"$1"') |
        . as $span | def ms: .[10:13] | tonumber;
        "\([$all[] | select(.spanId == $span.parentSpanId and .traceId == $span.traceId).name][0] // .parentSpanId // "-") > \(.name) \(.startTimeUnixNano | ms) \(.endTimeUnixNano | ms)"' run.otlp
}

@test "OTLP puts a request under its traceparent, and under it its queries, requests and path" {
    require "$OTLP_PYTHON"
    jrastro-export --format otlp -o run.otlp run
    "$OTLP_PYTHON" "$BATS_TEST_DIRNAME/check-otlp.py" run.otlp
    assert_lines span_tree '.kind != 1' <<'END'
000000000000000c > GET /pay 10 80
GET /pay > POST /charge 15 69
POST /charge > select ? 16 66
- > GET /"<b>,=x 20 74
- > GET /open 85 90
END
    assert_contains "$(span_tree '.traceId == "000000000000000a000000000000000b"')" "GET /pay > sleep, via socket"
    assert_contains "$(span_tree '.kind == 1')" 'GET /"<b>,=x > sleep, via socket 21 65'
    assert_equal "$(span_tree '.status.code == 2')" '- > GET /"<b>,=x 20 74'
    jq -es '[.[].resourceSpans[].scopeSpans[].spans[].spanId] | length == (unique | length)' run.otlp

    jrastro-merge run | jrastro-export --format otlp | cmp - run.otlp
    jrastro-export --format otlp --min-duration 60ms -o run.otlp run
    assert_equal "$(span_tree '.kind != 1')" "000000000000000c > GET /pay 10 80"
    jrastro-export --format otlp --jvm Back --from 20ms -o run.otlp run
    assert_equal "$(span_tree '.kind == 2')" "- > POST /charge 15 69"
    run -1 jrastro-export --format otlp --to 5ms run
    assert_contains "$output" "there is no request"
}
