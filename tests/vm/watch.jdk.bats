load ../helpers
load vm

values_of() {
    events field "field=Watched.$1" write=yes | sed 's/.*text=//' | paste -sd '|'
}

@test "reads and writes have their thread, method and value" {
    run -0 traced "$(printf 'watch=Watched.%s,' total flag ratio share thing)quiet" -Xcheck:jni Watched
    assert_equal "$output" -7
    assert_equal "$(events field field=Watched.total)" "\
main field=Watched.total write=no method=Watched.add
main field=Watched.total write=yes method=Watched.add text=5
other field=Watched.total write=no method=Watched.add
other field=Watched.total write=yes method=Watched.add text=-7
main field=Watched.total write=no method=Watched.main"
    assert_equal "$(values_of flag) $(values_of ratio) $(values_of share)" 'true 0.1 0.3'
    assert_equal "$(values_of thing)" '"a text"|Watched|null'
    assert_equal "$(count_events field)" 11
    assert_equal "$(report_cell raw fields writes field=Watched.thing)" 3
}

@test "a field that is never found is named, and one that the agent reads does no harm" {
    run -0 traced watch=Watched.missing,watch=java/lang/Thread.tid Watched
    assert_contains "$output" "'Watched.missing' matched nothing"
    refute_contains "$output" Thread.tid
    assert_contains "$(jrastro-stat raw 2>&1)" Watched.missing
}

@test "a debugger starts and goes first, in either order" {
    local watcher=-agentpath:$AGENT=out=raw,watch=Watched.total
    run -0 "$JAVA" "$DEBUGGER" "$watcher" -cp "$CLASSES" Watched
    assert_contains "$output" 'Listening for transport'
    assert_contains "$output" 'beside a debugger'
    rm -r raw
    run -0 "$JAVA" "$watcher" "$DEBUGGER" -cp "$CLASSES" Watched
    assert_contains "$output" 'Listening for transport'
    assert_contains "$(summary_value raw unavailable)" 'beside a debugger'
    assert_equal "$(report_cell raw methods calls method=Watched.add)" 2
}

@test "a gate on a field that nobody touched passes only if it was watched" {
    traced out=watched,watch=Watched.total Watched
    traced out=plain Watched
    jrastro-stat --report fields --to 0 --fail-if 'writes>0' watched
    run -1 jrastro-stat --report fields --to 0 --fail-if 'writes>0' plain
}
