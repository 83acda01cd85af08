# Failing, skipping and waiting. helpers.bash loads this.

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# A user may lack a test's tools, but CI must not.
lacking() {
    [[ ${CI:-} == true ]] || skip "needs $1"
    fail "CI lacks $1"
}

# require PROGRAM_OR_PATH...
require() {
    local need
    for need; do
        [[ $need == /* && -e $need ]] || command -v "$need" >/dev/null || lacking "$need"
    done
}

# require_jdk VERSION: skips a .jdk.bats test on older JDKs.
require_jdk() {
    [[ -n $(jdk_home "$1") ]] || lacking "JDK $1 or later"
    ((JDK_VERSION >= $1)) || skip "needs JDK $1 or later"
}

require_namespaces() {
    unshare --map-root-user --mount true || lacking "user namespaces"
}

require_root() {
    ((EUID == 0)) || lacking "root"
}

require_perf_events() {
    local paranoid
    paranoid=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null) || paranoid=3
    if ((paranoid > 2)) || ! grep -q '^Seccomp:.0' /proc/self/status || [[ $(ulimit -l) == [0-9][0-9] ]]; then
        lacking "perf events"
    fi
}

# only_on_ends: skips a heavy test on all but the oldest and the newest JDK.
only_on_ends() {
    [[ $JDKS == "$JDK_VERSION "* || ${JDKS##*$'\n'} == "$JDK_VERSION "* ]] ||
        skip "runs on the oldest and the newest JDK"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "actual:   $1" "expected: $2"
}

# assert_between ACTUAL LEAST MOST, for integers.
assert_between() {
    if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
        fail "'$1' is not between $2 and $3"
    fi
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in:" "$1"
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "'$2' is in:" "$1"
}

# wait_until COMMAND...: tries it until it succeeds, for up to a minute.
wait_until() {
    local deadline=$((SECONDS + 60))
    # shellcheck disable=SC2034 # helpers.bash reads it: a try that fails is no failure of the test
    local HIDDEN_FAILURES=/dev/null
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
        sleep 0.05
    done
}

# assert_lines COMMAND... <EXPECTED: in any order.
assert_lines() {
    diff -u <(LC_ALL=C sort) <("$@" </dev/null | LC_ALL=C sort) >&2
}
