# Starting a JVM as another user, or in a container. The files that load this load attach first.

# An id that needs no account. Tests that run side by side get different ones.
SERVICE=$((40000 + $$ % 10000))

# as_user ID COMMAND...
as_user() {
    setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"
}

# Other users may be unable to reach the build, so they get copies in PUBLIC.
share_with_users() {
    require_root
    require setpriv
    [[ -z ${PUBLIC:-} ]] || return 0
    PUBLIC=$(mktemp -d /tmp/jrastro-test.XXXXXX)
    cp -r "$CLASSES" "$ROOT/tests/attach/container" "$PUBLIC"
    chmod -R a+rX "$PUBLIC"
    chmod 1777 "$PUBLIC"
    CLASSES=$PUBLIC/classes
}

share_recorder() {
    install "$BUILD/jrastro-record" "$AGENT" "$PUBLIC"
}

# as_service COMMAND...: start_jvm or start_server, as SERVICE, with the setpriv options in PRIVILEGES.
as_service() {
    share_with_users
    # shellcheck disable=SC2034,SC2206 # for start_jvm; several words
    local WRAPPER=(env -C "$PUBLIC" setpriv --reuid "$SERVICE" --regid "$SERVICE" --clear-groups
        ${PRIVILEGES:-})
    "$@"
}

# start_container SETUP JVM_OPTION...: the server, as root of a user namespace. If the tests run as
# root, that namespace belongs to SERVICE.
start_container() {
    require_namespaces
    local WRAPPER=(unshare --map-root-user "$ROOT/tests/attach/container" "$1")
    if ((EUID == 0)); then
        share_with_users
        # shellcheck disable=SC2034 # for start_jvm
        WRAPPER=(setpriv --reuid "$SERVICE" --regid "$SERVICE" --clear-groups
            unshare --map-root-user "$PUBLIC/container" "$1")
    fi
    start_contained_server "${@:2}"
}

# start_contained_server JVM_OPTION...: with a WRAPPER that ends in `container SETUP`.
start_contained_server() {
    start_server -cp /classes "$@"
    JVM=$(pgrep -P "$JVM")
}

left_in_container() {
    find "/proc/$JVM/root/tmp/" -mindepth 1 -maxdepth 1 ! -name 'hsperfdata_*' -printf '%f\n'
}

teardown() {
    kill_jobs
    [[ -z ${PUBLIC:-} ]] || rm -rf "$PUBLIC" "/tmp/.java_pid$JVM"
}
