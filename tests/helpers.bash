# Every bats file starts with `load ../helpers`. Each test then runs in an empty folder of its own,
# with the tools on PATH, the variables of environment.bash, and these:
#   JDK, JDK_VERSION, JAVA   the JDK under test, whose bin/ is on PATH too
#   CLASSES                  the area's java/ and java21/, compiled

bats_require_minimum_version 1.5.0

# shellcheck source=tests/environment.bash
source "$(dirname "${BASH_SOURCE[0]}")/environment.bash"

# A file that runs once gets the newest JDK.
JDK=${JDK:-$(tail -n 1 <<<"$JDKS" | cut -d ' ' -f 2-)}
JDK_VERSION=$(jdk_version "$JDK")
AREA=tests/$(basename "$BATS_TEST_DIRNAME")
export JDK JDK_VERSION JAVA=$JDK/bin/java PATH=$JDK/bin:$PATH CLASSES=$BUILD/$AREA/classes

descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

# Ends a test that runs past TEST_TIMEOUT seconds, with all that it started. The timeout in bats
# itself leaves grandchildren running, and makes a bare `wait` hang.
watch_test() {
    local processes
    timeout "${TEST_TIMEOUT:-180}" tail --pid=$$ --sleep-interval=0.2 -f /dev/null && return
    echo "timed out" >>"$BATS_OUT"
    processes=$(descendants $$)
    kill $$
    xargs -r kill -KILL <<<"$processes"
}

if [[ -n ${BATS_TEST_TMPDIR:-} ]]; then
    (set +e && watch_test &) </dev/null &>/dev/null 3>&- 4>&-
    cd "$BATS_TEST_TMPDIR" || exit
else
    compile_java tests/workloads && compile_java "$AREA" || exit
fi

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# A user may lack a test's tools, but CI must not.
lacking() {
    [[ ${CI:-} == true ]] || skip "needs $1"
    fail "CI lacks $1"
}

# require PROGRAM_OR_PATH...
require() {
    local need
    for need; do
        [[ $need == /* && -e $need ]] || command -v "$need" >/dev/null || lacking "$need"
    done
}

# require_jdk VERSION: skips a .jdk.bats test on older JDKs.
require_jdk() {
    [[ -n $(jdk_home "$1") ]] || lacking "JDK $1 or later"
    ((JDK_VERSION >= $1)) || skip "needs JDK $1 or later"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "actual:   $1" "expected: $2"
}

# assert_between ACTUAL LEAST MOST, for integers.
assert_between() {
    if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
        fail "'$1' is not between $2 and $3"
    fi
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in:" "$1"
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "'$2' is in:" "$1"
}

# wait_until COMMAND...: tries it until it succeeds, for up to a minute.
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
        sleep 0.05
    done
}

# csv_cell COLUMN [KEY=VALUE...]: that cell of each matching row of the CSV on stdin.
csv_cell() {
    perl -MText::CSV_XS -e '
        my ($column, @pairs) = @ARGV;
        my %wanted = map { split /=/, $_, 2 } @pairs;
        my $csv = Text::CSV_XS->new({binary => 1, decode_utf8 => 0, auto_diag => 2});
        my %known = map { $_ => 1 } $csv->column_names($csv->getline(*STDIN));
        $known{$_} or die "no column $_\n" for $column, keys %wanted;
        while (my $row = $csv->getline_hr(*STDIN)) {
            print "$row->{$column}\n" unless grep { $row->{$_} ne $wanted{$_} } keys %wanted;
        }' "$@"
}

# report_cell TRACE REPORT COLUMN [KEY=VALUE...]
report_cell() {
    jrastro-stat --report "$2" --format csv "$1" | csv_cell "${@:3}"
}

# summary_value TRACE KEY
summary_value() {
    report_cell "$1" summary value "key=$2"
}
