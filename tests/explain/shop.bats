# jrastro-explain on real JVMs: the shop, and the guide's example.
# bats file_tags=timing
load ../helpers

CALL=shop.Orders::serve
SHOP_TRACE=$BATS_FILE_TMPDIR/shop.rst

setup_file() {
    jrastro-record --light --values "$CALL=arg1" -o "$SHOP_TRACE" -- "$SHOP" 200 20
    jrastro-stat --report slowest --top 300 --format csv "$SHOP_TRACE" >"$BATS_FILE_TMPDIR/calls.csv"
}

# line_of CLASS CAUSE
line_of() {
    grep -n "// cause: $2\$" "$ROOT/tests/workloads/shop/$1.java" | cut -d : -f 1
}

# ranks KIND: of the requests that have this value, slowest first.
ranks() {
    csv_cell values <"$BATS_FILE_TMPDIR/calls.csv" | grep -nx "arg1=$1" | cut -d : -f 1
}

# steps RANK OPTION...
steps() {
    jrastro-explain --call $CALL --format json --rank "$@" "$SHOP_TRACE"
}

# ms_where CONDITION: of the steps on stdin.
ms_where() {
    jq "map(select($1) | .duration_ns) | add // 0 | . / 1e6 | floor"
}

# explains KIND CONDITION LEAST_MS: the table tells its slowest request by its value.
explains() {
    local rank
    rank=$(ranks "$1" | sed -n 1p)
    assert_contains "$(jrastro-explain --call $CALL --rank "$rank" "$SHOP_TRACE")" "Values: arg1=$1"
    assert_between "$(steps "$rank" | ms_where "$2")" "$3" 1000000
}

# sleeps_at CLASS METHOD CAUSE VIA
sleeps_at() {
    echo ".activity == \"sleep\" and .method == \"shop.$1.$2:$(line_of "$1" "$3")\" and .via == \"$4\""
}

@test "a report is put down to work in the database's JVM" {
    explains report '.activity == "cpu" and .via == "socket" and
        (.jvm | startswith("shop.Database")) and (.method | startswith("org.h2."))' 10
}

@test "an export and a debug message are put down to their own sleeps" {
    explains export "$(sleeps_at Orders export export '')" 100
    explains debug "$(sleeps_at AuditLog rotate rotation '')" 75
}

@test "a quote is put down to its socket, and a payment to its file" {
    explains quote ".activity == \"socket\" and .via == \"\" and (.detail | startswith(\"127.0.0.1:\"))
        and .method == \"shop.Orders.enrich:$(line_of Orders socket)\"" 125
    explains pay '(.detail | contains("journal")) and (.method | startswith("shop.Orders.enrich:"))' 2
}

# has_victim CONDITION: a plain request spent 20 ms or more on it.
has_victim() {
    local rank
    for rank in $(ranks item); do
        (($(steps "$rank" | ms_where "$1") < 20)) || return 0
    done
    return 1
}

@test "the victims of an export or a debug message lead to the thread that slept" {
    has_victim "$(sleeps_at Orders export export wake)"
    has_victim "$(sleeps_at AuditLog rotate rotation lock)"
}

@test "--tail lists the largest cause of each of the slowest five" {
    local rank tail
    tail=$(jrastro-explain --call $CALL --tail --format json "$SHOP_TRACE")
    for rank in 1 2 3 4 5; do
        steps $rank | jq -e --argjson tail "$tail" 'max_by(.duration_ns) as $step | any($tail[];
            .activity == $step.activity and .via == $step.via and .tail_ns * 5 >= $step.duration_ns - 5)'
    done
}

@test "the example's slowest sales lead through the pricing thread to the reloader" {
    jrastro-record --light --values 'Checkout::sell=arg1' -- java -cp "$BUILD/examples/classes" Checkout
    jrastro-explain --call Checkout::sell --tail -x Work --format csv -o tail.csv run.rst
    assert_contains "$(csv_cell method activity=sleep via=lock <tail.csv)" Checkout.reloadPrices:
    assert_contains "$(csv_cell method activity=lock via=queue <tail.csv)" Checkout.priceOf:
}
