# Every bats file starts with `load ../helpers`. Each test then runs in an empty folder of its own,
# with the tools on PATH, the variables of environment.bash, and these:
#   JDK, JDK_VERSION, JAVA   the JDK under test, whose bin/ is on PATH too
#   CLASSES                  the area's java/ and java21/, compiled
# A command that fails inside $(...), <(...) or a pipe fails the test. Where a failure is expected,
# use `run` or `|| true`.

bats_require_minimum_version 1.5.0

# shellcheck source=tests/environment.bash
source "$(dirname "${BASH_SOURCE[0]}")/environment.bash"
# shellcheck source=tests/assertions.bash
source "$ROOT/tests/assertions.bash"
# shellcheck source=tests/traces.bash
source "$ROOT/tests/traces.bash"

# A file that runs once gets the newest JDK.
JDK=${JDK:-$(tail -n 1 <<<"$JDKS" | cut -d ' ' -f 2-)}
JDK_VERSION=$(jdk_version "$JDK")
AREA=tests/$(basename "$BATS_TEST_DIRNAME")
export JDK JDK_VERSION JAVA=$JDK/bin/java PATH=$JDK/bin:$PATH CLASSES=$BUILD/$AREA/classes
export FORBID=$BUILD/tests/platform/forbid
export DEBUGGER=-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0

descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

# Ends a test that runs past TEST_TIMEOUT seconds, with all that it started. The timeout in bats
# itself leaves grandchildren running, and makes a bare `wait` hang.
watch_test() {
    local processes
    timeout "${TEST_TIMEOUT:-180}" tail --pid=$$ --sleep-interval=0.2 -f /dev/null && return
    echo "timed out" >>"$BATS_OUT"
    processes=$(descendants $$)
    kill $$
    xargs -r kill -KILL <<<"$processes"
}

# log_hidden_failure STATUSES COMMAND: the statuses of a pipe, and its last command. A final grep
# may find nothing, a writer may lose its reader, and a test may kill what it started.
log_hidden_failure() {
    local statuses=$1 status
    ((BASH_SUBSHELL > 0)) || return 0
    [[ $2 != *grep\ * ]] || statuses=$(sed -E 's/(^| )1$//' <<<"$statuses")
    for status in $statuses; do
        case $status in
        0 | 130 | 137 | 141 | 143) ;;
        *) echo "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: status $1 at: $2" >>"$HIDDEN_FAILURES" ;;
        esac
    done
}

# Bash drops the status of most subshells, so an ERR trap logs their failures and the teardown
# reads the log. Both are added when bats sets its own trap, after the test's file is loaded.
# shellcheck disable=SC2317 # bats calls these
catch_hidden_failures() {
    HIDDEN_FAILURES=$BATS_TEST_TMPDIR.failures
    eval "original_$(declare -f bats_setup_tracing)"
    bats_setup_tracing() {
        eval "original_$(declare -f teardown)"
        teardown() {
            original_teardown || return
            [[ ! -s $HIDDEN_FAILURES ]] || fail "A subshell failed:" "$(uniq "$HIDDEN_FAILURES")"
        }
        original_bats_setup_tracing
        set -o pipefail
        trap 'bats_error_trap "${PIPESTATUS[*]}"; log_hidden_failure "$_" "$BASH_COMMAND"' ERR
    }
}

if [[ -n ${BATS_TEST_TMPDIR:-} ]]; then
    (set +e && watch_test &) </dev/null &>/dev/null 3>&- 4>&-
    catch_hidden_failures
    cd "$BATS_TEST_TMPDIR" || exit
else
    compile_java tests/workloads && compile_java "$AREA" || exit
fi
