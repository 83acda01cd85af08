# Making a trace, and reading facts out of one. helpers.bash loads this.

# scene DIR <SCRIPT, or scene --random SEED THREADS STEPS DIR: see core/script.h.
scene() {
    "$BUILD/tests/core/scene" "$@"
}

# traced OPTIONS JAVA_ARGUMENT...: into the directory `raw`, unless the options name another.
traced() {
    "$JAVA" "-agentpath:$AGENT=out=raw,$1" -cp "$CLASSES:$API_JAR" "${@:2}"
}

# csv_cell COLUMN[,COLUMN...] [KEY=VALUE...]: those cells of each matching row of the CSV on stdin,
# with spaces between them.
csv_cell() {
    perl -MText::CSV_XS -e '
        my @columns = split /,/, shift;
        my %wanted = map { split /=/, $_, 2 } @ARGV;
        my $csv = Text::CSV_XS->new({binary => 1, decode_utf8 => 0, auto_diag => 2});
        my %known = map { $_ => 1 } $csv->column_names($csv->getline(*STDIN));
        $known{$_} or die "no column $_\n" for @columns, keys %wanted;
        while (my $row = $csv->getline_hr(*STDIN)) {
            print "@$row{@columns}\n" unless grep { $row->{$_} ne $wanted{$_} } keys %wanted;
        }' "$@"
}

# report_cell TRACE REPORT COLUMN[,COLUMN...] [KEY=VALUE...]
report_cell() {
    jrastro-stat --report "$2" --format csv "$1" | csv_cell "${@:3}"
}

# summary_value TRACE KEY
summary_value() {
    report_cell "$1" summary value "key=$2"
}

# method_cell METHOD COLUMN[,COLUMN...], in `raw`.
method_cell() {
    report_cell raw methods "$2" "method=$1"
}

# callers_of METHOD, in `raw`.
callers_of() {
    report_cell raw callers caller "method=$1"
}

# only_events KIND [FIELD=VALUE...]: the lines of the dump on stdin that have all of these.
only_events() {
    WANTED=$(printf '%s\n' "${@:2}") awk -F '\t' -v kind="$1" '
        BEGIN { count = split(ENVIRON["WANTED"], wanted, "\n") }
        $5 == kind {
            for (i = 1; i <= count; i++)
                if (!index($0 "\t", "\t" wanted[i] "\t")) next
            print
        }'
}

# events_in TRACE KIND [FIELD=VALUE...]
events_in() {
    jrastro-dump "$1" | only_events "${@:2}"
}

# arrows_in TRACE: lines of KIND:FROM>TO.
arrows_in() {
    jrastro-dump "$1" | sed -nE 's/.*\tarrow\tkind=([^\t]*)\t.*\tfrom=([^\t]*)\t.*\tto=([^\t]*)\t.*/\1:\2>\3/p'
}

# only_fields_of EXPECTED: the dump on stdin, less the events and fields that EXPECTED never has.
only_fields_of() {
    awk -F '\t' '
        function name(field) { return substr(field, 1, index(field, "=")) }
        NR == FNR { events[$5]; for (i = 6; i <= NF; i++) fields[$5, name($i)]; next }
        $5 in events {
            line = $1
            for (i = 2; i <= NF; i++) if (i <= 5 || ($5, name($i)) in fields) line = line FS $i
            print line
        }' "$1" -
}
