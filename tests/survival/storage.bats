# The trace cannot be written, and the program does not notice.

load ../helpers
load survival

# on_small_disk COMMAND...: its `raw` has room for 1 MiB.
on_small_disk() {
    mkdir raw
    if unshare --map-root-user --mount mount -t tmpfs none raw 2>/dev/null; then
        # shellcheck disable=SC2016 # for the inner shell
        unshare --map-root-user --mount sh -ec \
            'mount -t tmpfs -o size=1m none raw; "$@"; cp -r raw kept' sh "$@"
        rmdir raw && mv kept raw
    else
        LD_PRELOAD=$BUILD/tests/survival/libsmall_disk.so "$@"
    fi
}

# midway COMMAND...: runs it after the program's first 1,000 calls, of 2,001,000.
midway() {
    # shellcheck disable=SC2094 # it waits for what the program writes
    { wait_until grep -qs 500 out && "$@"; } | "${TRACED[@]}" Survivor 1000 read 2000000 >out 2>err
    assert_equal "$(xargs <out)" '500 1000000'
    assert_contains "$(cat err)" 'cannot write: No such file'
}

@test "a disk that fills" {
    run -0 --separate-stderr on_small_disk "${TRACED[@]}" Survivor 2000000
    assert_equal "$output" 1000000
    # shellcheck disable=SC2154 # set by run
    assert_contains "$stderr" 'No space left'
    was_cut_short 2000000
}

@test "a file size limit" {
    ulimit -S -f 200
    survives 0 1000000 Survivor 2000000
    assert_contains "$stderr" 'cannot write: File too large'
    was_cut_short 2000000
}

@test "an output directory that is removed takes no more of the disk" {
    midway rm -r raw
    [[ ! -e raw ]]
}
