# Servers whose requests go from task to task, through the whole product.
# shellcheck disable=SC2016 # names of nested classes

# bats file_tags=timing
load ../helpers
load ../requests/requests

setup_file() {
    require "$KOTLIN_HOME" /usr/share/java/rxjava.jar "$H2_JAR"
    record_scene pipeline pipeline
    record_scene coroutines coroutines
}

kotlin_line() {
    sed -n "\|// cause: $1\$|=" "$SERVERS/coroutines/Rates.kt"
}

# work_goes_to_its_request SERVER PLAN: each query has its request's id, and each body the CPU time.
work_goes_to_its_request() {
    local rows
    LOAD=$2 JAVA_FLAGS=-Dwitness=true RECORDING=--literals record_scene "busy-$1" "$1" 1
    rows=$(client_and_trace "busy-$1" | jq 'map((.body | split(" ") | map(tonumber)) as
        [$queries, $cpu] | . + {$queries, $cpu})')
    assert_between "$(jq length <<<"$rows")" 80 1000
    none_where '.traced.queries != .queries' <<<"$rows"
    # Under --literals, a request's text ends with its id too.
    jrastro-dump "$SCENES/busy-$1.rst" | perl -ne '
        $id{$1} = $2 if /\trequest\t.*?\bid=(\d+)\t.*\?id=(\d+)/;
        next unless /\tquery\t/;
        my ($wanted, $request) = (/sql=select (\d+)/, /\trequest=(\d+)/);
        $queries++;
        die "for another request: $_" if $id{$request} ne $wanted;
        END { $queries > 200 or die "too few queries\n" }'
    assert_between "$(jq '1000 * (map([.cpu, .traced.cpu_ns] | min) | add) / (map(.cpu) | add) | floor' \
        <<<"$rows")" 990 1000
}

@test "CompletableFuture and RxJava: counts and times are the client's, and each cause comes first" {
    agrees_with_client pipeline Pipeline 'GET '
    comes_first pipeline 'GET /reload' "$(site pipeline Pipeline reload reload)"
    comes_first pipeline 'GET /quote' 'GET /reload' 'Pipeline$Catalogue' "$(site pipeline Pipeline reload reload)"
    comes_first pipeline 'GET /retry' "$(site pipeline Pipeline retry back-off)"
    comes_first pipeline 'GET /rx-slow' "$(site pipeline Pipeline checkFraud fraud)"
}

@test "coroutines: counts and times are the client's, and each cause comes first" {
    agrees_with_client coroutines Rates 'GET '
    comes_first coroutines 'GET /refresh' "shop.Rates.refresh:$(kotlin_line refresh)"
    comes_first coroutines 'GET /convert' Mutex 'GET /refresh' "shop.Rates.refresh:$(kotlin_line refresh)"
    comes_first coroutines 'GET /profile' "invokeSuspend:$(kotlin_line load)"
}

@test "under load, each stage's queries and CPU time go to its own request" {
    work_goes_to_its_request pipeline '/quote@0/40x2 /rx@20/40x2 /reload@300/1000 /retry@500/1000'
}

@test "under load, a coroutine that another resumes works for its own request" {
    work_goes_to_its_request coroutines '/convert@0/40x4 /refresh@300/1000 /profile@500/1000'
}
