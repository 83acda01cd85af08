# bats file_tags=timing
load ../helpers

raw_bytes() {
    cat raw/*/* | wc -c
}

# The bytes in the blocks of the largest stream.
largest_stream() {
    perl -0777 -ne 'for ($at = 0; $at < length; $at += $size) {
            ($magic, $size, $stream) = unpack "a8 x16 Q x40 Q", substr $_, $at, 80;
            $magic eq "\x89JRBLCK\n" ? ($bytes{$stream} += $size) : ($size = 4096);
        }
        print((sort { $b <=> $a } values %bytes)[0])' raw/*/streams.raw
}

# Each call is two events, an entry and an exit.
events_kept_or_lost() {
    echo $((2 * $(summary_value raw calls) + $(summary_value raw lost_events)))
}

@test "min-duration keeps the calls that last, and counts every other" {
    traced min-duration=250us Steps 200 300 >/dev/null
    assert_equal "$(method_cell Steps.lasting calls)" 200
    assert_equal "$(method_cell Steps.descend calls)" 300
    assert_equal "$(callers_of Steps.lasting)" Steps.run
    assert_equal $(($(summary_value raw calls) + $(summary_value raw dropped_calls))) 200502
    assert_between "$(report_cell raw methods min_ns | sort -n | head -n 1)" 250000 1000000000
    assert_equal "$(summary_value raw complete)" yes
    # The calls would take 800,000 bytes.
    assert_between "$(raw_bytes)" 1 200000
}

@test "a ring keeps its size and its stacks, and counts what it wrote over" {
    traced ring=64K,events=methods Steps 200 20 >/dev/null
    assert_equal "$(largest_stream)" 65536
    assert_equal "$(callers_of Steps.lasting)" Steps.run
    assert_equal "$(method_cell Steps.descend calls)" 20
    assert_between "$(method_cell Steps.leaf calls)" 2000 10000
    assert_equal "$(summary_value raw complete)" no
    # A call that straddles the start adds one, and so does a thread's start.
    assert_between "$(events_kept_or_lost)" 400444 400490
}

@test "a ring holds a stack that is larger than its blocks" {
    traced ring=16K,events=methods Steps 100 3000 >/dev/null
    assert_equal "$(method_cell Steps.descend calls)" 3000
    assert_equal "$(method_cell Steps.main calls)" 1
    assert_between "$(largest_stream)" 16384 100000
}

@test "rings share max-size, and go on recording" {
    traced ring=1M,max-size=512K,events=methods Crowd
    assert_between "$(raw_bytes)" 300000 524288
    assert_equal "$(callers_of Crowd.leaf)" Crowd.work
    run -0 --separate-stderr jrastro-dump raw
    refute_contains "${stderr:?}" max-size
    assert_between "$(events_kept_or_lost)" 3200034 3200100
}

@test "a ring keeps the stacks of virtual threads" {
    require_jdk 21
    traced ring=32K Hopping
    assert_equal "$(callers_of Hopping.leaf)" Hopping.inner
    assert_equal "$(callers_of Hopping.inner)" Hopping.outer
}

@test "throttling silences tiny hot methods, says which, and leaves the rest exact" {
    untraced=$("$JAVA" -Xcheck:jni -cp "$CLASSES" Hot)
    assert_equal "$(traced throttle -Xcheck:jni Hot)" "$untraced"
    # shellcheck disable=SC2016 # a nested class
    assert_equal "$(report_cell raw skipped method | sort | xargs)" \
        'Hot$Tiny.inner Hot$Tiny.outer Hot.beside'
    assert_equal "$(jrastro-dump raw | grep -c 'throttle.*Hot')" 3
    assert_between "$(summary_value raw calls)" 6000 500000
    assert_equal "$(method_cell Hot.slow calls)" 20
    assert_equal "$(callers_of Hot.slow)" Hot.main
    assert_equal "$(summary_value raw inferred_exits)" 0
    assert_equal "$(summary_value raw repairs)" 0
    assert_equal "$(report_cell raw exceptions count "method=Hot\$Tiny.inner")" 1
    refute_contains "$(report_cell raw threads thread)" JRastro
}

@test "throttling retransforms no class" {
    require_jdk 11
    traced throttle -Xlog:redefine+class+load:file=redefined.log Hot
    assert_equal "$(summary_value raw throttled_methods)" 3
    refute_contains "$(<redefined.log)" name=Hot
}

@test "count keeps exact counts on every thread, in each way of calling a probe" {
    local way
    for way in '' jni; do
        rm -rf raw
        JRASTRO_PROBE_CALL=$way traced count Tally 6 300000 >/dev/null
        assert_equal "$(method_cell Tally.outer calls,partial)" '1800000 timing'
        assert_equal "$(method_cell Tally.leaf calls,partial)" '3600000 timing'
        assert_equal "$(method_cell Tally.work calls,partial)" '6 no'
        assert_between "$(summary_value raw counted_calls)" 4000000 5400000
    done
    jrastro-merge -o run.rst raw
    assert_equal "$(report_cell run.rst methods calls method=Tally.leaf)" 3600000
}

@test "counts are left out of a window or a thread, with a word, and a lost file is damage" {
    traced count Tally 1 300000 >/dev/null
    run -0 --separate-stderr jrastro-stat -r methods -f csv --thread 'Thread-*' raw
    assert_contains "$stderr" 'belong to the whole run'
    assert_equal "$(csv_cell partial method=Tally.leaf <<<"$output")" yes
    jrastro-merge --from 1ms -o cut.rst raw
    assert_equal "$(report_cell cut.rst methods partial method=Tally.leaf)" yes
    rm raw/*/counts.raw
    run -1 jrastro-check raw
    assert_contains "$output" counts.raw
}

@test "counts survive kill -9, and follow virtual threads" {
    local kind=platform
    ((JDK_VERSION < 21)) || kind=virtual
    "$JAVA" "-agentpath:$AGENT=out=raw,count" -cp "$CLASSES" Tally 50 20000 $kind >out &
    wait_until grep -q finished out
    kill -KILL $!
    wait $! || true
    assert_equal "$(method_cell Tally.leaf calls,partial)" '2000000 timing'
}
