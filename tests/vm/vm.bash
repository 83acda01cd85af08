# The events of the raw directory `raw`, which is dumped once.

# events KIND [FIELD=VALUE...]: "THREAD FIELD=VALUE..." for each event that has all these fields.
events() {
    [[ -f dump.txt ]] || jrastro-dump raw >dump.txt
    only_events "$@" <dump.txt | cut -f 3,6- | tr '\t' ' '
}

# count_events KIND [FIELD=VALUE...]
count_events() {
    events "$@" | wc -l
}
