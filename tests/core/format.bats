# The format's rules for growing, its leaf calls and its stored lengths. See docs/format.md.
load ../helpers

forge() {
    "$BATS_TEST_DIRNAME/forge" "$1"
}

# append FILE EXPRESSION: adds the bytes of a Perl expression to a raw file that has one block.
append() {
    perl -0777 -i -pe 's/\0+\z//; $_ .= "\0" . ('"$2"'); $_ .= "\0" x (8 + -(8 + length) % 4096);
        substr($_, 24, 8) = pack "Q<", length' "$1"
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# says_skipped TRACE RECORDS FIELDS VALUES: each count is 2 or more.
says_skipped() {
    run -0 jrastro-stat --report summary --format csv "$1"
    assert_contains "$output" "unknown_records,$2"$'\n'"unknown_fields,$3"$'\n'"unknown_values,$4"
    run -0 jrastro2paje -o out.paje "$1"
    assert_contains "$output" "warning: skipped $2 records, $3 fields and $4 values"
    run -0 jrastro-check "$1"
    assert_contains "$output" "ok: trace"
    assert_contains "$output" "skipped as unknown: $2 records, $3 fields, $4 values"
}

# Each line of the table or of the specification as: NUMBER KIND CLASS FIELD...
declared() {
    perl -0777 -ne 's/\\\n//g; print join(" ", "$1", "$2", "$4", "$3" =~ /F\(\w+, (\w+)\)/g), "\n"
        while /X\((\d\w*), (\w+), \w+, (.*?),\s+(\w+)\(\w*\)\)/g' "$ROOT/lib/format/events.h" | sort
}

specified() {
    perl -ne '$class = {Definitions => "DEFINITION", Records => "STREAM_ONLY", Events => "EVENT", Resolved => "RESOLVED"}->{$1} if /^### (\w+)/;
        print join(" ", $1, $2, $class, map { /(\w+)/ } split /,/, $3), "\n"
        if /^\| (\d\w*) \| `([A-Z_]+)`[^|]*\| ([^|]*)\|/' "$ROOT/docs/format.md" | sort
}

@test "the specification lists every record with its class and fields" {
    assert_contains "$(declared)" "0x40 UNKNOWN DEFINITION records fields values"
    diff <(declared) <(specified)
}

@test "a raw trace from a later release reads, and says what was skipped" {
    scene later.d <<'END'
0 t enter A::a
10 t class_phase class_name=A phase=99
20 t dumped_thread thread=t state=99
30 t exit how=9
30 - lock id=1 kind=99
40 t heap used_bytes=5
40 t enter A::b
100 exit
END
    # Kinds 1001 and 1000, each 10 ticks on; the end of a span of kind 1000; a HEAP with two more
    # fields; and a return.
    append later.d/*/stream-1.raw '"\xfc\5\x0a\2\xe9\7\7" . "\xfc\5\x0a\2\xe8\7\7" . "\x48\5\0\2\xe8\7\7" .
        "\x8c\5\0\3\6\7\7" . "\x29"'
    says_skipped later.d 3 2 4
    jrastro-dump later.d >raw.txt
    assert_contains "$(<raw.txt)" "phase=unknown"
    assert_contains "$(<raw.txt)" "used_bytes=6"
    assert_contains "$(<raw.txt)" $'method=A.a\tdescriptor=()V\tdepth=1\tduration_ns=30\thow=open'
    assert_contains "$(<raw.txt)" $'method=A.b\tdescriptor=()V\tdepth=1\tduration_ns=30\thow=return'
    run -1 grep dumped_thread raw.txt

    # Merging leaves those out, so the merged file has to keep the counts.
    jrastro-merge -o later.rst later.d
    jrastro-merge -o again.rst later.rst
    says_skipped again.rst 3 2 4
    jrastro-dump again.rst | diff - raw.txt
}

@test "a merged trace from a later release reads, and says what was skipped" {
    forge 'header(2), section(1, record(JVM, [1]) . record(JVM_SPAN, [1, 0, 1, 0, 0, 1]) .
            record(THREAD, [1, 0, 2, 1]) . record(900, [1], "text") . record(NAME, [1, 7], "A")),
        section(1, ""), section(99, "x"),
        section(2, events(record(1001, [1]), record(1000, []), record(HEAP, [5, 7, 7]),
            record(CLASS_PHASE, [1, 99]), record(ARROW, [99, 0, 1, 1])) . counted("a sixth column")),
        section(99, "x")' >later.rst
    says_skipped later.rst 5 4 2
    run -0 jrastro-dump later.rst
    assert_contains "$output" "used_bytes=5"
    assert_contains "$output" $'class_name=A\tphase=unknown'
    jrastro-merge -o again.rst later.rst
    says_skipped again.rst 5 4 2

    scene other.d <<<"0 t enter A::a"
    jrastro-merge -o joined.rst later.rst other.d
    says_skipped joined.rst 5 4 2
}

@test "an unknown ending is not taken for a clean exit" {
    scene run.d <<<"0 t enter A::a"
    overwrite run.d/*/status.raw 28 '\x63'
    jrastro-merge -o run.rst run.d
    run -0 jrastro-stat --report jvms --format csv run.rst
    assert_contains "$output" ",unknown,no,"
    assert_contains "$output" "0 records, 0 fields and 1 value"
}

@test "an unknown feature is refused" {
    forge 'header(2, 1 << 30)' >later.rst
    run -1 jrastro-stat later.rst
    assert_contains "$output" "later.rst: too new: it needs feature 30"
    scene later.d <<<"0 t enter A::a"
    overwrite later.d/*/status.raw 59 '\x40'
    run -1 jrastro-stat later.d
    assert_contains "$output" "status.raw: too new: it needs feature 30"
}

@test "a leaf reads as an entry and its return" {
    scene leaves.d <<<$'0 t enter A::a\n0 t enter A::b\n9000000 exit'
    scene pairs.d <<'END'
0 t enter A::a
0 t enter A::b
511 t enter A::a
511 t return
70511 t enter A::b
70511 t return
70512 t return
9000000 exit
END
    append leaves.d/*/stream-1.raw 'pack("V", 0xf4 | 511 << 8 | 1 << 17) .
        substr(pack("Q<", 0xf8 | 70000 << 8 | 2 << 32), 0, 7) . "\5"'
    jrastro-dump pairs.d >pairs.txt
    jrastro-dump leaves.d | diff - pairs.txt
    jrastro-merge leaves.d | jrastro-dump - | diff - pairs.txt
}

@test "no leaf is lost between slices, even where all are at one instant" {
    scene leaves.d <<<$'0 t enter A::a\n9000000 exit'
    append leaves.d/*/stream-1.raw 'pack("V", 0xf4 | 1 << 17) x 200000 . pack("V", 0xf4 | 1 << 8 | 1 << 17) x 200000'
    assert_equal "$(summary_value leaves.d calls) $(summary_value leaves.d repairs)" "400001 0"
}
