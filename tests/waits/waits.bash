# Plays scenes on each kind of thread that the JDK has, and reads their waits.

load ../paje/viewers

KINDS=(platform)
((JDK_VERSION < 21)) || KINDS+=(virtual)

# Pinned threads need a carrier each.
CARRIERS=-Djdk.virtualThreadScheduler.parallelism=16

# play DIR[,OPTION...] KIND JAVA_ARGUMENT...
play() {
    traced "out=$1" "-Dkind=$2" "$CARRIERS" "${@:3}"
}

# field_of TRACE THREAD EVENT FIELD: that field of each such event, on one line.
field_of() {
    jrastro-dump --thread "$2" "$1" | only_events "$3" | tr '\t' '\n' | sed -n "s/^$4=//p" |
        paste -sd ' '
}

# holders TRACE WAITER. On a busy machine, a woken waiter also has a share with no holder.
holders() {
    report_cell "$1" locks holder "waiter=$2" | sed '/^$/d' | sort | paste -sd ' '
}

# deadlocks TRACE: each THREAD>HOLDER, on one line.
deadlocks() {
    report_cell "$1" deadlocks thread,holder | tr ' ' '>' | LC_ALL=C sort | paste -sd ' '
}

assert_whole() {
    local key
    for key in lost_events inferred_exits repairs; do
        assert_equal "$key $(summary_value "$1" "$key")" "$key 0"
    done
}
