# What is compared of each stored trace.

# released_report NAME TRACE: the columns that release 1.0 had. Later ones follow them.
released_report() {
    local -A columns=([methods]=12 [locks]=13)
    jrastro-stat --report "$1" --format csv "$2" | cut -d , -f "1-${columns[$1]:-}"
}

describe_every_event() {
    local report
    jrastro-dump "$1"
    for report in methods threads locks deadlocks skipped; do
        released_report "$report" "$1"
    done
}

describe_recorded() {
    jrastro-dump "$1" | cut -f 5 | LC_ALL=C sort | uniq -c
    released_report methods "$1"
    jrastro-stat --report callers --format csv "$1"
    jrastro-stat --report summary --format csv "$1" | grep -E '^(calls|duration_ns|lost_events|complete),'
}
