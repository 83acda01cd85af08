# What a prediction takes to be a dependency, on scenes with exact times.
load ../helpers

# predicts CHANGE: prints the time and certainty of the main thread in `run.d`.
predicts() {
    jrastro-explain --what-if "$1" --format csv run.d | csv_cell predicted_ns,certainty
}

# play <SCRIPT: its times are in milliseconds.
play() {
    {
        echo '0 - jvm pid=1 host=host main_class=Job groups=methods+threads+locks+io+tasks'
        sed -E 's/^[1-9][0-9]*/&000000/'
    } | scene run.d
}

@test "a notify after which the waiter waits again is no dependency" {
    play <<'END'
0 main thread_start
0 producer enter Job::produce
0 bystander enter Job::unrelated
0 main wait lock=Guard@1
300 bystander return
300 bystander notify lock=Guard@1 all=yes
301 main wake
301 main wait lock=Guard@1
400 producer return
400 producer notify lock=Guard@1 all=yes
401 main wake
401 main thread_end
500 exit
END
    assert_equal "$(predicts 'method:*::produce=25%')" '101000000 estimate'
    assert_equal "$(predicts 'method:*::unrelated=0%')" '401000000 estimate'
}

@test "a polling loop is one wait" {
    play <<'END'
0 main thread_start
0 worker enter Job::compile
0 main wait lock=Guard@1 timed=yes
100 main wake cause=timeout
100 main wait lock=Guard@1 timed=yes
200 main wake cause=timeout
200 main wait lock=Guard@1 timed=yes
250 worker return
250 worker notify lock=Guard@1 all=yes
251 main wake
251 main thread_end
300 exit
END
    assert_equal "$(predicts 'method:*::compile=20%')" '51000000 estimate'
}

@test "a thread that a flag stops does not bound the gain, but makes it at-best" {
    {
        printf '%s\n' '0 main thread_start' '0 main spawn child=monitor' '0 main enter Job::work'
        for start in 1 101 201 301 401; do
            printf '%s\n' "$start monitor sleep" "$((start + 99)) monitor wake cause=timeout"
        done
        printf '%s\n' '450 main return' '450 main wait lock=Thread@1 joined=monitor' \
            '501 monitor thread_end' '502 main wake' '502 main thread_end' '502 exit'
    } | sort -s -n -k 1,1 | play
    assert_equal "$(predicts 'method:*::work=0%')" '52000000 at-best'
}

@test "threads share the CPUs that the trace says there are" {
    local task
    {
        printf '%s\n' '0 - remark kind=cpus count=2' '0 main thread_start' '0 pool-0 worker' '0 pool-1 worker'
        for task in 0 1 2 3; do
            echo "0 main task_submit key=$((task + 1)) executor=1 executor_name=pool task=Job.run"
        done
        echo '0 main park'
        for task in 0 1 2 3; do
            echo "$(((task >= 2) * 100 + 1)) pool-$((task % 2)) task_start key=$((task + 1)) executor=1" \
                'executor_name=pool task=Job.run by_worker=1'
            echo "$(((task >= 2) * 100 + 101)) pool-$((task % 2)) task_end"
        done
        printf '%s\n' '201 pool-1 unpark target=main' '202 main wake' '202 main thread_end' '202 exit'
    } | sort -s -n -k 1,1 | play
    assert_between "$(predicts pool:pool=4 | cut -d ' ' -f 1)" 201000000 202000000
    assert_between "$(predicts pool:pool=1 | cut -d ' ' -f 1)" 402000000 404000000
}

@test "a method whose gain is all but that of its callee is no change to make" {
    play <<'END'
0 main enter Framework::dispatch
5 main enter Job::sign
105 main return
105 main return
105 main thread_end
110 exit
END
    assert_equal "$(jrastro-explain --gains --format csv run.d | csv_cell change)" 'method:Job::sign=0%'
}
