load ../helpers
load cluster

sum() {
    awk '{ total += $1 } END { print total + 0 }'
}

# The rows of expected.tsv. Only event 84 has no thread here.
counts() {
    local calls thrown
    calls=$(summary_value "$1" calls)
    thrown=$(report_cell "$1" methods thrown | sum)
    printf 'count\t%s\t%s\n' \
        jvms "$(summary_value "$1" jvms)" \
        threads "$(summary_value "$1" threads)" \
        thread_ends "$(events_in "$1" thread_end | grep -vc 'open=yes')" \
        calls "$calls" \
        returns "$((calls - thrown - $(report_cell "$1" stacks method | grep -c .)))" \
        monitor_enters "$(events_in "$1" block | wc -l)" \
        monitor_entereds "$(events_in "$1" acquire | wc -l)" \
        waits "$(events_in "$1" wait | wc -l)" \
        waiteds "$(events_in "$1" wake | wc -l)" \
        exceptions "$(report_cell "$1" exceptions count | sum)" \
        exception_pops "$thrown" \
        gcs "$(report_cell "$1" gc jvm | wc -l)" \
        allocations "$(report_cell "$1" alloc objects | sum)" \
        allocations_84 "$(events_in "$1" alloc | grep -cF '(JVM)')" \
        allocations_992 "$(events_in "$1" alloc | grep -vcF '(JVM)')" \
        allocated_bytes "$(report_cell "$1" alloc bytes | sum)" \
        frees "$(report_cell "$1" alloc freed_objects | sum)"
    method_counts "$1" | sed 's/^/method /' | tr ' ' '\t'
}

# write_2006 FILE [big] <LINES of MICROSECONDS EVENT TYPES VALUE...; TYPES has up to four of 1, 4 and 7.
write_2006() {
    perl -e '
        my $order = $ARGV[0] ? ">" : "<";
        while (<STDIN>) {
            my ($time, $event, $types, @values) = split;
            print pack "(L3)$order", $event << 18 | 3 << 16 | hex(substr "${types}000", 0, 4), 1e9, $time;
            print pack({1 => "Z* x!4", 4 => "Q$order", 7 => "L$order"}->{$_}, shift @values)
                for $types =~ /[1-9]/g;
        }' "${2:-}" >"$1"
}

@test "every case gives its true counts, before and after merging" {
    for case in "$OLD"/*/; do
        jrastro-merge -o merged.rst "$case"
        for input in "$case" merged.rst; do
            diff <(sed 1d "$case/expected.tsv") <(counts "$input")
        done
    done
}

@test "every case loads in PajeNG and ViTE in all three views" {
    require pj_dump vite
    for case in "$OLD"/*/; do
        for view in threads objects classes; do
            jrastro2paje --view "$view" -o out.paje "$case"/*.rst
            viewers_accept out.paje
            assert_equal "$(pj_dump out.paje | grep -c '^State, [^,]*, Method,')" \
                "$(summary_value "$case" calls)"
        done
    done
}

@test "objects and arrays have their classes" {
    assert_equal "$(report_cell "$OLD/memory" alloc class | LC_ALL=C sort | xargs)" \
        "Memory\$Cell Memory\$Cell[] primitive[] primitive[][]"
    assert_contains "$(jrastro2paje --view objects "$OLD/memory")" "Memory\$Cell"
    assert_equal "$(report_cell "$OLD/monitors" locks lock | sort -u)" "Monitors\$Gate@5"
}

@test "one thread's file is read with the names beside it, and a copy counts once" {
    assert_equal "$(report_cell "$OLD/calls/rastro-303997-303997.rst" methods calls method=Calls.fib)" 67
    cp -r "$OLD/calls" copy
    jrastro-merge -o merged.rst copy
    diff <(reports copy) <(reports merged.rst "$OLD/calls" copy copy/*.rst)
}

@test "a killed JVM's empty names file leaves its methods numbered" {
    cp -r "$OLD/calls" killed
    : >killed/rastro-303997-1234.rst
    assert_equal "$(report_cell killed methods calls method=jvm-303997.method-2)" 67
    assert_equal "$(summary_value killed complete)" no
    # The empty file, eight methods, and a thread with no STOP.
    assert_equal "$(summary_value killed repairs)" 10
}

@test "quirks are repaired and counted, in either byte order" {
    for order in '' big; do
        write_2006 rastro-7-7.rst "$order" <<'END'
1 16383 441 7 7 old
2 554 71 1 p/A
2 555 7771 0 1 8 run
3 997 7 0
4 996 0
5 66 0
6 995 7 0
9 994 7 0
8 990 7 0
10 4000 7 1
END
        assert_equal "$(report_cell rastro-7-7.rst methods thrown method=p.A.run)" 1
        assert_equal "$(report_cell rastro-7-7.rst locks wait_ns lock=untagged@1 holder=)" 3000
        # No thread start, a stray pop, tag 0, a step back, a stray wake-up, and no STOP.
        assert_equal "$(summary_value rastro-7-7.rst repairs)" 6
    done
}

@test "damage is named by file and offset, and the rest is read" {
    cp -r "$OLD/calls" bad
    truncate -s 1001 bad/rastro-303997-303997.rst
    run -1 --separate-stderr jrastro-stat --report summary --format csv bad
    assert_contains "${stderr:?}" "rastro-303997-303997.rst: cut short at offset 1001"
    assert_between "$(csv_cell value key=calls <<<"$output")" 20 102
    write_2006 rastro-7-7.rst <<<$'1 16383 441 7 7 old\n2 997 4 0'
    run -1 jrastro-dump rastro-7-7.rst
    assert_contains "$output" "rastro-7-7.rst: damaged at offset 32"
}

@test "a file of the later libRastro is refused by name" {
    perl -e 'print pack "(L Q5)< Z8", 0xffff4410, 1e9, 1e9, 5, 0, 1, "node"' >rastro-0-1.rst
    run -1 jrastro-stat rastro-0-1.rst
    assert_contains "$output" "rastro-0-1.rst: written by the later libRastro"
}

@test "--sync brings a host that is 5 s ahead and drifting within 10 microseconds" {
    local sync=$OLD/twojvm/timesync.txt
    jrastro-merge -o plain.rst "$OLD/twojvm"
    jrastro-merge --sync "$sync" -o synced.rst "$OLD/twojvm"
    awk '$4 == 999 { if (!first) first = $1; print $1 - first }' "$OLD/twojvm/events.tsv" >truth
    for input in "$OLD/twojvm" plain.rst synced.rst; do
        jrastro-dump --sync "$sync" "$input" | only_events thread_start |
            awk '{ if (NR == 1) first = $1; printf "%.0f\n", ($1 - first) * 1e6 }' >found
        assert_equal "$(wc -l <found)" 6
        assert_equal "$(paste truth found | awk '($1 - $2) ^ 2 >= 100')" ""
    done
}

@test "a sync file reads the same however it was saved, and a bad line is named" {
    as_users_save "$OLD/twojvm/timesync.txt"
    tr '[:lower:]' '[:upper:]' <"$OLD/twojvm/timesync.txt" >variant-case.txt
    for variant in variant-*.txt; do
        cmp <(jrastro-dump --sync "$variant" "$OLD/twojvm") \
            <(jrastro-dump --sync "$OLD/twojvm/timesync.txt" "$OLD/twojvm")
    done
    for line in 'a 1 b' 'a 1.5 b 2' 'b 1 c 2' 'a 9 b 1'; do
        printf 'a 1 b 1\n\n%s\n' "$line" >bad.txt
        run -1 jrastro-dump --sync bad.txt "$OLD/twojvm"
        assert_contains "$output" "bad.txt:3: "
    done
    echo 'node-a 1 node-c 1' >other.txt
    run -0 jrastro-stat --sync other.txt "$OLD/twojvm"
    assert_contains "$output" "no line for the host 'node-b'"
}
