# What the scripts that run the desk share.

# shellcheck source=tests/workloads/services.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../services.bash"

prepare 8 servers/common
prepare 8 servers/desk "$(debian_jars HikariCP slf4j-api slf4j-nop)$H2_JAR"

# visit CLASS SECONDS: each of its servers gets a steady load, and one of each scene.
visit() {
    local servers server scene plan=() at=0
    start "$1" "$traced"
    servers=$(answer "$1" servers)
    for server in ${servers//,/ }; do
        server=/${server%=*}
        plan+=("$server/direct@$at/70" "$server/handed@$((at + 3))/70")
        for scene in fail throw pipeline secrets late never; do
            plan+=("$server/$scene@$((at += 9))/3600000")
        done
    done
    send_load Visitors "$servers" "$2" "${plan[@]}"
    stop "$1"
}
