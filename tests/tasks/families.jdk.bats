# The JDK's own families of executors, and what the agent does to the collector.

# bats file_tags=timing
load ../helpers
load ../attach/attach
load tasks

# shellcheck disable=SC2016 # names of nested classes
@test "each way to cancel, refuse, take back or schedule a task has its fate" {
    traced light -XX:ActiveProcessorCount=2 Fates
    report_tasks raw
    local task
    for task in .submitted .invokedAll .invokedAny .delayed .supplied '$Unforked' '$Period'; do
        assert_equal "$task $(sums "$OUTCOMES" "task=Fates$task")" "$task 10 0 0 0"
    done
    for task in .dequeued .purged .timedOut '$Silenced'; do
        assert_equal "$task $(sums "$OUTCOMES" "task=Fates$task")" "$task 0 0 10 0"
    done
    assert_equal "$(sums "$OUTCOMES" task=Fates.refused)" '0 10 0 0'
    assert_equal "$(sums count executor=clock "site=Fates.timer:$(line_of Fates 'each alarm')")" 10
    assert_equal "$(report_cell raw time activity thread=clock | grep -cx wait)" 0
    refute_contains "$(<warnings)" 'outside the trace'
}

# shellcheck disable=SC2016 # names of nested classes
@test "a ForkJoinPool's timers have their sites, and their delay is no queue time" {
    require_jdk 25
    traced light Fates fork-join
    report_tasks raw
    assert_equal "$(sums "$OUTCOMES" "site=Fates.schedule:$(line_of Fates 'after a delay')")" '10 0 0 0'
    assert_equal "$(sums "$OUTCOMES" "site=Fates.schedule:$(line_of Fates 'each period')")" '10 0 0 0'
    assert_equal "$(sums "$OUTCOMES" task=Fates.timedOut)" '0 0 10 0'
    assert_between "$(task_field raw delay_ns Fates.delayed | sort -n | tail -n 1)" 10000000 20000000
}

@test "a stage belongs to the task that asked for it, and is released by the one that completed its source" {
    traced light Edges
    local stage
    for stage in inPlace inPool inOwnExecutor combined; do
        assert_equal "$(task_field raw parent "Edges.$stage")" "$(task_field raw id Edges.ask)"
        assert_equal "$(task_field raw from "Edges.$stage")" releaser-1
    done
    assert_equal "$(events_in raw release asker=asker-1 | wc -l)" 4
    events_in raw release | field_of waited_ns | while read -r waited; do
        assert_between "$waited" 300000000 60000000000
    done
    report_tasks raw
    assert_equal "$(sums count,queue_ns task=Edges.inPlace)" '1 0'
    assert_equal "$(sums count executor=stage task=Edges.inPool)" 1
    assert_equal "$(sums not_started)" 0
    assert_equal "$(<warnings)" ''
}

@test "tiny forks are summed under --light, and their count is exact" {
    local forks=1346268 # one less than the 31st Fibonacci number
    assert_equal "$(traced light -cp "$WORKLOAD_CLASSES" Forks 30)" 832040
    report_tasks raw
    assert_equal "$(sums "$OUTCOMES" task=Forks)" "$((forks + 1)) 0 0 0"
    assert_between "$(sums summed task=Forks)" $((forks * 3 / 4)) $forks
    jrastro-merge -o run.rst raw
    jrastro-stat --report tasks --format csv run.rst 2>/dev/null | diff tasks.csv -

    assert_equal "$(traced light,out=main -cp "$WORKLOAD_CLASSES" Forks 30 main)" 832040
    report_tasks main
    assert_equal "$(sums "$OUTCOMES" task=Forks)" "$forks 0 0 0"
    assert_between "$(sums summed task=Forks)" $((forks * 3 / 4)) $forks
}

@test "a summed fork that is cancelled does not count as a run, in its own pool" {
    local pool=0 runs row
    traced light Cancels >out
    report_tasks raw
    assert_equal "$(xargs <out)" '198000 195000'
    while read -r runs; do
        row=(task=Cancels "executor=ForkJoinPool-$((++pool))-worker")
        assert_equal "$(sums count,not_started "${row[@]}")" "$runs 0"
        assert_equal $(($(sums cancelled "${row[@]}") + $(sums unknown "${row[@]}"))) $((200000 - runs))
        assert_between "$(sums summed "${row[@]}")" 100000 "$runs"
    done <out
    assert_equal "$(sums count,unknown task=Cancels executor=)" '0 1'
}

@test "a task whose hand-over is not found after a collection is unknown, and never not_started" {
    only_on_ends
    traced light -XX:+UseSerialGC Memory priority
    report_tasks raw
    assert_equal "$(sums "$OUTCOMES" executor=ranked)" '20001 0 0 0'
    assert_between "$(sums unknown executor=ranked)" 1 20
}

@test "a dropped loader and a discarded task are freed by a concurrent collection as soon as untraced" {
    local collector collectors=(G1) program loader task own_loader own_task
    ((JDK_VERSION < 17)) || collectors=(Z Shenandoah)
    for collector in "${collectors[@]}"; do
        rm -rf raw
        program=("-XX:+Use${collector}GC" -XX:+ExplicitGCInvokesConcurrent -XX:+AlwaysTenure -Xmx64m
            Memory retention)
        read -r own_loader own_task < <("$JAVA" -cp "$CLASSES" "${program[@]}" | xargs)
        read -r loader task < <(traced values=Memory::show=arg1.number "${program[@]}" | xargs)
        # It counts up to 20 collections. One more than untraced can be a late reference handler.
        assert_between "$loader" 1 $((own_loader + 1))
        assert_between "$task" 1 $((own_task + 1))
        assert_between $((own_loader + own_task)) 2 8
    done
}

# check_redeploys OPTIONS JVM_FLAG...
# shellcheck disable=SC2016 # names of nested classes
check_redeploys() {
    local class
    rm -rf raw
    traced "light,$1" "${@:2}" Redeploys >/dev/null 2>&1
    report_tasks raw
    for class in 'Redeploys$Red' 'Redeploys$Blue'; do
        assert_equal "$(sums "$OUTCOMES" "task=$class")" '10 0 0 0'
        assert_equal "$(events_in raw park "blocker=$class" | wc -l)" 10
    done
}

@test "a class that takes an unloaded one's place is told from it, whatever the headers' layout" {
    check_redeploys '' -XX:+UseSerialGC
    check_redeploys '' -XX:-UseCompressedOops -XX:-UseCompressedClassPointers
    check_redeploys '' -XX:-UsePerfData
    check_redeploys watch=Redeploys.rounds "$DEBUGGER"
    ((JDK_VERSION < 17)) || check_redeploys '' -XX:+UseZGC
    ((JDK_VERSION < 25)) || check_redeploys '' -XX:+UseCompactObjectHeaders -XX:+UseShenandoahGC
}

@test "tasks keep their hand-overs through a class histogram" {
    only_on_ends
    traced light -XX:+UseSerialGC Memory histogram
    report_tasks raw
    assert_equal "$(sums "$OUTCOMES" executor=counted)" '101 0 0 0'
    assert_equal "$(<warnings)" ''
}

@test "a long queue keeps its order through collections, and no hand-over reads all of it again" {
    require_jdk 21
    local collector
    for collector in Serial Z; do
        rm -rf raw
        # To read 200,000 addresses took over 10 ms of CPU time.
        assert_between "$(traced light "-XX:+Use${collector}GC" -Xmx128m Memory backlog)" 0 2000
        report_tasks raw
        assert_equal "$(sums "$OUTCOMES" executor=backlog)" '200006 0 0 0'
        refute_contains "$(<warnings)" 'outside the trace'
    done
}
