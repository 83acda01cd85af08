# Reading the tasks out of a trace.
# shellcheck disable=SC2034 # the tests read it

OUTCOMES=count,rejected,cancelled,not_started

report_tasks() {
    jrastro-stat --report tasks --format csv "$1" >tasks.csv 2>warnings
}

# sums COLUMN[,COLUMN...] [KEY=VALUE...]: over the matching rows of tasks.csv.
sums() {
    csv_cell "$@" <tasks.csv |
        awk '{ for (i = 1; i <= NF; i++) sum[i] += $i; n = NF }
             END { for (i = 1; i <= n; i++) printf "%.0f%s", sum[i], i < n ? " " : "\n" }'
}

# line_of CLASS TEXT
line_of() {
    sed -n "/$2/=" "$BATS_TEST_DIRNAME"/*/"$1.java"
}

# field_of FIELD: its value in each line of the dump on stdin.
field_of() {
    sed -nE "s/.*\\t$1=([^\\t]*).*/\\1/p"
}

# task_field TRACE FIELD TASK: its value in each run of that task.
task_field() {
    events_in "$1" task "task=$3" | field_of "$2"
}
