# shellcheck disable=SC2016 # the dollars are in Java's class names
load ../helpers
load vm

outcome_of() {
    report_cell raw classes outcome "class=Initialisers\$$1" "thread=${2:-main}"
}

phases_of() {
    events class_phase "class_name=Initialisers\$$1" | sed 's/.*phase=//' | xargs
}

# has_unloaded COUNT EVENT FIELD=VALUE...: while the JVM runs.
has_unloaded() {
    (($(events_in raw "${@:2}" 2>/dev/null | wc -l) >= $1))
}

@test "classes are loaded, prepared, initialised and unloaded" {
    run -0 traced events=classes,quiet -Xcheck:jni Initialisers \
        < <(wait_until has_unloaded 1 class_phase phase=unloaded 'class_name=Initialisers$Passing')
    assert_equal "$output" "$("$JAVA" -cp "$CLASSES" Initialisers)"
    assert_equal "$(outcome_of Fine) $(outcome_of Bare) $(outcome_of Broken)" 'ok none error'
    assert_equal "$(outcome_of BadParent) $(outcome_of Slow first)" 'error ok'
    assert_between "$(report_cell raw classes init_ns 'class=Initialisers$Slow' thread=first)" \
        300000000 60000000000
    assert_between "$(report_cell raw classes load_ns 'class=Initialisers$Fine')" 1 60000000000
    assert_equal "$(count_events class_load class_name=java.lang.NumberFormatException loader=boot)" 1
    assert_equal "$(count_events class_load 'class_name=Initialisers$Passing' \
        loader=java.net.URLClassLoader)" 1
    assert_equal "$(phases_of Passing)" unloaded
    assert_equal "$(count_events class_phase 'class_name=Initialisers$Fine' phase=prepared)" 1
    assert_equal "$(events class_load | cut -d ' ' -f 2 | grep '^class_name=java' | sort | uniq -d |
        grep -v Lambda)" ''
    ((JDK_VERSION >= 21)) || assert_contains "$(summary_value raw unavailable)" phases
}

@test "each phase of initialisation shows, and a wait names the initialising thread" {
    require_jdk 21
    traced events=classes+locks Initialisers
    assert_equal "$(phases_of Selfish)" 'prepared required recursive'
    assert_equal "$(phases_of Broken)" 'prepared required erroneous'
    assert_equal "$(phases_of Orphan)" 'prepared required superclass-failed'
    assert_equal "$(phases_of Slow)" 'prepared required waiting'
    assert_equal "$(report_cell raw locks holder kind=class-init waiter=main | grep .)" first
    assert_equal "$(summary_value raw ignored_log_lines)" 0
}

@test "compilations, stubs and native bindings are recorded, and no log is left" {
    run -0 traced events=jit,quiet -Xcheck:jni -Xbatch Compiled \
        < <(wait_until has_unloaded 2 code change=unloaded 'method=Compiled$Passing.applyAsInt')
    assert_equal "$output" 2
    assert_equal "$(ls)" raw
    assert_equal "$(count_events compile method=Compiled.hot)" 2
    assert_equal "$(count_events compile method=Compiled.hot code_bytes=0)" 0
    assert_between "$(count_events code change=stub)" 1 100000
    assert_equal "$(count_events code change=bound method=java.lang.reflect.Array.getInt)" 1
    assert_equal "$(count_events code change=unloaded 'method=Compiled$Passing.applyAsInt')" 2
    if ((JDK_VERSION < 17)); then
        assert_contains "$(summary_value raw unavailable)" 'times and tiers'
        return
    fi
    assert_equal "$(report_cell raw jit compiler method=Compiled.hot tier=3)" C1
    assert_equal "$(report_cell raw jit compiler method=Compiled.hot tier=4)" C2
    assert_between "$(report_cell raw jit duration_ns method=Compiled.hot tier=4)" 1 60000000000
    assert_equal "$(count_events code change=deoptimised method=Compiled.hot)" 1
    assert_equal "$(summary_value raw ignored_log_lines)" 0
}

@test "a log line that is not understood is counted" {
    require_jdk 21
    traced events=classes OddName
    assert_between "$(summary_value raw ignored_log_lines)" 2 1000
    assert_equal "$(summary_value raw complete)" yes
}

@test "running out of heap and of threads is recorded, with no word from the JVM" {
    run -0 traced events=gc -Xmx32m Exhausts
    assert_equal "$(grep -v 'os,thread' <<<"$output" | xargs)" 'refused refused refused'
    assert_equal "$(count_events exhausted resource=heap 'text=Java heap space')" 2
    assert_equal "$(count_events exhausted resource=threads)" 1
}

@test "the user's own log keeps its form" {
    require_jdk 11
    run -0 traced events=jit+classes,quiet -Xlog:class+load:stdout:tags Watched
    assert_contains "$output" $'\n[class,load] Watched source:'
}

has_dump() {
    jrastro-dump raw 2>/dev/null | grep 'dumped_thread.*thread=asleep' >/dev/null
}

@test "SIGQUIT records each thread's state, lock and stack" {
    "$JAVA" "-agentpath:$AGENT=out=raw" -Xcheck:jni -cp "$CLASSES" Stuck >said &
    local pid=$!
    wait_until test -f ready
    kill -QUIT "$pid"
    wait_until has_dump
    touch "done"
    wait "$pid"
    refute_contains "$(<said)" WARNING
    assert_equal "$(events dump_request)" "(JVM) threads=$(count_events dumped_thread)"
    assert_contains "$(events dumped_thread thread=blocked state=Blocked)" 'lock=Stuck$Gate@'
    assert_contains "$(events dumped_thread thread=blocked)" 'text=Stuck.enterGate < '
    assert_contains "$(events dumped_thread thread=parked state=Parked)" \
        lock=java.util.concurrent.locks.ReentrantLock
    assert_contains "$(events dumped_thread thread=asleep state=Sleeping)" ' < Initialisers.sleep < '
}
