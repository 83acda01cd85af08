# Holds a trace against what the client saw. A scene NAME is NAME.rst and NAME.csv.

SCENES=$BATS_FILE_TMPDIR

# record_scene NAME SERVER [SECONDS]: under --light, and one more option if $RECORDING has it.
record_scene() {
    jrastro-record --light ${RECORDING:+"$RECORDING"} -o "$SCENES/$1.rst" -- "$SERVERS/$2/run" "${@:3}" \
        >"$SCENES/$1.csv" 2>"$SCENES/$1.log" || { cat "$SCENES/$1.log" >&2 && return 1; }
    jrastro-stat --report requests --format json "$SCENES/$1.rst" >"$SCENES/$1.json"
}

# client_and_trace NAME [MAIN_CLASS]: the client's rows, each with the JVM's request as `traced`.
client_and_trace() {
    jq --raw-input --slurp --slurpfile requests "$SCENES/$1.json" --arg jvm "shop.${2:-}" '
        ($requests[0] | map(select(.jvm | startswith($jvm))) | INDEX(.trace_id // "")) as $traced |
        split("\n")[1:-1] | map(split(",") | {id: (.[0] | tonumber), path: .[1], status: .[2],
            ns: (.[3] | tonumber), body: .[5], traced: $traced[.[4]]})' "$SCENES/$1.csv"
}

# none_where CONDITION: of the JSON rows on stdin.
none_where() {
    assert_equal "$(jq --compact-output "if length == 0 then \"no rows\" else .[] | select($1) end")" ''
}

# routes_agree NAME MAIN_CLASS ROUTE_PREFIX: with the client's {path, ns} on stdin, in each count,
# and within 10% in p50 and p99. On a busy machine the client's own threads wait for a CPU, so the
# times may also differ by 100 ms. On an idle one, try CLIENT_SLACK_MS=5.
routes_agree() {
    jq --argjson routes "$(jrastro-stat --report routes --format json "$SCENES/$1.rst")" \
        --arg jvm "shop.$2" --arg prefix "$3" 'group_by(.path) | map((map(.ns) | sort) as $ns |
            ($prefix + .[0].path) as $route |
            {count: length, p50: $ns[(length * 0.5 | ceil) - 1], p99: $ns[(length * 0.99 | ceil) - 1],
             traced: $routes | map(select(.route == $route and (.jvm | startswith($jvm))))[0]})' |
        none_where "def differs(\$seen): (. - \$seen | fabs) > ([\$seen / 10, ${CLIENT_SLACK_MS:-100}e6] | max);
            . as \$row | .traced | .count != \$row.count or (.p50_ns | differs(\$row.p50)) or
            (.p99_ns | differs(\$row.p99))"
}

# agrees_with_client NAME MAIN_CLASS ROUTE_PREFIX: the same, and each request's route and status.
agrees_with_client() {
    client_and_trace "$1" "$2" | none_where ".traced.route != \"$3\" + .path or
        (.traced.status != .status and .traced.status != \"cancelled\")"
    client_and_trace "$1" "$2" | routes_agree "$@"
}

# site SERVER CLASS METHOD CAUSE: as reports name the line that has the comment of that cause.
site() {
    echo "shop.$2.$3:$(sed -n "\|// cause: $4\$|=" "$SERVERS/$1/$2.java")"
}

# first_cause NAME OPTION...: the explanation's first paragraph that has a share, on one line. It
# passes over waits for a CPU, which a busy machine adds.
first_cause() {
    jrastro-explain "${@:2}" "$SCENES/$1.rst" | awk -v RS= '
        /^ *[0-9.]+ [mun]?s +[0-9]+%/ && !/had no CPU/ && !seen++ { gsub(/\n */, " "); print }'
}

# comes_first NAME REQUEST TEXT...: the request's first cause has all of these.
comes_first() {
    local cause text
    cause=$(first_cause "$1" --request "$2")
    for text in "${@:3}"; do
        assert_contains "$cause" "$text"
    done
}

# trace_after NAME PATH VICTIM: the trace id of the first request for VICTIM after one for PATH.
trace_after() {
    awk -F , -v path="$2" -v victim="$3" '$2 == path { seen = 1; next }
        seen && $2 == victim { print $5; exit }' "$SCENES/$1.csv"
}

# The scenes of the desk, on one of its servers.

# fates NAME SERVER: each of its special routes as ROUTE=STATUS, in order.
fates() {
    jq --raw-output --arg start "GET /$2/" '[.[] | select(.route | startswith($start)) |
        "\(.route | ltrimstr($start))=\(.status)" | select(test("^(warm|direct|handed)") | not)] |
        sort | join(" ")' "$SCENES/$1.json"
}

# work_is_right NAME: the bodies say how many queries and how much CPU time each request had.
work_is_right() {
    local rows
    rows=$(client_and_trace "$1" | jq 'map(select(.path | test("/(direct|handed)$")) |
        (.body | split(" ") | map(tonumber)) as [$queries, $cpu] | . + {$queries, $cpu})')
    assert_between "$(jq length <<<"$rows")" 20 1000
    none_where '.traced.route != "GET " + .path or .traced.queries != .queries' <<<"$rows"
    assert_between "$(jq '1000 * (map([.cpu, .traced.cpu_ns] | min) | add) / (map(.cpu) | add) | floor' \
        <<<"$rows")" 990 1000
    # The server's own code adds a little to each. Another request's work would add 4 ms or more.
    assert_between "$(jq '100 * (map(select(.traced.cpu_ns > .cpu + 3.5e6)) | length) / length | floor' \
        <<<"$rows")" 0 5
    # The timer's first run belongs to the request that set it, if that slow first one is still open.
    rows=$(jrastro-stat --report queries --format json "$SCENES/$1.rst" |
        jq 'map(select(.sql | endswith(" as sweep")))')
    assert_between "$(jq 'map(select((.route // "") == "") | .count) | add' <<<"$rows")" 5 100000
    none_where '(.route // "") != "" and (.count > 1 or (.route | contains("/warm/") | not))' <<<"$rows"
}

# pipelined_are_right NAME SERVER: their ids are 1000, 2000 and 3000 times the scene's.
pipelined_are_right() {
    local id
    id=$(csv_cell id "path=/$2/pipeline" <"$SCENES/$1.csv")
    assert_equal "$(jq --raw-output --arg start "GET /$2/piped/" 'map(select(.route | startswith($start))) |
        sort_by(.trace_id)[] | "\(.trace_id[16:]) \(.status) \(.queries)"' "$SCENES/$1.json")" \
        "$(printf '%016x %s\n' $((id * 1000)) '200 1' $((id * 2000)) '502 0' $((id * 3000)) '200 3')"
}

# secrets_in TRACE: each of the desk's secrets that any record of it has.
secrets_in() {
    jrastro-dump "$1" | { grep -oE "8675309|ann.secret|token=secret|'secret'|[=-]secret" || true; } |
        LC_ALL=C sort -u | paste -sd ' '
}
