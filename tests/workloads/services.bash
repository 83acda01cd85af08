# Starts and stops the JVMs of a workload, for the scripts named `run`. A JVM ends when its input
# closes, as it also does if the script is killed. Each prints its answers as lines of KEY VALUE.

# Only the JVMs that a script gives these options are traced.
# shellcheck disable=SC2034 # the scripts read it
traced=${JAVA_TOOL_OPTIONS:-}
# shellcheck source=tests/environment.bash
source "$(dirname "${BASH_SOURCE[0]}")/../environment.bash"

work=$(mktemp -d)
declare -A input output

# debian_jars NAME...: a class path that ends with a colon.
debian_jars() {
    printf '/usr/share/java/%s.jar:' "$@"
}

netty_jars() {
    debian_jars netty-{common,buffer,transport,codec,codec-http,handler,resolver} \
        netty-transport-native-{epoll,unix-common} jctools-core
}

jetty_jars() {
    debian_jars jetty9-{server,servlet,util,util-ajax,http,io,security} servlet-api
}

# With $EPOLL, the JVMs that start from now on get Netty 4.2 and its native library.
choose_transport() {
    [[ -n ${EPOLL:-} ]] || return 0
    class_path=$(printf '%s:' "$NETTY_JARS"/netty-*.jar)$class_path
    JAVA_FLAGS="${JAVA_FLAGS:-} -Depoll=true"
}

# prepare LEVEL FOLDER JARS: compiles tests/workloads/FOLDER, adds it to the class path, and makes
# sure that $JDK is at least of that level.
prepare() {
    local classes=$BUILD/tests/${2##*/}/classes
    [[ -n ${JDK:-} ]] && (($(jdk_version "$JDK") >= $1)) || JDK=$(jdk_home "$1")
    class_path=${class_path:+$class_path:}$classes${3:+:$3}
    mkdir -p "$classes"
    # shellcheck disable=SC2094 # the folder is opened only to lock it
    {
        flock 9 && compile_sources "$1" "$ROOT/tests/workloads/$2" "$classes" "$class_path"
    } 9<"$classes"
}

# No JVM may inherit another's input.
close_inputs() {
    local descriptor
    for descriptor in "${input[@]}"; do
        exec {descriptor}>&-
    done
    input=()
}

# A script that starts anything but JVMs redefines this, to stop it.
stop_others() {
    :
}

finish() {
    local status=$?
    close_inputs
    wait
    stop_others || true
    ((status == 0)) || tail -n 20 "$work"/*.log >&2
    rm -rf "$work"
}
trap finish EXIT

# start CLASS JAVA_TOOL_OPTIONS ARGUMENT...: runs shop.CLASS, with the flags in $JAVA_FLAGS.
start() {
    local class=$1 to from flags
    read -ra flags <<<"${JAVA_FLAGS:-}"
    mkfifo "$work/$class".{in,out}
    (
        close_inputs
        cd "$work" || exit
        [[ -z $2 ]] || export JAVA_TOOL_OPTIONS=$2
        exec "$JDK/bin/java" "${flags[@]}" -cp "$class_path" "shop.$class" "${@:3}"
    ) <"$work/$class.in" >"$work/$class.out" 2>"$work/$class.log" &
    exec {to}>"$work/$class.in" {from}<"$work/$class.out"
    input[$class]=$to output[$class]=$from
}

# answer CLASS KEY: the rest of its next line that starts with KEY. Other lines go to stderr.
answer() {
    local key rest
    while read -r -u "${output[$1]}" key rest; do
        [[ $key != "$2" ]] || { echo "$rest" && return; }
        echo "$key $rest" >&2
    done
    echo "$0: shop.$1 ended early" >&2
    return 1
}

# stop CLASS: adds its CPU time to cpu_ms.
stop() {
    local descriptor=${input[$1]}
    exec {descriptor}>&-
    unset "input[$1]"
    cpu_ms=$((${cpu_ms:-0} + $(answer "$1" cpu_ms)))
}

# send_load CLIENT PORT SECONDS PLAN...: prints the client's CSV. See servers/common/Load.java.
# $LOAD replaces the plan.
send_load() {
    local plan=("${@:4}")
    [[ -z ${LOAD:-} ]] || read -ra plan <<<"$LOAD"
    "$JDK/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$class_path" "shop.$1" "$2" "$3" \
        "${plan[@]}"
}
