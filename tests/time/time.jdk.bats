# The group `cpu` on real JVMs. See docs/time.md.
# bats file_tags=timing
load ../helpers
load ../paje/viewers
load time

MS=1000000

last_cpu() {
    taskset -cp $$ | sed 's/.*[ ,-]//'
}

# The kernel counts the time that a hypervisor took from that CPU in hundredths of a second.
stolen_ns() {
    awk -v cpu="cpu$(last_cpu)" '$1 == cpu { print $9 "0000000" }' /proc/stat
}

# on_one_cpu [WRAPPER...] -- JAVA_ARGUMENT...: into run.rst, with the groups changed by $EVENTS.
# The program's lines go to `out`.
on_one_cpu() {
    local wrapper=()
    while [[ $1 != -- ]]; do
        wrapper+=("$1")
        shift
    done
    STOLEN=$((10#$(stolen_ns)))
    jrastro-record --light ${EVENTS:+"--events=$EVENTS"} -o run.rst -- \
        taskset -c "$(last_cpu)" "${wrapper[@]}" "$JAVA" -cp "$CLASSES" "${@:2}" >out
    STOLEN=$((10#$(stolen_ns) - STOLEN))
}

# printed NAME
printed() {
    sed -n "s/^$1 //p" out
}

# A thread also runs for a moment before and after what it measures, and brief steal time counts as its own.
assert_cpu_as_kernel_says() {
    local thread kernel
    for thread; do
        kernel=$(printed "$thread")
        assert_between "$(time_in run.rst "$thread" cpu)" $((kernel * 95 / 100)) $((kernel * 105 / 100 + 5 * MS + STOLEN))
    done
}

# Other programs on that CPU make `ready` longer, and nothing shorter. Samples are off, since an old
# JDK stops the threads for each, and they then queue for a lock of the JVM's.
assert_busy_threads() {
    local thread cpu
    assert_cpu_as_kernel_says busy-0 busy-1 busy-2 napper
    for thread in busy-{0,1,2}; do
        cpu=$(time_in run.rst "$thread" cpu)
        (($(time_in run.rst "$thread" ready) >= cpu * 16 / 10))
        (($(time_in run.rst "$thread" cpu,ready,safepoint) >= $(time_in run.rst "$thread" active) * 9 / 10))
    done
    (($(time_in run.rst napper sleep) >= 50 * MS))
    (($(time_in run.rst '*' cpu) <= $(summary_value run.rst duration_ns)))
    assert_equal "$(time_in run.rst 'Signal Dispatcher' other,wait,running)" 0
    assert_lives_add_up run.rst
}

@test "context switches share one CPU among three busy threads" {
    require_perf_events
    EVENTS=-stacks on_one_cpu -- Timed busy
    assert_equal "$(summary_value run.rst cpu_source)" switches
    assert_busy_threads
    (($(summary_value run.rst cpu_by_clock_ns) < $(time_in run.rst '*' cpu) / 2))
    assert_equal "$(summary_value run.rst calls)" 0
    jrastro2paje -o run.paje run.rst
    pajeng_accepts run.paje
}

@test "so do CPU clocks, under a filter that kills for asking" {
    EVENTS=-stacks on_one_cpu "$FORBID" perf_event_open -- Timed busy
    assert_equal "$(summary_value run.rst cpu_source)" clock
    assert_contains "$(summary_value run.rst switches_refused)" seccomp
    assert_busy_threads
}

@test "time in which a hypervisor has the CPU is ready, and not cpu" {
    require_jdk 25 # JDK 8 reads its own CPU clock without the C library
    require_perf_events
    EVENTS=-stacks on_one_cpu env "LD_PRELOAD=$BUILD/tests/time/stealing.so" -- Timed steady
    assert_equal "$(summary_value run.rst cpu_source)" switches
    # Some 120 ms are stolen, less the parts that a poll cuts too short.
    assert_between "$(time_in run.rst steady cpu)" $(($(printed steady) * 9 / 10)) \
        $(($(printed steady) + 50 * MS + STOLEN))
    assert_between "$(time_in run.rst steady ready)" $((70 * MS)) $((60000 * MS))
    assert_lives_add_up run.rst
}

@test "threads that switch faster than their buffers hold keep their CPU time" {
    only_on_ends
    require_perf_events
    on_one_cpu -- Timed ping-pong
    (($(summary_value run.rst switch_overflows) > 0))
    assert_cpu_as_kernel_says ping pong
}

@test "the work of a context switch counts as CPU time, as it does for the kernel" {
    only_on_ends
    require_perf_events
    on_one_cpu -- Timed doze
    assert_cpu_as_kernel_says dozer
}

@test "after kill -9, with or without a ring, threads on one CPU never have more than its time" {
    only_on_ends
    require_perf_events
    local option jvm end
    for option in light light,ring=16K; do
        rm -rf raw out
        taskset -c "$(last_cpu)" "$JAVA" "-agentpath:$AGENT=out=raw,$option" -cp "$CLASSES" Timed endless >out &
        jvm=$!
        wait_until grep -qs 'under way' out
        kill -KILL "$jvm"
        wait "$jvm" || true
        jrastro-merge -o run.rst raw 2>warnings
        end=$(summary_value run.rst duration_ns)
        assert_between "$(time_in run.rst 'busy-*' cpu --from $((end - 300 * MS))ns 2>warnings)" 1 $((320 * MS))
        assert_lives_add_up run.rst 2>warnings
    done
}

@test "thousands of threads take no descriptors, and a quarter of the locked memory" {
    only_on_ends
    on_one_cpu prlimit --nofile=256 --memlock=65536 -- Timed crowd 2000
    assert_between "$(printed descriptors)" 3 32
    assert_between "$(printed locked)" 0 16384
    assert_cpu_as_kernel_says worker
    assert_equal "$(summary_value run.rst complete)" yes
}

@test "a virtual thread has its carrier's time, and is ready while it waits for one" {
    require_jdk 21
    on_one_cpu -- -Djdk.virtualThreadScheduler.parallelism=1 OneCarrier
    (($(time_in run.rst hog cpu,ready) >= 295 * MS))
    (($(time_in run.rst 'ForkJoinPool*' cpu) < $(time_in run.rst hog cpu)))
    assert_between "$(time_in run.rst sleeper sleep)" $((10 * MS)) $((60 * MS))
    assert_between "$(report_cell run.rst threads sleeping_ns thread=sleeper)" $((50 * MS)) $((250 * MS))
    (($(time_in run.rst sleeper ready) >= 200 * MS))
    (($(time_in run.rst late ready) >= $(time_in run.rst late cpu,wait,other,running)))
    assert_lives_add_up run.rst
}

@test "without the probes' cost, real hot spots rank above a path of tiny calls" {
    only_on_ends
    jrastro-record -o run.rst -- "$JAVA" -cp "$CLASSES" Costs
    assert_equal "$(jrastro-stat -r methods -f json -s self_cpu_ns -n 2 run.rst | jq -r 'map(.method) | sort | join(" ")')" \
        'Costs.heavy Costs.parse'
    read -r probe cpu < <(report_cell run.rst methods probe_ns,self_cpu_ns method=Costs.cheapPath)
    ((probe > cpu / 2))
}
