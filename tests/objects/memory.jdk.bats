# The report `memory`, against the JVM's own count of each method's bytes. See docs/memory.md.
# bats file_tags=timing
load ../helpers
load ../stacks/sites

setup() {
    require_jdk 11
}

site() {
    echo "Garbage.$1:$(line_of "site: $1" "$BATS_TEST_DIRNAME/java/Garbage.java")"
}

# assert_bytes METHOD CLASS COLUMN PERCENT
assert_bytes() {
    local truth
    truth=$(sed -n "s/^$1 //p" truth)
    assert_between "$(report_cell raw memory "$3" "class=$2" "site=$(site "$1")")" \
        $((truth * (100 - $4) / 100)) $((truth * (100 + $4) / 100))
}

@test "the line that makes the most garbage comes first, and has its stack in a flame graph" {
    traced light,events=+alloc -Xmx200m -Xmn4m Garbage churn >truth
    assert_equal "$(rows_of raw memory site,live_bytes --top 1)" "$(site decode) 0"
    assert_bytes decode 'byte[]' bytes 10
    assert_bytes label 'byte[]' bytes 35
    run -0 jrastro-export --format folded --alloc raw
    assert_contains "$output" "Garbage.main;Garbage.churn;Garbage.bytesOf;Garbage.decode $(
        report_cell raw memory bytes 'class=byte[]' "site=$(site decode)")"
}

@test "the line that leaks comes first, with what it held when the heap ran out" {
    traced events=alloc -Xmx64m Garbage leak >truth
    assert_equal "$(rows_of raw memory site --top 1)" "$(site remember)"
    assert_bytes remember 'long[]' bytes 10
    assert_bytes remember 'long[]' live_bytes 20
    assert_bytes scratch 'long[]' bytes 10
    assert_between "$(report_cell raw memory live_bytes "site=$(site scratch)")" 0 1000000
    assert_equal "$(rows_of raw memory site --top 1 --sort bytes)" "$(site scratch)"
}

@test "a ring still names the line whose objects it has long forgotten, under ZGC too" {
    only_on_ends
    traced events=alloc,ring=16K -Xmx128m -XX:+UseZGC Garbage leak >truth
    assert_bytes remember 'long[]' live_bytes 20
}

@test "threads that each allocate little add up" {
    traced events=alloc Garbage threads >truth
    assert_bytes label 'byte[]' bytes 15
}
