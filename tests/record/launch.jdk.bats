# shellcheck disable=SC2154 # run sets stderr
load ../helpers
load subject

@test "a run leaves one private file, and the program's input, output and options alone" {
    JAVA_TOOL_OPTIONS=-Dkept=yes run -0 --separate-stderr \
        jrastro-record java -cp "$CLASSES" Subject 1234 echo kept <<<x
    assert_equal "$output" $'xyes\n1234 steps'
    assert_contains "$stderr" "run.rst: 1,235 calls"
    assert_contains "$stderr" "try: jrastro-stat run.rst"
    assert_equal "$(stat -c '%n %a' run.*)" "run.rst 600"
    assert_equal "$(steps_in run.rst)" 1234
}

@test "paths may hold spaces, quotes, commas and equals signs" {
    local bin="it's a \"bin\", too" out="a=b, 'c' \"d\" "
    mkdir "$bin" "$out"
    cp "$BUILD/jrastro-record" "$AGENT" "$bin"
    "$bin/jrastro-record" -o "$out/r.rst" java -cp "$CLASSES" Subject 5
    assert_equal "$(steps_in "$out/r.rst")" 5
}

@test "a JVM that outlives the command is named, stops recording and runs on" {
    run -0 jrastro-record -- sh -c "java -cp '$CLASSES' Subject 7 await go >out 2>&1 3>&- &
        until [ -e ready ]; do sleep 0.02; done"
    touch go
    assert_contains "$output" --wait
    [[ $output =~ Subject\ [0-9]+@.*\ runs\ on ]] || fail "$output"
    wait_until grep -q '^7 steps' out
    assert_equal "$(steps_in run.rst)" 7
    [[ ! -e run.rst.d ]]
}

@test "a JVM that starts after the run is over starts untraced" {
    run -125 jrastro-record sh -c 'printenv JAVA_TOOL_OPTIONS >options'
    JAVA_TOOL_OPTIONS=$(<options) run -0 --separate-stderr java -cp "$CLASSES" Subject 3
    assert_equal "$output" "3 steps"
    assert_equal "$(find . -name 'run.*')" ""
}

@test "when the command is java, its stderr gains nothing, and its child JVMs are traced" {
    run -0 --separate-stderr jrastro-record java -cp "$CLASSES" Subject 3 spawn 40
    assert_equal "$(grep -v '^jrastro-record: ' <<<"$stderr")" ""
    refute_contains "$stderr" JAVA_TOOL_OPTIONS
    assert_equal "$(summary_value run.rst jvms) $(steps_in run.rst)" "2 43"
}
