# bats file_tags=timing
load ../helpers
load ../attach/attach
load tasks

task_arrows() {
    arrows_in "$1" | sed -n 's/^Task://p' | sed -E 's/-[0-9]+//g' | LC_ALL=C sort | uniq -c | xargs
}

FATES=count,by_submitter,rejected,cancelled,not_started

# shellcheck disable=SC2016 # names of nested classes
@test "tasks that are wrapped, rejected, cancelled, repeated or forked are each counted once" {
    traced '' -Xcheck:jni -Xmx32m Pools >out 2>err
    assert_equal "$(grep -v hash out | xargs)" 'full full collected true'
    report_tasks raw
    refute_contains "$(<warnings)" 'outside the trace'

    assert_equal "$(sums count executor=plain 'task=Pools$Chore')" 3
    assert_equal "$(sums count executor=plain task=Pools.step)" 1
    assert_equal "$(sums count executor=plain "site=Pools.wrappers:$(line_of Pools 'hands over')")" 1
    assert_equal "$(sums $FATES executor=abort 'task=Pools$Chore')" '3 0 2 0 0'
    assert_equal "$(sums $FATES executor=abort task=Pools.unwanted)" '0 0 0 1 0'
    assert_equal "$(sums $FATES executor=caller 'task=Pools$Chore')" '5 2 2 0 0'
    assert_equal "$(sums $FATES executor=moved 'task=Pools$Chore')" '5000 0 0 0 0'
    assert_equal "$(csv_cell site executor=moved 'task=Pools$Chore' <tasks.csv | wc -l)" 1
    assert_equal "$(sums $FATES executor=old 'task=Pools$Chore')" '0 0 0 0 1'

    assert_equal "$(sums count executor=timer "site=Pools.timers:$(line_of Pools repeats)")" 5
    assert_between "$(sums queue_ns task=java.lang.System.nanoTime)" 0 "$(sed -n 's/^late //p' err)"
    assert_equal "$(sums count task=Pools.unwanted executor=timer)" 0

    assert_equal "$(sums count,not_started executor=ForkJoinPool-1-worker 'task=Pools$Leaves')" '256 0'
    grep -F ',java.util.stream.ReduceOps$ReduceTask,' tasks.csv
}

@test "tasks keep their identity under each collector, and use up no identity hashes" {
    only_on_ends
    local collector collectors=(Serial Parallel G1)
    ((JDK_VERSION < 17)) || collectors+=(Z Shenandoah)
    for collector in "${collectors[@]}"; do
        rm -rf raw
        traced events=tasks "-XX:+Use${collector}GC" -Xmx32m -XX:+UnlockExperimentalVMOptions \
            -XX:hashCode=3 Pools >out
        assert_between "$(sed -n 's/^hashes //p' out)" 1 50
        report_tasks raw
        assert_equal "$(sums $FATES executor=moved)" '5001 0 0 0 0'
        assert_equal "$(<warnings)" ''
    done
}

@test "every hand-over has its arrow, and the time in the queue is the program's own figure" {
    local queued
    queued=$(traced '' Stages)
    assert_equal "$(task_arrows raw)" '100 fetch>price 100 main>fetch 100 price>store'
    report_tasks raw
    assert_between "$(sums queue_ns executor=price task=Stages.price)" \
        $((queued * 95 / 100)) "$queued"
    assert_between "$(sums run_ns executor=price)" 300000000 60000000000

    jrastro-merge -o run.rst raw
    jrastro-stat --report tasks --format csv run.rst | diff tasks.csv -
    jrastro2paje -o run.paje run.rst
    jrastro-check run.paje
    grep '^4 .*"Task"$' run.paje
    assert_equal "$(jrastro-export --format perfetto run.rst |
        jq '[.traceEvents[] | select(.name == "Task" and .ph == "s")] | length')" 300
}

@test "a thread for each task is a hand-over too, and the scheduler's own tasks are none" {
    require_jdk 21
    local queued
    queued=$(traced '' -Djdk.virtualThreadScheduler.parallelism=1 VirtualStages)
    assert_equal "$(task_arrows raw)" '100 fetch>virtual 100 main>fetch 100 virtual>store'
    report_tasks raw
    assert_between "$(sums queue_ns executor=virtual)" $((queued * 90 / 100)) "$queued"
    assert_lines report_cell raw tasks executor,task,count <<END
 Stages.lambda\$run\$0 100
fetch Stages.fetch 100
virtual Stages.price 100
store Stages.store 100
END
}

@test "Tomcat's pool" {
    local jar=/usr/share/java/tomcat10-embed-core.jar
    require "$jar"
    require_jdk 11
    traced events=tasks -cp "$CLASSES:$jar" TomcatPool
    report_tasks raw
    assert_equal "$(sums $FATES executor=exec)" '3 0 1 0 0'
}

@test "an attach sees the tasks of workers that were waiting already, each time" {
    start_jvm -Xcheck:jni Waiting
    tell before
    local name
    for name in first second; do
        begin "$name" -e tasks,threads,locks
        tell "$name"
        finish
        assert_lines report_cell "$name.rst" tasks executor,task,count,not_started <<END
own java.util.concurrent.CountDownLatch.countDown 3 0
ForkJoinPool-1-worker java.util.concurrent.CountDownLatch.countDown 3 0
END
        assert_equal "$(task_arrows "$name.rst")" '3 main>ForkJoinPool-worker 3 main>own'
        assert_equal "$(report_cell "$name.rst" time activity thread=unused-1 | grep -v running)" idle
    done
    tell after
    end_jvm
    refute_contains "$(cat out err)" JNI
}
