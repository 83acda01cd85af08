# Several JVMs, and the traces of 2006.

load ../paje/viewers

export OLD=$ROOT/tests/cluster/2006

# method_counts TRACE: as the method rows of expected.tsv, with spaces.
method_counts() {
    report_cell "$1" methods method,calls | LC_ALL=C sort
}

# reports INPUT...
reports() {
    local report
    for report in summary methods callers threads locks stacks deadlocks gc exceptions probes; do
        jrastro-stat --report "$report" --format csv "$@"
    done 2>/dev/null
}

# message_times INPUT...: how long each Message arrow takes in the Pajé output, in nanoseconds.
message_times() {
    jrastro2paje -o messages.paje "$@"
    pj_dump -l 9 messages.paje | awk -F ', ' '$1 == "Link" && $3 == "Message" { printf "%.0f\n", $6 * 1e9 }'
}

# as_users_save FILE: writes variant-*.txt, which must all read as FILE does.
as_users_save() {
    sed 's/$/\r/' "$1" >variant-crlf.txt
    { printf '\xef\xbb\xbf' && cat "$1"; } >variant-mark.txt
    sed 's/^/\n\t/; s/ /\t /g; s/$/ \n/' "$1" >variant-blanks.txt
    printf %s "$(<"$1")" >variant-unended.txt
}
