load ../helpers
load subject

setup() {
    export CLASSPATH=$CLASSES
}

@test "every JVM of a script is traced, wherever it starts" {
    mkdir elsewhere
    printf 'java Subject 10\ncd elsewhere && java Subject 20\n' >script
    chmod +x script
    run -0 jrastro-record -i Subject ./script
    assert_equal "$(summary_value run.rst jvms)" 2
    assert_equal "$(steps_in run.rst)" 30
}

@test "the status is the command's, and the trace is merged anyway" {
    run -3 jrastro-record java Subject 4 exit 3
    assert_equal "$(steps_in run.rst)" 4
}

@test "with no JVM, success becomes 125 and failure stays" {
    run -125 jrastro-record true
    assert_contains "$output" "no JVM was traced"
    run -7 jrastro-record sh -c 'exit 7'
    run -127 jrastro-record ./missing
    assert_contains "$output" "./missing: cannot run"
    assert_equal "$(ls)" ""
}

@test "SIGTERM is forwarded, and the trace is complete" {
    jrastro-record java Subject 9 await never 3>&- &
    wait_until test -e ready
    kill -TERM $!
    wait $! || ended=$?
    assert_equal "$ended" 143
    assert_equal "$(steps_in run.rst) $(summary_value run.rst complete)" "9 yes"
}

@test "Ctrl-C on a terminal ends the program, and the trace is merged" {
    require script
    type_ctrl_c() {
        wait_until test -e ready && printf '\003' && wait_until test -e run.rst
    }
    # A shell's background jobs, such as this test, inherit an ignored SIGINT.
    run -130 script -qec 'exec env --default-signal=INT jrastro-record java Subject 9 await never' \
        /dev/null < <(type_ctrl_c)
    assert_equal "$(steps_in run.rst)" 9
}

@test "a killed JVM is merged, and said to be incomplete" {
    jrastro-record sh -c 'echo $$ >pid; exec java Subject 9 await never' 2>errors 3>&- &
    wait_until test -e ready
    kill -KILL "$(<pid)"
    wait $! || ended=$?
    assert_equal "$ended" 137
    assert_equal "$(grep -c incomplete errors)" 1
    assert_equal "$(steps_in run.rst) $(summary_value run.rst complete)" "9 no"
}

@test "a failed merge gives 125 and keeps the raw files" {
    run -125 jrastro-record sh -c 'java Subject 6 && mkdir -p run.rst/in-the-way'
    assert_contains "$output" "the raw files stay in run.rst.d"
    assert_equal "$(steps_in run.rst.d)" 6
}

@test "an old merged file is replaced, but only by a whole new one" {
    jrastro-record java Subject 1
    jrastro-record java Subject 2
    run -125 jrastro-record true
    assert_equal "$(steps_in run.rst)" 2
}

@test "--raw leaves a directory, which no later run mixes with or destroys" {
    run -0 jrastro-record --raw -o run.rst.d/ java Subject 8
    assert_contains "$output" "run.rst.d: 9 calls"
    for flags in '--raw -o run.rst.d' '-o run.rst.d' '-o run.rst'; do
        # shellcheck disable=SC2086 # several words
        run -125 jrastro-record $flags touch ran
        assert_contains "$output" "unmerged run"
    done
    [[ ! -e ran ]]
    assert_equal "$(steps_in run.rst.d)" 8
}

@test "a link in the place of the raw directory is not followed" {
    mkdir target
    ln -s target run.rst.d
    run -125 jrastro-record java Subject 1
    assert_equal "$(ls target)" ""
}

@test "wrong usage is refused before anything runs" {
    refused() {
        run -2 jrastro-record "${@:2}" touch ran
        assert_contains "$output" "$1"
        assert_equal "$(ls)" ""
    }
    refused "--events: unknown group 'metods'" -e gc,metods
    refused "--max-size" --max-size lots
    refused "--min-duration" --min-duration soon
    refused "--ring" --ring 1
    refused "--watch" --watch nodot
    refused "--include" -i ''
    refused "line break" -x $'a\nout=elsewhere'
    refused "--output" -o -
    refused "unknown option" --nonsense
    run -2 jrastro-record
    assert_contains "$output" "no command"
}

@test "the selection reaches the agent, and a glob that matched nothing is named once" {
    run -0 jrastro-record -i Subject -i 'no,such.*' -x '*::main' -e methods,threads java Subject 3
    assert_equal "$(grep -c "no,such" <<<"$output")" 1
    assert_equal "$(summary_value run.rst calls)" 3
}

@test "a trace cut by --max-size says so" {
    run -0 jrastro-record --max-size 256K java Subject 500000
    assert_contains "$output" "500000 steps"
    assert_contains "$output" incomplete
    refute_contains "$output" tiny
}

@test "a large trace of one tiny method gets a hint" {
    run -0 jrastro-record java Subject 3000000
    assert_contains "$output" "1 tiny method, led by Subject.step"
}

@test "calls left out by --min-duration are counted in the closing lines" {
    run -0 jrastro-record --min-duration 10min java Subject 1000
    assert_contains "$output" "1,001 calls left out by --min-duration"
}

@test "the other flags reach the agent" {
    jrastro-record --throttle --ring 1M --watch Subject.steps cp run.rst.d/agent.conf . || true
    assert_equal "$(tail -n 3 agent.conf | xargs)" "throttle ring=1M watch=Subject.steps"
}

@test "a glob is judged by any group that selects methods, and by no other" {
    run -0 jrastro-record -i 'no.such.*' -e exceptions java Subject 3
    assert_contains "$output" "'no.such.*' matched nothing"
    run -0 jrastro-record -i 'no.such.*' -e locks java Subject 3
    refute_contains "$output" "matched nothing"
}

@test "the closing lines count skipped methods as the report does" {
    run -0 jrastro-record -i 'java.lang.Math::max' sh -c 'java Subject 1 && java Subject 1'
    assert_contains "$output" ": $(summary_value run.rst skipped_methods) methods skipped"
}

@test "another reader of a killed JVM's files is not taken for the JVM" {
    java "-agentpath:$AGENT=out=raw" Subject 1 await never 3>&- &
    wait_until test -e ready
    kill -KILL $!
    wait $! || true
    assert_equal "$(flock -x raw/*/status.raw jrastro-stat -r jvms -f csv raw | csv_cell ending)" killed
}

@test "a JVM that cannot begin to record still runs" {
    run -125 jrastro-record sh -c 'echo out=/dev/null/no >>run.rst.d/agent.conf && java Subject 2'
    assert_contains "$output" $'this JVM runs untraced\n2 steps'
}

@test "a --min-duration that drops every call says so, with the time as it was read" {
    run -0 jrastro-record --min-duration 100 java Subject 10
    assert_contains "$output" "for lasting under 100 s"
    assert_contains "$output" "dropped every call"
    run -0 java "-agentpath:$AGENT=out=raw,min-duration=100" Subject 10
    assert_contains "$output" "100 s is longer than the run, and dropped every call"
}

@test "the closing lines name a source of data that is missing, and why" {
    run -0 jrastro-record java -XX:-UsePerfData Subject 1
    [[ $output =~ unavailable:\ heap\ use\ \(.*UsePerfData.*\) ]] || fail "$output"
}

@test "a value reaches the agent as it was typed, with its quotes and its #" {
    run -0 jrastro-record -i "'a' #b" -i Subject java Subject 1
    assert_contains "$output" "''a' #b' matched nothing"
}

@test "a SIGINT reaches the JVM once, whether sent to the recorder or to its process group" {
    setsid env --default-signal=INT,QUIT jrastro-record java Interrupts >>out 3>&- &
    wait_until test -e ready
    for target in -$! $! -$! -$! $!; do
        kill -INT -- "$target"
        wait_until grep -q '^interrupt' out
        # Signals are passed on in order, so a second SIGINT would come before this thread dump.
        kill -QUIT $!
        wait_until grep -q '^Heap' out
        assert_equal "$(grep -c '^interrupt' out)" 1
        : >out
    done
    touch 'done'
    wait $!
}

@test "--wait records a JVM that starts after the command has ended" {
    mkfifo go
    jrastro-record --wait sh -c '(cat go; nohup java Subject 12 >out 2>&1 &) & exit 4' \
        2> >(cat >errors) 3>&- &
    local recorder=$!
    wait_until grep -qs 'the command has ended' errors
    : >go
    wait "$recorder" || ended=$?
    assert_equal "$ended $(steps_in run.rst) $(summary_value run.rst complete)" "4 12 yes"
    assert_contains "$(cat out)" '12 steps'
}

@test "Ctrl-C ends --wait, and what was left behind runs on" {
    jrastro-record --wait sh -c 'java Subject 5 await go >out 2>&1 &' 2>errors 3>&- &
    wait_until test -e ready
    wait_until grep -q 'the command has ended' errors
    kill -INT $!
    wait $!
    touch go
    assert_contains "$(cat errors)" 'runs on'
    assert_equal "$(steps_in run.rst)" 5
    wait_until grep -q '^5 steps' out
}

@test "without --wait, a command that leaves something running is told of it" {
    mkfifo go
    run -125 jrastro-record sh -c '(cat go; java Subject 2) >out 2>&1 3>&- &'
    : >go
    assert_contains "$output" 'add --wait'
    wait_until grep -q '^2 steps' out
    assert_equal "$(find . -name 'run.*')" ""
    run -2 jrastro-record --wait --pid $$
}

@test "after a script, the closing lines tell how to avoid the JVM's notice" {
    run -0 jrastro-record sh -c 'env -u JAVA_TOOL_OPTIONS java -version 2>version; java Subject 1'
    assert_contains "$output" 'env -u JAVA_TOOL_OPTIONS'
    refute_contains "$(cat version)" 'Picked up'
}

@test "the command that the closing lines suggest only reads the trace, whatever its name" {
    run -0 jrastro-record -o "-Bob's \$(touch ran) \"x\".rst" java Subject 1
    bash -c "${output##*try: }" >overview
    assert_contains "$(<overview)" Subject
    [[ ! -e ran ]]
}
