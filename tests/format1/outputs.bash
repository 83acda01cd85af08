# What is compared of each stored trace.

describe_every_event() {
    local report
    jrastro-dump "$1"
    for report in methods threads locks deadlocks skipped; do
        jrastro-stat --report "$report" --format csv "$1"
    done
}

describe_recorded() {
    jrastro-dump "$1" | cut -f 5 | LC_ALL=C sort | uniq -c
    jrastro-stat --report methods --format csv "$1"
    jrastro-stat --report callers --format csv "$1"
    jrastro-stat --report summary --format csv "$1" | grep -E '^(calls|duration_ns|lost_events|complete),'
}
