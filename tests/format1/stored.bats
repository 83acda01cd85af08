# Traces of format version 1 read as they always have.
load ../helpers
load outputs

@test "every kind of event reads the same, raw and merged" {
    local form
    for form in d rst; do
        describe_every_event "$BATS_TEST_DIRNAME/every-event.$form" | diff - "$BATS_TEST_DIRNAME/every-event.expected"
    done
}

@test "a real JVM's wrapped ring reads the same, raw and merged" {
    local form
    for form in d rst; do
        describe_recorded "$BATS_TEST_DIRNAME/recorded.$form" | diff - "$BATS_TEST_DIRNAME/recorded.expected"
    done
}

# Each line of the declarations or of the specification as: NUMBER KIND FIELD...
declared() {
    perl -0777 -ne 's/\\\n//g; print join(" ", "$1", "$2", $3 =~ /F\(\w+, (\w+)\)/g), "\n"
        while /X\((\d+), (\w+), \w+, ((?:F\(.*?\)\s*)+)\)/g' "$ROOT/lib/format/events.h"
}

specified() {
    perl -ne 'print join(" ", $1, $2, map { /(\w+)/ } split /,/, $3), "\n"
        if /^\| (\d+) \| `([A-Z_]+)`[^|]*\| ([^|]*)\|/' "$ROOT/docs/format.md"
}

@test "the specification lists every record with its fields" {
    assert_between "$(declared | wc -l)" 55 63
    diff <(declared) <(specified)
}

@test "the stored trace holds every event of version 1" {
    local kinds
    kinds=$(jrastro-dump "$BATS_TEST_DIRNAME/every-event.rst" | cut -f 5 | LC_ALL=C sort -u)
    assert_equal "$(declared | awk '$1 >= 19 && $1 <= 55 { print tolower($2) }' | grep -vxF "$kinds")" ""
}
