# An output appears whole or not at all, and only where it was asked for.
load ../helpers
load commands

@test "a failed write leaves the earlier output and the raw files whole" {
    local reader before
    before=$(cat run.d/*/* | cksum)
    for reader in jrastro-merge jrastro2paje jrastro-dump; do
        echo earlier >out
        run -1 bash -c "ulimit -f 20; $reader -o out run.d"
        assert_contains "$output" "cannot write"
        assert_equal "$(cat out) $(find . -name '.out*')" "earlier "
        run -1 bash -c "$reader run.rst >/dev/full"
        assert_contains "$output" "No space left"
    done
    assert_equal "$(cat run.d/*/* | cksum)" "$before"
}

is_writing() {
    compgen -G '.out.*'
}

# kill_job SIGNAL: the last one started, which must still be running.
kill_job() {
    local status=0
    kill "-$1" $!
    wait $! || status=$?
    assert_equal "$(kill -l "$status")" "$1"
}

@test "a merge that is killed leaves the earlier output" {
    local signal
    mkfifo slow
    echo earlier >out
    for signal in TERM KILL; do
        run ! is_writing
        jrastro-merge -o out slow 3>&- &
        exec 7>slow
        head -c -100 run.rst >&7
        wait_until is_writing
        kill_job "$signal"
        exec 7>&-
        assert_equal "$(cat out)" earlier
    done
}

@test "a merge that is killed leaves the raw files whole" {
    cp -r run.d before.d
    mkfifo full
    # The output is larger than a pipe holds, so the merge cannot finish.
    jrastro-merge -o full run.d 3>&- &
    exec 7<full
    head -c 100 <&7 >/dev/null
    kill_job KILL
    diff -r before.d run.d
}

@test "an output replaces a link instead of following it, and a trace is private" {
    local reader
    echo precious >victim
    for reader in "${READERS[@]}"; do
        ln -sf victim out
        $reader -o out run.rst
        assert_equal "$(cat victim) $(stat -c %F out)" "precious regular file"
    done
    assert_equal "$(stat -c %a run.rst)" 600
}

@test "a link to a device is followed only if it is the user's own" {
    ((EUID == 0)) || skip "needs root, to give a link to another user"
    ln -s /dev/null out
    jrastro-stat -o out run.rst
    [[ -L out ]]
    chown -h 65534 out
    jrastro-stat -o out run.rst
    assert_equal "$(stat -c %F out)" "regular file"
}

@test "no output goes through another user's link in a shared directory" {
    ((EUID == 0)) || skip "needs root, to give a link to another user"
    mkdir victim && mkdir -m 1777 shared
    ln -s ../victim shared/link
    jrastro-stat -o shared/link/own run.rst
    chown -h 65534 shared/link
    run -1 jrastro-stat -o shared/link/out run.rst
    assert_contains "$output" "shared/link: is another user's link"
    run -125 jrastro-record -o "$PWD/shared/link/out" java -version
    run -1 java "-agentpath:$AGENT=out=shared/link" -version
    run -1 env -C shared java "-agentpath:$AGENT=out=link/deeper" -version
    assert_equal "$(ls victim)" own
    chmod o-w shared
    jrastro-stat -o shared/link/out run.rst
}

@test "a closed pipe ends a command quietly, and a terminal gets no binary" {
    run -0 bash -c 'set -o pipefail; jrastro-dump run.rst | head -n 1 >/dev/null'
    assert_equal "$output" ""
    require script
    run -2 script -qec 'jrastro-merge run.rst' /dev/null
    assert_contains "$output" "binary"
}
