# The group `stacks` on real JVMs. See docs/stacks.md.
# bats file_tags=timing
load ../helpers
load ../attach/attach
load sites

KINDS=(platform)
((JDK_VERSION < 21)) || KINDS+=(virtual)
CARRIERS=-Djdk.virtualThreadScheduler.parallelism=4

# at METHOD MARK
at() {
    echo "Sites.$1:$(line_of "site: $2" "$BATS_TEST_DIRNAME/java/Sites.java")"
}

assert_sites_of_waits() {
    has_rows "$1" waits activity,object,site,waker_site \
        "lock java.lang.Object $(at enterMonitor enter-monitor) $(at holdMonitor hold-monitor)" \
        "lock java.lang.Class $(at enterClass enter-class) $(at holdClass hold-class)" \
        "wait java.util.concurrent.CountDownLatch\$Sync $(at awaitLatch await) $(at waits count-down)" \
        "wait java.lang.Object $(at awaitNotice wait) $(at waits notify)" \
        "sleep  $(at doze sleep) "
    has_rows "$1" locks kind,waiter_site,holder_site \
        "monitor $(at enterMonitor enter-monitor) $(at holdMonitor hold-monitor)" \
        "juc $(at takeLock take-lock) $(at holdLock hold-lock)"
}

has_sites_of_deadlock() {
    local monitor lock
    monitor=$(at lockThenMonitor stuck-on-monitor) lock=$(at monitorThenLock stuck-on-lock)
    has_rows "$1" locks waiter,waiter_site,holder_site "left $monitor $lock" "right $lock $monitor" &&
        has_rows "$1" waits activity,site "sleep $(at doze sleep)"
}

# The text in a merged file's first section, which follows two headers.
catalogue_of() {
    perl -MCompress::Zlib -0777 -ne \
        'my $section = substr $_, 72; print uncompress($section) =~ tr/A-Za-z/ /cr' "$1"
}

has_samples() {
    (($(report_cell raw hot samples method=Sites.work) >= 200))
}

@test "a wait has its own line, and its holder's or waker's, with and without probes" {
    traced out=probed,include=Sites -Xcheck:jni Sites waits >out 2>&1
    assert_equal "$(cat out)" "$("$JAVA" -Xcheck:jni -cp "$CLASSES" Sites threads 2>&1 | grep WARNING)"
    assert_sites_of_waits probed
    traced out=plain,events=locks+stacks "-Dkind=${KINDS[-1]}" "$CARRIERS" Sites waits
    jrastro-merge -o plain.rst plain
    assert_sites_of_waits plain.rst
}

@test "a site is outside the classes of the platform's loader too" {
    traced light Platform
    assert_contains "$(report_cell raw locks waiter_site waiter=logger)" Platform.log:
}

@test "a deadlock and an open wait have their lines after kill -9" {
    start_jvm "-agentpath:$AGENT=out=raw,ring=64K" "-Dkind=${KINDS[-1]}" "$CARRIERS" Sites deadlock
    wait_until grep -q stuck out
    wait_until has_sites_of_deadlock raw 2>/dev/null
    kill -KILL "$JVM"
    wait "$JVM" || true
    has_sites_of_deadlock raw
}

@test "an attach finds the lines of waits that began before it, and its thread ends with it" {
    local sleep
    sleep=$(at doze sleep)
    start_jvm Sites deadlock
    wait_until grep -q stuck out
    for name in first second; do
        begin $name
        wait_until has_rows $name.rst.d waits activity,site "sleep $sleep" 2>/dev/null
        finish
        has_rows $name.rst locks waiter_site "$(at lockThenMonitor stuck-on-monitor)"
        refute_contains "$(rows_of $name.rst threads thread)" JRastro
        wait_until eval "! grep -qs JRastro /proc/$JVM/task/*/comm"
    done
    end_jvm
}

@test "samples follow CPU time, and leave out a thread that waits in native code" {
    local heavy light
    start_jvm "-agentpath:$AGENT=out=raw,include=Sites::heavy" "-Dkind=${KINDS[-1]}" Sites compute
    wait_until has_samples 2>/dev/null
    end_jvm
    heavy=$(report_cell raw hot total_ns method=Sites.heavy)
    light=$(report_cell raw hot total_ns method=Sites.light)
    assert_between $((100 * heavy / (heavy + light))) 65 85
    assert_equal "$(rows_of raw hot method,site --top 1)" "Sites.work $(at work work)"
    assert_between "$(events_in raw sample | grep -c acceptor || true)" 0 2
    run -0 jrastro-export --format folded --samples --thread worker raw
    assert_contains "$output" "java.lang."
    assert_contains "$output" ";Sites.heavy;Sites.work "
    refute_contains "$output" JRastro
    refute_contains "$output" "\$\$Lambda"
}

@test "a routine wait repeats its stack and says so, but not where two lines take turns" {
    only_on_ends
    traced events=locks+stacks Sites nap
    assert_lines report_cell raw waits site,count activity=sleep <<END
$(at napDeeply routine) 800
$(at napDeeply odd) 200
$(at napDeeply even) 200
END
    assert_equal "$(report_cell raw waits site inferred=yes activity=sleep)" "$(at napDeeply routine)"
    events_in raw state state=Sleeping inferred=yes | grep -o 'frame=[^[:space:]]*' >repeated
    assert_equal "$(sort -u repeated)" "frame=$(at napDeeply routine)"
}

@test "a thread's role comes from its code, and not from its name" {
    traced events=threads+locks+cpu Roles
    assert_contains "$(report_cell raw time activity thread=Cleaner-1)" wait
    refute_contains "$(report_cell raw time activity thread=Cleaner-1)" idle
    for thread in renamed undertaker 'Signal Dispatcher'; do
        assert_contains "$(report_cell raw time activity "thread=$thread")" idle
        refute_contains "$(report_cell raw time activity "thread=$thread")" wait
    done
}

@test "the program cannot see the sampler" {
    assert_equal "$(traced events=stacks Sites threads)" "$("$JAVA" -cp "$CLASSES" Sites threads)"
}

@test "lines are right after classes are unloaded and redefined" {
    local line
    require "$ASM_JAR"
    printf 'Premain-Class: Shifting\nCan-Redefine-Classes: true\n' >manifest
    jar cfm agent.jar manifest
    traced events=locks+stacks -javaagent:agent.jar -cp "$CLASSES:$ASM_JAR" Shifting
    line=$(line_of "site: nap" "$BATS_TEST_DIRNAME/java/Shifting.java")
    for shift in 0 {1..8}000 10000 20000; do
        echo "Shifting\$Nap.call:$((line + shift)) 1"
    done | assert_lines report_cell raw waits site,count activity=sleep
}

@test "a filtered merge keeps the frames that it uses, and no others" {
    only_on_ends
    traced events=locks+stacks Sites waits
    jrastro-merge -o whole.rst raw
    jrastro-merge --to 1us -o start.rst raw
    jrastro-merge --from 1us -o rest.rst raw
    assert_sites_of_waits rest.rst
    assert_contains "$(catalogue_of whole.rst)" holdMonitor
    refute_contains "$(catalogue_of start.rst)" holdMonitor
}
