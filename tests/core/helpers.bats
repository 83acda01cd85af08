#!/usr/bin/env bats
# The tests' own helpers: a failure that Bash would hide must fail the test.
# shellcheck disable=SC2016 # the inner tests expand these

load ../helpers

# verdicts BODY...: runs each as a test, and prints `ok` or `not` for it.
verdicts() {
    local body number=0
    {
        echo "load '$ROOT/tests/helpers'"
        echo 'crash() { sh -c "kill -SEGV \$\$"; }'
        echo 'count() { echo a | grep -c b; }'
        for body; do printf '@%s "%d" {\n%s\n}\n' test $((++number)) "$body"; done
    } >inner.bats
    env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" BUILD="$BUILD" JDKS="$JDKS" \
        bats --tap inner.bats >inner.tap 3>&- || true
    awk '/^(not )?ok / { print $1 }' inner.tap | xargs
}

@test "a failure in a substitution or a pipe fails the test" {
    assert_equal "$(verdicts 'assert_equal "$(crash)" ""' \
        'assert_equal "$(false | wc -l)" 0' \
        'assert_equal "$(crash | grep -c a)" 0' \
        'assert_equal "$(false; echo a)" a' \
        'diff <(crash) /dev/null' \
        'assert_lines false </dev/null' \
        'false | cat')" 'not not not not not not not'
    assert_contains "$(<inner.tap)" 'status 139 1 at: grep -c a'
}

@test "an expected failure does not" {
    assert_equal "$(verdicts 'assert_equal "$(count)" 0' \
        'assert_equal "$(yes | head -n 1)" y' \
        'assert_equal "$(crash || true)" ""' \
        'ready() { (($(cat there | wc -l) > 0)) || ! echo >there; }; wait_until ready' \
        'run -139 crash')" 'ok ok ok ok ok'
}
