# Servers with planted causes, through the whole product. Their client is the witness.
# bats file_tags=timing
load ../helpers
load requests

setup_file() {
    require /usr/lib/postgresql "$NETTY_JARS" /usr/share/java/{grpc-core,jetty9-server,zookeeper}.jar
    record_scene nio gateway
    EPOLL=1 record_scene epoll gateway
    record_scene rpc rpc
    JDK=$(jdk_home 21) record_scene loom loom
    # Only its query string tells the kind of one of the shop's requests.
    TIMES=$SCENES/shop.times RECORDING=--literals record_scene shop ../shop 200 20
    RECORDING='--include=*.ZooKeeper::setData' record_scene zk zk
}

gateway_is_explained() {
    local update='update account set balance = balance + ? where id = ? returning balance'
    agrees_with_client "$1" Gateway 'GET '
    assert_equal "$(summary_value "$SCENES/$1.rst" unavailable)" ''
    # The gateway passes no traceparent on, so only the sockets can tell the backend's trace ids.
    client_and_trace "$1" Backend | none_where '.traced.route != "GET " + .path or .traced.queries !=
        ({"/orders": 41, "/settle": 2}[.path] // 1)'
    comes_first "$1" 'GET /report' "$(site gateway Gateway signReport report)"
    comes_first "$1" "$(trace_after "$1" /report /item)" 'GET /report' \
        "$(site gateway Gateway signReport report)"
    assert_equal "$(jrastro-explain --request "$(trace_after "$1" /report /item)" --gains --format json \
        "$SCENES/$1.rst" | jq -r '.[0].change')" 'method:shop.Gateway::signReport=0%'
    comes_first "$1" 'GET /orders' 'select balance, pg_sleep(?) from account where id = ?'
    comes_first "$1" 'GET /settle' "$(site gateway Backend settle settle)"
    comes_first "$1" 'GET /pay' "$update" 'GET /settle' 'transaction'
    comes_first "$1" "$(trace_after "$1" /export /item)" 'GET /export' 'select ?, pg_sleep(?)'
    assert_equal "$(report_cell "$SCENES/$1.rst" queries site,max_per_request 'route=GET /orders' | sort -u)" \
        "$(printf '%s %s\n' "$(site gateway Backend query sql)" 1 "$(site gateway Backend query sql)" 40)"
}

@test "gateway on NIO: counts and times are the client's, and each cause comes first" {
    gateway_is_explained nio
}

@test "gateway on Netty's epoll library: the same" {
    gateway_is_explained epoll
    assert_contains "$(arrows_in "$SCENES/epoll.rst")" 'Socket:epollEventLoopGroup'
}

@test "gRPC: counts and times are the client's, and each cause comes first" {
    agrees_with_client rpc Stock shop.Stock
    comes_first rpc shop.Stock/Recount "$(site rpc Stock recount recount)"
    comes_first rpc shop.Stock/Reserve shop.Stock/Recount "$(site rpc Stock recount recount)"
    comes_first rpc shop.Stock/Order "$(site rpc Stock order order)"
    comes_first rpc "$(trace_after rpc /Audit /Check)" shop.Stock/Audit "$(site rpc Stock audit audit)"
    assert_equal "$(report_cell "$SCENES/rpc.rst" routes route errors=1 | sort | xargs)" \
        'shop.Stock/Fail shop.Stock/Forget'
}

@test "loom: counts and times are the client's, and each cause comes first" {
    require_jdk 21
    agrees_with_client loom Loom 'GET '
    comes_first loom 'GET /legacy' "$(site loom Loom legacy legacy)"
    comes_first loom 'GET /partner' "$(site loom Loom callPartner partner)"
    comes_first loom 'GET /fanout' "$(site loom Loom reviews reviews)"
    # Later JDKs do not pin.
    [[ $(report_cell "$SCENES/loom.rst" jvms version) == 21* ]] || return 0
    comes_first loom 'GET /ping' 'GET /legacy' "$(site loom Loom legacy legacy)"
}

# shop_cause KIND: the first cause of the slowest request of that kind.
shop_cause() {
    first_cause shop --request 'GET /{id}' --rank "$(jq --arg kind "kind=$1" \
        'map(.values | endswith($kind)) | index(true) + 1' "$SCENES/shop.json")"
}

@test "the shop: counts and times are the client's, and each cause comes first" {
    jq 'map({path: "/{id}", ns: .})' "$SCENES/shop.times" | routes_agree shop Server 'GET '
    assert_contains "$(shop_cause export)" "$(site ../shop Orders export export)"
    assert_contains "$(shop_cause debug)" "$(site ../shop AuditLog rotate rotation)"
    assert_contains "$(shop_cause quote)" "$(site ../shop Orders enrich socket)"
    assert_contains "$(shop_cause report)" 'shop.Database'
}

@test "ZooKeeper: a slow write and its victims are put down to the plug-in's line" {
    local rank
    for rank in 1 2 3; do
        assert_contains "$(first_cause zk --call '*ZooKeeper::setData' --rank $rank)" \
            "$(site zk Directory matches directory)"
    done
}
