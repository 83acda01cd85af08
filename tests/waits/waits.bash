# shellcheck source=tests/paje/viewers.bash
source "$ROOT/tests/paje/viewers.bash"

# The JVM's options for each kind of thread that it has. Pinned threads need a carrier each.
KINDS=(platform)
((JDK_VERSION < 21)) || KINDS+=(virtual)

# traced DIR[,OPTION...] KIND JAVA_ARGUMENT...
traced() {
    "$JAVA" "-agentpath:$AGENT=out=$1" "-Dkind=$2" -Djdk.virtualThreadScheduler.parallelism=16 \
        -cp "$CLASSES" "${@:3}"
}

# events TRACE THREAD EVENT FIELD: that field of each such event, on one line.
events() {
    jrastro-dump --thread "$2" "$1" | awk -F '\t' -v event="$3" -v key="$4=" '
        $5 == event { for (i = 6; i <= NF; i++) if (index($i, key) == 1) print substr($i, length(key) + 1) }' |
        paste -sd ' '
}

# arrows TRACE: lines of KIND:FROM>TO.
arrows() {
    jrastro-dump "$1" | sed -nE 's/.*\tarrow\tkind=([^\t]*)\t.*\tfrom=([^\t]*)\t.*\tto=([^\t]*)\t.*/\1:\2>\3/p'
}

# holders TRACE WAITER
holders() {
    report_cell "$1" locks holder "waiter=$2" | sort | paste -sd ' '
}

# deadlocks TRACE: each THREAD>HOLDER, on one line.
deadlocks() {
    paste -d '>' <(report_cell "$1" deadlocks thread) <(report_cell "$1" deadlocks holder) |
        LC_ALL=C sort | paste -sd ' '
}

assert_whole() {
    local key
    for key in lost_events inferred_exits repairs; do
        assert_equal "$key $(summary_value "$1" "$key")" "$key 0"
    done
}
