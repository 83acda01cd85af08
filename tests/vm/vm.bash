# What these tests share. Each trace is the raw directory `raw`.

# traced OPTIONS JAVA_ARGUMENT...
traced() {
    "$JAVA" "-agentpath:$AGENT=out=raw,$1" -cp "$CLASSES:$API_JAR" "${@:2}"
}

# events KIND [FIELD=VALUE...]: "THREAD FIELD=VALUE..." for each event that has all these fields.
events() {
    [[ -f dump.txt ]] || jrastro-dump raw >dump.txt
    WANTED=$(printf '%s\n' "${@:2}") awk -F '\t' -v kind="$1" '
        BEGIN { count = split(ENVIRON["WANTED"], wanted, "\n") }
        $5 == kind {
            for (i = 1; i <= count; i++)
                if (!index($0 "\t", "\t" wanted[i] "\t")) next
            line = $3
            for (i = 6; i <= NF; i++) line = line " " $i
            print line
        }' dump.txt
}

# count_events KIND [FIELD=VALUE...]
count_events() {
    events "$@" | wc -l
}
