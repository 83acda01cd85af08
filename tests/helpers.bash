# Every bats file starts with `load ../helpers`. Each test then runs in an empty folder of its own,
# with the tools on PATH, the variables of environment.bash, and these:
#   JDK, JDK_VERSION, JAVA   the JDK under test, whose bin/ is on PATH too
#   CLASSES                  the area's java/ and java21/, compiled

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

if [[ -n ${BATS_TEST_TMPDIR:-} ]]; then
    (set +e && watch_test &) </dev/null &>/dev/null 3>&- 4>&-
    cd "$BATS_TEST_TMPDIR" || exit
else
    compile_java tests/workloads && compile_java "$AREA" || exit
fi
