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
